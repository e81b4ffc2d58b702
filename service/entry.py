"""The installed commands. This module imports almost nothing, so the budget starts here."""

import os
import sys
import time

STARTED = time.monotonic()


def prove() -> None:
    from .commands import run

    _leave(run("prove", sys.argv[1:], "prove"))


def proofrace() -> None:
    from .commands import main

    _leave(main(sys.argv[1:]))


def _leave(code: int) -> None:
    """Exit without the interpreter's slow farewell."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)
