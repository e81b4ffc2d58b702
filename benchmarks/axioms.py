"""Ways to choose a subset of the integer axioms for Vampire, cross-validated.

Example: python benchmarks/axioms.py SUITES/arith matrix/runs.jsonl.xz

The matrix holds the runs of `proofrace invent --axioms`; a run that it lacks counts as a failure.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict

import numpy as np
from proofrace.features.encodings.integers import ALL, AXIOMS
from proofrace.portfolios.invention import subsets
from proofrace.portfolios.learning import matrix
from proofrace.portfolios.records import Opening
from proofrace.portfolios.session import Session
from proofrace.portfolios.suite import read_suite
from proofrace.scheduler.records import Verdict
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.model_selection import RepeatedKFold

STRATEGY = "i-v-axioms"
REPEATS = 5
CHOICES = (1, 3)  # subsets that a method may try on a problem
GOAL = 1 << len(AXIOMS)  # beside the axioms' bits, in a clause's ancestry
PROBLEM = GOAL << 1
INFERENCE = re.compile(r"^\[(?:PP|SA)\] [^:]+: (\d+)\. (.*) \[([^\[\]]*?) ?([\d,]*)\]$", re.M)


def grid(runs):
    """The instances that need axioms and that some subset solves, the subsets, and which does."""
    solvers = defaultdict(set)
    for instance in runs.instances:
        for view, strategy, outcome in runs.outcomes(instance):
            mask = re.fullmatch(r"all\+axioms:(\d+)", view)
            if mask and strategy == STRATEGY and outcome.verdict is Verdict.PROOF:
                solvers[instance].add(int(mask[1]))
    needy = {instance: masks for instance, masks in solvers.items() if 0 not in masks}
    masks = sorted(set().union(*needy.values(), {ALL}))
    solved = np.array([[mask in each for mask in masks] for each in needy.values()])
    return [runs.instances[each] for each in needy], masks, solved


def dynamic_features(runs, source):
    """Of each axiom, the share of a short run's clauses that descend from it: all of them, those
    that descend from the goal too, from axioms alone, the ground ones, and those of rewriting."""
    with tempfile.TemporaryDirectory() as folder:
        path = Session(Opening(source, {})).prepare(f"all+axioms:{ALL}", "tptp", folder).path
        shown = ["--show_preprocessing", "on", "--show_new", "on", "--input_syntax", "tptp"]
        command = ["vampire", *runs.strategies[STRATEGY].options, "-al", "60", *shown, path]
        output = subprocess.run(command, capture_output=True, text=True).stdout
    ancestry, counts = {}, np.zeros((len(AXIOMS), 5))
    for number, text, rule, parents in INFERENCE.findall(output):
        if number in ancestry:
            continue
        if rule.startswith("input"):  # the integer axioms are printed first
            axiom = int(number) <= len(AXIOMS) and 1 << int(number) - 1
            ancestry[number] = axiom or (GOAL if "conjecture" in rule else PROBLEM)
            continue
        ancestry[number] = mask = np.bitwise_or.reduce(
            [ancestry.get(each, 0) for each in parents.split(",")]
        )
        kinds = [1, bool(mask & GOAL), mask < GOAL, "X" not in text, "demodulation" in rule]
        counts += np.outer(bits([mask])[0], kinds)
    return counts.ravel() / len(ancestry)


def bits(masks):
    return np.array(masks)[:, None] >> np.arange(len(AXIOMS)) & 1


def greedy(solved, masks, known, unknown):
    """The same cover for every problem."""
    rows = subsets.cover(
        {at: list(map(str, each.nonzero()[0])) for at, each in enumerate(solved.T)}
    )
    scores = np.zeros(len(masks))
    scores[[at for at, _ in rows]] = range(len(rows), 0, -1)
    return np.tile(scores, (len(unknown), 1))


def per_axiom(solved, masks, known, unknown):
    """A classifier for each axiom: is it in a subset that solves this problem?"""
    problem, subset = solved.nonzero()
    forest = ExtraTreesClassifier(50, min_samples_leaf=5, random_state=0)
    forest.fit(known[problem], bits(masks)[subset], 1 / solved.sum(axis=1)[problem])
    scores = np.zeros((len(unknown), len(masks)))
    for bit, (classes, chances) in enumerate(
        zip(forest.classes_, forest.predict_proba(unknown), strict=True)
    ):
        scores += np.log(chances @ (classes[:, None] == bits(masks)[:, bit]) + 0.01)
    return scores


def per_subset(solved, masks, known, unknown):
    """A forest predicts the chance of each subset."""
    forest = ExtraTreesRegressor(50, min_samples_leaf=3, max_features=0.3, random_state=0)
    return forest.fit(known, solved).predict(unknown)


def held_out(method, solved, masks, features):
    counts = np.zeros(len(CHOICES))
    for train, test in RepeatedKFold(n_splits=4, n_repeats=REPEATS, random_state=0).split(solved):
        order = np.argsort(-method(solved[train], masks, features[train], features[test]), axis=1)
        tried = np.take_along_axis(solved[test], order, axis=1)
        counts += [tried[:, :count].any(axis=1).sum() for count in CHOICES]
    return counts / REPEATS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("matrix")
    options = parser.parse_args()
    runs = matrix.load(options.matrix)
    instances, masks, solved = grid(runs)
    sources = {case.name: case.source for case in read_suite(options.folder)}
    names = sorted(instances[0].features)
    static = np.array([[each.features[name] for name in names] for each in instances])
    both = np.hstack([static, [dynamic_features(runs, sources[each.name]) for each in instances]])
    print(f"{len(instances)} problems, {len(masks)} subsets; solved with {CHOICES} of them")
    print("all axioms:", solved[:, masks.index(ALL)].sum())
    print("greedy cover:", held_out(greedy, solved, masks, static))
    for method in (per_axiom, per_subset):
        for label, features in (("static", static), ("and dynamic", both)):
            counts = held_out(method, solved, masks, features)
            print(f"{method.__name__}, {label} features:", counts)


if __name__ == "__main__":
    main()
