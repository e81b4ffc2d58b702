import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from math import inf
from pathlib import Path

import pytest
from proofrace.features.source import BadInput, Source
from proofrace.portfolios.memory import export_proofs
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.machine import children
from proofrace.scheduler.records import Status
from proofrace.service.batches import starexec, training
from proofrace.service.batches.inputs import read_inputs
from proofrace.service.batches.variants import combine
from proofrace.service.records import blank_result

BIN = Path(__file__).parents[3] / "starexec" / "bin"


def section(name, text):
    return f"% SZS start Batch{name}\n{text}\n% SZS end Batch{name}\n"


def ltb(problems, settings="", includes=""):
    parts = ("Configuration", settings), ("Includes", includes), ("Problems", problems)
    return "".join(section(*part) for part in parts)


def test_reads_several_batches_with_variants(desk):
    for name in ["P1+1.p", "P1^2.p", "P10+1.p", "Axioms/L+1.ax"]:
        desk.write(f"ltb/{name}", "EASY")
    settings = "execution.order ordered\noutput.required Assurance Proof\nlimit.time.problem.wc 30"
    text = "\ufeffdivision.category.training_data data.tgz\n"
    text += ltb("P1*.p  one", settings, "include('Axioms/L*.ax').\ninclude('x.ax',[a]).")
    text += ltb("P10+1.p\t/etc/ten", "limit.time.problem.wc 0\nlimit.time.overall.wc 90")
    desk.write("ltb/batch", text.replace("\n", "\r\n") + "% starexec-dependency x")
    first, second = read_inputs(["ltb/batch"], "out")
    assert (first.ordered, first.derivation, first.budget, first.limit) == (True, True, 30, inf)
    assert (second.ordered, second.derivation, second.budget, second.limit) == (
        False,
        False,
        inf,
        90,
    )
    assert first.training == second.training == str(desk.folder / "ltb/data.tgz")
    variants = {Path(s.path).name: len(s.libraries) for s in first.tasks[0].variants}
    assert variants == {"P1+1.p": 1, "P1^2.p": 0}
    assert second.tasks[0].output == "ten"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (ltb("a.p a", "limit.time.overall.wc soon"), 2),
        (ltb("a.p a", "execution.order random"), 2),
        (ltb("a.p a", includes="include(oops"), 5),
        (ltb("a.p"), 8),
        (ltb("a.p a").removesuffix("\n% SZS end BatchProblems\n"), 8),
    ],
)
def test_a_bad_batch_file_names_the_line(desk, text, line):
    desk.write("batch", text)
    with pytest.raises(BadInput, match=f"^batch:{line}:"):
        read_inputs(["batch"], "out")


@pytest.mark.parametrize("output", ["results.jsonl", ".state/x", "link/x", "..", "a.p", "x\na.p x"])
def test_an_output_file_replaces_nothing_and_stays_inside(desk, output):
    desk.write("out/a.p", "EASY")
    os.symlink(desk.folder, "out/link")
    desk.write("out/batch", ltb(f"a.p {output}"))
    assert "the output file" in desk.run("batch", "out/batch", "--out", "out", code=2)
    assert sorted(os.listdir("out")) == ["a.p", "batch", "link"]


def test_runs_in_order_with_status_lines_and_output_files(desk):
    desk.write("Axioms/L+3.ax", "fof(shared,axiom,r).")
    desk.write("Problems/A+1.p", "BROKEN")
    desk.write("Problems/A+2.p", "FALSE")
    desk.write("Problems/A+3.p", "fof(goal,conjecture,r).")
    desk.write("Problems/B+1.p", "FALSE")
    problems = "Problems/A*.p A\nProblems/B+1.p sub/B\nProblems/C*.p ../C"
    settings = "execution.order ordered\noutput.required Proof\nlimit.time.problem.wc 60"
    head = "division.category.training_data absent.tgz\n"
    desk.write("batch", head + ltb(problems, settings, "include('Axioms/L*.ax')."))
    said = desk.run("batch", "batch", "--out", "out")
    assert [line.split(" ", 3)[3] for line in said.splitlines() if "% SZS" in line] == [
        f"{word} for Problems/{name}.p"
        for name, status in [("A*", "Theorem"), ("B+1", "CounterSatisfiable"), ("C*", "InputError")]
        for word in ("Started", status, "Ended")
    ]
    assert "without the training data" in said
    answer = Path("out/A").read_text()
    assert answer.startswith("% SZS status Theorem for A+3\n")
    assert "shared" in answer
    assert ("Refutation" in answer or "start Proof" in answer) or not shutil.which("eprover")
    assert "CounterSatisfiable" in Path("out/sub/B").read_text()
    assert "InputError" in Path("out/C").read_text()


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ("CounterSatisfiable Theorem SyntaxError", "Theorem"),
        ("CounterSatisfiable Timeout", "Timeout"),
        ("CounterSatisfiable GaveUp", "GaveUp"),
        ("CounterSatisfiable SyntaxError", "SyntaxError"),
        ("SyntaxError GaveUp Timeout", "Timeout"),
        ("CounterSatisfiable CounterSatisfiable", "CounterSatisfiable"),
    ],
)
def test_a_model_of_one_variant_decides_nothing(statuses, expected):
    results = {Source(str(n)): blank_result("", Status(s)) for n, s in enumerate(statuses.split())}
    assert combine(results)[0]["status"] == expected


