"""Part of a run matrix as arrays: a row per arm, a column per problem."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from proofrace.scheduler.provers import ADAPTERS
from proofrace.scheduler.records import Slice, Strategy

from .matrix import Instance, Matrix

Floats = NDArray[np.floating]
Indices = NDArray[np.intp]


class Arm(NamedTuple):
    """A slice without its time."""

    strategy: Strategy
    view: str

    def lasting(self, seconds: float) -> Slice:
        return Slice(self.strategy, self.view, seconds)

    def __str__(self) -> str:
        return f"{self.strategy.name} {self.view}"


class Solutions(NamedTuple):
    """The runs that decided their problem, sorted by arm and then by time."""

    arms: list[Arm]
    arm: Indices
    problem: Indices
    seconds: Floats

    def where(self, keep: NDArray[np.bool_]) -> Solutions:
        return Solutions(self.arms, self.arm[keep], self.problem[keep], self.seconds[keep])


def solutions(matrix: Matrix, instances: Sequence[Instance]) -> Solutions:
    """Problems are numbered by their place in `instances`."""
    numbers: dict[tuple[str, str], int] = {}
    cells = []
    for column, instance in enumerate(instances):
        for view, name, outcome in matrix.outcomes(instance.id):
            if outcome.verdict and outcome.verdict.decides:
                arm = numbers.setdefault((name, view), len(numbers))
                cells.append((arm, outcome.seconds, column))
    table = np.array(sorted(cells)).reshape(-1, 3)
    arms = [Arm(matrix.strategies[name], view) for name, view in numbers]
    return Solutions(arms, table[:, 0].astype(np.intp), table[:, 2].astype(np.intp), table[:, 1])


def language(strategy: Strategy) -> str:
    return ADAPTERS[strategy.prover].LANGUAGE
