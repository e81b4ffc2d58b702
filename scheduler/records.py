"""Strategies, slices and what comes of them."""

from enum import Enum, StrEnum
from typing import NamedTuple


class Status(StrEnum):
    """The SZS statuses that we answer with."""

    THEOREM = "Theorem"
    UNSATISFIABLE = "Unsatisfiable"
    COUNTER_SATISFIABLE = "CounterSatisfiable"
    SATISFIABLE = "Satisfiable"
    TIMEOUT = "Timeout"
    GAVE_UP = "GaveUp"
    SYNTAX_ERROR = "SyntaxError"
    INPUT_ERROR = "InputError"
    ERROR = "Error"


class Verdict(Enum):
    """How a run ended. It says nothing of whether the problem had a conjecture."""

    PROOF = "proof"
    MODEL = "model"
    GAVE_UP = "gave up"
    FAILED = "failed"  # crashed, ran out of memory, or printed nothing that we can read

    @property
    def decides(self) -> bool:
        return self in (Verdict.PROOF, Verdict.MODEL)


class Strategy(NamedTuple):
    """A prover with its options. Only a `complete` one is believed when it finds a model."""

    name: str
    prover: str
    options: tuple[str, ...]
    complete: bool = False


class Slice(NamedTuple):
    """Run a strategy on a view until it has had `seconds` of CPU time in all.

    A later slice of the same strategy and view extends the run; it does not start it again.
    """

    strategy: Strategy
    view: str
    seconds: float


class Input(NamedTuple):
    """A view, printed for the provers of one language."""

    path: str
    digest: str
    traits: int
    exact: bool  # drops and approximates nothing, so its models are the problem's
    verbatim: bool = True  # holds the user's formulas, so its derivations are the problem's
    prover: str = ""  # the one prover that is also given `options`
    options: tuple[str, ...] = ()
