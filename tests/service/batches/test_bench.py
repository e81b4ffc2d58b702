import json
import shutil
import sys
from math import inf
from pathlib import Path

import pytest
from proofrace.features.source import Source
from proofrace.portfolios.known import Library, read_known
from proofrace.portfolios.memory import export_proofs
from proofrace.portfolios.suite import read_suite
from proofrace.service.batches.journal import Journal
from proofrace.service.bench import comparing, peers
from proofrace.service.bench.ours import Answer, Ours, Side
from proofrace.service.bench.records import KIND, Trial
from proofrace.service.bench.timing import Timed, timed
from proofrace.service.bench.turns import Entry, Turns

needs_e = pytest.mark.skipif(not shutil.which("eprover"), reason="E is not installed")


def trial(problem, system, status, seconds, known="", setup="v1"):
    return Trial("s", "", problem, system, setup, 10, 2, status, seconds, known, "", [])


def test_sooner_compares_the_times_at_95_percent_of_the_peers_count():
    theirs = list(range(1, 21))
    assert comparing.sooner([n / 4 for n in range(1, 20)], theirs) == 4
    assert comparing.sooner([0.1] * 18, theirs) is None
    assert comparing.sooner([1], []) is None


def test_only_right_verdicts_in_time_count():
    rows = [
        ("both", "Theorem", 0.5, "Unsatisfiable", 2, ""),
        ("late", "Theorem", 3, "Theorem", 10.2, ""),
        ("refused", "Theorem", 1, "Unknown", 0.01, ""),
        ("wrong", "CounterSatisfiable", 1, "Theorem", 1, "CounterSatisfiable"),
        ("dispute", "Theorem", 1, "Satisfiable", 1, "Open"),
        ("theirs", "Timeout", 10, "ContradictoryAxioms", 4, "Theorem"),
    ]
    trials = [trial("both", "proofrace", "Timeout", 10, setup="old")]
    for name, ours, our_time, theirs, their_time, known in rows:
        trials.append(trial(name, "vampire", theirs, their_time, known))
        trials.append(trial(name, "proofrace", ours, our_time, known))
    [found] = comparing.compare([*trials, trial("half", "proofrace", "Theorem", 1)])
    assert found.size == 6
    assert comparing.table(found)[1:] == [
        ["proofrace", "3", "4", "1", "", "", "", ""],
        ["vampire", "0", "2", "0", "2.000x", "4.00x", "3", "1"],
    ]
    assert [line.split(":")[0] for line in found.contradictions] == ["wrong", "dispute"]
    assert [run.problem for run in found.quick_failures] == ["refused"]
    assert "CONTRADICTIONS (2)" in comparing.text(found)


def test_a_verdict_counts_among_a_portfolios_failures():
    output = "%% SZS status ResourceOut\n% (12)SZS status Theorem for x\n# SZS status GaveUp\n"
    assert peers.outcome(Timed(1, output, "")) == ("Theorem", "")
    assert peers.outcome(Timed(1, "", "x: Type error\nbye\n")) == ("Unknown", "x: Type error")


def test_e_is_given_cores_only_from_version_3():
    assert "--auto-schedule" in peers.Peer("eprover", "", "2.6").options(10, 2)
    assert "--auto-schedule=2" in peers.Peer("eprover", "", "3.5.1-ho").options(10, 2)


def test_numerals_become_constants_only_without_arithmetic():
    def renamed(text):
        return peers.without_numerals(Source("x.p", text.encode()))

    text = renamed("fof(1,axiom,p2(0,-1.5,'3',\"4\",X5)). fof(g,conjecture,q(0)).")
    first, second = (line.split("(")[2].rstrip(").\n").split(",") for line in text.splitlines())
    assert text.startswith("fof(1,axiom,p2(")
    assert first[0] == second[0] != first[1]
    assert first[0][0].isalpha() and first[1][0].isalpha()
    assert first[2:] == ["'3'", '"4"', "X5"]
    assert renamed("fof(g,conjecture,p1(c2)).") is None
    assert renamed("fof(g,conjecture,$less(1,2)).") is None
    assert renamed("tff(g,conjecture,1!=2).") is None


def test_a_run_leaves_no_process_and_no_file(desk):
    script = (
        "import os, time\n"
        "if pid := os.fork():\n"
        "    open(os.environ['TMPDIR'] + '/proof', 'w'); print(pid)\n"
        "else: time.sleep(600)\n"
    )
    child = Path("/proc", timed([sys.executable, "-c", script], {}, 60, ".").output.strip(), "stat")

    def gone():
        try:
            return child.read_text().split()[2] == "Z"
        except OSError:
            return True

    desk.until(gone)
    assert not list(desk.folder.iterdir())
    assert timed(["sleep", "600"], {}, 0.05, ".").seconds > 0.05


