"""Each caller's own command lines, read back by its own rules."""

import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from proofrace.service.commands import main
from proofrace.service.hammers import flags
from proofrace.service.records import MAX_BUDGET

SLEDGEHAMMER = {
    "eprover-ho": "--tstp-in --tstp-out --silent --auto-schedule --cpu-limit=60 --proof-object=1",
    "vampire": "--input_syntax tptp --proof tptp --output_axiom_names on --mode portfolio"
    " --schedule snake_slh --proof_extra free --forced_options avatar=off:equality_proxy=off"
    ":general_splitting=off:inequality_splitting=0:naming=0 -t 60 --input_file",
}
SCRIPTS = {  # CoqHammer's are the same, without --tptp3-in
    "eprover": "-s --cpu-limit=60 --auto-schedule --tptp3-in -R --print-statistics -p"
    " --tstp-format",
    "vampire": "--mode casc -t 60 --proof tptp --output_axiom_names on",
}
DRIVER = {
    "eprover": "--auto-schedule --tstp-in --tstp-out -s --cpu-limit=60 --proof-object=1",
    "vampire": "--mode portfolio --schedule casc --input_syntax tptp --proof tptp"
    " --output_axiom_names on -t 60 --input_file",
}
LEAN = {
    "eprover-ho": ("--tstp-format --cpu-limit=60", "Proof found!"),
    "vampire": ("--mode casc --time_limit 60", "Refutation found. Thanks to Tanya!"),
}
SUCCESS = (
    r"SZS status (Theorem|Unsatisfiable)|SZS output start|(Proof|Refutation) found|= Refutation ="
)
ISABELLE = """tff(ty_a,type,a: $tType). tff(sy_p,type,p: a > $o). tff(sy_q,type,q: a > $o).
tff(sy_c,type,c: a). tff(sy_r,type,r: $o).
tff(fact_0_idle,axiom,r). tff(fact_1_step,axiom,![X: a]: (p(X) => q(X))).
"""
HOL = """fof('thm.list.STEP',axiom,![X]: (p(X) => q(X))). fof('thm.list.IDLE',axiom,r).
fof(thm_2Ebase,axiom,p(c)). fof(conjecture,conjecture,q(c))."""


@pytest.fixture
def call(stand_ins, tmp_path):
    def call(caller, program, options, problem, piped=False, path=None):
        folder, environment = stand_ins(caller)
        (tmp_path / "atp_in").write_text(problem)
        return subprocess.run(
            [folder / program, *options.split(), *["atp_in"] * (not piped)],
            input=problem * piped,
            cwd=tmp_path,
            env=environment | ({"PATH": path} if path else {}),
            capture_output=True,
            text=True,
        )

    return call


def sledgehammer_reads(output):
    """The names in the proof block, every part of which must be a step without parents."""
    block = re.search(r"[#%] SZS output start (\w+).*?\n(.*)[#%] SZS output end \1", output, re.S)
    step = r"fof\(\w+,(?:axiom|conjecture),\(?\$true\)?,file\('[^']*',(\w+)\)\)\."
    body = "".join(block[2].split())
    assert re.fullmatch(f"(?:{step})+", body)
    return set(re.findall(step, body))


@pytest.mark.parametrize(
    ("program", "premise"), [("eprover-ho", "conjecture,~p(c)"), ("vampire", "hypothesis,p(c)")]
)
def test_sledgehammer_gets_the_facts_and_the_goal(call, program, premise):
    problem = f"{ISABELLE}tff(conj_0,{premise}). tff(conj_1,conjecture,q(c))."
    done = call("sledgehammer", program, SLEDGEHAMMER[program], problem)
    assert sledgehammer_reads(done.stdout + done.stderr) == {"fact_1_step", "conj_0", "conj_1"}


def test_sledgehammer_sees_inconsistent_facts(call):
    problem = f"{ISABELLE}tff(fact_2_no,axiom,~r). tff(conj_0,conjecture,q(c))."
    done = call("sledgehammer", "vampire", SLEDGEHAMMER["vampire"], problem)
    assert "SZS status Theorem" in done.stdout
    assert sledgehammer_reads(done.stdout) == {"fact_0_idle", "fact_2_no"}


@pytest.mark.parametrize(
    ("caller", "program"), [("sledgehammer", "vampire"), ("holyhammer", "eprover")]
)
def test_elsewhere_every_conjecture_must_be_proved(call, caller, program):
    problem = "fof(a,axiom,p). fof(conj_0,conjecture,p). fof(conj_1,conjecture,q)."
    assert "status CounterSatisfiable" in call(caller, program, DRIVER[program], problem).stdout


