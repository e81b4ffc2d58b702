"""What runs in a Dask worker: a pool like any other, with a core for each of its threads."""

import os
import pickle
import shutil
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from distributed import get_worker
from proofrace.features.source import Source
from proofrace.portfolios.records import SESSION
from proofrace.portfolios.sites import Job
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.provers import Prover

from .. import settings
from ..entry import VERSION
from ..local import UsageError
from ..records import Request
from . import parcels

_pools: dict[str, Pool] = {}  # by client


class Terms(NamedTuple):
    """What a client needs of every worker."""

    client: str
    release: str
    versions: Mapping[str, str]  # by prover


class Parcel(NamedTuple):
    terms: Terms
    job: Job[Any]
    source: Source
    arguments: tuple[object, ...]
    files: dict[str, bytes]


async def perform(packed: bytes) -> bytes:
    """Both ways it is one pickle, so that Dask does not take the records apart."""
    terms, job, source, arguments, files = parcel = pickle.loads(packed)
    worker = get_worker()
    provers = check(parcel.terms, worker)  # it may have joined since the first check
    if terms.client not in _pools:
        _pools[terms.client] = Pool(SESSION, provers, worker.state.nthreads)
    parcels.lay_out(root := _root(terms, worker), files)
    arguments = [
        each._replace(portfolio=root + each.portfolio)
        if isinstance(each, Request) and each.portfolio
        else each
        for each in arguments
    ]
    found = job(_pools[terms.client], parcels.moved(source, root), *arguments)
    return pickle.dumps([parcels.restored(each, root) async for each in found])


def check(terms: Terms, dask_worker: Any) -> dict[str, Prover]:
    """Runs of two versions of a prover must not be taken for each other."""
    installed = _installed(terms.client)
    here = {"proofrace": VERSION} | {name: each.version for name, each in installed.items()}
    for name, version in {"proofrace": terms.release, **terms.versions}.items():
        if here.get(name) != version:
            has = f"{name} {here[name]}" if name in here else f"no {name}"
            raise UsageError(
                f"the worker {dask_worker.address} has {has}, and this machine has {version};"
                " install the same on both, or choose others with --provers"
            )
    return {name: installed[name] for name in terms.versions}


async def release(terms: Terms, dask_worker: Any) -> None:
    if pool := _pools.pop(terms.client, None):
        await pool.close()
    shutil.rmtree(_root(terms, dask_worker), ignore_errors=True)


@lru_cache(maxsize=8)
def _installed(_client: str) -> Mapping[str, Prover]:
    """Looked up again for each client, since a worker may outlive an upgrade."""
    return settings.installed_provers()


def _root(terms: Terms, worker: Any) -> str:
    return os.path.join(os.path.realpath(worker.local_directory), terms.client)
