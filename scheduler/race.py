"""The race's decisions: events in, tasks out. It has no clock, process or file.

The live runner and the simulator both drive it.
"""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import NamedTuple

from .provers import ADAPTERS
from .records import Input, Slice, Strategy, Verdict

_LONGEST = 1e9  # seconds; doubling stops here


class Preparation(NamedTuple):
    """Make a view, and print it in a language."""

    view: str
    language: str


class Run:
    """A strategy at work on one input. Views that print alike share it."""

    def __init__(self, strategy: Strategy, view: str, given: Input) -> None:
        self.strategy, self.view, self.input = strategy, view, given
        self.seconds = 0.0  # how far its search has got
        self.verdict: Verdict | None = None


class Stretch(NamedTuple):
    """Have `run` go on until it has had `seconds`."""

    run: Run
    seconds: float


Task = Preparation | Stretch


class Race:
    """Takes slices in order. If `endless`, the schedule then repeats with doubled times.

    `tried` has the seconds for which earlier races ran a strategy on an input in vain.
    """

    def __init__(
        self,
        schedule: Iterable[Slice],
        handles: Callable[[Strategy, int], bool],
        endless: bool = True,
        tried: Mapping[tuple[Strategy, str], float] = {},
    ) -> None:
        self.pending = list(schedule)
        self.inputs: dict[Preparation, Input | None] = {}
        self.runs: dict[tuple[Strategy, str], Run] = {}
        self._handles, self._tried = handles, tried
        self._round = longest(self.pending) if endless else []

    def tasks(self, cores: int, can_prepare: bool = True) -> list[Task]:
        """What `cores` cores should be doing now, most urgent first.

        Views are prepared one at a time, since each builds on the parsing that the last did.
        With no task left and none waiting for a view, the race is lost.
        """
        chosen: dict[object, Task] = {}
        waiting = False
        at = 0
        while len(chosen) < cores:
            if at == len(self.pending) and (waiting or not self._extend(chosen)):
                break
            piece = self.pending[at]
            if (preparation := preparation_for(piece)) not in self.inputs:
                if can_prepare and not waiting:
                    chosen[preparation] = preparation
                waiting = True
            elif (
                (run := self.run(piece)) and not run.verdict and self._reached(run) < piece.seconds
            ):
                chosen.setdefault(run, Stretch(run, piece.seconds))
            else:
                del self.pending[at]
                continue
            at += 1
        return list(chosen.values())

    def run(self, piece: Slice) -> Run | None:
        """None if the slice's view is not ready, or is not for its prover."""
        if not (given := self.inputs.get(preparation_for(piece))):
            return None
        key = piece.strategy, given.digest
        if key not in self.runs and self._handles(piece.strategy, given.traits):
            run = self.runs[key] = Run(piece.strategy, piece.view, given)
            run.verdict = Verdict.GAVE_UP if self._tried.get(key) == inf else None
        return self.runs.get(key)

    def prepared(self, preparation: Preparation, given: Input | None) -> None:
        self.inputs[preparation] = given

    def advanced(self, run: Run, seconds: float, verdict: Verdict | None = None) -> None:
        """The run was paused, or ended with a verdict. A run that was evicted is back at zero."""
        run.seconds, run.verdict = seconds, verdict

    def steer(self, first: Iterable[Slice], keep: Callable[[Slice], bool]) -> None:
        """Put new slices ahead, and go on only with the old ones to `keep`."""
        first = list(first)
        self.pending = first + list(filter(keep, self.pending))
        self._round = longest(first) + list(filter(keep, self._round))

    def history(self) -> dict[tuple[Strategy, str], float]:
        """`tried`, for the next race on this problem. A run that decided it was not in vain."""
        ran = {
            key: inf if run.verdict else self._reached(run)
            for key, run in self.runs.items()
            if not (run.verdict and run.verdict.decides)
        }
        return {**self._tried, **ran}

    def _reached(self, run: Run) -> float:
        return max(run.seconds, self._tried.get((run.strategy, run.input.digest), 0))

    def _extend(self, busy: dict[object, Task]) -> bool:
        """Add a round, if that gives an idle core something to do."""
        live = [
            (piece, run)
            for piece in self._round
            if (run := self.run(piece)) and not run.verdict and self._reached(run) < _LONGEST
        ]
        if all(run in busy for _, run in live):
            return False
        self._round = [s._replace(seconds=min(2 * s.seconds, _LONGEST)) for s, _ in live]
        self.pending += self._round
        return True


def preparation_for(piece: Slice) -> Preparation:
    return Preparation(piece.view, ADAPTERS[piece.strategy.prover].LANGUAGE)


def longest(slices: Iterable[Slice]) -> list[Slice]:
    """The longest slice of each strategy and view, in the order of their first."""
    found: dict[tuple[Strategy, str], Slice] = {}
    for piece in slices:
        if piece.seconds >= found.get(piece[:2], piece).seconds:
            found[piece[:2]] = piece
    return list(found.values())
