"""The loop's method for watchlists and symbol weights: each proof goes into the proof memory."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from proofrace.features.guidance.lessons import read_lesson
from proofrace.features.problem import read
from proofrace.scheduler.records import Strategy

from .. import evidence
from ..memory.exchange import PATIENCE
from ..memory.records import proof_of
from ..memory.store import opened
from ..suite import Case
from . import lessons
from .journal import Journal, Stage
from .variants import VARIANTS, listing, variant


class Hints(NamedTuple):
    variants: Sequence[str]
    memory: str
    neighbours: int
    repeats: bool = False  # a problem would be guided by its own proof

    def arm(self, journal: Journal, base: Strategy, stage: Stage) -> tuple[Strategy, str]:
        if not stage.variant:
            return listing(base), "all"
        view = f"all+{VARIANTS[stage.variant].guide}:{self.neighbours}"
        return listing(variant(base, stage.variant)), view

    def learn(self, case: Case, output: str) -> str:
        """A line for `memory import`."""
        problem = read(case.source)
        found, lesson = evidence.proof(problem, "tptp", output, False), read_lesson(output)
        if not (found and lesson):
            return ""
        proof = proof_of(problem, found.premises)
        opened(self.memory, PATIENCE).add([proof])
        lessons.keep(self.memory, [(proof.goal, lesson)], PATIENCE)
        line = {"problem": case.source.path, "used": found.used} | lessons.record(lesson)
        return json.dumps(line) + "\n"

    def failed(self, output: str) -> None:
        """Hints are only advice."""
