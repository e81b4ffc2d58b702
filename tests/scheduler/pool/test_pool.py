"""The pool with real processes. Its sessions and its provers are small stand-ins."""

import asyncio
import os
import signal
import sys
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import pytest
from proofrace.scheduler import machine
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.processes import searches, workers
from proofrace.scheduler.provers import Command, Prover
from proofrace.scheduler.race import Race
from proofrace.scheduler.records import Slice, Strategy, Verdict
from proofrace.scheduler.runner import Runner
from proofrace.scheduler.shares import Priority

SESSION = """
import os, signal, time
from proofrace.scheduler.processes.worker import serve
from proofrace.scheduler.records import Input

class Session:
    def __init__(self, opening): self.opening = opening
    def pid(self): return os.getpid()
    def echo(self): return self.opening
    def fail(self): raise KeyError("mine")
    def hoard(self): Session.kept = b"x" * 2**26
    def wait_for(self, path):
        while not os.path.exists(path): time.sleep(0.01)
        return path
    def mislay(self):
        os.posix_spawn("/bin/sleep", ["sleep", "200"], {}, setsigmask=[signal.SIGUSR1])
        time.sleep(200)
    def prepare(self, view, language, folder):
        if view == "endless": self.wait_for("/nowhere/at/all")
        return Input(os.devnull, view, 0, True)

def main(): serve(Session)
"""
# E's adapter passes three options of its own, then the strategy's.
PROVER = f"""#!/bin/sh
case $4 in
    hoard) exec {sys.executable} -Sc 'import time; x = b"x" * 2**27; time.sleep(200)' ;;
    crash) kill -SEGV $$ ;;
    wait) while [ ! -e "$5" ]; do sleep 0.02; done ;;
    spin) while [ ! -e "$5" ]; do :; done ;;
esac
echo '# SZS status Theorem'
"""


@pytest.fixture
def open_pool(tmp_path, monkeypatch):
    (tmp_path / "stand_in.py").write_text(SESSION)
    (program := tmp_path / "prover").write_text(PROVER)
    program.chmod(0o755)
    monkeypatch.syspath_prepend(tmp_path)

    @asynccontextmanager
    async def opened(cores=1, memory=None):
        pool = Pool("stand_in", {"eprover": Prover("eprover", str(program), "2.6")}, cores, memory)
        async with asyncio.timeout(120):
            try:
                yield pool
            finally:
                await pool.close()
        assert not os.path.exists(pool.searches.scratch)

    return opened


def race(pool, *options, seconds=600, views=("all",)):
    strategy = Strategy("s", "eprover", tuple(map(str, options)))
    return Race([Slice(strategy, view, seconds) for view in views], pool.handles, endless=False)


async def decide(pool, *options, **how):
    with Runner(pool, "opening", **how) as runner:
        return await runner.decide(race(pool, *options))


async def until(condition):
    while not (value := condition()):
        await asyncio.sleep(0.01)
    return value


def provers(pool, states="RSD"):
    found = []
    for pid in machine.children(pool.searches._pid):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in states:
                found.append(pid)
        except OSError:
            continue
    return found


def test_a_batch_is_paused_for_interactive_work_and_then_goes_on(open_pool, tmp_path):
    async def scenario():
        async with open_pool() as pool:
            batch = asyncio.create_task(
                decide(pool, "spin", tmp_path / "a", priority=Priority.BATCH)
            )
            await until(lambda: pool.searches._searches)
            [first] = await until(lambda: provers(pool))
            urgent = asyncio.create_task(decide(pool, "wait", tmp_path / "b"))
            await until(lambda: provers(pool, "T") == [first] and provers(pool))
            (tmp_path / "b").touch()
            assert (await urgent).verdict is Verdict.PROOF
            await until(lambda: provers(pool) == [first])
            batch.cancel()
            await until(lambda: not provers(pool, "RSDTZ"))

    asyncio.run(scenario())


@pytest.mark.parametrize("victim", ["prover", "supervisor"])
def test_a_killed_search_starts_again(open_pool, tmp_path, victim):
    async def scenario():
        async with open_pool() as pool:
            task = asyncio.create_task(decide(pool, "wait", tmp_path / "go"))
            [first] = await until(lambda: provers(pool, "S"))
            await asyncio.sleep(0.2)
            os.kill(first if victim == "prover" else pool.searches._pid, signal.SIGKILL)
            await until(lambda: not machine.resident(first))
            (tmp_path / "go").touch()
            assert (await task).verdict is Verdict.PROOF

    asyncio.run(scenario())


def test_a_fork_of_cvc5_paused_at_birth_holds_none_of_the_supervisors_descriptors(open_pool):
    async def scenario():
        async with open_pool() as pool:
            command, made = Command((), embedded=True), []
            os.mkfifo(never := os.path.join(pool.searches.scratch, "never"))
            writer = os.open(never, os.O_RDWR)
            for _ in range(20):
                made.append(
                    pool.searches.start(command, never, pool.searches.scratch, 2**30, lambda *_: 0)
                )
                pool.searches.resume(made[-1], 1)
                pool.searches.pause(made[-1])
            pool.searches.flush()
            await until(lambda: len(provers(pool, "T")) == len(made))
            paused = provers(pool, "T")
            assert not [pid for pid in paused if "socket" in os.readlink(f"/proc/{pid}/fd/0")]
            os.kill(pool.searches._pid, signal.SIGKILL)
            await until(lambda: not any(each.alive for each in made))
            await until(lambda: not any(map(machine.resident, paused)))
            os.close(writer)

    asyncio.run(scenario())


