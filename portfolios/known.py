"""Proofs that a suite's problem may know: those of the problems before it in the index."""

import json
import os
from bisect import bisect_left
from collections.abc import Sequence
from tempfile import NamedTemporaryFile
from typing import Any

from .memory.exchange import import_proofs, read_lines
from .stored import BadFile
from .suite import Case


class KnownProofs:
    """The lines of a proofs file, in the order of `cases`. Lines on other problems are left out."""

    def __init__(self, path: str, cases: Sequence[Case]) -> None:
        self._places = {os.path.realpath(case.source.path): i for i, case in enumerate(cases)}

        def located(record: dict[str, Any], folder: str) -> tuple[int, str]:
            problem = os.path.realpath(os.path.join(folder, record["problem"]))
            return self._places.get(problem, -1), json.dumps(record | {"problem": problem})

        errors: list[str] = []
        self._lines = sorted(line for line in read_lines(path, located, errors) if line[0] >= 0)
        if errors or not self._lines:
            raise BadFile(errors[0] if errors else f"{path} has no proof of these problems")

    def __len__(self) -> int:
        return len(self._lines)

    def before(self, case: Case) -> int:
        """How many of the proofs the problem may know."""
        return bisect_left(self._lines, (self._places[os.path.realpath(case.source.path)], ""))

    def store(self, memory: str, start: int, stop: int) -> None:
        """Import the proofs from number `start` up to `stop` into a memory."""
        with NamedTemporaryFile("w") as file:
            file.writelines(f"{line}\n" for _, line in self._lines[start:stop])
            file.flush()
            if errors := import_proofs(memory, file.name).errors:
                raise BadFile(f"a known proof is bad: {errors[0].partition(': ')[2]}")
