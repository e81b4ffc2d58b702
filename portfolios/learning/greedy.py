"""Time-sliced schedules by regularised greedy cover with slice extension.

After Bártek, Chvalovský and Suda (IJCAR 2024). With t_s the time that arm s already holds, pick
the s and t that maximise

    n^alpha / (t - t_s + overhead)

where n weighs the open problems that s solves within t; set t_s = t, and repeat. The steps, in
order, are the schedule, so any prefix of it suits a smaller budget.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .table import Floats, Solutions

STEPS = 200  # of a schedule, at most


class Rule(NamedTuple):
    alpha: float = 1.5
    margin: float = 1.15  # a slice is this much longer than the slowest run that it is for
    overhead: float = 0.02  # seconds; what a step is taken to cost beyond its time
    again: float = 0.0  # the share of its weight that a problem keeps each time it is covered


class Step(NamedTuple):
    arm: int
    seconds: float


def greedy_schedule(found: Solutions, weights: Floats, rule: Rule, most: int = STEPS) -> list[Step]:
    return list(islice(greedy_steps(found, weights, rule), most))


def greedy_steps(found: Solutions, weights: Floats, rule: Rule) -> Iterator[Step]:
    """`weights` has one entry per problem."""
    weights = weights.astype(float)
    held = np.zeros(len(found.arms))
    negligible = weights.max(initial=0) * 1e-5
    while True:
        found = found.where(
            (weights[found.problem] > negligible) & (found.seconds > held[found.arm])
        )
        if not len(found.arm):
            return
        gains = weights[found.problem]
        running = np.cumsum(gains)
        first = np.concatenate(([True], found.arm[1:] != found.arm[:-1]))
        solved = running - np.maximum.accumulate(np.where(first, running - gains, 0))
        limits = found.seconds * rule.margin + 0.001
        best = int(np.argmax(solved**rule.alpha / (limits - held[found.arm] + rule.overhead)))
        arm = int(found.arm[best])
        held[arm] = limits[best]
        weights[found.problem[(found.arm == arm) & (found.seconds <= held[arm])]] *= rule.again
        yield Step(arm, float(held[arm]))


def finishing_times(found: Solutions, steps: Iterable[Step], problems: int) -> Floats:
    """When one core that follows the steps decides each problem; infinite if it never does.

    A quick estimate for choosing between schedules. The simulator gives the figures to report.
    It takes no more steps than it needs.
    """
    times = np.full(problems, np.inf)
    bounds = np.searchsorted(found.arm, np.arange(len(found.arms) + 1))
    held: dict[int, float] = {}
    clock = 0.0
    for arm, seconds in steps:
        before, cells = held.get(arm, 0.0), slice(bounds[arm], bounds[arm + 1])
        within = (found.seconds[cells] > before) & (found.seconds[cells] <= seconds)
        np.minimum.at(
            times, found.problem[cells][within], clock + found.seconds[cells][within] - before
        )
        clock += max(0.0, seconds - before)
        held[arm] = max(before, seconds)
        if within.any() and times[found.problem].max() < np.inf:
            break
    return times
