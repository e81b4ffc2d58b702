"""Answer a request wherever is best: through the daemon, or else on a pool of our own."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from . import address, entry
from .protocol import CallError
from .records import Progress, Request, Result

_GRACE = 0.25  # seconds past the budget, after which a daemon counts as hung


def ask(request: Request, watch: Callable[[Progress], None] | None = None) -> Result:
    """If the daemon declines or dies, the job is finished here within what is left of the budget.

    Raises `UsageError` if none of the request's provers is installed.
    """
    started = time.monotonic()
    if not request.portfolio:  # no client chooses the daemon's prover options
        with suppress(OSError, CallError):
            address.connect().close()  # without a daemon, spare the imports
            from .client import Client

            with Client() as client:
                call = parameters(request) | {"progress": watch is not None}
                return cast(Result, client.call("prove", call, watch, request.budget + _GRACE))
    if "threading" not in sys.modules:  # so no thread runs, and asyncio is yet to be imported
        entry.get_ahead()
    import asyncio

    from .local import prove_locally

    return asyncio.run(prove_locally(request, started, watch))


def parameters(request: Request) -> dict[str, Any]:
    """The `prove` call for a request. The daemon declines it if a local run would differ."""
    source, options = request.source._asdict(), request._asdict()
    del options["source"], options["portfolio"]
    source["problem"], source["library_files"] = source.pop("data"), source.pop("libraries")
    return {
        **source,
        **options,
        "folder": os.path.abspath(request.source.folder),
        "library_files": [os.path.abspath(path) for path in request.source.libraries],
        "priority": request.priority.name.lower(),
        "memory": os.path.abspath(request.memory) if request.memory else False,
        "surroundings": address.surroundings(),
    }
