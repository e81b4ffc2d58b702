"""The installed commands. This module imports almost nothing, so the budget starts here."""

import os
import sys
import time

STARTED = time.monotonic()
VERSION = "0.1.0"


def prove() -> None:
    _set_up()
    _leave(_prove(sys.argv[1:], "prove"))


def proofrace() -> None:
    _set_up()
    if sys.argv[1:2] == ["prove"]:
        _leave(_prove(sys.argv[2:], "proofrace prove"))
    from .commands import main

    _leave(main(sys.argv[1:]))


def _prove(arguments: list[str], program: str) -> int:
    try:
        from .forwarding import forward

        if (code := forward(arguments, STARTED)) is not None:
            return code
        sys.modules["ssl"] = None  # type: ignore[assignment]  # asyncio does without
        get_ahead()
        from .commands import run

        return run("prove", arguments, program)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def _set_up() -> None:
    # Container images often turn this off, and compiling ourselves takes longer than most proofs.
    sys.dont_write_bytecode = False
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by our caller; no socket may take its number
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def get_ahead() -> None:
    """Call it on the way to a local pool. Most of a small problem's time goes on imports."""
    import gc

    from proofrace.portfolios.records import SESSION
    from proofrace.scheduler.processes.starting import fork_ahead

    gc.freeze()
    fork_ahead(SESSION)


def _leave(code: int) -> None:
    """Exit without the interpreter's slow farewell."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)
