"""The daemon's half of the thin client: it parses `prove`'s arguments and renders the result."""

import argparse
import os
import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import NoReturn

from ..commands import prove
from ..forwarding import BUDGET, DECLINED, EXIT, PROGRESS, READ, SAY
from ..protocol import CallError, Code
from ..records import Progress, Result, exit_code
from . import parameters
from .connection import Call
from .policy import Policy


class _Parser(argparse.ArgumentParser):
    """Help and usage errors are the client's to print."""

    def error(self, message: str) -> NoReturn:
        raise CallError(Code.DECLINED, "usage")


@cache
def _parser() -> _Parser:
    parser = _Parser(add_help=False)
    prove.configure(parser)
    return parser


async def command(call: Call, policy: Policy, answer: Callable[..., Awaitable[Result]]) -> None:
    """Whatever goes wrong, the client is told to run the command itself."""

    def say(data: bytes) -> None:
        call.connection.write(SAY + len(data).to_bytes(4) + data)

    last = DECLINED
    try:
        last = await _run(call, policy, answer, say)
    finally:
        say(last)


async def _run(
    call: Call,
    policy: Policy,
    answer: Callable[..., Awaitable[Result]],
    say: Callable[[bytes], None],
) -> bytes:
    given = parameters.checked(call.parameters, parameters.COMMAND)
    options = _parser().parse_args(given["arguments"])
    if options.portfolio:  # no client chooses prover options
        return DECLINED
    request = prove.request_for(options, given["folder"], given.get("tptp"), given.get("problem"))
    say(BUDGET + repr(request.budget).encode())
    confined = policy.roots_for(given) is not None
    if "problem" not in given and (confined or prove.is_pipe(request.source)):
        return READ + os.fsencode(options.file)
    started = call.received - max(0.0, time.time() - float(given["started"]))
    given["memory"] = request.memory and given.get("memory", True)
    columns = int(given.get("columns", 0))

    def watch(progress: Progress) -> None:
        if not call.connection.congested():
            say(PROGRESS + prove.progress_line(progress, columns).encode())

    result = await answer(call.connection, request, given, started, watch if columns else None)
    if columns:
        say(PROGRESS + prove.CLEAR_LINE.encode())
    return EXIT + bytes([exit_code(result)]) + prove.output(result, options)
