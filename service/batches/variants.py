"""One try at a problem: its variants race against each other."""

import asyncio
import os
from collections.abc import AsyncIterator, Hashable, Mapping

from proofrace.features.source import Source
from proofrace.portfolios.records import CORE
from proofrace.portfolios.sites import Remote, carry_out
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.records import Status

from ..proving import prove
from ..records import DECIDED, Request, Result, blank_result
from .records import Task
from .store import Tried

PROVED = (Status.THEOREM, Status.UNSATISFIABLE)
OPEN = (Status.TIMEOUT, Status.GAVE_UP)


async def race_variants(
    pool: Pool | Remote, task: Task, request: Request, tried: dict[str, Tried]
) -> tuple[Result, Source | None]:
    """The result, and the variant that was proved. They are one client, so they share one core."""

    async def attempt(source: Source) -> Result:
        path = os.path.join(source.folder, source.path)
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe would never end
            refusal = blank_result(source.path, Status.INPUT_ERROR)
            refusal["error"] = f"{source.path} is not a regular file"
            return refusal
        history = tried.setdefault(os.path.basename(path), {})
        [(result, after)] = [
            each async for each in carry_out(pool, _prove, source, request, task.key, history)
        ]
        history.update(after)
        return result

    running = {asyncio.create_task(attempt(source)): source for source in task.variants}
    results: dict[Source, Result] = {}
    try:
        while running and not any(each["status"] in PROVED for each in results.values()):
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            results |= {running.pop(each): each.result() for each in done}
    finally:
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)
    return combine({source: results[source] for source in task.variants if source in results})


async def _prove(
    pool: Pool, source: Source, request: Request, client: Hashable, tried: Tried
) -> AsyncIterator[tuple[Result, Tried]]:
    """A job, so it may run on another machine; there `tried` is a copy, and must come back."""
    yield await prove(pool, request._replace(source=source), client, tried=tried), tried


def combine(results: Mapping[Source, Result]) -> tuple[Result, Source | None]:
    """An encoding may lose provability, so a model counts only if every variant has one."""

    def rank(source: Source) -> tuple[bool, ...]:
        status = results[source]["status"]
        tests = status in PROVED, status == Status.TIMEOUT, status in OPEN, status not in DECIDED
        return *tests, results[source]["form"] != CORE

    best = max(results, key=rank)
    result = results[best].copy()
    result["cpu_seconds"] = sum(each["cpu_seconds"] for each in results.values())
    result["notes"] = result["notes"] + [
        f"Left out: {each['error']}"
        for source, each in results.items()
        if source != best and "error" in each
    ]
    return result, best if result["status"] in PROVED else None
