"""Make schedules conditional on features: a tree of schedules, or a prediction per problem."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.tree import DecisionTreeRegressor

from ..suite import lot_of
from .greedy import STEPS, Rule, Step, greedy_schedule, greedy_steps
from .matrix import Instance
from .pool import kind_of
from .table import Floats, Indices, Solutions

_MIN_LEAF = 12
_TARGET_ARMS = 60

Schedules = Iterator[tuple[Iterable[Step], Indices]]  # each with the problems that get it


class Design(NamedTuple):
    leaves: int = 1
    rule: Rule = Rule()
    kinship: float = 0.5  # what a leaf's sibling weighs beside it; squared for a cousin, and so on

    def __str__(self) -> str:
        alpha, margin, _, again = self.rule
        rule = f"alpha {alpha:g}, margin {margin:g}, repeat weight {again:g}"
        return f"up to {self.leaves} schedules, {rule}, kinship {self.kinship:g}"


class Sample(NamedTuple):
    """Problems to learn from."""

    found: Solutions
    names: list[str]  # of the features
    features: Floats  # a row per problem
    groups: Floats  # a row per problem, with a 1 for its suite and kind
    lots: Indices  # problems with the same number are never split between training and test


class Leaf(NamedTuple):
    problems: int
    steps: Iterator[Step]  # made as they are taken: cross-validation needs only the first few


class Split(NamedTuple):
    feature: int
    threshold: float
    below: Leaf | Split
    above: Leaf | Split


def make_sample(found: Solutions, instances: Sequence[Instance]) -> Sample:
    names = sorted({name for each in instances for name in each.features})
    features = np.array([[each.features.get(name, 0) for name in names] for each in instances])
    labels = np.unique(
        [f"{each.suite} {kind_of(each.features)}" for each in instances], return_inverse=True
    )[1]
    lots = np.unique([lot_of(each.name, each.name) for each in instances], return_inverse=True)[1]
    return Sample(found, names, features, np.eye(labels.max() + 1)[labels], lots)


def grow(sample: Sample, rows: Indices, design: Design) -> Leaf | Split:
    """Split problems by which arms solve them. Each leaf learns from its own, and less from others.

    Suites were collected apart, each with its own arms, so the tree also tries to tell them apart.
    """

    def leaf(members: Indices, others: Floats) -> Leaf:
        weights = others * len(members)
        weights[members] = 1
        steps = greedy_steps(sample.found, np.minimum(weights, 1), design.rule)
        return Leaf(len(members), islice(steps, STEPS))

    nobody = np.zeros(len(sample.features))
    if design.leaves == 1:
        return leaf(rows, nobody)
    targets = np.hstack([2 * sample.groups, _profiles(sample, rows)])
    regressor = DecisionTreeRegressor(
        max_leaf_nodes=design.leaves, min_samples_leaf=_MIN_LEAF, random_state=0
    )
    tree = regressor.fit(sample.features[rows], targets[rows]).tree_

    def build(node: int, members: Indices, others: Floats) -> Leaf | Split:
        if tree.children_left[node] < 0:
            return leaf(members, others)
        feature, threshold = int(tree.feature[node]), round(float(tree.threshold[node]), 4)
        below = sample.features[members, feature] <= threshold
        children = []
        for child, side in ((tree.children_left[node], below), (tree.children_right[node], ~below)):
            kin = others.copy()
            kin[members[~side]] = 1 / max(1, (~side).sum())
            children.append(build(child, members[side], kin * design.kinship))
        return Split(feature, threshold, *children)

    return build(0, rows, nobody)


def route(tree: Leaf | Split, features: Floats, rows: Indices) -> Schedules:
    if isinstance(tree, Leaf):
        yield tree.steps, rows
    else:
        below = features[rows, tree.feature] <= tree.threshold
        yield from route(tree.below, features, rows[below])
        yield from route(tree.above, features, rows[~below])


def predictor(sample: Sample, rows: Indices, rule: Rule) -> Callable[[Indices], Schedules]:
    """The tree's rival: a forest predicts each slice's chance; they run by chance per second."""
    weights = np.bincount(rows, minlength=len(sample.features)).astype(float)
    steps = greedy_schedule(sample.found, weights, rule, most=600)
    if len(steps) < 2:
        return lambda tested: iter([(steps, tested)])
    solved = np.zeros((len(weights), len(steps)))
    for column, (arm, seconds) in enumerate(steps):
        cells = (sample.found.arm == arm) & (sample.found.seconds <= seconds)
        solved[sample.found.problem[cells], column] = 1
    forest = ExtraTreesRegressor(30, min_samples_leaf=5, max_features=0.3, random_state=0)
    forest.fit(sample.features[rows], solved[rows])
    costs = np.array([step.seconds + rule.overhead for step in steps])

    def predict(tested: Indices) -> Schedules:
        for row, chances in zip(tested, forest.predict(sample.features[tested]), strict=True):
            yield (
                [steps[i] for i in np.argsort(-chances / costs, kind="stable")[:STEPS]],
                np.array([row]),
            )

    return predict


def _profiles(sample: Sample, rows: Indices) -> Floats:
    """How quickly each of the most used arms solves each problem, scaled to length 1."""
    found = sample.found.where(np.isin(sample.found.problem, rows))
    leaders = np.argsort(-np.bincount(found.arm, minlength=len(found.arms)), kind="stable")[
        :_TARGET_ARMS
    ]
    found = found.where(np.isin(found.arm, leaders))
    profiles = np.zeros((len(sample.features), _TARGET_ARMS))
    profiles[found.problem, np.searchsorted(np.sort(leaders), found.arm)] = 1 / (
        1 + found.seconds / 0.1
    )
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-9)
    return profiles
