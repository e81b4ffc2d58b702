"""Prove a TPTP or SMT-LIB problem: race cvc5, E and Vampire on it, and print the first answer.

Example: prove problem.p --budget 10 --check

Exit codes: 0 decided, 1 Timeout or GaveUp, 2 bad input or usage, 3 our own failure.
"""

import argparse
import asyncio
import json
import os
import sys

from proofrace.features.source import Source
from proofrace.scheduler.records import Status

from .. import entry, forwarding, settings
from ..local import prove_locally
from ..records import (
    LANGUAGES,
    Progress,
    Request,
    Result,
    blank_result,
    exit_code,
    language_of,
    with_margin,
)
from ..rendering import render
from . import options as shared

CLEAR_LINE = "\r\x1b[K"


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
    add("--language", choices=LANGUAGES, help="default: smtlib for *.smt2, else tptp")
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
    """Without the daemon; the entry point has tried it already."""
    request = request_for(options, os.getcwd(), os.environ.get("TPTP"), forwarding.piped)
    started = entry.STARTED
    terminal = sys.stderr.isatty()
    try:
        if request.source.data is None and is_pipe(request.source):
            data = forwarding.drain(options.file, started + request.budget)
            request = request_for(options, os.getcwd(), request.source.tptp, data)
        result = asyncio.run(
            prove_locally(with_margin(request), started, _show if terminal else None)
        )
    except TimeoutError:
        result = blank_result(request.source.path, Status.TIMEOUT)
        result["seconds"] = request.budget
    finally:
        if terminal:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
    sys.stdout.buffer.write(output(result, options))
    sys.stdout.flush()
    return exit_code(result)


def request_for(
    options: argparse.Namespace, folder: str, tptp: str | None, data: bytes | None
) -> Request:
    path = "stdin" if options.file == "-" and data is not None else options.file
    return Request(
        Source(path, data, folder, tptp or None, language=_language(options)),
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


def is_pipe(source: Source) -> bool:
    """Can it be read only once, or only by the process that named it?"""
    path = os.path.normpath(os.path.join(source.folder, source.path))
    return source.path == "-" or path.startswith(("/dev/", "/proc/")) or not os.path.isfile(path)


def output(result: Result, options: argparse.Namespace) -> bytes:
    text = json.dumps(result) + "\n" if options.json else render(result, _language(options))
    return text.encode(errors="backslashreplace")


def progress_line(progress: Progress, columns: int) -> str:
    running = ", ".join(progress["running"])
    line = f"{progress['seconds']:5.1f} s, {progress['started']} runs: {running}"
    return CLEAR_LINE + line[: columns - 1]


def _language(options: argparse.Namespace) -> str:
    return str(options.language or language_of(options.file))


def _show(progress: Progress) -> None:
    line = progress_line(progress, os.get_terminal_size(2).columns or 80)
    print(line, end="", file=sys.stderr, flush=True)
