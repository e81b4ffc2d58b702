"""The sections for a bench's and a batch's results."""

from collections import Counter
from typing import NamedTuple

from proofrace.portfolios.stored import BadFile

from ..batches import journal
from ..batches.store import RESULT
from ..bench import comparing
from ..bench.records import KIND, trials_of
from ..records import DECIDED
from .markup import Markup, folded, join, table, tag
from .plots import Cactus, cactus

_LISTED = 2000  # problems in a table


class Section(NamedTuple):
    heading: str
    body: Markup
    plots: list[Cactus]


def bench(path: str) -> Section:
    parts, plots = [], []
    for each in comparing.compare(trials_of(journal.read(path, KIND), path)):
        times = {system: list(solved.values()) for system, solved in each.solved.items()}
        plots.append(plot := Cactus(each.title, times, each.budget))
        setups = [
            tag("div", f"{name}: {setup}", class_="faint") for name, setup in each.setups.items()
        ]
        figures = [table(comparing.table(each))]
        if each.contradictions:
            figures.append(tag("p", "Contradicted verdicts do not count.", class_="alarm"))
        for heading, items in comparing.remarks(each).items():
            listing = tag("ul", *(tag("li", item) for item in items))
            figures.append(folded(f"{heading} ({len(items)})", listing))
        figures.append(folded("Versions and options", *setups))
        parts.append(tag("div", cactus(plot), tag("div", *figures), class_="beside suite"))
    legend = (
        "“We solve” is our count over the peer's. “Sooner” is the time in which the peer reaches"
        " 95% of its count, over the time in which we reach as many."
    )
    return Section("Side by side", join([tag("p", legend, class_="faint"), *parts]), plots)


def batch(path: str) -> Section:
    statuses, winners = Counter[str](), Counter[tuple[str, ...]]()
    times: list[float] = []
    rows: dict[str, list[list[object]]] = {"Errors": [], "Open": [], "Solved": []}
    counts = Counter[str]()
    try:
        for _, line in journal.read(path, RESULT):
            statuses[line["status"]] += 1
            kind, detail = "Errors" if "error" in line else "Open", line.get("error", "")
            if line["status"] in DECIDED:
                times.append(float(line["seconds"]))
                winners[line["prover"], line["strategy"], line["view"]] += 1
                kind, detail = "Solved", f"{line['strategy']} on {line['view']}"
            counts[kind] += 1
            if counts[kind] <= _LISTED:
                rows[kind].append(
                    [line["problem"], line["status"], detail, f"{line['seconds']:.2f}"]
                )
    except (LookupError, TypeError, ValueError) as error:
        raise BadFile(f"the results {path} are damaged: {error!r}") from None
    plot = Cactus(f"Solved {len(times):,} of {statuses.total():,}", {"proofrace": times})
    tables = [table([("status", "problems"), *statuses.most_common()])]
    if winners:
        best = [(*winner, count) for winner, count in winners.most_common(8)]
        tables.append(table([("won by", "strategy", "view", "problems"), *best], words=3))
    parts = [tag("div", cactus(plot), tag("div", *tables), class_="beside")]
    for kind, listed in rows.items():
        if listed:
            heading = f"{kind} ({counts[kind]:,})"
            heading += f", the first {_LISTED:,}" * (counts[kind] > _LISTED)
            parts.append(folded(heading, table([("problem", "status", "", "seconds"), *listed], 3)))
    return Section("Batch", join(parts), [plot])
