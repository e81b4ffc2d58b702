"""Prove many problems: files, folders, lists of files (- for standard input) or CASC LTB files.

Example: proofrace batch problems/ --out answers --limit 600

DIR/results.jsonl gets a line for each problem, and DIR/report.html a summary. Run the same
command again to go on after an interruption, or to give the open problems more time.
"""

import argparse
import asyncio
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import inf

from proofrace.features.source import BadInput, Source
from proofrace.portfolios import portfolio
from proofrace.portfolios.memory import import_proofs
from proofrace.portfolios.sites import Remote
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.shares import Priority

from .. import cluster, entry
from ..batches import training
from ..batches.inputs import read_inputs
from ..batches.progress import Progress
from ..batches.records import Batch
from ..batches.running import BatchRun
from ..batches.store import REPORT, Store
from ..batches.yielding import give_way
from ..records import Request
from ..report.page import write_page
from . import options as shared

DEFAULT_BUDGET = 60.0
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGXCPU, signal.SIGALRM)
_TRAINING_SHARE = 0.1  # of an overall limit, at most
_CLOSING, _CLOSING_EACH = 0.3, 0.0004  # seconds of the limit kept for the last lines and report
_importer = ThreadPoolExecutor(1)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a problem, folder, list or LTB file")
    add("--out", required=True, metavar="DIR", help="the output folder")
    add(
        "--budget",
        type=shared.seconds,
        metavar="S",
        help="seconds for each problem; default: the LTB file's, or 60 if there is no --limit",
    )
    add(
        "--limit",
        type=shared.seconds,
        metavar="S",
        help="wall-clock seconds for the whole run; open problems are tried again in longer rounds",
    )
    shared.add_cores(parser)
    shared.add_provers(parser)
    shared.add_portfolio(parser)
    cluster.add_scheduler(parser)
    add("--derivation", action="store_true", help="turn cores into derivations")
    memory = parser.add_mutually_exclusive_group().add_argument
    memory("--no-memory", action="store_true", help="let no problem learn from another's proof")
    memory("--known-proofs", metavar="FILE", help="start from these, as for `memory import`")


def run(options: argparse.Namespace) -> int:
    if options.portfolio:
        portfolio.load(options.portfolio)
    return asyncio.run(_run(read_inputs(options.inputs, options.out), options))


async def _run(batches: list[Batch], options: argparse.Namespace) -> int:
    tasks = [task for batch in batches for task in batch.tasks]
    async with cluster.site(options) as pool:
        with closing(Store(options.out, tasks)) as store:
            progress = Progress(len(tasks), len(store.decided))
            work = asyncio.create_task(_work(batches, options, pool, store, progress))
            yielding = give_way(pool) if isinstance(pool, Pool) else asyncio.sleep(0)
            watcher = asyncio.create_task(yielding)
            stopped: list[int] = []
            for number in _STOPS:
                pool.loop.add_signal_handler(number, stopped.append, number)
            while not (work.done() or stopped):
                await asyncio.wait([work], timeout=0.05)
            work.cancel()
            watcher.cancel()
            await asyncio.wait([work, watcher])
            if not work.cancelled() and (error := work.exception()):
                raise error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            write_page([store.folder], os.path.join(store.folder, REPORT))
    print(f"% {progress.summary(time.monotonic() - entry.STARTED)}")
    print(f"% Report: {os.path.join(options.out, REPORT)}")
    if stopped:
        print("% Interrupted; the same command goes on from here")
    return 128 + stopped[0] if stopped else 0


async def _work(
    batches: list[Batch],
    options: argparse.Namespace,
    pool: Pool | Remote,
    store: Store,
    progress: Progress,
) -> None:
    forgets = options.no_memory or options.scheduler
    request = Request(
        Source(""),
        cores=pool.cores,
        portfolio=options.portfolio,
        derivation=options.derivation,
        priority=Priority.BATCH,
        memory=None if forgets else os.path.join(store.state, "memory.sqlite"),
    )
    if request.memory and options.known_proofs:
        count, errors = await _aside(import_proofs, request.memory, options.known_proofs)
        progress.note("\n".join([*errors, f"Loaded {count:,} proofs from {options.known_proofs}"]))
    started, end = entry.STARTED, entry.STARTED + (options.limit or inf)
    waiting = sum(len(batch.tasks) for batch in batches)
    trained: set[str] = set()
    for batch in filter(lambda each: each.tasks, batches):
        limit = min(batch.limit, (end - started) * len(batch.tasks) / waiting)
        budget = options.budget or batch.budget
        batch = batch._replace(budget=DEFAULT_BUDGET if budget == limit == inf else budget)
        if request.memory and batch.training and batch.training not in trained:
            trained.add(batch.training)
            until = time.monotonic() + limit * _TRAINING_SHARE
            progress.note(await _train(request.memory, batch.training, until))
        closing_time = min(_CLOSING + _CLOSING_EACH * len(batch.tasks), limit / 5)
        await BatchRun(batch, pool, request, store, progress, started + limit - closing_time).run()
        started, waiting = time.monotonic(), waiting - len(batch.tasks)


async def _aside[T](function: Callable[..., T], *arguments: object) -> T:
    """Not in the loop's own threads, which an interrupted batch would have to wait for."""
    return await asyncio.wrap_future(_importer.submit(function, *arguments))


async def _train(memory: str, path: str, deadline: float) -> str:
    try:
        count = await _aside(training.load, memory, path, deadline)
    except (OSError, BadFile, BadInput) as error:
        return f"Going on without the training data: {error}"
    return f"Loaded {count:,} proofs from {path}"
