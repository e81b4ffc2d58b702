"""The installed commands. This module imports almost nothing, so the budget starts here."""

import os
import sys
import time

STARTED = time.monotonic()
VERSION = "0.1.0"


def prove() -> None:
    _leave(_prove(sys.argv[1:], "prove"))


def proofrace() -> None:
    if sys.argv[1:2] == ["prove"]:
        _leave(_prove(sys.argv[2:], "proofrace prove"))
    from .commands import main

    _leave(main(sys.argv[1:]))


def _prove(arguments: list[str], program: str) -> int:
    try:
        from .forwarding import forward

        if (code := forward(arguments, STARTED)) is not None:
            return code
        from .commands import run

        return run("prove", arguments, program)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def _leave(code: int) -> None:
    """Exit without the interpreter's slow farewell."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)
