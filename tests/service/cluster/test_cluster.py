import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter

import pytest
from proofrace.portfolios.learning import matrix
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.suite import read_suite
from proofrace.scheduler.provers import Prover
from proofrace.scheduler.records import Slice, Strategy
from proofrace.service import commands, settings
from proofrace.service.local import local_pool

distributed = pytest.importorskip("distributed")
from proofrace.service.cluster import parcels  # noqa: E402
from proofrace.service.cluster.client import connect  # noqa: E402

SLICES = [
    Slice(Strategy("enum", "cvc5", ("--full-saturate-quant",)), "all", 20),
    Slice(Strategy("models", "cvc5", ("--finite-model-find",), True), "all", 20),
]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler on loopback, and two worker processes by name."""
    folder = tmp_path_factory.mktemp("dask")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", str(file := folder / "scheduler.json")]

    def start(kind, *more):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *common, *more]
        environment = os.environ | {"TMPDIR": str(folder), "XDG_STATE_HOME": str(folder)}
        return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port", "0")
    workers = {n: start("worker", "--no-nanny", "--nthreads", "1", "--name", n) for n in "ab"}
    try:
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
    finally:
        for process in (*workers.values(), scheduler):
            process.kill()
            process.wait()


@pytest.fixture
def suite(tmp_path):
    folder = tmp_path / "théorèmes à faire"
    (folder / "sets").mkdir(parents=True)
    (folder / "sets/outer.ax").write_text("include('../inner.ax').\n")
    (folder / "inner.ax").write_bytes(b"fof(rule,axiom,![X]:(p(X)=>q(X))).\r\n")
    for n in range(8):
        goal = f"fof(fact,axiom,p(c{n})). fof(g,conjecture,q(c{n}))."
        (folder / f"{n}.p").write_text(f"include('sets/outer.ax').\n{goal}\n")
    (folder / "false.p").write_text("fof(a,axiom,p). fof(g,conjecture,q).")
    (folder / "bad.p").write_text("include('missing.ax').")
    return folder


def collected(site, suite, path, slices=SLICES, meanwhile=None):
    refusals = []

    async def main():
        with matrix.appending(str(path)) as runs:
            async with site as cores:
                collector = Collector(cores, runs, refusals.append)
                await collector.enrol(map(Subject, read_suite(str(suite))))
                wanted = dict.fromkeys(collector.subjects, slices)
                await asyncio.gather(collector.run(wanted), *([meanwhile()] if meanwhile else []))
                made = collector.made
                await collector.run(wanted)
                assert collector.made == made

    asyncio.run(main())
    timeless = Counter()
    for kind, *row in map(json.loads, path.read_text().splitlines()[1:]):
        if kind != "machine":
            del row[{"run": slice(3, 4), "input": slice(5, 6)}.get(kind, slice(0))]
            timeless[json.dumps([kind, *row])] += 1
    return {row: n if row.startswith('["run"') else 1 for row, n in timeless.items()}, refusals


def test_the_matrix_and_the_messages_are_those_of_a_local_run(dask, suite, tmp_path):
    here, refused = collected(local_pool(), suite, tmp_path / "here")
    there, also = collected(connect(dask[0].scheduler.address), suite, tmp_path / "there")
    assert there == here
    assert sum('"proof"' in row for row in there) == 16
    assert list(map(str, also)) == list(map(str, refused)) != []


def test_a_parcel_is_enough_when_the_originals_are_gone(suite, tmp_path):
    from proofrace.features.problem import read

    source = read_suite(str(suite))[0].source
    digest, files = read(source).digest, {}
    for path in parcels.files_of(source):
        with open(path, "rb") as file:
            files[path] = file.read()
    suite.rename(tmp_path / "gone")
    parcels.lay_out(root := str(tmp_path / "worker"), files)
    assert read(parcels.moved(source, root)).digest == digest


def test_a_worker_with_another_version_is_refused(dask, suite, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(settings, "installed_provers", lambda: {"cvc5": Prover("cvc5", "", "0.1")})
    arguments = [str(suite), "--matrix", str(tmp_path / "m")]
    assert commands.main(["collect", *arguments, "--scheduler", dask[0].scheduler.address]) == 2
    assert "and this machine has 0.1" in capsys.readouterr().err


def test_an_address_without_a_scheduler_is_an_error(suite, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("proofrace.service.cluster.client._PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", ""):
            arguments = [str(suite), "--matrix", str(tmp_path / "m"), "--scheduler", address]
            assert commands.main(["collect", *arguments]) == 2
            assert "scheduler" in capsys.readouterr().err


def test_a_batch_runs_on_the_workers(dask, suite, tmp_path):
    arguments = ["batch", str(suite), "--out", str(tmp_path / "out"), "--budget", "60"]
    assert commands.main([*arguments, "--scheduler", dask[0].scheduler.address]) == 0
    text = (tmp_path / "out/results.jsonl").read_text()
    statuses = Counter(json.loads(line)["status"] for line in text.splitlines())
    assert statuses == {"Theorem": 8, "CounterSatisfiable": 1, "InputError": 1}
    assert "dask-scratch" not in text


def test_nothing_listens_beyond_loopback(dask):
    import psutil

    for process in (os.getpid(), *(each.pid for each in dask[1].values())):
        listening = [c for c in psutil.Process(process).net_connections() if c.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} <= {"127.0.0.1"}


def test_a_killed_worker_loses_and_doubles_nothing(dask, suite, tmp_path):
    """It comes last, since it leaves one worker."""
    client, workers = dask

    def busy():
        names = {a: w["name"] for a, w in client.scheduler_info()["workers"].items()}
        return [names[address] for address, tasks in client.processing().items() if tasks]

    async def kill():
        workers["a"].send_signal(signal.SIGSTOP)  # so that it dies with work in hand
        patience = time.monotonic() + 60
        while "a" not in await asyncio.to_thread(busy):
            assert time.monotonic() < patience
        workers["a"].kill()

    there, _ = collected(connect(client.scheduler.address), suite, tmp_path / "a", SLICES, kill)
    assert there == collected(local_pool(), suite, tmp_path / "b")[0]
    assert set(there.values()) == {1}
