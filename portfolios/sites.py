"""A job is the work on one problem. The same code runs it here or on another machine."""

from asyncio import AbstractEventLoop
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Protocol

from proofrace.features.source import Source
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.provers import Prover
from proofrace.scheduler.records import Strategy

# Takes a pool, a problem's source, and its own arguments.
type Job[T] = Callable[..., AsyncIterator[T]]


class Remote(Protocol):
    """Pools on other machines."""

    loop: AbstractEventLoop
    provers: Mapping[str, Prover]
    cores: int

    def handles(self, strategy: Strategy, traits: int) -> bool: ...

    def stream[T](self, job: Job[T], source: Source, *arguments: object) -> AsyncIterator[T]: ...


def carry_out[T](
    site: Pool | Remote, job: Job[T], source: Source, *more: object
) -> AsyncIterator[T]:
    return job(site, source, *more) if isinstance(site, Pool) else site.stream(job, source, *more)
