import random
from math import inf

import numpy as np
import pytest
from proofrace.portfolios.learning import pool, soundness, training
from proofrace.portfolios.learning.assessment import assess
from proofrace.portfolios.learning.cover import greedy_cover, solved_sets
from proofrace.portfolios.learning.greedy import Rule, finishing_times, greedy_schedule
from proofrace.portfolios.learning.simulator import simulate
from proofrace.portfolios.learning.table import solutions
from proofrace.scheduler.records import Slice

EXACT = Rule(alpha=1, margin=1, overhead=0)


def schedule_of(matrix, rule=EXACT):
    found = solutions(matrix, list(matrix.instances.values()))
    return found, greedy_schedule(found, np.ones(len(matrix.instances)), rule)


def anything(strategy, traits):
    return True


def test_an_extension_pays_only_for_its_extra_time(make_matrix):
    found, steps = schedule_of(
        make_matrix({"p": {"a": 1}, "q": {"a": 1}, "r": {"a": 2.1, "b": 1.5}})
    )
    assert [(found.arms[arm].strategy.name, round(t, 1)) for arm, t in steps] == [
        ("a", 1),
        ("a", 2.1),
    ]


def test_alpha_prefers_a_slice_that_solves_many(make_matrix):
    matrix = make_matrix({"lucky": {"a": 0.1}} | {f"p{i}": {"b": 1} for i in range(5)})
    for alpha, first in ((1, "a"), (1.7, "b")):
        found, steps = schedule_of(matrix, EXACT._replace(alpha=alpha))
        assert found.arms[steps[0].arm].strategy.name == first


@pytest.mark.parametrize("seed", range(10))
def test_schedules_cover_all_and_the_simulator_agrees_on_one_core(make_matrix, seed):
    rng = random.Random(seed)
    times = {
        f"p{i}": {name: rng.expovariate(2) for name in "abcdef" if rng.random() < 0.3}
        for i in range(30)
    }
    matrix = make_matrix(times)
    found, steps = schedule_of(matrix, Rule(again=rng.choice([0, 0.2])))
    estimated = finishing_times(found, steps, len(times))
    slices = [found.arms[arm].lasting(seconds) for arm, seconds in steps]
    assert list(np.isfinite(estimated)) == [bool(each) for each in times.values()]
    assert [simulate(matrix, p, slices, anything, 1, 1000) for p in times] == pytest.approx(
        estimated
    )


def test_the_simulator_charges_a_preparation_once_and_uses_every_core(make_matrix):
    matrix = make_matrix({"p": {"a": 9, "b": 0.5}}, preparing=0.25)
    slices = [Slice(matrix.strategies[name], "all", 1) for name in "ab"]
    assert simulate(matrix, "p", slices, anything, 1, 10) == pytest.approx(1.75)
    assert simulate(matrix, "p", slices, anything, 2, 10) == pytest.approx(0.75)
    assert simulate(matrix, "p", slices, anything, 2, 0.7) == inf
    assert simulate(matrix, "p", slices[:1], anything, 2, 10) == pytest.approx(9.25)  # by doubling


def test_training_finds_the_feature_that_matters(two_kinds):
    data = training.usable(two_kinds, pool.load())
    design = training.choose_design(data.sample)
    portfolio = training.train(data.sample, pool.load(), design)
    for size, best in ((5, "small"), (5000, "large")):
        schedule, reason = portfolio.choose({"size": size}, ["cvc5"])
        assert schedule[0].strategy.name == best
        assert f"size = {size}" in reason
    counts = {
        name: (times <= 0.4).sum() for name, times in assess(two_kinds, data, design, 1, 1).items()
    }
    assert counts["conditional tree"] == counts["virtual best"] == 120
    assert counts["unconditional"] < 100
    assert counts["single best"] <= 60


def test_one_false_verdict_bars_a_strategy(two_kinds):
    two_kinds.add(
        "problem", "x", "suite", "x", "CounterSatisfiable", {"higher_order": 0, "arithmetic": 0}
    )
    two_kinds.add("input", "x", "all", "smtlib", "x", 0, 0)
    two_kinds.add("run", "small", "1", "x", 0.1, "proof")
    two_kinds.add("run", "large", "1", "x", 0.1, "model")
    assert [each.strategy for each in soundness.contradictions(two_kinds)] == ["small"]
    found = training.usable(two_kinds, pool.load()).sample.found
    assert {found.arms[arm].strategy.name for arm in found.arm} == {"large"}


def test_candidates_that_invention_dropped_are_not_trained_on(make_matrix):
    found = training.usable(make_matrix({"p": {"i-lost": 0.1, "a": 1}}), pool.load()).sample.found
    assert {found.arms[arm].strategy.name for arm in found.arm} == {"a"}


def test_with_no_known_status_both_sides_of_a_disagreement_are_suspect(make_matrix):
    matrix = make_matrix({"p": {"a": 1, "b": 1}})
    assert not list(soundness.contradictions(matrix))
    matrix.add("run", "b", "1", "p", 0.1, "model")
    assert {each.strategy for each in soundness.contradictions(matrix)} == {"a", "b"}


@pytest.mark.parametrize("seed", range(10))
def test_each_row_of_a_cover_adds_the_most(seed):
    rng = random.Random(seed)
    sets = {f"s{i}": {str(p) for p in range(40) if rng.random() < 0.15} for i in range(12)}
    covered = set()
    for row in greedy_cover(sets):
        assert (
            row.addon
            == len(sets[row.name] - covered)
            == max(len(s - covered) for s in sets.values())
        )
        covered |= sets[row.name]
        assert (row.total, row.alone) == (len(covered), len(sets[row.name]))
    assert covered == set().union(*sets.values())


def test_lists_are_read_as_people_save_them(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfp 1\r\np2\r\n\r\np2\r\n")
    (tmp_path / "b").write_text("p 1\np3")
    assert greedy_cover(solved_sets(str(tmp_path))) == [("a", 2, None, 2, 2), ("b", 1, 50.0, 3, 2)]
