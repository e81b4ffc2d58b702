"""Arms on problems: what the matrix has is looked up, and only the rest is run."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np
from proofrace.scheduler.race import preparation_for
from proofrace.scheduler.records import Verdict

from ..learning.collecting import Collector
from ..learning.jobs import settles
from ..learning.matrix import Instance, Outcome
from ..learning.table import Arm, Floats

_NEARLY = 0.8  # of a limit counts as all of it: calibrations of one machine differ a little


class Trials:
    def __init__(self, collector: Collector) -> None:
        self.collector, self.matrix = collector, collector.matrix

    def now(self) -> float:
        return self.collector.pool.loop.time()

    async def run(
        self,
        arms: Iterable[Arm],
        instances: Iterable[Instance],
        seconds: float,
        deadline: float = inf,
        until_decided: bool = False,
    ) -> None:
        """All arms go to a problem together, so it is read and printed once."""
        arms = list(arms)
        wanted = {}
        for instance in instances:
            missing = []
            for arm in arms:
                if self._lacks(arm, instance, seconds):
                    missing.append(arm.lasting(seconds))
                elif until_decided and self.times(arm, [instance], seconds)[0] < inf:
                    break
            if missing:
                wanted[instance.id] = missing
        await self.collector.run(wanted, deadline, until_decided)

    def outcome(self, arm: Arm, instance: Instance) -> Outcome | None:
        prepared = self.matrix.inputs[instance.id].get(preparation_for(arm.lasting(0)))
        if not prepared or not prepared.input:
            return None
        return self.matrix.runs.get(prepared.input.digest, {}).get(arm.strategy.name)

    def times(self, arm: Arm, instances: Sequence[Instance], seconds: float) -> Floats:
        """When the arm proves each problem; infinite if it is not known to within `seconds`."""
        outcomes = [self.outcome(arm, each) for each in instances]
        times = np.array([o.seconds if o and o.verdict is Verdict.PROOF else inf for o in outcomes])
        return np.where(times * _NEARLY <= seconds * self.matrix.speed, times, inf)

    def crashes(self, arm: Arm, instances: Iterable[Instance]) -> list[Instance]:
        outcomes = ((each, self.outcome(arm, each)) for each in instances)
        return [each for each, o in outcomes if o and o.verdict is Verdict.FAILED]

    def _lacks(self, arm: Arm, instance: Instance, seconds: float) -> bool:
        pool = self.collector.pool
        if not (prepared := self.matrix.inputs[instance.id].get(preparation_for(arm.lasting(0)))):
            return True
        if not prepared.input or not pool.handles(arm.strategy, prepared.input.traits):
            return False
        version = pool.provers[arm.strategy.prover].version
        enough = _NEARLY * seconds * self.matrix.speed
        return not settles(self.outcome(arm, instance), version, enough)
