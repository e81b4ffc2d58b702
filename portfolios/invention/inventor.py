"""Strategy invention after Grackle: evaluate, specialise a strategy, evaluate again, and repeat."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np
from proofrace.scheduler.records import Strategy

from ..learning.collecting import Collector
from ..learning.matrix import Instance
from ..learning.pool import INVENTED, kind_of
from ..learning.soundness import SCREEN, contradictions
from ..learning.table import Arm
from .aims import Aim, Loop, Plain, Scheduled
from .journal import Journal, Point, Round
from .proposals import promise
from .screening import screen
from .spaces import VIEW, Space, settings_of
from .standing import Standing
from .trials import Trials
from .tuning import Tuner

Group = tuple[str, str]  # a suite and a kind

_SURVEYED = 0.3  # of the time, at most, goes to the given strategies
_KNOWN = 4  # runs per problem, with which the plain loop needs no survey
_CLOSING = 0.12  # of the time, and up to a minute, is kept to check and screen the last winner
_GENERAL = 0.1  # of the problems that it was not tuned on, a winner gains on this share, and two
_CORES_PER_ROUND = 4
_FRUITLESS = 3  # searches for an aim, after which a group is done


class Method(NamedTuple):
    limit: float = 0.5  # CPU seconds of a run in evaluation
    plain: bool = False
    expert: bool = True
    seed: int = 0


class Inventor:
    """It works on the collector's subjects. `told` hears of each round."""

    def __init__(
        self,
        collector: Collector,
        journal: Journal,
        spaces: dict[str, Space],
        method: Method,
        told: Callable[[Round], None],
    ) -> None:
        self.collector, self.journal, self.spaces, self.method = collector, journal, spaces, method
        self.trials, self._told = Trials(collector), told
        self.random = np.random.default_rng([method.seed, len(journal.rounds)])
        loop = Plain if method.plain else Scheduled
        self.loop: Loop = loop(self.trials, method.limit, journal.turns, self.random)
        self.groups: dict[Group, list[Instance]] = defaultdict(list)
        for each in map(collector.matrix.instances.__getitem__, collector.subjects):
            # Invented strategies yield proofs only, so non-theorems serve just to screen them.
            if each.suite != SCREEN and not each.status.endswith("Satisfiable"):
                self.groups[each.suite, kind_of(each.features)].append(each)
        self._wrong = {each.strategy for each in contradictions(collector.matrix)}
        self._before = (journal.curve[-1].seconds if journal.curve else 0) - collector.spent

    async def run(self, deadline: float) -> None:
        seconds = deadline - self.trials.now()
        problems = [each for group in self.groups.values() for each in group]
        runs = sum(1 for each in problems for _ in self.collector.matrix.outcomes(each.id))
        if not self.method.plain or runs < _KNOWN * len(problems):
            await self.collector.survey(self.journal.pool, deadline - seconds * (1 - _SURVEYED))
        self.record()
        await self._finish_last(deadline)
        closing = deadline - min(seconds * _CLOSING, 60)
        had, fruitless = dict.fromkeys(self.groups, 0.0), dict.fromkeys(self.groups, 0)
        for each in self.journal.rounds:
            if (each.suite, each.kind) in had:
                had[each.suite, each.kind] += 1

        async def lane() -> None:
            while self.trials.now() < closing:
                live = [each for each in had if fruitless[each] < _FRUITLESS]
                if not live:
                    return
                group = min(live, key=lambda g: (had[g] + 0.5) / len(self.groups[g]) ** 0.5)
                had[group] += 1
                stand = partial(self.standing, group)
                if aim := await self.loop.aim(stand, self._tunable, closing):
                    fruitless[group] = 0
                    await self._round(group, aim, closing, deadline)
                else:
                    fruitless[group] += 1

        lanes = -(-self.collector.pool.cores // _CORES_PER_ROUND)
        await asyncio.gather(*(lane() for _ in range(lanes)))
        self.record()  # runs that led to no round count too

    def standing(self, group: Group) -> Standing:
        return Standing(self.collector.matrix, self.groups[group], self._member)

    def record(self) -> None:
        """Add a point to the curve, and save."""
        finish = np.concatenate([[np.inf], *(self.standing(each).finish for each in self.groups)])
        seconds = round(self._before + self.collector.spent, 1)
        counts = int(sum(finish < np.inf)), int(sum(finish <= 1))
        problems = [each.id for group in self.groups.values() for each in group]
        scope = crc32(" ".join(sorted([*problems, *self.collector.pool.provers])).encode())
        self.journal.curve.append(Point(seconds, *counts, scope))
        self.journal.save()

    async def _finish_last(self, deadline: float) -> None:
        """A kill, or the end of the time, may have cut short the last winner's evaluation."""
        for last in self.journal.rounds[-1:]:
            name, _, view = (last.winner or "").partition(" ")
            strategy, group = self.collector.matrix.strategies.get(name), (last.suite, last.kind)
            if strategy and self._member(strategy) and group in self.groups:
                await self.loop.evaluate(Arm(strategy, view), self.standing(group), deadline)

    async def _round(self, group: Group, aim: Aim, closing: float, deadline: float) -> None:
        if self.trials.now() > closing:
            return
        self.journal.turns[group[0], str(aim.parent)] += 1
        kind, views = self._views(group, aim.parent)
        space = self.spaces[aim.parent.strategy.prover].narrowed(kind, views, self.method.expert)
        tuner = Tuner(self.trials, self.journal, space, aim)
        winner, result = await self._specialise(tuner, self.standing(group), closing, deadline)
        name = str(winner) if winner else None
        done = Round(*group, str(aim.parent), len(tuner.tried), result, name)
        self.journal.rounds.append(done)
        if winner:
            self.journal.keep(winner, kind)
            self.journal.save()
            await self.loop.evaluate(winner, self.standing(group), deadline)
            tuner.stable(winner, aim.problems + aim.unseen)
        self.record()
        self._told(done)

    async def _specialise(
        self, tuner: Tuner, standing: Standing, closing: float, deadline: float
    ) -> tuple[Arm | None, str]:
        aim, space, start = tuner.aim, tuner.space, settings_of(tuner.aim.parent)
        assert start is not None
        best = await tuner.tune(start, promise(space, standing, self.random), self.random, closing)
        if best is None:
            return None, "none is better"
        result = "quicker on its parent's problems"
        if aim.unseen:
            arm = space.arm(best)
            await self.trials.run([arm], aim.unseen, aim.seconds, deadline)
            times = self.trials.times(arm, aim.unseen, aim.seconds)
            gained = int((aim.gains(aim.unseen, times) > 0).sum())
            result = f"gains on {gained} of {len(aim.unseen)} problems that it was not tuned on"
            if gained < max(2, len(aim.unseen) * _GENERAL) or not tuner.stable(arm, aim.unseen):
                return None, f"the best {result}"
        if (best := await tuner.shrink(best, start, deadline)) == start:
            return None, "no change matters"
        if {**best, VIEW: ""} == {**start, VIEW: ""}:  # a new view makes no new strategy
            return Arm(aim.parent.strategy, space.arm(best).view), result
        if not await screen(self.trials, self.journal, self.spaces, space.arm(best)):
            return None, "the best fails the screening"
        return space.arm(best), result

    def _views(self, group: Group, parent: Arm) -> tuple[str, list[str]]:
        """The kind of input that the parent reads, and the pool's views that make that kind."""
        kind, prover = group[1], parent.strategy.prover
        views = [view for view in self.journal.pool.views if kind in view.kinds]
        gives = next((view.gives for view in views if view.name == parent.view), None)
        return gives or kind, [
            view.name
            for view in views
            if view.gives == gives
            and view.name != "all"
            and prover in (view.provers or [prover])
            and _mostly(view.when, self.groups[group])
        ]

    def _member(self, strategy: Strategy) -> bool:
        return (
            strategy.prover in self.collector.pool.provers
            and strategy.name not in self._wrong
            and not self.journal.bars(strategy)
            and (self.journal.holds(strategy) or not strategy.name.startswith(INVENTED))
        )

    def _tunable(self, arm: Arm) -> bool:
        tunable = arm.strategy.prover in self.spaces and settings_of(arm) is not None
        return tunable and self._member(arm.strategy)


def _mostly(least: Mapping[str, float], instances: Sequence[Instance]) -> bool:
    return all(
        np.median([each.features.get(name, 0) for each in instances]) >= value
        for name, value in least.items()
    )
