"""Prove a TPTP problem: race cvc5, E and Vampire on it, and print the first answer.

Example: prove problem.p --budget 10 --check

Exit codes: 0 decided, 1 Timeout or GaveUp, 2 bad input or usage, 3 our own failure.
"""

import argparse
import asyncio
import json
import os
import sys

from proofrace.features.source import MAX_BYTES, Source
from proofrace.scheduler.records import Status

from .. import entry, settings
from ..local import local_pool
from ..proving import blank_result, prove
from ..records import Progress, Request, Result, exit_code
from ..rendering import render
from . import options as shared

_EXIT_SECONDS = 0.02  # of the budget, kept for printing and leaving


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the problem; - for standard input")
    add(
        "--budget",
        type=shared.seconds,
        default=60.0,
        metavar="S",
        help="wall-clock seconds; default 60",
    )
    shared.add_cores(parser)
    shared.add_provers(parser)
    shared.add_portfolio(parser)
    add("--json", action="store_true", help="print the result as one JSON object")
    add(
        "--explain",
        action="store_true",
        help="show the features, the schedule and what each slice did",
    )
    add(
        "--derivation", action="store_true", help="turn a core into a derivation, with E or Vampire"
    )
    add("--check", action="store_true", help="have a different prover confirm the proof")
    add("--minimize", action="store_true", help="shrink the set of axioms used")
    add("--no-memory", action="store_true", help="neither use nor store earlier proofs")


def run(options: argparse.Namespace) -> int:
    source = Source(options.file, None, os.getcwd(), os.environ.get("TPTP") or None)
    request = request_for(options, source)
    result = asyncio.run(_prove(request, options.cores))
    sys.stdout.buffer.write(output(result, options).encode(errors="backslashreplace"))
    sys.stdout.flush()
    return exit_code(result)


def request_for(options: argparse.Namespace, source: Source) -> Request:
    return Request(
        source,
        options.budget,
        options.cores,
        options.provers,
        options.portfolio,
        options.derivation,
        options.check,
        options.minimize,
        options.explain,
        memory=None if options.no_memory else settings.memory_path(),
    )


def output(result: Result, options: argparse.Namespace) -> str:
    return json.dumps(result) + "\n" if options.json else render(result)


async def _prove(request: Request, cores: int | None) -> Result:
    started = entry.STARTED - min(_EXIT_SECONDS, request.budget / 10)
    async with local_pool(cores, request.provers) as pool:
        path = request.source.path
        # A pipe can be read only once, and only by us.
        if path == "-" or path.startswith(("/dev/", "/proc/")) or not os.path.isfile(path):
            try:
                async with asyncio.timeout_at(started + request.budget):
                    data = await _drain(path)
            except TimeoutError:
                return blank_result(path, Status.TIMEOUT)
            source = request.source._replace(path="stdin" if path == "-" else path, data=data)
            request = request._replace(source=source)
        if not sys.stderr.isatty():
            return await prove(pool, request, started=started)
        try:
            return await prove(pool, request, started=started, watch=_show)
        finally:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


async def _drain(path: str) -> bytes | None:
    """None if it cannot be read; the reader then says why."""
    from threading import Thread

    loop = asyncio.get_running_loop()
    future: asyncio.Future[bytes | None] = loop.create_future()

    def read() -> None:
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError:
            data = None
        loop.call_soon_threadsafe(lambda: None if future.done() else future.set_result(data))

    Thread(target=read, daemon=True).start()
    return await future


def _show(progress: Progress) -> None:
    running = ", ".join(progress["running"])
    line = f"{progress['seconds']:5.1f} s, {progress['started']} runs: {running}"
    width = os.get_terminal_size(2).columns or 80
    print(f"\r\x1b[K{line[: width - 1]}", end="", file=sys.stderr, flush=True)
