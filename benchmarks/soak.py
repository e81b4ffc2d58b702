"""Soak the daemon: mixed requests from many clients, while processes are killed at random.

    python benchmarks/soak.py [--requests 10000] [--clients 64]

It exits with 1 if a surviving caller got a wrong, late, missing or second answer, if memory or
descriptors grew, or if anything is left behind.
"""

import argparse
import os
import random
import signal
import socket
import sys
import time
from collections import Counter
from contextlib import suppress
from statistics import median

import msgpack
from daemon import HARD, children, family, private_folder, resident, searches, serving
from proofrace.service.client import Client, Code

LIBRARY = "".join(f"fof(step{i}, axiom, ![X]: (p{i}(X) => p{i + 1}(X))).\n" for i in range(40))
LATE = 0.1  # seconds past the budget
BUDGET = 60


def draw(chance, library):
    """A call's parameters, whether to cancel it, and the outcomes that are right."""
    kind = chance.choices(
        ["again", "new", "model", "library", "syntax", "call", "hard", "cancel"],
        [40, 22, 6, 10, 10, 6, 3, 3],
    )[0]
    n = chance.randrange(20 if kind == "again" else 10**9)
    problem, more, right = {
        "model": (f"fof(a,axiom,p{n}). fof(g,conjecture,q).", {}, ["CounterSatisfiable"]),
        "library": (
            f"fof(a{n},axiom,p{n % 38}(c)). fof(g,conjecture,p{n % 38 + 2}(c)).",
            {"libraries": [library]},
            [f"Theorem a{n} step{n % 38} step{n % 38 + 1}"],
        ),
        "syntax": (f"fof(a{n},axiom,p &).", {}, ["SyntaxError"]),
        "call": ("", {"cores": -n - 1}, [Code.BAD_PARAMETER]),
        "hard": (HARD, {"budget": 0.3}, ["Timeout"]),
        "cancel": (HARD, {}, [Code.CANCELLED]),
    }.get(kind, (f"fof(a{n},axiom,![X]:p(X)). fof(g,conjecture,p(c)).", {}, [f"Theorem a{n}"]))
    parameters = {"problem": problem, "budget": BUDGET, **more}
    if kind == "new" and chance.random() < 0.2:  # interactive work may leave it no core at all
        parameters |= {"priority": "batch", "budget": 2}
        right.append("Timeout")
    return (
        parameters,
        kind == "cancel",
        [each.split() for each in right],
    )


def outcome(error, result):
    return (
        [error.partition(":")[0]]
        if error
        else [result["status"], *sorted(result["used"], key=by_number)]
    )


def by_number(name):
    return name[0], len(name), name


def call_forever(seed, library, report):
    """Keep a few calls pending, and write one line for each reply."""
    chance, unpacker, pending = random.Random(seed), msgpack.Unpacker(), {}
    channel = socket.socket(socket.AF_UNIX)
    channel.connect(os.environ["PROOFRACE_SOCKET"])
    channel.settimeout(BUDGET + 5)
    width, number = chance.choice([1, 1, 2, 4]), 0
    while True:
        while len(pending) < width:
            parameters, cancel, right = draw(chance, library)
            pending[number := number + 1] = time.monotonic() + parameters["budget"], right
            channel.sendall(msgpack.packb([0, number, "prove", [parameters]]))
            if cancel:
                time.sleep(chance.random() / 50)
                channel.sendall(msgpack.packb([2, "cancel", [number]]))
        if not (data := channel.recv(2**16)):
            raise ConnectionResetError
        unpacker.feed(data)
        for _, answered, error, result in unpacker:
            deadline, right = pending.pop(answered)  # a second answer fails here
            got = outcome(error, result)
            verdict = "late" if time.monotonic() > deadline + LATE else "right"
            line = verdict if got in right else f"wrong: {error or result}, not {right}"
            os.write(report, f"{line}\n".encode())


def start_client(seed, library, report):
    if pid := os.fork():
        return pid
    try:
        call_forever(seed, library, report)
    except BaseException as error:
        os.write(report, f"failed {error!r}\n".encode())
    finally:
        os._exit(1)


def end(pid):
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def size(daemon):
    """Megabytes in the daemon and its largest helper, and the daemon's descriptors."""
    helper = max(map(resident, children(daemon.pid)))
    return resident(daemon.pid) / 1e6, helper / 1e6, len(os.listdir(f"/proc/{daemon.pid}/fd"))


def soak(daemon, requests, width, chance):
    with Client() as client:
        library = client.library(LIBRARY)
    lines, report = os.pipe()
    os.set_blocking(lines, False)
    clients = [start_client(chance.random(), library, report) for _ in range(width)]
    tally, kills, sizes = Counter(), Counter(), []
    try:
        while tally.total() < requests and set(tally) <= {"right", "late"}:
            time.sleep(0.1)
            with suppress(BlockingIOError):
                tally.update(os.read(lines, 2**20).decode().splitlines())
            sizes.append(size(daemon))
            kind = chance.choices(["client", "prover", "helper", None], [25, 50, 3, 22])[0]
            if kind == "client":
                end(clients.pop(chance.randrange(width)))
                clients.append(start_client(chance.random(), library, report))
                kills[kind] += 1
            elif kind and (pids := searches(daemon) if kind == "prover" else children(daemon.pid)):
                with suppress(ProcessLookupError):
                    os.kill(chance.choice(pids), signal.SIGKILL)
                    kills[kind] += 1
    finally:
        for pid in clients:
            end(pid)
    return tally, kills, sizes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with private_folder() as folder:
        with serving() as daemon:
            began, before = time.monotonic(), size(daemon)
            chance = random.Random(options.seed)
            tally, kills, sizes = soak(daemon, options.requests, options.clients, chance)
            print(f"{tally.total()} replies in {time.monotonic() - began:.0f} s: {dict(tally)}")
            time.sleep(5)
            after, idle, helpers = size(daemon), searches(daemon), family(daemon.pid)
        left = [pid for pid in helpers if resident(pid)] + idle + list(folder.glob("proofrace-*"))
    if set(tally) - {"right", "late"} or not (quarter := len(sizes) // 4):
        print("FAILED")
        return 1
    second, last = (
        [round(median(column)) for column in zip(*part, strict=True)]
        for part in (sizes[quarter : 2 * quarter], sizes[-quarter:])
    )
    print(f"killed: {dict(kills)}")
    print(f"daemon MB, largest helper MB, descriptors: second quarter {second}, last {last}")
    print(f"descriptors when idle: {before[2]} before, {after[2]} after; left behind: {left}")
    flat = all(late <= 1.2 * early for early, late in zip(second, last, strict=True))
    passed = set(tally) == {"right"} and flat and after[2] <= before[2] + 2 and not left
    print("ok" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
