"""Choose the runs that collection makes next: those where the cover can still gain.

A run is worth its chance of success, times how much sooner that would decide its problem than
the present schedule does, over its cost. The chance is a product of factors for the strategy,
the view, the pair, the problem and the time limit. They are fitted to the runs so far and then
drawn from their posteriors (Thompson sampling), so untried arms get their turn. The draws are
tempered, since among thousands of arms the luckiest would always be a poor one.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from proofrace.scheduler.race import Preparation
from proofrace.scheduler.records import Slice, Strategy

from .greedy import Rule, finishing_times, greedy_schedule
from .matrix import Instance, Matrix
from .pool import StrategyPool, View, kind_of
from .table import Arm, Floats, Indices, language, solutions

LIMITS = (0.1, 0.5, 2.5, 12.5)
_OPEN = 30.0  # the finishing time that an unsolved problem is taken to have
_FIRST_TRIALS = 14  # for a new arm; each round may double an arm's runs, so losers drop out early
_CHALLENGERS = 2
_LEADERS = 4  # arms that are run on easy problems too, to settle their order


def plan(
    matrix: Matrix,
    pool: StrategyPool,
    instances: Sequence[Instance],
    handles: Callable[[Strategy, int], bool],
    seconds: float,
    random: np.random.Generator,
) -> dict[str, list[Slice]]:
    """About `seconds` of runs, by instance. The instances are alike: one suite, one kind."""
    grid = _Grid(matrix, pool, instances, handles)
    if not grid.arms:
        return {}
    found = solutions(matrix, instances)
    found = found.where(np.array([arm in grid.rows for arm in found.arms], bool)[found.arm])
    steps = greedy_schedule(found, np.ones(len(instances)), Rule())
    finish = np.minimum(finishing_times(found, steps, len(instances)), _OPEN)
    chance = grid.chances(finish > 2 * LIMITS[0], random)

    limits = np.array([*LIMITS, np.inf])[np.searchsorted(LIMITS, grid.reached * 1.5)]
    with np.errstate(invalid="ignore", divide="ignore"):
        sooner = np.log(np.maximum(finish / (2 * limits), 1))
        success = 1 - np.exp(-chance * (_exposure(limits) - _exposure(grid.reached)))
        worth = np.nan_to_num(success * sooner / limits)
    # The schedule's opening slices come first, so that what it would do is known.
    held: dict[int, float] = {}
    for arm, until in steps:
        row, clock = grid.rows[found.arms[arm]], sum(held.values())
        unknown = (grid.reached[row] < until / Rule().margin - 0.002) & (
            (finish > clock) | (len(held) < _LEADERS)
        )
        held[row] = until
        if until < 2 * LIMITS[0] and clock < 1 and (found.arm == arm).sum() > 2:
            worth[row, unknown] += worth.max() / (1 + clock) ** 2
            limits[row, unknown] = np.maximum(limits[row, unknown], until)

    # An arm that does well on hard problems may be the best one to open with, too.
    trials = grid.trials_by_arm()
    for row in np.argsort(-chance[:, 0] * (trials > 2 * _FIRST_TRIALS))[:_CHALLENGERS]:
        worth[row, (grid.reached[row] == 0) & (finish <= 2 * LIMITS[0])] = worth[row].max()

    chosen: dict[str, list[Slice]] = {}
    quota = np.maximum(_FIRST_TRIALS, trials)
    order = np.argsort(-worth * random.gamma(8, size=worth.shape), axis=None)
    for row, column in zip(*np.unravel_index(order[:50_000], worth.shape), strict=True):
        if seconds <= 0 or worth[row, column] <= 0:
            break
        quota[row] -= 1
        if quota[row] < 0:
            continue
        limit = round(float(limits[row, column]), 3)
        chosen.setdefault(instances[column].id, []).append(grid.arms[row].lasting(limit))
        seconds -= min(limit, finish[column] + 0.02)
    return chosen


class _Grid:
    """How far each arm has run on each problem; infinitely far if there is no more to learn."""

    def __init__(
        self,
        matrix: Matrix,
        pool: StrategyPool,
        instances: Sequence[Instance],
        handles: Callable[[Strategy, int], bool],
    ) -> None:
        kind = kind_of(instances[0].features, instances[0].status)
        views = [view for view in pool.views if kind in view.kinds]
        pairs = [
            (s, v)
            for v, view in enumerate(views)
            if any(_applies(view, each) for each in instances)
            for s, (strategy, kinds, _) in enumerate(pool.candidates)
            if (view.gives or kind) in kinds
            and strategy.prover in (view.provers or [strategy.prover])
            and handles(strategy, 0)
        ]
        self.arms = [Arm(pool.candidates[s].strategy, views[v].name) for s, v in pairs]
        self.rows = {arm: row for row, arm in enumerate(self.arms)}
        self.strategy, self.view = np.array(pairs, np.intp).reshape(-1, 2).T
        self.priors = np.array([pool.candidates[s].prior * views[v].prior for s, v in pairs])
        self.prover = np.unique([arm.strategy.prover for arm in self.arms], return_inverse=True)[1]
        self.reached = np.zeros((len(pairs), len(instances)), np.float32)
        self._trials: list[tuple[int, int, float, bool]] = []
        self._handles = handles
        for v, view in enumerate(views):
            for name in ("smtlib", "tptp"):
                rows = [
                    int(r)
                    for r in np.flatnonzero(self.view == v)
                    if language(self.arms[r].strategy) == name
                ]
                self._fill(
                    matrix, instances, view, name, {self.arms[r].strategy.name: r for r in rows}
                )

    def _fill(
        self,
        matrix: Matrix,
        instances: Sequence[Instance],
        view: View,
        name: str,
        rows: dict[str, int],
    ) -> None:
        @cache
        def unfit(traits: int | None) -> list[int]:
            return [
                r
                for r in rows.values()
                if traits is None or not self._handles(self.arms[r].strategy, traits)
            ]

        for column, instance in enumerate(instances):
            prepared = matrix.inputs[instance.id].get(Preparation(view.name, name))
            if not _applies(view, instance) or (prepared and not prepared.input):
                self.reached[unfit(None), column] = np.inf
            elif prepared and prepared.input:
                self.reached[unfit(prepared.input.traits), column] = np.inf
                for strategy, (_, seconds, verdict) in matrix.runs.get(
                    prepared.input.digest, {}
                ).items():
                    if (row := rows.get(strategy)) is not None:
                        self.reached[row, column] = np.inf if verdict else seconds
                        spent = max(seconds, LIMITS[0])
                        self._trials.append((row, column, spent, bool(verdict and verdict.decides)))

    def trials_by_arm(self) -> Indices:
        return np.bincount(
            np.array([trial[0] for trial in self._trials], np.intp), minlength=len(self.arms)
        )

    def chances(self, hard: np.typing.NDArray[np.bool_], random: np.random.Generator) -> Floats:
        """The rate of success of each arm on each problem, per unit of exposure.

        Hard problems count most: an arm that solves only what others do adds nothing.
        """
        trials = np.array(self._trials).reshape(-1, 4)
        row, column = trials[:, 0].astype(np.intp), trials[:, 1].astype(np.intp)
        weight = np.where(hard[column], 1.0, 0.15)
        wins, exposure = (
            trials[:, 3] * weight,
            _exposure(trials[:, 2]) * weight * self.priors[row],
        )
        # Each factor: its level for each arm (or for each problem), and the firmness of its prior.
        by_arm: list[tuple[Indices, float]] = [
            (self.prover, 4),
            (self.view, 4),
            (self.view * 8 + self.prover, 6),
            (self.strategy, 2.5),
            (np.arange(len(self.arms)), 8),
        ]
        levels = [(each[row], int(each.max()) + 1, firmness) for each, firmness in by_arm]
        levels.append((column, len(hard), 0.5))
        fitted = [np.ones(count) for _, count, _ in levels]
        posteriors: list[tuple[Floats, Floats]] = []
        for _ in range(4):
            posteriors.clear()
            for (level, count, firmness), factor in zip(levels, fitted, strict=True):
                exposure /= factor[level]
                shape: Floats = firmness + np.bincount(level, wins, count)
                rate: Floats = firmness + np.bincount(level, exposure, count)
                factor[:] = shape / rate
                exposure *= factor[level]
                posteriors.append((shape, rate))
        skill = self.priors
        for (each, _), (shape, rate) in zip(by_arm, posteriors, strict=False):
            skill = skill * (shape / rate * np.sqrt(random.gamma(shape, 1 / shape)))[each]
        return np.outer(skill, fitted[-1]).astype(np.float32)


def _exposure(seconds: Floats) -> Floats:
    """Most proofs come at once: five times the time finds half as many again."""
    return 0.15 * seconds**0.25


def _applies(view: View, instance: Instance) -> bool:
    return all(instance.features.get(name, 0) >= least for name, least in view.when.items())