@pytest.mark.parametrize(
    ("program", "status", "fact"),
    [
        ("eprover", r"^# SZS status(.*)$", r"^fof\(.*file\('.*,(.*)\)\)\."),
        ("vampire", r"^% *SZS *status(.*)for.*$", r"^ *file\('.*,(.*)\)\)\."),
    ],
)
def test_holyhammers_scripts(call, program, status, fact):
    output = call("holyhammer", program, SCRIPTS[program], HOL).stdout
    assert [word.strip() for word in re.findall(status, output, re.M)] == ["Theorem"]
    facts = [name.strip() for name in re.findall(fact, output, re.M)]
    assert facts == ["'thm.list.STEP'", "thm_2Ebase"]


@pytest.mark.parametrize(("program", "banner"), [("eprover", "E"), ("vampire", "Vampire")])
def test_holyhammers_driver(call, program, banner):
    assert re.match(rf"{banner} \d", call("holyhammer", program, "--version", "", True).stdout)
    output = call("holyhammer", program, DRIVER[program], HOL).stdout
    assert output.partition("SZS status ")[2].split()[0] == "Theorem"
    assert re.findall(r"file\([^,]*, ?'?([\w.]+)'?\)", output) == ["thm.list.STEP", "thm_2Ebase"]


@pytest.mark.parametrize(("program", "skip"), [("eprover", 3), ("vampire", 2)])
def test_coqhammer_cuts_names_out_by_position(call, program, skip):
    problem = r"""fof('H',axiom,p). fof('plain',axiom,p => q). fof('$_def_f\'',axiom,q => r).
    fof('_HAMMER_GOAL',conjecture,r)."""
    output = call("coqhammer", program, SCRIPTS[program], problem).stdout
    lines = [line for line in output.splitlines() if "file('" in line]
    names = [line[line.rindex(",") + skip : line.rindex("'")] for line in lines]
    assert names == ["H", "plain", r"$_def_f\'"]


@pytest.mark.parametrize("program", LEAN)
def test_lean_auto(call, program):
    options, phrase = LEAN[program]
    problem = """thf(t,type,s_a0: $tType). thf(p,type,p: (s_a0 > s_a0) > $o). thf(r,type,r: $o).
    thf(fact0,axiom,![F: s_a0 > s_a0]: (p @ F)). thf(fact1,axiom,r).
    thf(fact12,axiom,~ (p @ (^[X: s_a0]: X)))."""
    output = call("lean-auto", program, options, problem, piped=True).stdout
    assert phrase in output
    steps = [line for line in output.splitlines() if not line.startswith("%")]
    assert steps == ["thf(fact0,axiom,$true).", "thf(fact12,axiom,$true)."]
    failure = call("lean-auto", program, options, "thf(fact0,axiom,$true).", piped=True).stdout
    assert failure == "% SZS status Satisfiable\n"


@pytest.mark.parametrize(
    ("options", "problem", "complaint"),
    [
        ("--auto --print-saturated=ieIE --soft-cpu-limit=60", HOL, "--print-saturated=ieIE is not"),
        ("--cpu-limit=60", "% SZS status Theorem\nSZS status Theorem Proof found", "atp_in:2:1"),
        ("--cpu-limit=60", "include('% SZS output start Proof').", "cannot include"),
        (
            "--cpu-limit=60",
            "fof(a,axiom,'Refutation found' & p('Refutation found')).",
            "type error",
        ),
    ],
)
def test_an_error_is_clear_and_no_success(call, options, problem, complaint):
    done = call("sledgehammer", "eprover", options, problem)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr and not re.search(SUCCESS, done.stderr)


def test_a_model_shows_none_of_the_users_text(call):
    problem = "fof('SZS status Theorem',axiom,'Proof found'). fof(g,conjecture,q)."
    done = call("coqhammer", "eprover", SCRIPTS["eprover"], problem)
    assert done.stdout + done.stderr == "# SZS status CounterSatisfiable\n"


