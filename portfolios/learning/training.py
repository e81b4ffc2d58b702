"""Train a portfolio from a run matrix, choosing its design by cross-validation."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np
from proofrace.scheduler.provers import family
from proofrace.scheduler.records import Slice

from ..barred import is_barred
from ..portfolio import Node, Portfolio, spell
from .conditions import Design, Leaf, Sample, Schedules, Split, grow, make_sample, predictor, route
from .greedy import Step, finishing_times
from .matrix import Instance, Matrix
from .pool import INVENTED, StrategyPool
from .soundness import SCREEN, contradictions
from .table import Arm, Floats, Indices, solutions

# Every machine has cvc5. Other sets take the nearest tree.
PROVER_SETS = ("cvc5,eprover,vampire", "cvc5,eprover", "cvc5,vampire", "cvc5")
FOLDS = 4
_BUDGETS = np.geomspace(0.05, 20, 14)  # CPU seconds; a design is judged by its mean count over them

Learner = Callable[[Indices], Callable[[Indices], Schedules]]  # from training to test problems


class Data(NamedTuple):
    instances: list[Instance]
    sample: Sample


def usable(matrix: Matrix, pool: StrategyPool) -> Data:
    """The matrix without our screening problems, and without strategies that may be unsound.

    Those are the ones that were ever wrong, and the candidates that invention did not keep.
    """
    instances = [each for each in matrix.instances.values() if each.suite != SCREEN]
    dropped = {name for name in matrix.strategies if name.startswith(INVENTED)}
    dropped -= {each.strategy.name for each in pool.candidates}
    dropped |= {each.strategy for each in contradictions(matrix)}
    found = solutions(matrix, instances)
    sound = [arm.strategy.name not in dropped and not is_barred(arm.strategy) for arm in found.arms]
    return Data(instances, make_sample(found.where(np.array(sound, bool)[found.arm]), instances))


def choose_design(sample: Sample) -> Design:
    """Improve one setting at a time. A design that only helps in training loses here."""

    def score(design: Design) -> float:
        return float((held_out_times(sample, design)[:, None] <= _BUDGETS).mean())

    variations: list[Callable[[Design], list[Design]]] = [
        lambda d: [
            d._replace(leaves=n)
            for n in (2, 4, 8, 16, 32, 64, 96)
            if n * 30 <= len(sample.features)
        ],
        lambda d: [d._replace(rule=d.rule._replace(alpha=alpha)) for alpha in (1.2, 1.75)],
        lambda d: [d._replace(rule=d.rule._replace(again=again)) for again in (0.1, 0.25)],
        lambda d: [d._replace(rule=d.rule._replace(margin=margin)) for margin in (1.4, 1.8)],
        lambda d: [d._replace(kinship=kinship) for kinship in (0.2, 0.35, 0.65) if d.leaves > 1],
    ]
    best, most = Design(), score(Design())
    for vary in variations:
        for design in vary(best):
            if (scored := score(design)) > most:
                best, most = design, scored
    return best


def train(sample: Sample, pool: StrategyPool, design: Design) -> Portfolio:
    strategies = {each.strategy.name: each.strategy for each in pool.candidates}
    used = {name: strategies[name] for name in pool.tail.split()[::3] if name in strategies}
    collected = {family(arm.strategy) for arm in sample.found.arms}

    def stored(tree: Leaf | Split) -> Node:
        if isinstance(tree, Leaf):
            schedule = slices(sample, tree.steps)
            used.update((piece.strategy.name, piece.strategy) for piece in schedule)
            return {"problems": tree.problems, "schedule": spell(schedule)}
        test = {"feature": sample.names[tree.feature], "threshold": tree.threshold}
        return test | {"below": stored(tree.below), "above": stored(tree.above)}

    sets = dict.fromkeys(",".join(sorted(collected & {*names.split(",")})) for names in PROVER_SETS)
    everyone = np.arange(len(sample.features))
    trees = {s: stored(grow(only(sample, s.split(",")), everyone, design)) for s in sets if s}
    return Portfolio(used, trees, pool.tail)


def only(sample: Sample, provers: Collection[str]) -> Sample:
    def runs(arm: Arm) -> bool:
        return family(arm.strategy) in provers and ("+cnf" not in arm.view or "eprover" in provers)

    allowed = np.array([runs(arm) for arm in sample.found.arms], bool)
    return sample._replace(found=sample.found.where(allowed[sample.found.arm]))


def slices(sample: Sample, steps: Iterable[Step]) -> list[Slice]:
    return [sample.found.arms[arm].lasting(seconds) for arm, seconds in steps]


def held_out(sample: Sample, learner: Learner) -> Schedules:
    """For each problem, a schedule that was learned without it and its other forms."""
    lots = sample.lots if sample.lots.max() >= FOLDS else np.arange(len(sample.lots))
    folds = lots % FOLDS
    for fold in np.unique(folds):
        yield from learner(np.flatnonzero(folds != fold))(np.flatnonzero(folds == fold))


def held_out_times(sample: Sample, design: Design) -> Floats:
    """When one core decides each problem, with a tree that was learned without it."""
    times = np.full(len(sample.features), np.inf)
    for steps, rows in held_out(sample, tree_learner(sample, design)):
        if len(rows):
            found = sample.found.where(np.isin(sample.found.problem, rows, kind="table"))
            times[rows] = finishing_times(found, steps, len(times))[rows]
    return times


def tree_learner(sample: Sample, design: Design) -> Learner:
    def learn(rows: Indices) -> Callable[[Indices], Schedules]:
        tree = grow(sample, rows, design)
        return lambda tested: route(tree, sample.features, tested)

    return learn


def prediction_learner(sample: Sample, design: Design) -> Learner:
    return lambda rows: predictor(sample, rows, design.rule)


def single_best_learner(sample: Sample) -> Learner:
    def learn(rows: Indices) -> Callable[[Indices], Schedules]:
        solved = np.bincount(sample.found.arm[np.isin(sample.found.problem, rows)], minlength=1)
        return lambda tested: iter([([Step(int(solved.argmax()), 1e6)], tested)])

    return learn


def virtual_best(sample: Sample) -> Floats:
    """The time of the quickest arm on each problem."""
    times = np.full(len(sample.features), np.inf)
    np.minimum.at(times, sample.found.problem, sample.found.seconds)
    return times
