"""Cross-validated figures for a trained portfolio and its rivals, from the simulator."""

from collections.abc import Iterable

import numpy as np
from proofrace.scheduler.provers import ADAPTERS, Prover
from proofrace.scheduler.records import Slice, Strategy

from ..portfolio import Portfolio
from . import training
from .conditions import Design
from .matrix import Matrix
from .simulator import simulate
from .table import Floats


def assess(
    matrix: Matrix,
    data: training.Data,
    design: Design,
    cores: int,
    budget: float,
    rival: Portfolio | None = None,
) -> dict[str, Floats]:
    """For each method, when it answers each problem. No learner has seen the problem."""
    versions = {
        matrix.strategies[name].prover: run.version
        for runs in matrix.runs.values()
        for name, run in runs.items()
    }
    sample = data.sample

    def handles(strategy: Strategy, traits: int) -> bool:
        prover = Prover(strategy.prover, "", versions.get(strategy.prover, ""))
        return ADAPTERS[prover.name].handles(prover, strategy, traits)

    def play(schedules: Iterable[tuple[list[Slice], Iterable[int]]]) -> Floats:
        times = np.full(len(data.instances), np.inf)
        solvable = np.isfinite(training.virtual_best(sample))
        for schedule, rows in schedules:
            for row in rows:
                if solvable[row]:
                    times[row] = simulate(
                        matrix, data.instances[row].id, schedule, handles, cores, budget
                    )
        return times

    learners = {
        "single best": training.single_best_learner(sample),
        "unconditional": training.tree_learner(sample, design._replace(leaves=1)),
        "per-problem prediction": training.prediction_learner(sample, design),
        "conditional tree": training.tree_learner(sample, design),
    }
    times = {
        name: play(
            (training.slices(sample, steps), rows)
            for steps, rows in training.held_out(sample, learner)
        )
        for name, learner in learners.items()
    }
    if rival:
        choices = (rival.choose(each.features, versions).schedule for each in data.instances)
        times["default portfolio"] = play((schedule, [row]) for row, schedule in enumerate(choices))
    return times | {"virtual best": training.virtual_best(sample)}
