"""The figures of a bench, from its trials."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from .records import OURS, Trial, verdict_of

EARLY = 1.0  # seconds
_QUICK = 0.25  # of the budget: a peer that fails sooner has refused or given up
_LISTED = 12  # problems in one line


class Comparison(NamedTuple):
    """One suite, on the problems that every system has had its turn on."""

    title: str
    budget: float
    size: int
    setups: dict[str, str]  # by system; ours is first
    solved: dict[str, dict[str, float]]  # by system and problem, the seconds
    models: dict[str, int]  # how many of those are not proofs
    suspect: dict[str, list[str]]  # by peer, those that it solved with an unsound option
    cut_short: list[Trial]  # ours, which the whole budget might have turned into answers
    quick_failures: list[Trial]
    contradictions: list[str]


def compare(trials: Iterable[Trial]) -> list[Comparison]:
    """Where a system was run in several setups, its latest counts."""
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.suite, trial.split, trial.budget, trial.cores].append(trial)
    return [_compare(group) for group in groups.values()]


def _compare(trials: Sequence[Trial]) -> Comparison:
    setups = {
        t.system: t.setup
        for t in sorted(trials, key=lambda t: (t.system != OURS, t.system != "vampire"))
    }
    turns: dict[str, dict[str, Trial]] = defaultdict(dict)
    for trial in trials:
        if trial.setup == setups[trial.system]:
            turns[trial.problem][trial.system] = trial
    complete = [list(each.values()) for each in turns.values() if len(each) == len(setups)]
    solved: dict[str, dict[str, float]] = {system: {} for system in setups}
    models, failures, contradictions = dict.fromkeys(setups, 0), [], []
    suspect = defaultdict(list)
    for runs in complete:
        known = verdict_of(runs[0].known)
        claims = {verdict_of(run.status) for run in runs} - {None}
        if len(claims | {known} - {None}) > 1:
            said = [f"{run.system} says {run.status}" for run in runs if verdict_of(run.status)]
            said += [f"it is known to be {runs[0].known}"] * bool(known)
            contradictions.append(f"{runs[0].problem}: {', '.join(said)}")
        # A wrong verdict scores nothing; nor does any in a dispute that no known status settles.
        right = known or (claims.pop() if len(claims) == 1 else None)
        for run in runs:
            if right and run.verdict == right:
                solved[run.system][run.problem] = run.seconds
                models[run.system] += right == "model"
                if run.suspect:
                    suspect[run.system].append(run.problem)
            elif not verdict_of(run.status) and run.seconds < _QUICK * min(run.budget, run.allowed):
                failures.append(run)
    first = trials[0]
    title = first.suite + f" ({first.split})" * bool(first.split)
    title += f": {len(complete):,} problems, {first.budget:g} s, {first.cores} core"
    title += "s" * (first.cores > 1)
    cut_short = [run for runs in complete for run in runs if run.cut_short]
    listed = suspect, cut_short, failures, contradictions
    return Comparison(title, first.budget, len(complete), setups, solved, models, *listed)


def sooner(ours: Iterable[float], theirs: Iterable[float]) -> float | None:
    """With N at 95% of their count, rounded up: their N-th fastest time over our N-th fastest."""
    ours, theirs = sorted(ours), sorted(theirs)
    count = ceil(len(theirs) * 95 / 100)
    return theirs[count - 1] / ours[count - 1] if 0 < count <= len(ours) else None


def table(comparison: Comparison) -> list[list[str]]:
    """A heading, and a row for each system. A peer's ratios are ours over its own.

    A peer with suspect proofs has a second row without them.
    """
    limits = [EARLY] * (comparison.budget > EARLY) + [comparison.budget]
    heading = ["system", *(f"in {limit:g} s" for limit in limits), "models"]
    rows = [[*heading, "we solve", "sooner", "only we", "only it"]]
    ours = comparison.solved.get(OURS, {})
    lines = [(system, system, solved) for system, solved in comparison.solved.items()]
    for system, problems in comparison.suspect.items():
        trusted = {p: time for p, time in comparison.solved[system].items() if p not in problems}
        lines.append((f"{system}, less {len(problems)} suspect", system, trusted))
    for label, system, solved in lines:
        counts = [sum(seconds <= limit for seconds in solved.values()) for limit in limits]
        row = [label, *map(str, counts), str(comparison.models[system])]
        if system == OURS:
            rows.append([*row, "", "", "", ""])
            continue
        factor = sooner(ours.values(), solved.values())
        row.append(f"{len(ours) / len(solved):.3f}x" if solved else "-")
        row.append(f"{factor:.2f}x" if factor else "not reached" if solved else "-")
        rows.append([*row, str(len(ours.keys() - solved)), str(len(solved.keys() - ours))])
    return rows


def remarks(comparison: Comparison) -> dict[str, list[str]]:
    """Lists of problems under their headings, the gravest first; none is empty."""
    found = defaultdict(list, {"CONTRADICTIONS": comparison.contradictions})
    ours = comparison.solved.get(OURS, {}).keys()
    for system, solved in comparison.solved.items():
        if system != OURS:
            found[f"Solved by {OURS}, not by {system}"] = sorted(ours - solved)
            found[f"Solved by {system}, not by {OURS}"] = sorted(solved.keys() - ours)
    for system, problems in comparison.suspect.items():
        found[f"Suspect: solved by {system} with an unsound option"] = sorted(problems)
    for run in comparison.cut_short:
        heading = (
            f"Solved by none; {OURS} had only {run.allowed:g} s, so its count is a lower bound"
        )
        found[heading].append(run.problem)
    for run in comparison.quick_failures:
        said = f"{run.problem}: {run.status} after {run.seconds:.2f} s"
        found[f"Quick failures of {run.system}"].append(said + f": {run.note}" * bool(run.note))
    return {heading: lines for heading, lines in found.items() if lines}


def text(comparison: Comparison) -> str:
    """Long lists are cut short, but never that of the contradictions."""
    rows = table(comparison)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [comparison.title]
    for name, *cells in rows:
        figures = map(str.rjust, cells, widths[1:], strict=True)
        lines.append("  " + "  ".join([name.ljust(widths[0]), *figures]))
    lines += [f"  {system}: {setup}" for system, setup in comparison.setups.items()]
    if not comparison.contradictions:
        lines.append("  No verdict contradicts a known status or another system")
    for heading, items in remarks(comparison).items():
        shown = items if items is comparison.contradictions else items[:_LISTED]
        more = [f"and {len(items) - len(shown)} more; `proofrace report` lists all"]
        lines.append(f"  {heading} ({len(items)}):")
        lines += [f"    {item}" for item in shown + more * (len(shown) < len(items))]
    return "\n".join(line.rstrip() for line in lines)
