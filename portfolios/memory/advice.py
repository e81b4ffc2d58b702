"""A request's use of the memory. A memory that fails gives no advice, and proving goes on."""

from contextlib import suppress
from typing import TYPE_CHECKING

from proofrace.features.premises.sketch import sketch
from proofrace.features.problem import Problem
from proofrace.scheduler.records import Slice

from ..stored import BadFile
from .records import proof_of
from .store import Win, existing, opened
from .wins import kind_of, promote

if TYPE_CHECKING:
    from proofrace.features.premises.neighbours import Proofs

_MIN_SAMPLE, _MAX_SAMPLE = 12, 256


def remembered(path: str, known: int | None, problem: Problem) -> int:
    """About how many of the problem's premises stored proofs have used or proved."""
    with suppress(BadFile):
        if (premises := problem.premises) and (store := existing(path)):
            size = min(len(premises), _MIN_SAMPLE + len(premises) // 24, _MAX_SAMPLE)
            sample = [premises[i * len(premises) // size] for i in range(size)]
            fingerprints = [sketch(problem.statements[i].text).fingerprint for i in sample]
            return round(store.familiar(fingerprints, known) * len(premises) / size)
    return 0


def earlier_proofs(path: str, known: int | None) -> Proofs | None:
    with suppress(BadFile):
        if store := existing(path):
            return store.arrays(known)
    return None


def reorder(path: str, problem: Problem, schedule: list[Slice]) -> list[Slice]:
    with suppress(BadFile):
        if store := existing(path):
            return promote(schedule, store.wins(kind_of(problem)))
    return schedule


def remember(path: str, problem: Problem, used: list[int], strategy: str, view: str) -> list[str]:
    """Returns notes for the user."""
    proof = proof_of(problem, used)
    try:
        opened(path).record(proof, Win(kind_of(problem), strategy, view))
    except BadFile as error:
        return [f"The proof was not remembered: {error}"]
    return []
