"""Which proofs the memory may hold when a problem is scored: those of theorems before it."""

import json
import os
from bisect import bisect_left
from collections.abc import Sequence

from proofrace.portfolios.stored import BadFile
from proofrace.portfolios.suite import Case

from ..batches.training import Proof


def read_known(path: str) -> list[Proof]:
    """Lines of {"problem": a path relative to the file, "used": [names]}."""
    folder = os.path.dirname(os.path.abspath(path))
    try:
        with open(path, encoding="utf-8-sig") as file:
            lines = [json.loads(line) for line in file if line.strip()]
        return [(os.path.realpath(os.path.join(folder, e["problem"])), e["used"]) for e in lines]
    except (ValueError, LookupError, TypeError) as error:
        raise BadFile(f"cannot read the known proofs {path}: {error!r}") from None


class Library:
    """Hands out each proof once, when the run has passed its theorem in the suite's order."""

    def __init__(self, suite: Sequence[Case], known: Sequence[Proof]) -> None:
        self._places = {os.path.realpath(case.source.path): at for at, case in enumerate(suite)}
        within = [(self._places[proof[0]], proof) for proof in known if proof[0] in self._places]
        self.waiting = sorted(within, key=lambda each: each[0])

    def place(self, case: Case) -> int:
        return self._places[os.path.realpath(case.source.path)]

    def before(self, case: Case) -> list[Proof]:
        count = bisect_left(self.waiting, self.place(case), key=lambda each: each[0])
        due, self.waiting = self.waiting[:count], self.waiting[count:]
        return [proof for _, proof in due]
