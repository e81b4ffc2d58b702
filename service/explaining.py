"""What `--explain` reports: the schedule, and what became of each of its slices."""

from collections.abc import Mapping

from proofrace.portfolios.records import Plan
from proofrace.scheduler.race import Preparation, Race, Run, longest, preparation_for
from proofrace.scheduler.records import Slice

from .records import Explanation, SliceReport


def explain(plan: Plan, race: Race, spent: Mapping[Run | Preparation, float]) -> Explanation:
    """A strategy on a view is listed once, with the longest time that the schedule gives it."""
    return Explanation(
        features=plan.features,
        reason=plan.reason,
        slices=[_report(piece, race, spent) for piece in longest(plan.schedule)],
        preparations={
            f"{task.view[:40]} as {task.language}": round(seconds, 4)
            for task, seconds in spent.items()
            if isinstance(task, Preparation)
        },
    )


def _report(piece: Slice, race: Race, spent: Mapping[Run | Preparation, float]) -> SliceReport:
    run = race.run(piece)
    if run and run in spent:
        outcome = run.verdict.value if run.verdict else "stopped"
    else:
        outcome = (
            "does not apply" if not run and preparation_for(piece) in race.inputs else "not started"
        )
    return SliceReport(
        prover=piece.strategy.prover,
        strategy=piece.strategy.name,
        view=piece.view,
        limit=piece.seconds,
        seconds=round(spent.get(run, 0.0), 4) if run else 0.0,
        outcome=outcome,
    )
