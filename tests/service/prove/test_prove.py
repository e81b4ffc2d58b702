"""`prove` and `doctor` as users run them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
COMMAND = [sys.executable, "-c", "from proofrace.service.entry import proofrace; proofrace()"]
THEOREM = """fof('all birds',axiom,! [X] : (bird(X) => 'has wings'(X))).
fof(spare,axiom,fish(cod)). fof(2,axiom,bird(wren)). fof(goal,conjecture,'has wings'(wren)).
"""
# Its models are all infinite, and cvc5 never stops looking for a finite one.
ENDLESS = """fof(a,axiom,! [X] : (less(X,next(X)) & ~ less(X,X))).
fof(b,axiom,! [X,Y,Z] : ((less(X,Y) & less(Y,Z)) => less(X,Z)))."""
needs_e = pytest.mark.skipif(not shutil.which("eprover"), reason="E is not installed")


def run(*arguments, text=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=text, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done


def result(text, *options):
    return json.loads(run("prove", "-", "--json", *options, text=text).stdout)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.p")), ids=lambda path: path.stem)
def test_the_examples_need_only_the_embedded_prover(path):
    status = "CounterSatisfiable" if path.stem.startswith("not-") else "Theorem"
    done = run("prove", path, "--provers", "cvc5")
    assert done.stdout.startswith(f"% SZS status {status} for {path.stem}\n")
    assert done.stdout.splitlines()[-1].startswith("% SZS output end")
    assert done.returncode == 0


@pytest.mark.parametrize("prover", ["cvc5", "eprover", "vampire"])
def test_each_prover_answers_in_the_users_names(prover):
    if prover != "cvc5" and not shutil.which(prover):
        pytest.skip("it is not installed")
    found = result(THEOREM, "--provers", prover, "--explain")
    assert (found["status"], found["prover"]) == ("Theorem", prover)
    assert found["used"] == ["all birds", "2"]
    assert "'has wings'(wren)" in found["proof"]
    winners = [s for s in found["explanation"]["slices"] if s["outcome"] == "proof"]
    assert found["strategy"] in [each["strategy"] for each in winners]


def test_contradictory_axioms_are_pointed_out():
    done = run("prove", "-", text="fof(a,axiom,p). fof(b,axiom,~ p). fof(goal,conjecture,q).")
    assert done.stdout.startswith("% SZS status Theorem") and "contradictory" in done.stdout


def test_a_set_of_clauses_has_no_theorem():
    found = result("cnf(a,axiom,p(X)). cnf(b,negated_conjecture,~ p(c)).")
    assert (found["status"], found["used"]) == ("Unsatisfiable", ["a", "b"])


@needs_e
def test_a_proof_is_derived_and_checked_by_another_prover():
    found = result(THEOREM, "--provers", "cvc5,e", "--derivation", "--check")
    assert (found["prover"], found["checked_by"]) == ("eprover", "cvc5")
    assert "inference(" in found["proof"]


def test_one_prover_says_what_it_could_not_add():
    found = result(THEOREM, "--provers", "cvc5", "--derivation", "--check")
    assert (found["status"], found["checked_by"], len(found["notes"])) == ("Theorem", None, 2)


def test_minimizing_leaves_no_axiom_that_can_go():
    # The last axiom is enough, though the first two are the easier way.
    text = """fof(a,axiom,p). fof(b,axiom,p => q). fof(c,axiom,! [X] : (r(X) & (r(f(X)) => q))).
    fof(goal,conjecture,q & r(d))."""
    assert result(text, "--provers", "cvc5", "--minimize")["used"] == ["c"]


def test_bad_input_is_placed_and_exits_with_2(tmp_path):
    (path := tmp_path / "my problem.p").write_text(THEOREM + "fof(late,axiom,p & & q).")
    done = run("prove", path, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["status"]) == (2, "SyntaxError")
    assert found["place"] == {"file": str(path), "line": 3, "column": 20, "text": "& q)."}


@pytest.mark.parametrize("arguments", [["absent.p"], ["."], ["-", "--budget", "0"], []])
def test_bad_usage_exits_with_2(arguments):
    assert run("prove", *arguments, text="").returncode == 2


def test_running_out_of_time_exits_with_1():
    done = run("prove", "-", "--provers", "cvc5", "--budget", "0.3", text=ENDLESS)
    assert (done.returncode, done.stdout.split()[3]) == (1, "Timeout")


def test_sigkill_leaves_no_process_and_no_file(tmp_path):
    (problem := tmp_path / "endless.p").write_text(ENDLESS)
    (scratch := tmp_path / "scratch").mkdir()

    def family():
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                found += [process] * (os.readlink(process / "cwd").startswith(str(tmp_path)))
            except OSError:
                continue
        return found

    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def files():
        return [path for path in scratch.rglob("*") if path.is_file()]

    arguments = [*COMMAND, "prove", str(problem), "--provers", "cvc5"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(arguments, cwd=tmp_path, env=environment, process_group=0) as command:
        try:
            wait_for(lambda: len(files()) > 1 and len(family()) > 2)
        finally:
            os.killpg(command.pid, signal.SIGKILL)
    wait_for(lambda: not family() and not list(scratch.iterdir()))


def settle(tmp_path, script):
    """Settings that name a script as E, and no other prover on PATH."""
    (program := tmp_path / "e").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    (folder := Path(os.environ["XDG_CONFIG_HOME"]) / "proofrace").mkdir()
    (folder / "settings.toml").write_text(f"[provers]\neprover = '{program}'\n")


def test_doctor_says_how_to_get_what_is_missing(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    done = run("doctor")
    states = dict(line.split()[:2] for line in done.stdout.splitlines() if line[0].islower())
    assert states == {"cvc5": "works", "eprover": "missing", "vampire": "missing"}
    assert "apt install eprover" in done.stdout and done.returncode == 0


@pytest.mark.parametrize("script", ["echo E 2.6", "echo E 1.0"])
def test_doctor_is_not_fooled_by_a_banner(script, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    settle(tmp_path, script)
    done = run("doctor")
    assert "eprover  BROKEN" in done.stdout and done.returncode == 1


@needs_e
def test_doctor_finds_a_prover_that_proves_non_theorems(tmp_path, monkeypatch):
    real, sed = shutil.which("eprover"), shutil.which("sed")
    monkeypatch.setenv("PATH", "/nowhere")
    settle(tmp_path, f"{real} \"$@\" | {sed} -E 's/status \\w*Satisfiable/status Theorem/'")
    done = run("doctor")
    assert "eprover  BROKEN" in done.stdout and done.returncode == 1
    assert "proved the non-theorem converse" in done.stdout


@needs_e
def test_a_check_keeps_distinct_objects_that_only_unused_axioms_name():
    text = """fof(two,axiom,![X,Y,Z]:(X=Y|Y=Z|X=Z|q)). fof(names,axiom,r("a","b","c")).
    fof(goal,conjecture,q)."""
    found = result(text, "--provers", "cvc5,e", "--check")
    assert (found["status"], found["used"]) == ("Theorem", ["two"])
    assert found["checked_by"]


@pytest.mark.parametrize(
    "text",
    [
        """tff(t,type,id: !>[A:$tType]: A > A). tff(a,axiom,![A:$tType,X:A]: id(A,X) = X).
        tff(goal,conjecture,![X:$int]: $less(X,$sum(id($int,X),1))).""",
        """thf(t,type,id: !>[A:$tType]: (A > A)). thf(a,axiom,![A:$tType]: (id @ A) = (^[X:A]: X)).
        thf(goal,conjecture,![F:$i>$i,X:$i]: (id @ ($i>$i) @ F @ X) = (F @ X)).""",
    ],
)
def test_the_embedded_prover_alone_proves_polymorphic_goals(text):
    found = result(text, "--provers", "cvc5")
    assert (found["status"], found["used"]) == ("Theorem", ["a"])
