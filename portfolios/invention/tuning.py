"""One specialisation: race candidates on an aim, and shrink the winner."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

import numpy as np

from ..learning.matrix import Instance
from ..learning.table import Arm
from .aims import Aim
from .dialects import Settings
from .journal import Journal
from .proposals import Choice, blends, neighbour
from .spaces import Space
from .trials import Trials

_GENERATIONS = 2
_CANDIDATES = 12  # in a generation
_SURVIVORS = 0.4  # the share that goes on from a rung
_WITNESSES = 10  # problems on which a change must make no difference, to be undone
_SLOWER = 1.25


class Tuner:
    def __init__(self, trials: Trials, journal: Journal, space: Space, aim: Aim) -> None:
        self.trials, self.journal, self.space, self.aim = trials, journal, space, aim
        self.tried: dict[Arm, Settings] = {}
        self._had: dict[Arm, int] = {}  # how many problems

    def gain(self, arm: Arm, problems: Sequence[Instance]) -> float:
        times = self.trials.times(arm, problems, self.aim.seconds)
        return float(self.aim.gains(problems, times).sum())

    async def tune(
        self,
        start: Settings,
        weights: Mapping[Choice, float],
        random: np.random.Generator,
        deadline: float,
    ) -> Settings | None:
        """The best candidate, if it beats the parent."""
        aim, best, most = self.aim, None, self.gain(self.aim.parent, self.aim.problems)
        for generation in range(_GENERATIONS):
            if self.trials.now() > deadline:
                break
            proposed = []
            if generation and self.tried:
                scored = [(each, self._score(arm)) for arm, each in self.tried.items()]
                proposed = blends(self.space, scored, _CANDIDATES // 2, random)
            proposed += [
                neighbour(self.space, best or start, weights, random)
                for _ in range(_CANDIDATES * 2)
            ]
            for arm in await self._race(self._new(proposed, start), deadline):
                if (gain := self.gain(arm, aim.problems)) > most:
                    best, most = self.tried[arm], gain
        return best

    def _new(self, proposed: Iterable[Settings], start: Settings) -> list[Arm]:
        fresh = {
            arm: each
            for each in proposed
            if (arm := self.space.arm(each)) not in self.tried
            and each != start
            and not self.journal.bars(arm.strategy)
        }
        arms = list(fresh)[:_CANDIDATES]
        self.tried |= {arm: fresh[arm] for arm in arms}
        return arms

    def _score(self, arm: Arm) -> float:
        """Gain per problem, less for a candidate that was dropped early."""
        had = self._had.get(arm, 0)
        return self.gain(arm, self.aim.problems[:had]) / (had + self.aim.rungs[0])

    async def _race(self, arms: list[Arm], deadline: float) -> list[Arm]:
        """Successive halving. A candidate that has gained nothing goes no further."""
        for rung in self.aim.rungs:
            problems = self.aim.problems[:rung]
            await self.trials.run(arms, problems, self.aim.seconds, deadline)
            self._had |= dict.fromkeys(arms, len(problems))
            gains = {arm: self.gain(arm, problems) for arm in arms if self.stable(arm, problems)}
            ranked = sorted(filter(gains.get, gains), key=gains.__getitem__, reverse=True)
            arms = ranked[: max(1, round(len(arms) * _SURVIVORS))]
        return arms

    def stable(self, arm: Arm, problems: Sequence[Instance]) -> bool:
        """Bar a candidate that crashes where its parent is not known to."""
        excused = self.trials.crashes(self.aim.parent, problems)
        crashes = [each for each in self.trials.crashes(arm, problems) if each not in excused]
        if crashes:
            self.journal.bar(arm.strategy, f"crashes on {crashes[0].suite}/{crashes[0].name}")
        return not crashes

    async def shrink(self, winner: Settings, start: Settings, deadline: float) -> Settings:
        """Undo each change without which its best proofs come just as soon."""
        aim, arm = self.aim, self.space.arm(winner)
        problems = aim.problems + aim.unseen
        times = self.trials.times(arm, problems, aim.seconds)
        order = np.argsort(-aim.gains(problems, times), kind="stable")[:_WITNESSES]
        witnesses = [(problems[at], times[at] * _SLOWER + 0.005) for at in order]
        witnesses = [each for each in witnesses if each[1] < np.inf]

        async def holds(settings: Settings) -> bool:
            shorter = self.space.arm(settings)
            for part in (witnesses[:2], witnesses[2:]):  # most changes fail on the first two
                problems, limits = [each for each, _ in part], [limit for _, limit in part]
                await self.trials.run([shorter], problems, aim.seconds, deadline)
                if (self.trials.times(shorter, problems, aim.seconds) > limits).any():
                    return False
            return not self.journal.bars(shorter.strategy)

        # What it inherits was chosen on far more problems and longer runs, so that stays.
        undone = {name: start.get(name, "") for name in {**winner, **start}}
        return await minimal(self.space, winner, undone, holds)


async def minimal(
    space: Space,
    settings: Settings,
    changes: Settings,
    holds: Callable[[Settings], Awaitable[bool]],
) -> Settings:
    """Make each of the changes after which the property still holds."""
    for name, value in changes.items():
        if (changed := space.changed(settings, {name: value})) != settings and await holds(changed):
            settings = changed
    return settings
