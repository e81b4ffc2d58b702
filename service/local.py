"""A pool of our own, for commands that run without the daemon."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from proofrace.portfolios.records import SESSION
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.provers import ADAPTERS

from . import settings

_TIDY_SECONDS = 0.04  # after this the supervisor finishes tidying without us


class UsageError(Exception):
    """The command cannot be carried out as given."""


@asynccontextmanager
async def local_pool(
    cores: int | None = None, provers: Collection[str] | None = None
) -> AsyncIterator[Pool]:
    """A pool with those of `provers` that are installed; by default, with all."""
    installed = settings.installed_provers()
    usable = {name: prover for name, prover in installed.items() if name in (provers or installed)}
    if not usable:
        advice = "; ".join(ADAPTERS[name].HOW_TO_GET for name in provers or ADAPTERS)
        raise UsageError(f"none of these provers is installed: {advice}")
    pool = Pool(SESSION, usable, cores)
    try:
        yield pool
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(pool.close(), _TIDY_SECONDS)
