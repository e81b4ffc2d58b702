"""What passes between the event loop and a session in a worker."""

from collections.abc import Mapping
from typing import NamedTuple

from proofrace.features.source import Source
from proofrace.scheduler.provers import Prover
from proofrace.scheduler.records import Slice

SESSION = "proofrace.portfolios.dispatch"  # the module that workers run


class Opening(NamedTuple):
    source: Source
    provers: Mapping[str, Prover]  # those that the request may use
    memory: str | None = None  # the file of the user's proof memory
    digest: str | None = None  # what the problem was when first read
    known: int | None = None  # use only this many of the memory's proofs, the oldest


class Reading(NamedTuple):
    digest: str
    has_conjecture: bool


class Plan(NamedTuple):
    features: dict[str, float]
    schedule: list[Slice]
    reason: str


class Evidence(NamedTuple):
    """A prover's output, in the user's names."""

    premises: list[int]  # those used, by index
    used: list[str]  # their names, with those of the negated conjectures used
    contradictory: bool  # the conjecture played no part
    form: str  # the SZS form of `text`
    text: str

    @property
    def is_derivation(self) -> bool:
        return self.form != CORE


CORE = "ListOfFormulae"
RESPONSES = "Responses"  # to the requests that follow an SMT-LIB script's (check-sat)
