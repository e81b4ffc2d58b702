"""Move forward the slices that have won on a user's problems.

A schedule is best run in order of wins per second. The learned order stands for a prior of
`_PRIOR / t` wins per second at time t, and a slice's own wins per second are added to that.
"""

from collections import Counter
from collections.abc import Mapping

from proofrace.features.problem import Problem
from proofrace.scheduler.records import Slice

_PRIOR = 10.0
_CHANCE = 3  # so many wins say nothing
_INSTANT = 0.001  # seconds; no slice counts as shorter


def kind_of(problem: Problem) -> str:
    """Wins count only among problems of one dialect and about one size."""
    language = problem.statements[(problem.goals or [-1])[0]].language
    return f"{language}:{len(problem.premises).bit_length() // 3}"


def promote(schedule: list[Slice], wins: Mapping[tuple[str, str], int]) -> list[Slice]:
    """The same slices. Those of one run share its wins, and keep their order."""
    if max(wins.values(), default=0) <= _CHANCE:
        return schedule
    runs = [(piece.strategy.name, piece.view) for piece in schedule]
    pieces = Counter(runs)
    had: dict[tuple[str, str], float] = {}
    elapsed, rates = 0.0, []
    for run, piece in zip(runs, schedule, strict=True):
        seconds = max(piece.seconds, had.get(run, 0), _INSTANT)
        elapsed += seconds - had.get(run, 0)
        had[run] = seconds
        rates.append(_PRIOR / elapsed + max(wins.get(run, 0) - _CHANCE, 0) / pieces[run] / seconds)
    return [schedule[i] for i in sorted(range(len(schedule)), key=lambda i: -rates[i])]
