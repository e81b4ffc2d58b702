"""The workers of a Dask scheduler, in the place of a pool. This side only connects out."""

import asyncio
import os
import pickle
import sys
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError
from proofrace.features.source import Source
from proofrace.portfolios.sites import Job
from proofrace.scheduler.provers import ADAPTERS, Prover
from proofrace.scheduler.records import Strategy

from .. import settings
from ..entry import VERSION
from ..local import UsageError, usable
from ..records import Request
from . import parcels, worker

_PATIENCE = 10  # seconds for the scheduler to answer


class Cluster:
    def __init__(self, client: Any, provers: Mapping[str, Prover], cores: int) -> None:
        self.loop, self.provers, self.cores = asyncio.get_running_loop(), provers, cores
        versions = {name: each.version for name, each in provers.items()}
        self.terms = worker.Terms(f"proofrace-{uuid4().hex}", VERSION, versions)
        self._client = client
        self._paths: dict[Source, list[str]] = {}

    def handles(self, strategy: Strategy, traits: int) -> bool:
        prover = self.provers.get(strategy.prover)
        return prover is not None and ADAPTERS[prover.name].handles(prover, strategy, traits)

    async def stream[T](self, job: Job[T], source: Source, *arguments: object) -> AsyncIterator[T]:
        """A job's results come all at once or not at all, so Dask may safely run it again."""
        source = source._replace(folder=os.path.join(os.getcwd(), source.folder))
        if source not in self._paths:
            self._paths[source] = parcels.files_of(source)
        portfolios = [e.portfolio for e in arguments if isinstance(e, Request) and e.portfolio]
        files = {}
        for path in self._paths[source] + portfolios:
            with suppress(OSError):  # the worker will say that it is missing
                files[path] = Path(path).read_bytes()
        packed = pickle.dumps(worker.Parcel(self.terms, job, source, arguments, files))
        try:
            results = await self._client.submit(worker.perform, packed, pure=False)
        except KilledWorker:
            raise UsageError(f"one worker after another died on {source.path}") from None
        except FutureCancelledError:
            raise UsageError(
                "lost the Dask scheduler; the same command goes on from here"
            ) from None
        for each in pickle.loads(results):
            yield each


@asynccontextmanager
async def connect(
    address: str, cores: int | None = None, provers: Collection[str] | None = None
) -> AsyncIterator[Cluster]:
    """Every worker must have this machine's provers. By default, all their threads are used."""
    wanted = usable(settings.installed_provers(), provers)
    if not address.strip():
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    client: Any = Client
    try:
        client = await client(address, timeout=_PATIENCE, asynchronous=True, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address}: {error}") from None
    async with client:
        if not await client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)
            await client.wait_for_workers(1)
        cluster = Cluster(client, wanted, cores or sum((await client.nthreads()).values()))
        await client.run(worker.check, cluster.terms)
        try:
            yield cluster
        finally:
            if client.status == "running":
                with suppress(OSError):
                    async with asyncio.timeout(_PATIENCE):
                        await client.run(worker.release, cluster.terms, on_error="ignore")