def test_training_data_goes_into_the_memory(desk):
    desk.write("data/Problems/T1+1.p", "EASY")
    proof = "fof(f1,axiom,p(c),file('x.p',fact)).\nfof(f2,axiom,r,\n file('x.p', 'rule')).\n"
    desk.write("data/Solutions/T1+1/E---2.6", proof)
    desk.write("data/Solutions/T2+1.s", proof)
    with tarfile.open("data.tgz", "w:gz") as archive:
        archive.add("data")
    memory = str(desk.write("state/keep", "").with_name("memory.sqlite"))
    assert training.load(memory, "data.tgz", inf) == 1
    assert [sorted(json.loads(line)["used"]) for line in export_proofs(memory)] == [
        ["fact", "rule"]
    ]
    assert not [path for path in Path("state").iterdir() if path.is_dir()]


def test_training_data_stays_inside_its_folder(desk):
    problem = desk.write("T1.p", "EASY")
    with tarfile.open("data.tar", "w") as archive:
        archive.add(problem, "../escaped.p")
    memory = desk.write("state/keep", "").with_name("memory.sqlite")
    with pytest.raises(BadFile, match="outside the destination"):
        training.load(str(memory), "data.tar", inf)
    assert os.listdir("state") == ["keep"]


def test_starexec_time_is_within_both_limits():
    wall, cpu = {"STAREXEC_WALLCLOCK_LIMIT": "100"}, {"STAREXEC_CPU_LIMIT": "200"}
    assert 95 < starexec.seconds(wall | cpu, 1) < 100
    assert 45 < starexec.seconds(wall | cpu, 4) < 50
    assert starexec.seconds({"STAREXEC_CPU_LIMIT": "", "STAREXEC_WALLCLOCK_LIMIT": "0"}, 2) == inf


def job(configuration, *arguments, **limits):
    variables = {f"STAREXEC_{name}": str(value) for name, value in limits.items()}
    variables["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    command = [f"./starexec_run_{configuration}", *arguments]
    return subprocess.Popen(
        command, cwd=BIN, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    )


def test_starexec_scripts_answer(desk):
    problem, out = desk.write("a b.p", "EASY"), desk.folder / "out"
    limits = {"WALLCLOCK_LIMIT": 60, "CPU_LIMIT": 240, "MAX_MEM": 4096, "MAX_WRITE": 100}
    said, _ = job("default", problem, out, **limits).communicate()
    assert said.startswith("% SZS status Theorem for a b\n")
    said, _ = job("default", desk.write("h.p", "HARD"), out, WALLCLOCK_LIMIT=1).communicate()
    assert said.startswith("% SZS status Timeout")
    said, _ = job("ltb", desk.write("batch", ltb("a b.p A")), out, **limits).communicate()
    assert "% SZS status Theorem for a b.p\n" in said
    assert (out / "A").exists()


@pytest.mark.parametrize("number", [signal.SIGXCPU, signal.SIGALRM])
def test_starexec_stops_on_its_signals(desk, monkeypatch, number):
    (scratch := desk.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    process = job("default", desk.write("h.p", "HARD"), desk.folder, WALLCLOCK_LIMIT=200)
    desk.until(lambda: any(map(children, children(process.pid))) and any(scratch.glob("*/*/*")))
    process.send_signal(number)
    assert process.communicate()[0] == "% SZS status Timeout for h\n"
    desk.until(lambda: not os.listdir(scratch))
