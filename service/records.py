"""A request and its result, the same through every interface."""

import os
from typing import NamedTuple, NotRequired, TypedDict

from proofrace.features.source import Source
from proofrace.scheduler.records import Status
from proofrace.scheduler.shares import Priority

MAX_BUDGET = 30 * 24 * 3600.0
_REPLY_SECONDS, _SECONDS_EACH = 0.02, 0.0002
LANGUAGES = ("tptp", "smtlib")
DECIDED = (Status.THEOREM, Status.UNSATISFIABLE, Status.COUNTER_SATISFIABLE, Status.SATISFIABLE)


class Request(NamedTuple):
    source: Source
    budget: float = 60.0
    cores: int | None = None
    provers: tuple[str, ...] | None = None
    portfolio: str | None = None  # an absolute path
    derivation: bool = False
    check: bool = False
    minimize: bool = False
    explain: bool = False
    priority: Priority = Priority.INTERACTIVE
    memory: str | None = None  # the file of the user's proof memory


class Place(TypedDict):
    file: str
    line: int
    column: int
    text: str


class SliceReport(TypedDict):
    prover: str
    strategy: str
    view: str
    limit: float
    seconds: float
    outcome: str


class Explanation(TypedDict):
    features: dict[str, float]
    reason: str
    slices: list[SliceReport]
    preparations: dict[str, float]


class Progress(TypedDict):
    seconds: float
    started: int  # runs so far
    running: list[str]


class Result(TypedDict):
    name: str
    status: str
    seconds: float
    cpu_seconds: float  # core time that the request was given
    prover: str | None
    strategy: str | None
    view: str | None
    used: list[str]
    proof: str | None  # or the model
    form: str | None  # the SZS form of `proof`
    contradictory_axioms: bool
    notes: list[str]
    cached: NotRequired[bool]  # the daemon had this proof already
    checked_by: NotRequired[str | None]
    error: NotRequired[str]
    place: NotRequired[Place]
    explanation: NotRequired[Explanation]


def name_of(path: str) -> str:
    name = os.path.splitext(os.path.basename(path))[0]
    return "".join(c if c.isprintable() else "?" for c in name) or "problem"


def blank_result(path: str, status: Status) -> Result:
    return Result(
        name=name_of(path),
        status=status.value,
        seconds=0.0,
        cpu_seconds=0.0,
        prover=None,
        strategy=None,
        view=None,
        used=[],
        proof=None,
        form=None,
        contradictory_axioms=False,
        notes=[],
    )


def with_margin(request: Request, others: int = 0) -> Request:
    """Leave the end of the budget for the reply, which those to `others` may hold up."""
    margin = _REPLY_SECONDS + others * _SECONDS_EACH
    return request._replace(budget=request.budget - min(margin, request.budget / 10))


def language_of(path: str) -> str:
    return "smtlib" if path.lower().endswith(".smt2") else "tptp"


def exit_code(result: Result) -> int:
    if result["status"] in DECIDED:
        return 0
    if result["status"] in (Status.TIMEOUT, Status.GAVE_UP):
        return 1
    return 3 if result["status"] == Status.ERROR else 2
