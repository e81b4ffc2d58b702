"""Search the subsets of the integer axioms, for provers that then have no others."""

from math import inf

import numpy as np
from proofrace.features.encodings.integers import ALL
from proofrace.scheduler.records import Strategy

from ..learning.collecting import Collector
from ..learning.matrix import Instance
from ..learning.pool import ARITHMETIC, FIRST_ORDER, INVENTED, kind_of
from ..learning.soundness import SCREEN
from ..learning.table import Arm
from ..suite import sample
from . import subsets
from .aims import TUNING
from .journal import Journal
from .screening import screen
from .trials import Trials

# Each with its view, and the kind of input that this makes.
_STRATEGIES = {
    Strategy(f"{INVENTED}v-axioms", "vampire", ("--decode", "lrs+10_1_tha=off_0")): (
        "all+axioms:{}",
        ARITHMETIC,
    ),
    Strategy(f"{INVENTED}e-axioms", "eprover", ("--satauto",)): (
        "all+axioms:{}+uninterpreted",
        FIRST_ORDER,
    ),
}
_BATCH = 4  # subsets at a time
_OPEN = 5  # unsolved problems that each batch is tried on
_SAMPLING = 0.85  # of the time; the rest goes to the best subset on every problem, and to screening
_KEPT = 6  # subsets of the cover


async def search(
    collector: Collector, journal: Journal, limit: float, seed: int, deadline: float
) -> dict[str, subsets.Solved]:
    """By prover. The subsets of each cover become views of the pool."""
    trials, random = Trials(collector), np.random.default_rng(seed)
    instances = map(collector.matrix.instances.__getitem__, collector.subjects)
    problems = sample(list(filter(_is_linear, instances)), None)
    waiting = [each for each in _STRATEGIES if problems and each.prover in collector.pool.provers]
    found = {}
    while waiting:
        seconds = (deadline - trials.now()) / len(waiting)
        strategy = waiting.pop(0)
        cube = _Cube(trials, strategy, problems, limit * TUNING)
        found[strategy.prover] = solved = await cube.sample(seconds, random)
        kind = _STRATEGIES[strategy][1]
        for mask, _ in subsets.cover(solved)[:_KEPT]:
            if await screen(trials, journal, {}, arm := cube.arm(mask)):
                journal.keep(arm, kind)
                view = {"kinds": ARITHMETIC, "gives": kind, "provers": [strategy.prover]}
                journal.keep_view(arm.view, view | {"when": {"integers": 1}})
        journal.save()
    return found


def _is_linear(instance: Instance) -> bool:
    features = instance.features
    if instance.suite == SCREEN or kind_of(features) != ARITHMETIC or not features["integers"]:
        return False
    return not any(features[name] for name in ("rationals", "reals", "nonlinear"))


class _Cube:
    """One strategy on subsets and problems, as far as the matrix knows them."""

    def __init__(
        self, trials: Trials, strategy: Strategy, problems: list[Instance], seconds: float
    ) -> None:
        self.trials, self.strategy, self.problems = trials, strategy, problems
        self.seconds = seconds

    def arm(self, mask: int) -> Arm:
        return Arm(self.strategy, _STRATEGIES[self.strategy][0].format(mask))

    def solved(self) -> subsets.Solved:
        solved: dict[int, list[str]] = {0: [], ALL: []}
        for each in self.problems:
            for view, name, _ in self.trials.matrix.outcomes(each.id):
                if name == self.strategy.name and (digits := "".join(filter(str.isdigit, view))):
                    time = self.trials.times(self.arm(int(digits)), [each], self.seconds)[0]
                    solved.setdefault(int(digits), []).extend([each.id] if time < inf else [])
        return {mask: set(problems) - set(solved[0]) for mask, problems in solved.items()}

    async def sample(self, seconds: float, random: np.random.Generator) -> subsets.Solved:
        trials = self.trials
        end, deadline = trials.now() + seconds * _SAMPLING, trials.now() + seconds
        # Both on one problem after the other, so that they are compared fairly if time runs out.
        await trials.run([self.arm(0), self.arm(ALL)], self.problems, self.seconds, end, True)
        plain = trials.times(self.arm(0), self.problems, self.seconds)
        self.problems = [
            each
            for each, time in zip(self.problems, plain, strict=True)
            if time == inf and trials.outcome(self.arm(ALL), each)
        ]
        while self.problems and trials.now() < end:
            solved = self.solved()
            solvable = set().union(*solved.values())
            proofs = trials.collector.integer_axioms
            used = [mask for each in sorted(solvable) for mask in sorted(proofs[each])]
            if not (masks := subsets.propose(solved, used, _BATCH, random)):
                break
            others = [each for each in self.problems if each.id not in solvable]
            chosen = [each for each in self.problems if each.id in solvable]
            chosen += [others[at] for at in random.permutation(len(others))[:_OPEN]]
            await trials.run(map(self.arm, masks), chosen, self.seconds, end)
        best = [self.arm(mask) for mask, _ in subsets.cover(self.solved())[:1]]
        await trials.run(best, self.problems, self.seconds, deadline)
        return self.solved()
