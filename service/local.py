"""A pool of our own, for commands that run without the daemon."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress

from proofrace.portfolios.records import SESSION
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.provers import ADAPTERS, Prover

from . import settings
from .proving import prove
from .records import Progress, Request, Result

_TIDY_SECONDS = 0.04  # after this the supervisor finishes tidying without us


class UsageError(Exception):
    """The command cannot be carried out as given."""


def usable(installed: Mapping[str, Prover], wanted: Collection[str] | None) -> dict[str, Prover]:
    if found := {name: installed[name] for name in installed if name in (wanted or installed)}:
        return found
    advice = "; ".join(ADAPTERS[name].HOW_TO_GET for name in wanted or ADAPTERS)
    raise UsageError(f"none of these provers is installed: {advice}")


async def prove_locally(
    request: Request, started: float, watch: Callable[[Progress], None] | None
) -> Result:
    async with local_pool(request.cores, request.provers) as pool:
        return await prove(pool, request, started=started, watch=watch)


@asynccontextmanager
async def local_pool(
    cores: int | None = None, provers: Collection[str] | None = None
) -> AsyncIterator[Pool]:
    """A pool with those of `provers` that are installed; by default, with all."""
    pool = Pool(SESSION, usable(settings.installed_provers(), provers), cores)
    try:
        yield pool
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(pool.close(), _TIDY_SECONDS)
