"""What the views of one request may draw on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from proofrace.features.problem import Problem
from proofrace.scheduler.provers import Prover


class Context(NamedTuple):
    problem: Problem
    provers: Mapping[str, Prover]
    memory: str | None  # the file of the user's proof memory
    known: int | None  # use only this many of its proofs, the oldest
    shared: dict[str, Any]  # rankings and the like, made once for all views
