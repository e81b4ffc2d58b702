import json
import os
from importlib.util import find_spec

import numpy as np
import pytest
from proofrace.features.premises import graph
from proofrace.features.premises.signals import SIGNALS, Signals
from proofrace.portfolios.ranking import boosting, models, rebuilding
from proofrace.portfolios.ranking.descent import descend, untrained
from proofrace.portfolios.ranking.examples import need, read_examples
from proofrace.portfolios.ranking.network import Network, graph_of
from proofrace.portfolios.ranking.trees import Forest
from proofrace.service.commands import run

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
FLAT = {"signal": [[0]], "threshold": [[0]], "leaf": [[0, 0]]}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(boosting, "_TREES", 20)
    monkeypatch.setattr(rebuilding, "find_spec", lambda _: None)


def proofs(kit, name, seeds, used="a39"):
    return kit.proofs(name, [(kit.library(seed, 40), [used]) for seed in seeds])


def memory(*arguments):
    return run("memory", list(map(str, arguments)), "proofrace memory")


def test_the_stored_trees_score_as_scikit_learn_does(tmp_path):
    chance = np.random.default_rng(0)
    # Values closer together than any fixed number of decimals tells apart.
    scales = 10.0 ** chance.integers(-8, 4, SIGNALS)
    values = (chance.random((60, 90, SIGNALS)) * scales).astype(np.float32)
    merit = (values / scales)[:, :, :12].sum(axis=2)
    pairs = zip(values, merit, strict=True)
    model = boosting.fit((Signals(np.arange(90), v), np.flatnonzero(m > 7)) for v, m in pairs)
    models.save(tmp_path, "ranker", boosting.export(model).content())
    forest = models.read(tmp_path, "ranker", Forest.of)
    rows = np.vstack([*values, np.repeat(forest.threshold.reshape(-1, 1), SIGNALS, 1)])
    expected = model.decision_function(rows) - model._baseline_prediction.item()
    assert expected.std() > 0.3
    assert forest.scores(rows) == pytest.approx(expected, abs=2e-4)


@needs_torch
def test_numpy_and_torch_compute_the_same_network(kit):
    import torch

    [example] = read_examples(proofs(kit, "one", [0]), [])
    network = models.load("network", Network.of)
    _, given = graph_of(Forest.of(FLAT), example.signals, example.premises, example.goal)
    tensors = {name: torch.from_numpy(each) for name, each in network.weights.items()}
    scores = graph.forward(network.weights, given)
    assert scores.std() > 0.01
    assert graph.forward(tensors, given, torch.from_numpy).numpy() == pytest.approx(
        scores, abs=1e-4
    )


def test_messages_reach_only_premises_that_are_connected_to_the_goal(kit):
    lines = ["fof(a, axiom, p(f(X))).", "fof(b, axiom, q(g(X))).", "fof(c, conjecture, r(f(X)))."]
    lines[2:2] = [f"fof(n{at}, axiom, n{at})." for at in range(12)]
    [example] = read_examples(kit.proofs("one", [(lines, ["a"])]), [])
    weights, blank = untrained(np.random.default_rng(0)).weights, np.zeros((2, SIGNALS))
    linked, apart = (
        graph.forward(weights, graph.graph(example.premises[:2], blank, np.zeros(2), goal))
        for goal in (example.goal, example.premises[-1:])
    )
    assert linked[0] != pytest.approx(apart[0])
    assert linked[1] == pytest.approx(apart[1]) == apart[0]


@needs_torch
def test_the_network_learns_what_the_trees_do_not_know(kit):
    examples = [e for e in read_examples(proofs(kit, "t", range(40)), []) if not e.remembers]
    flat = Forest.of(FLAT)
    network = Network.of(descend([(each, flat) for each in examples[:30]], 20).content())
    before = [need(flat.rank(e.signals), e.used) for e in examples[30:]]
    after = [need(network.rank(flat, e.signals, e.premises, e.goal), e.used) for e in examples[30:]]
    assert np.median(after) <= 3 < np.median(before)


@pytest.mark.parametrize("network", [False, pytest.param(True, marks=needs_torch)])
def test_trained_models_are_used_at_once(kit, capsys, monkeypatch, network):
    monkeypatch.setattr(rebuilding, "find_spec", lambda _: network)
    lines = kit.library(99, 40)
    assert kit.select(lines, "gbm:1", kit.memory) != ["a0"]
    assert memory("train", proofs(kit, "t", range(70), "a0")) == memory("show") == 0
    output = capsys.readouterr().out
    assert ("  gnn " in output, "your own network" in output) == (network, network)
    assert "  gbm " in output
    assert "your own ranker" in output
    assert kit.select(lines, "gbm:1", kit.memory) == ["a0"]
    assert kit.select(lines, "gbm:1") != ["a0"]


def test_a_test_file_is_left_out_of_training(kit, capsys):
    taught, tested = proofs(kit, "t", range(30)), proofs(kit, "u", range(30, 37), "a0")
    assert memory("train", taught, tested, "--test", tested, "--out", kit.folder / "a") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[2] for row in rows if row[:2] == ["gbm", "off"]] == ["7"]
    other = proofs(kit, "v", [50])
    assert memory("train", taught, "--test", other, "--out", kit.folder / "b") == 0
    assert len({(kit.folder / name / "ranker.json").read_bytes() for name in "ab"}) == 1


def test_too_few_proofs_are_refused_with_the_cause(kit, capsys):
    with open(path := proofs(kit, "t", range(3)), "a") as file:
        file.write('{"problem": "missing.p", "used": []}\n')
    assert memory("train", path) == 2
    error = capsys.readouterr().err
    assert "training needs 20 proofs" in error
    assert "t.jsonl:4" in error


def test_problems_whose_every_premise_was_used_are_refused(kit, capsys):
    solved = [(kit.library(seed, 12), [f"a{at}" for at in range(12)]) for seed in range(40)]
    assert memory("train", kit.proofs("t", solved)) == 2
    assert "training needs" in capsys.readouterr().err


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"signal": [[SIGNALS]]}, {"leaf": [[1]]}, {"signal": None}]
)
def test_a_damaged_model_gives_way_to_the_shipped_one_and_is_named(kit, capsys, change):
    os.makedirs(folder := models.own_folder(kit.memory))
    with open(f"{folder}/ranker.json", "w") as file:
        json.dump({"format": "proofrace-ranker", "version": 1} | FLAT | change, file)
    lines = kit.library(0)
    assert kit.select(lines, "gbm:20", kit.memory) == kit.select(lines, "gbm:20")
    assert memory("show") == 2
    assert "ranker.json" in capsys.readouterr().err
