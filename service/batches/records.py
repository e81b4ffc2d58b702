"""What a batch is asked to do."""

from math import inf
from typing import NamedTuple

from proofrace.features.source import Source


class Task(NamedTuple):
    """One problem. Several variants are encodings of one conjecture: any proof will do."""

    name: str  # as the user wrote it
    file: str  # absolute; a `*` stands for the variants
    variants: tuple[Source, ...]
    output: str | None = None  # the file for its answer, within the output folder

    @property
    def key(self) -> tuple[str, str | None]:
        return self.file, self.output


class Batch(NamedTuple):
    tasks: list[Task]
    budget: float = inf  # seconds for each problem
    limit: float = inf  # seconds for all
    ltb: bool = False  # status lines are printed, and the budget runs on while a problem waits
    ordered: bool = False  # one problem at a time, and none twice
    derivation: bool = False
    training: str | None = None
