"""The daemon's and `prove`'s speed and size, each beside its target.

    python benchmarks/daemon.py [MIZAR_LARGE]

MIZAR_LARGE is a folder of MPTP2078 chainy problems with an INDEX.tsv. Run it on a quiet machine.
"""

import argparse
import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.scheduler.machine import children, resident
from proofrace.service.client import AsyncClient, Client

BIN = Path(sys.executable).parent
TRIVIAL = "fof(a, axiom, ![X]: (p(X) => q(X))). fof(b, axiom, p(c)). fof(g, conjecture, q(c))."
# Robbins algebras are Boolean: a theorem that no prover here finds.
HARD = """fof(commutative, axiom, ![X,Y]: j(X,Y) = j(Y,X)).
fof(associative, axiom, ![X,Y,Z]: j(j(X,Y),Z) = j(X,j(Y,Z))).
fof(robbins, axiom, ![X,Y]: n(j(n(j(X,Y)),n(j(X,n(Y))))) = X).
fof(huntington, conjecture, ![X,Y]: j(n(j(n(X),Y)),n(j(n(X),n(Y)))) = X)."""


@contextmanager
def private_folder():
    with tempfile.TemporaryDirectory() as folder:
        for variable in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMPDIR"):
            os.environ[variable] = folder
        os.environ["PROOFRACE_SOCKET"] = f"{folder}/socket"
        yield Path(folder)


@contextmanager
def serving(*options):
    daemon = subprocess.Popen([BIN / "proofrace", "serve", *options], stderr=subprocess.DEVNULL)
    try:
        while daemon.poll() is None:
            with suppress(OSError), Client() as client:
                client.status()
                break
            time.sleep(0.05)
        yield daemon
    finally:
        daemon.terminate()
        daemon.wait()


def family(pid):
    return [pid, *(each for child in children(pid) for each in family(child))]


def searches(daemon):
    """The processes that the supervisor has started."""
    for child in children(daemon.pid):
        with suppress(OSError):
            if b".supervisor" in Path(f"/proc/{child}/cmdline").read_bytes():
                return family(child)[1:]
    return []


def milliseconds(action, times=21):
    def once():
        began = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - began)

    action()
    return median(once() for _ in range(times))


def command(*arguments, times=21):
    return milliseconds(lambda: subprocess.run(arguments, capture_output=True, check=True), times)


def until(condition):
    began = time.perf_counter()
    while not condition():
        if time.perf_counter() > began + 10:
            raise TimeoutError
        time.sleep(0.0005)
    return 1000 * (time.perf_counter() - began)


def show(name, figure, target, unit="ms"):
    verdict = "ok" if figure <= target else "MISSED"
    print(f"{name:<58} {figure:7.1f} {unit}  target {target:6.1f}  {verdict}", flush=True)


def prove_trivial(client):
    assert client.prove(TRIVIAL)["status"] == "Theorem"


def without_daemon(folder, trivial):
    taken = command(BIN / "prove", trivial, times=11)
    baseline = command(sys.executable, "-c", "import asyncio", times=11)
    show("prove without a daemon; 4x `import asyncio`", taken, 4 * baseline)
    huge = folder / "huge.p"
    huge.write_text("".join(f"fof(a{i}, axiom, p{i}(f(c))).\n" for i in range(1_000_000)))
    arguments = [BIN / "prove", huge, "--budget", "0.5"]
    taken = milliseconds(lambda: subprocess.run(arguments, capture_output=True), 3)
    show("past its budget, while still reading", taken - 500, 100)


async def saturated(cores):
    async def hog():
        async with AsyncClient() as client:
            await client.prove(HARD, budget=60)

    def newcomer():
        with Client() as client:
            prove_trivial(client)

    hogs = [asyncio.create_task(hog()) for _ in range(4 * cores)]
    await asyncio.sleep(3)
    taken = await asyncio.to_thread(milliseconds, newcomer)
    for each in hogs:
        each.cancel()
    await asyncio.wait(hogs)
    return taken


def freeing(daemon, hard):
    def running():
        states = []
        for pid in searches(daemon):
            with suppress(OSError):
                states.append(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0])
        return "R" in states

    client = subprocess.Popen([BIN / "prove", hard])
    time.sleep(0.5)
    until(running)
    client.send_signal(signal.SIGKILL)
    taken = until(lambda: not running())
    client.wait()
    return taken


def first_slice(daemon, suite):
    """From the call until the supervisor has a prover, for the problem with most formulas."""
    rows = [line.split("\t") for line in (suite / "INDEX.tsv").read_text().splitlines()]
    paths = [suite / row[0] for row in rows if row[1] == "train"]
    paths.sort(key=lambda path: path.read_text().count("include("))
    source = max(
        (Source(str(path), tptp=str(suite)) for path in paths[-40:]),
        key=lambda each: len(read(each).statements),
    )

    async def once(seconds):
        async with AsyncClient() as client:
            call = asyncio.create_task(client.prove(path=source.path, tptp=source.tptp))
            taken = await asyncio.to_thread(until, lambda: searches(daemon) or call.done())
            await asyncio.wait([call], timeout=seconds)
            call.cancel()
        await asyncio.to_thread(until, lambda: not searches(daemon))
        await asyncio.sleep(0.1)
        return taken

    asyncio.run(once(3))
    return median(asyncio.run(once(0)) for _ in range(7))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path, metavar="MIZAR_LARGE")
    suite = parser.parse_args().suite
    with private_folder() as folder:
        trivial, hard = folder / "trivial.p", folder / "hard.p"
        trivial.write_text(TRIVIAL)
        hard.write_text(HARD)
        without_daemon(folder, trivial)
        thin = 2.5 * command(sys.executable, "-c", "pass")
        with serving("--no-cache") as daemon, Client() as client:
            if shutil.which("vampire"):
                direct = command("vampire", "--mode", "casc", trivial)
                taken = milliseconds(lambda: prove_trivial(client))
                show("round trip, proved anew; `vampire --mode casc`", taken, direct)
            taken = command(BIN / "prove", trivial)
            show("prove through the daemon, proved anew; 2.5x `pass`", taken, thin)
            taken = asyncio.run(saturated(client.status()["cores"]))
            show("a newcomer, with four searches to a core", taken, 100)
            show("cores freed after a client is killed", freeing(daemon, hard), 50)
            time.sleep(4)
            held = sum(map(resident, family(daemon.pid))) / 1e6
            show("the idle daemon and its helpers, resident", held, 150, "MB")
            if suite:
                taken = first_slice(daemon, suite.absolute())
                show("first slice of the largest problem, includes cached", taken, 50)
        with serving():
            taken = command(BIN / "prove", trivial)
            show("prove through the daemon, answer reused; 2.5x `pass`", taken, thin)


if __name__ == "__main__":
    main()
