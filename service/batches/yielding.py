"""Give way to the daemon.

A batch keeps a pool of its own, since its memory and its history of slices must stay in its
output folder. So it watches the daemon, and uses only the cores that the daemon leaves idle.
"""

import asyncio
from contextlib import suppress

from proofrace.scheduler.machine import allowed_cores
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.shares import QUANTUM

from ..client import AsyncClient, CallError

_PATIENCE = 1.0  # seconds to wait for a daemon's reply, and between looks for a daemon


async def give_way(pool: Pool) -> None:
    """Runs until it is cancelled."""
    own, machine = pool.cores, max(pool.cores, allowed_cores())

    def resize(cores: int) -> None:
        if cores != pool.cores:
            pool.cores = cores
            pool.wake()

    while True:
        with suppress(OSError, CallError):
            async with AsyncClient() as daemon:
                while True:
                    async with asyncio.timeout(_PATIENCE):
                        status = await daemon.status()
                    idle = max(machine, status["cores"]) - status["busy_cores"]
                    resize(min(own, idle))
                    await asyncio.sleep(QUANTUM)
        resize(own)
        await asyncio.sleep(_PATIENCE)
