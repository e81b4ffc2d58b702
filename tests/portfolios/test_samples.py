"""Files as version 1 wrote them. The other formats have their samples beside their own tests."""

import shutil
from pathlib import Path

import numpy as np
from proofrace.portfolios.guidance import journal
from proofrace.portfolios.invention import spaces
from proofrace.portfolios.ranking import models, network, trees

SAMPLES = Path(__file__).with_name("samples")


def test_a_ranker_opens():
    forest = models.read(str(SAMPLES), "ranker", trees.Forest.of)
    assert forest.scores(np.eye(4, 40, dtype=np.float32)).tolist() == [-1, -1, -1, 2]


def test_a_network_opens():
    weights = models.read(str(SAMPLES), "network", network.Network.of).weights
    assert weights
    assert all((each.ravel() == np.arange(each.size) % 3).all() for each in weights.values())


def test_spaces_open():
    parameter = spaces.load(str(SAMPLES / "spaces.json"))["vampire"].parameters["sd"]
    assert parameter == (["1", "2"], {"ss": ["axioms"]}, ["first-order"], True)


def test_a_guide_loops_journal_opens(tmp_path):
    shutil.copy(SAMPLES / journal.FILE, tmp_path)
    with journal.opened(str(tmp_path), {"seconds": 1.0}) as kept:
        assert kept.outcomes(journal.Stage("e-bare", 0, "")) == {"s/a.p": True, "s/b.p": False}
        assert list(kept.taught(["e-bare"], 1)[1]) == ["1 3:1\n"]
