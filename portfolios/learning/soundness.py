"""Provers have bugs: check the matrix's verdicts, and try strategies on what is not a theorem."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proofrace.features.source import Source
from proofrace.scheduler.records import Slice, Verdict

from .. import stored
from ..suite import Case, sample
from .matrix import Instance, Matrix
from .pool import kind_of
from .table import Arm

SCREEN = "screen"  # the suite of our own non-theorems
_PER_KIND = 16
_SECONDS = 0.04

_KNOWN = dict.fromkeys(("Theorem", "Unsatisfiable", "ContradictoryAxioms"), Verdict.PROOF)
_KNOWN |= dict.fromkeys(("CounterSatisfiable", "Satisfiable"), Verdict.MODEL)


class Contradiction(NamedTuple):
    instance: Instance
    strategy: str
    view: str
    verdict: Verdict

    def __str__(self) -> str:
        against = f"its status {self.instance.status}" if self.instance.status else "another run"
        problem = f"{self.instance.suite}/{self.instance.name}"
        run = f"{self.strategy} on {self.view}"
        return f"{run} finds a {self.verdict.value} of {problem}, against {against}"


def contradictions(matrix: Matrix) -> Iterator[Contradiction]:
    """Verdicts against a known status; with none known, both sides of a disagreement."""
    for instance in matrix.instances.values():
        claims = [
            Contradiction(instance, strategy, view, outcome.verdict)
            for view, strategy, outcome in matrix.outcomes(instance.id)
            if outcome.verdict and outcome.verdict.decides
        ]
        known = _KNOWN.get(instance.status)
        if known or len({claim.verdict for claim in claims}) > 1:
            yield from (claim for claim in claims if claim.verdict is not known)


def non_theorems() -> list[Case]:
    with open(os.path.join(stored.DATA, "non-theorems.json"), "rb") as file:
        texts = json.load(file)
    return [
        Case(SCREEN, n, Source(n, text.encode()), "CounterSatisfiable") for n, text in texts.items()
    ]


def screening(instances: Iterable[Instance], arms: Iterable[Arm]) -> dict[str, list[Slice]]:
    """Brief runs of each strategy and encoding on non-theorems of each kind, by instance."""
    kinds: dict[tuple[str, bool], list[Instance]] = {}
    for each in instances:
        if _KNOWN.get(each.status) is Verdict.MODEL:
            kinds.setdefault((kind_of(each.features), each.suite == SCREEN), []).append(each)
    views = [(strategy, "+".join(["all", *view.split("+")[1:]])) for strategy, view in arms]
    slices = [Slice(strategy, view, _SECONDS) for strategy, view in dict.fromkeys(views)]
    return {each.id: slices for group in kinds.values() for each in sample(group, _PER_KIND)}