def suite(desk, count):
    for n in range(count):
        desk.write(f"s/t{n}.p", f"fof(a{n},axiom,p{n}(7)). fof(g,conjecture,?[X]:p{n}(X)).")
    rows = "".join(f"t{n}.p\t{'dev' if n % 2 else 'train'}\tTheorem\n" for n in range(count))
    desk.write("s/INDEX.tsv", "path\tsplit\tstatus\n" + rows)


@needs_e
def test_a_larger_sample_or_new_label_makes_only_the_missing_runs(desk):
    suite(desk, 6)
    command = ["bench", "s", "--out", "b", "--peers", "e", "--split", "dev", "--budget", 60]
    desk.run(*command, "--sample", 1)
    first = desk.lines("b")
    assert "s (dev): 2 problems" in desk.run(*command, "--sample", 2)
    assert desk.lines("b")[:2] == first
    assert [line["system"] for line in desk.lines("b")] == [
        "proofrace",
        "eprover",
        "eprover",
        "proofrace",
    ]
    assert {line["status"] for line in desk.lines("b")} == {"Theorem"}
    desk.write("s/INDEX.tsv", "path\tstatus\n" + f"{first[0]['problem']}\tCounterSatisfiable\n")
    assert "CONTRADICTIONS" in desk.run(*command, "--label", "new", code=1)
    assert [line["system"] for line in desk.lines("b")[4:]] == ["proofrace"]


def test_the_memory_holds_only_proofs_of_earlier_theorems(desk, monkeypatch):
    suite(desk, 5)
    lines = [json.dumps({"problem": f"t{n}.p", "used": [f"a{n}"]}) for n in (4, 3, 2, 0)]
    known = str(desk.write("s/known.jsonl", "\n".join(lines)))
    seen, prove = {}, Ours.prove

    def watched(ours, source, budget):
        held = [json.loads(line)["used"] for line in export_proofs(ours.memory)]
        seen[Path(source.path).name] = sorted(name for used in held for name in used)
        return prove(ours, source, budget)

    monkeypatch.setattr(Ours, "prove", watched)
    log, cases = Journal("b", KIND), read_suite("s", "dev")
    for chosen in (cases[::-1], [*cases, read_suite("s")[4]]):  # the second run resumes
        entry = Entry(chosen, "", [], Library(read_suite("s"), read_known(known)))
        side = Side(60, 1, memory=True, known_proofs=known)
        list(Turns([entry], side, log, "/tmp").run(inf))
    log.close()
    assert seen["t1.p"] == ["a0"]
    assert set(seen["t3.p"]) - {"a1"} == {"a0", "a2"}  # the daemon may add our own proof of t1
    assert set(seen["t4.p"]) == {"a0", "a1", "a2", "a3"}


def test_a_proof_by_an_unsound_option_counts_and_is_shown_apart():
    run = Timed(1, (Path(__file__).parent / "samples/vampire-casc.txt").read_text(), "")
    status, winner = peers.outcome(run)
    assert status == "Theorem" and "uwa=alasca_can_abstract" in winner
    assert peers.suspect(Source("x.p", b"tff(g,conjecture,$less(1,2))."), run)
    assert not peers.suspect(Source("x.p", b"fof(g,conjecture,p)."), run)
    trials = [trial("a", "proofrace", "Theorem", 1), trial("a", "vampire", "Theorem", 2)]
    trials += [trial("b", "proofrace", "Timeout", 10)]
    [found] = comparing.compare([*trials, trial("b", "vampire", status, 1)._replace(suspect=True)])
    assert [(row[0], row[4]) for row in comparing.table(found)[2:]] == [
        ("vampire", "0.500x"),
        ("vampire, less 1 suspect", "1.000x"),
    ]


def test_a_brief_run_is_made_only_where_no_peer_decides_and_again_with_more_time(desk, monkeypatch):
    suite(desk, 2)
    script = desk.write("peer", '#!/bin/sh\ncase "$*" in *t0.p) echo "% SZS status Theorem";; esac')
    script.chmod(0o700)
    monkeypatch.setattr(peers, "given", lambda source, _: source.path)
    budgets = []

    def fails(_, source, budget):
        budgets.append((Path(source.path).name, budget))
        return Answer("Timeout", budget, "", [])

    monkeypatch.setattr(Ours, "prove", fails)
    log, cases = Journal("b", KIND), read_suite("s")
    both = [peers.Peer(name, str(script), "5") for name in ("vampire", "eprover")]
    for brief, rivals, cut_short in [(2, both[:1], 1), (2, both, 1), (2, both, 1), (inf, both, 0)]:
        entry = Entry(cases, "", rivals, Library(cases, []))
        turns = Turns([entry], Side(30, 1, brief=brief), log, "/tmp")
        list(turns.run(inf))
        [found] = comparing.compare(turns.trials())
        assert len(found.cut_short) == cut_short
        assert ("lower bound" in comparing.text(found)) == bool(cut_short)
    log.close()
    assert [each for each in budgets if each[0] != "warm-up.p"] == [
        ("t0.p", 30),
        ("t1.p", 2),
        ("t1.p", 30),
    ]
