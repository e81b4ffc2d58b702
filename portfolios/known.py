"""Which proofs the memory may hold when a problem is scored: those of theorems before it."""

import json
import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from tempfile import NamedTemporaryFile
from typing import Any

from .memory.exchange import import_proofs, read_lines
from .stored import BadFile
from .suite import Case

Proof = tuple[str, list[str]]  # a problem's absolute path, and the names of the formulas used


def read_known(path: str) -> list[Proof]:
    """The lines of a proofs file. Any bad one is an error."""

    def located(record: dict[str, Any], folder: str) -> Proof:
        return os.path.realpath(os.path.join(folder, record["problem"])), record["used"]

    errors: list[str] = []
    proofs = list(read_lines(path, located, errors))
    if errors:
        raise BadFile(f"cannot read the known proofs: {errors[0]}")
    return proofs


def remember(memory: str, proofs: Iterable[Proof]) -> tuple[int, list[str]]:
    """Returns how many were stored, and what was wrong with the others."""
    with NamedTemporaryFile("w", dir=os.path.dirname(memory), suffix=".jsonl") as file:
        file.writelines(json.dumps({"problem": path, "used": used}) + "\n" for path, used in proofs)
        file.flush()
        return import_proofs(memory, file.name)


def remember_all(memory: str, proofs: Iterable[Proof]) -> None:
    if errors := remember(memory, proofs)[1]:
        raise BadFile(f"{len(errors)} known proofs cannot be imported; the first: {errors[0]}")


class Library:
    """Hands out each proof once, when the run has passed its theorem in the suite's order."""

    def __init__(self, suite: Sequence[Case], known: Sequence[Proof]) -> None:
        self._places = {os.path.realpath(case.source.path): at for at, case in enumerate(suite)}
        within = [(self._places[proof[0]], proof) for proof in known if proof[0] in self._places]
        self.waiting = sorted(within, key=lambda each: each[0])

    def place(self, case: Case) -> int:
        return self._places[os.path.realpath(case.source.path)]

    def count_before(self, case: Case) -> int:
        return bisect_left(self.waiting, self.place(case), key=lambda each: each[0])

    def before(self, case: Case) -> list[Proof]:
        count = self.count_before(case)
        due, self.waiting = self.waiting[:count], self.waiting[count:]
        return [proof for _, proof in due]
