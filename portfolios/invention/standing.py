"""How a portfolio stands on a group of like problems, by the matrix."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from proofrace.scheduler.records import Strategy

from ..learning.greedy import Rule, finishing_times, greedy_schedule
from ..learning.matrix import Instance, Matrix
from ..learning.table import Arm, Floats, solutions

HORIZON = 10.0  # CPU seconds; the finishing time that an unsolved problem is taken to have


class Standing:
    """`member` tells the portfolio's strategies from the matrix's others."""

    def __init__(
        self, matrix: Matrix, instances: Sequence[Instance], member: Callable[[Strategy], bool]
    ) -> None:
        self.matrix, self.instances = matrix, instances
        self.everything = solutions(matrix, instances)
        members = np.array([member(arm.strategy) for arm in self.everything.arms], bool)
        self.found = self.everything.where(members[self.everything.arm])
        self.steps = greedy_schedule(self.found, np.ones(len(instances)), Rule())
        self.finish = finishing_times(self.found, self.steps, len(instances))

    @cached_property
    def schedule(self) -> dict[Arm, int]:
        """The schedule's arms in order, each with the number of problems that it decides."""
        decided: dict[Arm, int] = {}
        unsolved = np.ones(len(self.instances), bool)
        for number, seconds in self.steps:
            found, arm = self.found, self.found.arms[number]
            solved = found.problem[(found.arm == number) & (found.seconds <= seconds)]
            decided[arm] = decided.get(arm, 0) + int(unsolved[solved].sum())
            unsolved[solved] = False
        return decided

    def ease(self, seconds: float) -> Floats:
        """The share of runs that decided each problem; one slower than `seconds` counts less."""
        found = self.everything
        credit = np.minimum(1, seconds / np.maximum(found.seconds, 1e-6))
        runs = [sum(1 for _ in self.matrix.outcomes(each.id)) for each in self.instances]
        return np.asarray(np.bincount(found.problem, credit, len(runs)) / (np.array(runs) + 1))


def sooner(finish: Floats, times: Floats, seconds: float) -> Floats:
    """What a slice of `seconds` adds to a schedule: the log of how much sooner each problem ends.

    Summed, it is the area gained under the curve of problems solved against log time.
    A third of the slice is charged for the place that it takes from others.
    """
    gains: Floats = np.log(np.maximum(np.minimum(finish, HORIZON) / (times + seconds / 3), 1))
    return gains
