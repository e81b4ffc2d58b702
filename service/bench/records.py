"""A line of a bench's results: what one system made of one problem."""

from collections.abc import Iterable, Mapping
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

    @property
    def verdict(self) -> str | None:
        """`proof` or `model`, if it came in time."""
        return verdict_of(self.status) if self.seconds <= self.budget else None


def verdict_of(status: str) -> str | None:
    return "proof" if status in PROOF else "model" if status in MODEL else None


def trials_of(records: Iterable[tuple[int, Mapping[str, Any]]], path: str) -> list[Trial]:
    try:
        trials = [Trial(*(record[field] for field in Trial._fields)) for _, record in records]
        return [t._replace(seconds=float(t.seconds), budget=float(t.budget)) for t in trials]
    except (LookupError, TypeError, ValueError) as error:
        raise BadFile(f"the results {path} are damaged: {error!r}") from None
