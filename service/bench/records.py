"""A line of a bench's results: what one system made of one problem."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any, NamedTuple

from proofrace.portfolios.stored import BadFile

KIND = "bench-run"
OURS = "proofrace"
PROOF = ("Theorem", "Unsatisfiable", "ContradictoryAxioms")
MODEL = ("CounterSatisfiable", "Satisfiable")


class Trial(NamedTuple):
    suite: str
    split: str  # empty for the whole suite
    problem: str
    system: str
    setup: str  # its version and options; a run holds only for the same
    budget: float
    cores: int
    status: str
    seconds: float
    known: str  # the problem's status, if the suite gives it
    note: str  # what won, or why nothing did
    used: list[str]  # the axioms of our own proofs
    allowed: float = inf  # seconds, if the run had less than the budget
    suspect: bool = False  # it won with an option that is known to give false verdicts

    @property
    def verdict(self) -> str | None:
        """`proof` or `model`, if it came in time."""
        return verdict_of(self.status) if self.seconds <= self.budget else None

    @property
    def cut_short(self) -> bool:
        return self.allowed < self.budget and not self.verdict

    def record(self) -> dict[str, Any]:
        """Fields at their defaults are left out."""
        usual = self._field_defaults.items()
        return {name: value for name, value in self._asdict().items() if (name, value) not in usual}


def verdict_of(status: str) -> str | None:
    return "proof" if status in PROOF else "model" if status in MODEL else None


def trials_of(records: Iterable[tuple[int, Mapping[str, Any]]], path: str) -> list[Trial]:
    try:
        trials = [Trial(**{f: each[f] for f in Trial._fields if f in each}) for _, each in records]
        return [
            t._replace(budget=float(t.budget), seconds=float(t.seconds), allowed=float(t.allowed))
            for t in trials
        ]
    except (TypeError, ValueError) as error:
        raise BadFile(f"the results {path} are damaged: {error!r}") from None
