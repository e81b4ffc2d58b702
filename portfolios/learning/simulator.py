"""Play a schedule against the run matrix, with the same race core that runs it live."""

from collections.abc import Callable, Iterable
from math import inf

from proofrace.scheduler.race import Preparation, Race, Run, Stretch
from proofrace.scheduler.records import Slice, Strategy, Verdict

from .matrix import Matrix, Prepared


def simulate(
    matrix: Matrix,
    instance: str,
    schedule: Iterable[Slice],
    handles: Callable[[Strategy, int], bool],
    cores: int,
    budget: float,
) -> float:
    """The wall-clock time of the first answer; infinite if none comes within the budget.

    Each preparation is charged once. A run that the matrix lacks, or followed less far, is taken
    to find nothing.
    """
    race, inputs = Race(schedule, handles), matrix.inputs[instance]
    preparing: Preparation | None = None
    clock = ready = 0.0

    def end(run: Run) -> tuple[float, Verdict | None]:
        outcome = matrix.runs.get(run.input.digest, {}).get(run.strategy.name)
        return (outcome.seconds, outcome.verdict) if outcome and outcome.verdict else (inf, None)

    while clock < budget:
        tasks = race.tasks(cores - bool(preparing), can_prepare=not preparing)
        stretches = [task for task in tasks if isinstance(task, Stretch)]
        for task in tasks:
            if isinstance(task, Preparation):
                preparing, ready = task, clock + inputs.get(task, Prepared(None, 0)).seconds
        stops = [min(seconds, end(run)[0]) for run, seconds in stretches]
        waits = [stop - run.seconds for stop, (run, _) in zip(stops, stretches, strict=True)]
        if (step := min([*waits, ready - clock if preparing else inf])) == inf:
            break
        if preparing and ready - clock <= step:
            race.prepared(preparing, inputs.get(preparing, Prepared(None, 0)).input)
            preparing = None
        clock += step
        for (run, _), stop, wait in zip(stretches, stops, waits, strict=True):
            seconds, verdict = stop if wait <= step else run.seconds + step, end(run)[1]
            if seconds < end(run)[0]:
                race.advanced(run, seconds)
            elif verdict and verdict.decides:
                return clock if clock <= budget else inf
            else:
                race.advanced(run, seconds, verdict)
    return inf
