"""collect, cover and train, as a user runs them."""

import json
import subprocess
import sys

import pytest
from proofrace.portfolios.learning import matrix

POOL = {
    "format": "proofrace-pool",
    "version": 1,
    "tail": ["models all 0.1"],
    "views": {"all": {"kinds": "first-order"}},
    "strategies": {
        name: {
            "prover": "cvc5",
            "options": options,
            "complete": True,
            "kinds": "first-order",
            "prior": 1,
        }
        for name, options in (
            ("saturate", "--full-saturate-quant"),
            ("models", "--finite-model-find"),
        )
    },
}


def proofrace(*arguments):
    program = "from proofrace.service.entry import proofrace; proofrace()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    (problems := tmp_path / "my problems").mkdir()
    for n in range(1, 9):
        steps = "fof(step,axiom,![X]:(p(X)=>p(s(X)))). fof(base,axiom,p(z))."
        (problems / f"{n}.p").write_text(f"{steps} fof(goal,conjecture,p({'s(' * n}z{')' * n})).")
    (problems / "broken.p").write_text("fof(a,axiom,")
    (tmp_path / "pool.json").write_text(json.dumps(POOL))
    return problems


def test_a_user_trains_a_portfolio_and_proves_with_it(folder, tmp_path):
    out, runs = tmp_path / "mine.json", tmp_path / "mine.matrix.jsonl"
    common = ("--pool", tmp_path / "pool.json", "--provers", "cvc5", "--time", 200)
    trained = proofrace("train", folder, "--out", out, *common)
    assert trained.returncode == 0, trained.stderr
    assert "8 of 8 problems are solved" in trained.stdout
    assert "the default on these problems" in trained.stdout
    assert "broken.p:1:1" in trained.stderr

    proved = proofrace("prove", folder / "8.p", "--portfolio", out, "--json", "--explain")
    assert json.loads(proved.stdout)["status"] == "Theorem"
    assert "on 8 problems" in json.loads(proved.stdout)["explanation"]["reason"]
    assert proofrace("cover", runs, "--suite", folder.name).stdout.split()[-2] == "8"

    ended = {
        (d, s)
        for d, made in matrix.load(str(runs)).runs.items()
        for s, o in made.items()
        if o.verdict
    }
    before = len(runs.read_text().splitlines())
    assert proofrace("collect", folder, "--matrix", runs, *common).returncode == 0
    added = [json.loads(line) for line in runs.read_text().splitlines()[before:]]
    assert ended.isdisjoint((row[3], row[1]) for row in added if row[0] == "run")


def test_bad_input_is_named(tmp_path):
    (tmp_path / "runs.jsonl").write_text('{"format": "proofrace-matrix", "version": 9}\n')
    for arguments, message in (
        (("train", tmp_path / "runs.jsonl", "--out", tmp_path / "o.json"), "upgrade proofrace"),
        (("cover", tmp_path / "absent"), "cannot read the matrix"),
        (("collect", tmp_path, "--matrix", tmp_path / "new.jsonl"), "holds no problems"),
    ):
        done = proofrace(*arguments)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
