"""What to specialise next, on which problems, and what counts as better: two ways to decide."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import NamedTuple, Protocol

import numpy as np

from ..learning.cover import greedy_cover
from ..learning.matrix import Instance
from ..learning.pool import INVENTED
from ..learning.table import Arm, Floats
from ..suite import sample
from .standing import Standing, sooner
from .trials import Trials

TUNING = 0.3  # the limit of a run in tuning, as a share of that in evaluation

_RUNGS = (6, 14, 30)  # problems that a candidate has had, at each point where losers are dropped
_LEADERS = 3
_BREAKTHROUGHS = 3  # hard problems solved in a short run, which earn a winner the whole limit


class Aim(NamedTuple):
    parent: Arm
    problems: list[Instance]  # to tune on, in order
    rungs: Sequence[int]
    unseen: list[Instance]  # if there are any, a winner must gain on these too
    seconds: float
    gains: Callable[[Sequence[Instance], Floats], Floats]  # from the times of a candidate


class Loop(Protocol):
    async def aim(
        self, stand: Callable[[], Standing], tunable: Callable[[Arm], bool], deadline: float
    ) -> Aim | None: ...

    async def evaluate(self, arm: Arm, standing: Standing, deadline: float) -> None: ...


class Common(NamedTuple):
    trials: Trials
    limit: float  # of a run in evaluation
    turns: Mapping[tuple[str, str], int]  # how often each arm was specialised, by suite
    random: np.random.Generator


class Scheduled(Common):
    """Seek what the time-sliced schedule lacks: problems that it decides late, yet can be quick."""

    async def aim(
        self, stand: Callable[[], Standing], tunable: Callable[[Arm], bool], deadline: float
    ) -> Aim | None:
        standing, seconds = stand(), self.limit * TUNING
        instances, schedule = standing.instances, standing.schedule
        if not (parents := [arm for arm in schedule if tunable(arm)]):
            return None
        turns = [self.turns.get((instances[0].suite, str(arm)), 0) for arm in parents]
        odds = np.sqrt([schedule[arm] for arm in parents]) / (1 + np.array(turns))
        odds /= np.arange(2, len(parents) + 2) ** 0.5  # a late arm may owe its place to luck
        parent = parents[self.random.choice(len(parents), p=odds / odds.sum())]
        # A problem may look late only because the leaders have not had it yet.
        leaders = dict.fromkeys([*list(schedule)[:_LEADERS], parent])
        late = self._late(standing, seconds)[: 3 * _RUNGS[-1]]
        await self.trials.run(leaders, late, seconds, deadline, until_decided=True)
        standing = stand()
        parents_times = self.trials.times(parent, instances, seconds)
        ids = [each.id for each in instances]
        finish = dict(zip(ids, np.where(parents_times < inf, 0, standing.finish), strict=True))
        late = [each for each in self._late(standing, seconds) if each in late and finish[each.id]]
        if len(late) < 4:
            return None

        def gains(problems: Sequence[Instance], times: Floats) -> Floats:
            return sooner(np.array([finish[each.id] for each in problems]), times, seconds)

        late = late[: 2 * _RUNGS[-1]]
        return Aim(parent, late[::2], _RUNGS, late[1::2], seconds, gains)

    def _late(self, standing: Standing, seconds: float) -> list[Instance]:
        """In a random order that favours those where a run is expected to gain most."""
        worth = standing.ease(seconds) * sooner(standing.finish, np.array(seconds / 2), seconds)
        order = np.argsort(-worth / self.random.exponential(size=len(worth)))
        return [standing.instances[at] for at in order if worth[at] > 0]

    async def evaluate(self, arm: Arm, standing: Standing, deadline: float) -> None:
        """Briefly on all that anything has solved, and half as many others.

        If it so decides problems that the schedule needs long for, it gets the whole limit on those
        that are left.
        """
        solvable = standing.ease(self.limit) > 0
        solved = [each for each, s in zip(standing.instances, solvable, strict=True) if s]
        others = [each for each, s in zip(standing.instances, solvable, strict=True) if not s]
        others = [others[at] for at in self.random.permutation(len(others))[: len(solved) // 2]]
        await self.trials.run([arm], solved + others, self.limit * TUNING, deadline)
        late = dict(zip((each.id for each in standing.instances), standing.finish, strict=True))
        hard = [each for each in solved + others if late[each.id] > 2 * self.limit]
        if (self.trials.times(arm, hard, self.limit * TUNING) < inf).sum() >= _BREAKTHROUGHS:
            await self.trials.run([arm], hard, self.limit, deadline)


class Plain(Common):
    """Grackle's own loop: make a strategy quicker on the problems where it is the best."""

    async def aim(
        self, stand: Callable[[], Standing], tunable: Callable[[Arm], bool], deadline: float
    ) -> Aim | None:
        standing, seconds = stand(), self.limit * TUNING
        found, instances = standing.found, standing.instances
        arms = {str(arm): (n, arm) for n, arm in enumerate(found.arms) if tunable(arm)}
        cover = greedy_cover(
            {name: list(map(str, found.problem[found.arm == n])) for name, (n, _) in arms.items()}
        )
        # It starts from the two most complementary strategies.
        given = [row.name for row in cover if not row.name.startswith(INVENTED)][:2]
        invented = [row.name for row in cover if row.name.startswith(INVENTED)]
        if not (portfolio := [arms[name][1] for name in given + invented]):
            return None
        await self.trials.run(portfolio, instances, self.limit, deadline)
        times = np.array([self.trials.times(arm, instances, self.limit) for arm in portfolio])
        best = np.where(times.min(axis=0) < inf, times.argmin(axis=0), -1)
        turns = [self.turns.get((instances[0].suite, str(arm)), 0) for arm in portfolio]
        at = max(set(best) - {-1}, key=lambda at: (-turns[at], (best == at).sum()), default=None)
        if at is None:
            return None
        problems = sample([instances[i] for i in np.flatnonzero(best == at).tolist()], None)

        def gains(_: Sequence[Instance], times: Floats) -> Floats:
            """Ten times the limit, less the time taken: a failure costs that much (PAR10)."""
            return np.maximum(10 - times / seconds, 0)

        return Aim(portfolio[at], problems, [len(problems)], [], seconds, gains)

    async def evaluate(self, arm: Arm, standing: Standing, deadline: float) -> None:
        await self.trials.run([arm], standing.instances, self.limit, deadline)
