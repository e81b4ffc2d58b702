"""No candidate is kept before it has been tried on non-theorems."""

from math import inf

from proofrace.scheduler.records import Verdict

from ..learning.pool import INVENTED
from ..learning.soundness import SCREEN, contradictions
from ..learning.table import Arm
from .dialects import Settings
from .journal import Journal
from .spaces import VIEW, Space, settings_of
from .trials import Trials
from .tuning import minimal


async def screen(trials: Trials, journal: Journal, spaces: dict[str, Space], arm: Arm) -> bool:
    """Is the arm fit to keep? Every candidate with a false verdict is barred on the way."""
    matrix = trials.matrix
    await trials.collector.screen(inf, [arm])
    for instance, name, view, _ in list(contradictions(matrix)):
        strategy = matrix.strategies[name]
        if (name.startswith(INVENTED) or strategy == arm.strategy) and not journal.bars(strategy):
            fault: Settings = {}
            settings, space = settings_of(Arm(strategy, view)), spaces.get(strategy.prover)
            if space and settings and instance.id in trials.collector.subjects:
                fault = await _fault(trials, space, settings, instance.id)
            journal.bar(strategy, f"proves the non-theorem {instance.suite}/{instance.name}", fault)
    return not journal.bars(arm.strategy) and any(
        trials.outcome(Arm(arm.strategy, view), each)
        for each in matrix.instances.values()
        if each.suite == SCREEN
        for view, _ in matrix.inputs[each.id]
    )


async def _fault(trials: Trials, space: Space, settings: Settings, problem: str) -> Settings:
    """The options that the false proof needs."""
    instance = trials.matrix.instances[problem]
    first = trials.outcome(space.arm(settings), instance)
    seconds = 2 * first.seconds + 0.1 if first else 1

    async def still_wrong(shorter: Settings) -> bool:
        await trials.run([space.arm(shorter)], [instance], seconds)
        outcome = trials.outcome(space.arm(shorter), instance)
        return outcome is not None and outcome.verdict is Verdict.PROOF

    options = {name: "" for name in settings if name != VIEW}
    needed = await minimal(space, settings, options, still_wrong)
    return {name: value for name, value in needed.items() if name != VIEW}