def test_the_limit_ends_a_search_that_cannot_end(call):
    only_infinite_models = """fof(a,axiom,![X]: ?[Y]: less(X,Y)). fof(b,axiom,![X]: ~less(X,X)).
    fof(c,axiom,![X,Y,Z]: ((less(X,Y) & less(Y,Z)) => less(X,Z))).
    tff(g,conjecture,?[X: $int,Y: $int]: $product(X,X) = $sum(3,$product(4,Y)))."""
    done = call("coqhammer", "vampire", "-t 5d", only_infinite_models)
    assert done.stdout == "% SZS status Timeout for problem\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "--mode clausify",
        "--input_syntax smtlib2",
        "--question_answering on",
        "-t soon",
        "a b",
        "-t",
    ],
)
def test_vampire_flags_that_are_refused(arguments):
    with pytest.raises(flags.Unsupported):
        flags.vampire(arguments.split())


def test_time_limits():
    limits = [flags.vampire(["-t", t]).seconds for t in ("7", "15d", "2m", "0")]
    assert limits == [7, 1.5, 120, MAX_BUDGET]
    assert flags.eprover(["--cpu-limit=9", "--soft-cpu-limit=4", "f"]) == ("f", 4)


def spy(path):
    """A prover of the user's that notes each call, and is of no use."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\necho "$@" >> "{path.parent}/calls"\n')
    path.chmod(0o755)
    return path.parent / "calls"


def test_a_prover_in_the_folder_is_kept_and_still_found(tmp_path, monkeypatch, capsys):
    calls = spy(prover := tmp_path / "provers" / "vampire")
    original, command = (
        prover.read_text(),
        ["hammer", "stand-ins", "holyhammer", str(prover.parent)],
    )
    monkeypatch.setenv("PATH", str(prover.parent))
    assert main(command) == 2 and "--replace" in capsys.readouterr().err
    assert os.listdir(prover.parent) == ["vampire"]
    assert main([*command, "--replace"]) == 0 and main(command) == 0
    assert prover.with_suffix(".original").read_text() == original
    done = subprocess.run([prover, "-t", "60"], input=HOL, capture_output=True, text=True)
    assert "SZS status Theorem" in done.stdout and calls.read_text() == "--version\n"


def test_a_prover_in_its_old_home_is_still_found(call, tmp_path, monkeypatch):
    calls = spy(tmp_path / "isabelle" / "eprover-ho")
    monkeypatch.setenv("E_HOME", str(calls.parent))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Theorem" in call("sledgehammer", "eprover", "--cpu-limit=60", HOL, path="/").stdout
    assert calls.read_text() == "--version\n"


def test_provers_started_together_share_the_daemon(stand_ins, tmp_path):
    folder, environment = stand_ins("holyhammer")
    (problem := tmp_path / "atp_in").write_text(HOL)
    code = "from proofrace.service.entry import proofrace; proofrace()"
    with subprocess.Popen([sys.executable, "-Pc", code, "serve"]) as daemon:
        try:
            while not os.path.exists(os.environ["PROOFRACE_SOCKET"]):
                assert daemon.poll() is None
                time.sleep(0.05)
            # A race of their own would have nowhere to put its files.
            environment["TMPDIR"] = str(tmp_path / "missing")
            commands = [[folder / name, *DRIVER[name].split(), problem] for name in DRIVER] * 2
            runs = [subprocess.Popen(c, env=environment, stdout=subprocess.PIPE) for c in commands]
            assert all(b"'thm.list.STEP'" in run.communicate()[0] for run in runs)
        finally:
            daemon.terminate()


@pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")
def test_coqhammer_proves_and_reconstructs(stand_ins, tmp_path):
    environment = stand_ins("coqhammer")[1] | {"TMPDIR": str(tmp_path)}
    (tmp_path / "lemmas.v").write_text("""From Hammer Require Import Hammer.
    Set Hammer SAutoLimit 0. Set Hammer ATPLimit 100. Set Hammer ReconstrLimit 60.
    Set Hammer GSMode 0. Set Hammer Predictions 32. Unset Hammer Parallel.
    Parameter (T : Set) (op : T -> T -> T) (inv : T -> T) (e : T).
    Axiom unit' : forall x, op e x = x.
    Axiom inverse_é : forall x, op (inv x) x = e.
    Lemma cancel : forall x y, op (op (inv x) x) y = y. Proof. hammer. Qed.
    Unset Hammer Vampire. Unset Hammer Z3. Unset Hammer CVC4.
    Lemma same : forall x y, op (inv x) x = op (inv y) y. Proof. hammer. Qed.
    """)
    done = subprocess.run(
        ["coqc", "lemmas.v"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    if "Cannot find a physical path" in done.stderr:
        pytest.skip("CoqHammer is not installed")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^(Vampire|EProver) succeeded", done.stdout, re.M) == ["Vampire", "EProver"]
    assert "unit'" in done.stdout and "inverse_é" in done.stdout
