import asyncio
import os
import random
import shutil
import signal
from math import inf
from pathlib import Path

import pytest
from proofrace.portfolios.memory import export_proofs
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.machine import allowed_cores
from proofrace.scheduler.records import Strategy
from proofrace.service.batches import rounds
from proofrace.service.batches.inputs import read_inputs
from proofrace.service.batches.journal import Journal
from proofrace.service.batches.store import Store
from proofrace.service.batches.yielding import give_way
from proofrace.service.client import AsyncClient
from proofrace.service.local import UsageError, local_pool

SAMPLES = Path(__file__).with_name("samples")


def names(*inputs):
    return [task.name for batch in read_inputs(inputs, "in/out") for task in batch.tasks]


def test_inputs_are_files_folders_and_lists(desk):
    for name in ["in/t10.p", "in/t2.p", "in/é x/a.tptp", "in/b.ax", "in/out/c.p", "atp_in"]:
        desk.write(name, "EASY")
    desk.write("in/list", "\ufeff# mine\r\nt2.p\r\n\r\n  é x/a.tptp \r\ngone (1).p\r\n")
    assert names("in") == ["in/t2.p", "in/t10.p", "in/é x/a.tptp"]
    assert names("in/list") == ["in/t2.p", "in/é x/a.tptp", "gone (1).p"]
    assert len(names("atp_in", "in/t2.p", "./in/t2.p")) == 2
    with pytest.raises(UsageError, match="no file or folder"):
        names("nowhere")


def test_bad_problems_get_lines_and_stop_nothing(desk):
    for name in ["EASY", "FALSE", "BROKEN"]:
        desk.write(f"in/{name}.p", name)
    desk.write("in/sat.smt2", "(declare-const p Bool)(assert (and p (not p)))(check-sat)")
    os.mkfifo("in/pipe.p")
    os.symlink("nowhere", "in/gone.p")
    before = set(desk.folder.rglob("*"))
    assert "Solved 3 of 6" in desk.run("batch", "in", "--out", "out")
    assert desk.statuses() == {
        "in/EASY.p": "Theorem",
        "in/FALSE.p": "CounterSatisfiable",
        "in/sat.smt2": "Unsatisfiable",
        "in/BROKEN.p": "SyntaxError",
        "in/pipe.p": "InputError",
        "in/gone.p": "InputError",
    }
    assert "Solved 3 of 6" in Path("out/report.html").read_text()
    new = set(desk.folder.rglob("*")) - before
    assert all(path.is_relative_to(desk.folder / "out") for path in new)
    assert not list(Path(os.environ["XDG_STATE_HOME"]).iterdir())


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGXCPU])
def test_resumes_after_a_kill(desk, number):
    desk.write("in/a.p", "EASY")
    desk.write("in/b.p", "HARD")
    with desk.start("batch", "in", "--out", "out", "--cores", 1) as batch:
        desk.until(desk.lines)
        assert "another run" in desk.run("batch", "in", "--out", "out", code=2)
        batch.send_signal(number)
        out, _ = batch.communicate()
    assert ("1 unfinished" in out) == (number == signal.SIGXCPU)
    [first] = desk.lines()
    with open("out/results.jsonl", "a") as file:
        file.write('{"format": "proofrace-batch-result", "version": 1, "pro')
    assert "1 solved earlier" in desk.run("batch", "in", "--out", "out", "--budget", 0.3)
    assert desk.lines()[0] == first
    assert desk.statuses() == {"in/a.p": "Theorem", "in/b.p": "Timeout"}
    both = desk.lines()
    desk.run("batch", "in", "--out", "out", "--budget", 0.3)
    assert desk.lines() == both


def test_known_proofs_go_into_the_batchs_own_memory(desk):
    desk.write("a.p", "EASY")
    desk.write("old.p", "fof(lemma,axiom,r). fof(goal,conjecture,r).")
    desk.write("known", '{"problem": "old.p", "used": ["lemma"]}\nnonsense\n')
    said = desk.run("batch", "a.p", "--out", "out", "--known-proofs", "known")
    assert "known:2:" in said
    assert any("lemma" in line for line in export_proofs("out/.state/memory.sqlite"))
    assert not list(Path(os.environ["XDG_STATE_HOME"]).iterdir())