def test_a_crash_ends_only_its_slice(open_pool):
    async def scenario():
        async with open_pool() as pool:
            assert await decide(pool, "crash") is None
            assert (await decide(pool, "prove")).verdict is Verdict.PROOF

    asyncio.run(scenario())


def test_running_provers_stay_under_the_cap(open_pool):
    async def scenario():
        async with open_pool(memory=2**27) as pool:
            with Runner(pool, "opening") as runner:
                assert await runner.decide(hoarding := race(pool, "hoard")) is None
            assert [run.verdict for run in hoarding.runs.values()] == [Verdict.FAILED]

    asyncio.run(scenario())


def test_paused_searches_yield_when_the_machine_runs_short(open_pool, monkeypatch):
    async def scenario():
        async with open_pool() as pool:
            with Runner(pool, "opening") as runner:
                await runner.decide(race(pool, "spin", "/nowhere", seconds=0.01, views="abc"))
                assert pool.searches.paused()[0] == 3
                monkeypatch.setattr(searches, "available_memory", lambda: 0)
                await until(lambda: not provers(pool, "T"))

    asyncio.run(scenario())


def test_calls_survive_a_killed_worker_and_pass_on_errors(open_pool, tmp_path):
    async def scenario():
        async with open_pool() as pool:
            with Runner(pool, opening := os.urandom(2**22)) as runner:
                os.kill(idle := await runner.call("pid"), signal.SIGKILL)
                busy = await runner.call("pid")
                assert busy != idle
                waiting = asyncio.create_task(runner.call("wait_for", str(tmp_path / "go")))
                await asyncio.sleep(0.05)
                os.kill(busy, signal.SIGKILL)
                (tmp_path / "go").touch()
                assert await waiting == str(tmp_path / "go")
                assert await runner.call("echo") == opening
                with pytest.raises(KeyError, match="mine"):
                    await runner.call("fail")

    asyncio.run(scenario())


def test_endless_reading_by_more_clients_than_workers_stalls_nobody(open_pool, monkeypatch):
    monkeypatch.setattr(workers, "_PAUSED", 1)
    monkeypatch.setattr(workers, "_RESERVED", 2)

    async def scenario():
        async with open_pool() as pool:
            with ExitStack() as stack:
                runners = [stack.enter_context(Runner(pool, "x", client)) for client in range(6)]
                reading = [asyncio.create_task(r.call("wait_for", "/nowhere")) for r in runners]
                await until(lambda: all(runner.served for runner in runners))
                assert (await decide(pool, "prove", client="new")).verdict is Verdict.PROOF
                for task in reading:
                    task.cancel()

    asyncio.run(scenario())


def test_an_answer_does_not_wait_for_a_view(open_pool):
    async def scenario():
        async with open_pool(cores=2) as pool:
            with Runner(pool, "opening") as runner:
                assert await runner.decide(race(pool, "prove", views=("all", "endless")))
                assert await runner.call("echo") == "opening"

    asyncio.run(scenario())


def test_a_bloated_worker_is_replaced(open_pool, monkeypatch):
    monkeypatch.setattr(workers, "MAX_RESIDENT", 2**26)

    async def scenario():
        async with open_pool() as pool:
            with Runner(pool, "opening") as runner:
                pid = await runner.call("pid")
                await runner.call("hoard")
            await until(lambda: not os.path.exists(f"/proc/{pid}"))
            assert (await decide(pool, "prove")).verdict is Verdict.PROOF

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("files", "allowed", "available"),
    [
        (
            {"memory.max": "1000", "memory.current": "700", "memory.stat": "inactive_file 50"},
            1000,
            350,
        ),
        (
            {"memory.max": "max", "memory.current": "700", "memory.stat": "inactive_file 50"},
            None,
            8192,
        ),
    ],
)
def test_memory_follows_the_cgroup(monkeypatch, files, allowed, available):
    texts = {f"/sys/fs/cgroup//job/{name}": text for name, text in files.items()}
    texts |= {"/proc/self/cgroup": "0::/job", "/proc/meminfo": "MemAvailable: 8 kB"}
    monkeypatch.setattr(machine, "_words", lambda path: texts.get(path, "").split())
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert machine.allowed_memory() == (allowed or physical)
    assert machine.available_memory() == available


def test_a_cancelled_call_leaves_no_program_behind(open_pool):
    async def scenario():
        async with open_pool() as pool:
            with Runner(pool, "opening") as runner:
                worker = await runner.call("pid")
                call = asyncio.ensure_future(runner.call("mislay"))
                [program] = await until(lambda: machine.children(worker))
            call.cancel()
            await until(lambda: not os.path.exists(f"/proc/{program}"))
            assert os.path.exists(f"/proc/{worker}")

    asyncio.run(scenario())


def test_helpers_lead_sessions_and_keep_none_of_our_descriptors(open_pool, tmp_path):
    async def scenario(secret):
        async with open_pool() as pool:
            assert (await decide(pool)).verdict is Verdict.PROOF
            with Runner(pool, "opening") as runner:
                for pid in (await runner.call("pid"), pool.searches._pid):
                    assert os.getsid(pid) == pid
                    assert not os.path.exists(f"/proc/{pid}/fd/{secret}")

    with open(tmp_path / "secret", "w") as file, open(os.dup2(file.fileno(), 900), "w"):
        asyncio.run(scenario(900))