def test_an_edited_include_outdates_the_answer(desk):
    desk.write("in/deep/a.p", "include( % why\n 'facts.ax'). fof(goal,conjecture,p).")
    for fact, status in [("p", "Theorem"), ("q", "CounterSatisfiable")]:
        desk.write("in/facts.ax", f"fof(fact,axiom,{fact}).")
        desk.run("batch", "in", "--out", "out")
        assert desk.statuses() == {"in/deep/a.p": status}


def test_under_a_limit_open_problems_wait_for_later_rounds(desk):
    desk.write("in/a.p", "HARD")
    desk.write("in/b.p", "EASY")
    with desk.start("batch", "in", "--out", "out", "--cores", 1, "--limit", 200) as batch:
        desk.until(desk.lines)
        batch.terminate()
        batch.communicate()
    assert desk.statuses() == {"in/b.p": "Theorem"}
    [batch] = read_inputs(["in"], "out")
    store = Store("out", batch.tasks)
    attempts = store.attempts(batch.tasks[0])
    store.close()
    assert attempts.count >= 1
    assert attempts.result["status"] == "Timeout"


def test_the_limit_closes_every_problem(desk):
    for name in "abc":
        desk.write(f"in/{name}.p", "HARD")
    desk.run("batch", "in", "--out", "out", "--limit", 1)
    assert list(desk.statuses().values()) == ["Timeout"] * 3


def test_tried_slices_survive_in_the_stored_format(desk):
    desk.write("a.p", "EASY")
    shutil.copytree(SAMPLES / "batch", "out")
    [batch] = read_inputs(["a.p"], "out")
    task = batch.tasks[0]._replace(file="/problems/a.p")
    tried = {(Strategy("s", "cvc5", ("--enum-inst",)), "d1"): 0.5}
    store = Store("out", [task])
    attempts = store.attempts(task)
    assert attempts.tried == {"a.p": tried}
    tried[Strategy("t", "eprover", ("--auto",), True), "d2"] = inf
    attempts.tried["a.p"] = tried
    store.postpone(task, attempts)
    store.close()
    store = Store("out", [task])
    assert store.attempts(task) == attempts
    store.close()
    assert desk.statuses() == {"b.p": "Theorem"}  # another run's line is kept


@pytest.mark.parametrize(
    "text", ["my notes", "my notes\n", '{"format": "proofrace-x", "version": 2}\n']
)
def test_a_foreign_or_newer_file_is_left_alone(desk, text):
    path = desk.write("lines", text)
    with pytest.raises(BadFile):
        Journal(str(path), "x")
    assert path.read_text() == text


def test_rounds_grow_and_end():
    chance = random.Random(1)
    for _ in range(300):
        left, waiting, lanes = chance.uniform(1, 1e5), chance.randint(1, 5000), chance.randint(1, 8)
        each, seen = 0.0, []
        while each < inf:
            share = rounds.fair_share(left, waiting, lanes)
            each = rounds.next_round(each, share)
            assert each == inf or each <= max(share / 2, rounds.SHORTEST)
            left -= each * max(1, waiting / lanes)
            seen.append(each)
        assert seen == sorted(set(seen))
        assert seen[0] <= 2
    assert rounds.next_round(0, rounds.fair_share(inf, 10, 2)) == inf


def test_a_batch_gives_its_cores_to_the_daemon(desk):
    hard = desk.write("hard.p", "HARD").read_text()

    async def scenario():
        async with local_pool() as pool, AsyncClient() as client:
            watcher = asyncio.create_task(give_way(pool))
            call = asyncio.create_task(client.prove(hard, budget=60))
            while pool.cores == allowed_cores():
                await asyncio.sleep(0.02)
            assert not call.done()
            call.cancel()
            while pool.cores < allowed_cores():
                await asyncio.sleep(0.02)
            watcher.cancel()

    with desk.start("serve") as daemon:
        try:
            assert "ready" in daemon.stderr.readline()
            asyncio.run(scenario())
        finally:
            daemon.terminate()
            daemon.communicate()
