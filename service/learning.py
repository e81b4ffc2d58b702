"""Collection as `collect` and `train` run it: options, progress and messages."""

import argparse
import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from tempfile import TemporaryDirectory

from proofrace.portfolios.known import Library, read_known, remember_all
from proofrace.portfolios.learning import matrix, pool, soundness
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.table import solutions
from proofrace.portfolios.stored import BadFile
from proofrace.portfolios.suite import Case, read_suite, sample

from . import cluster
from .bars import tqdm
from .commands import options as shared

_SCREENED = 0.08  # of the time is kept for non-theorems


def add_collection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--time",
        type=shared.seconds,
        default=600.0,
        metavar="S",
        help="seconds to work; default 600",
    )
    add("--sample", type=shared.count, metavar="N", help="use N problems of each folder")
    add("--split", default="train", help="which rows of INDEX.tsv to use; default train")
    add("--pool", metavar="FILE", help="your own strategies and views")
    add(
        "--known-proofs",
        metavar="FILE",
        help="give each problem a memory of those listed before it",
    )
    add(
        "--proofs",
        metavar="FILE",
        help="append the axioms that each proof used, for `memory import`",
    )
    shared.add_cores(parser)
    shared.add_provers(parser)
    cluster.add_scheduler(parser)


async def collect(folders: Sequence[str], path: str, options: argparse.Namespace) -> float:
    """Returns for how many CPU seconds the default portfolio was followed on every problem."""
    strategies, seconds = pool.load(options.pool), options.time
    async with collecting(folders, path, options) as (collector, began):
        followed = await collector.survey(strategies, began + seconds * (1 - _SCREENED))
        await collector.screen(began + seconds)
    runs = collector.matrix
    instances = [runs.instances[each] for each in collector.subjects]
    instances = [each for each in instances if each.suite != soundness.SCREEN]
    solved = len(set(solutions(runs, instances).problem))
    print(
        f"{collector.made} new runs; {solved} of {len(instances)} problems are solved by some run"
    )
    for contradiction in soundness.contradictions(runs):
        print(f"barred: {contradiction}")
    return followed


@asynccontextmanager
async def collecting(
    folders: Sequence[str], path: str, options: argparse.Namespace
) -> AsyncIterator[tuple[Collector, float]]:
    """A collector that has read the problems, and the time at which it began."""

    def proved(case: Case, used: list[str]) -> None:
        if case.suite != soundness.SCREEN:
            with open(options.proofs, "a") as file:
                print(json.dumps({"problem": case.source.path, "used": used}), file=file)

    def refused(error: Exception) -> None:
        tqdm.write(f"left out: {error}", sys.stderr)

    with matrix.appending(path) as runs, _subjects(folders, options) as subjects:
        async with cluster.site(options) as cores:
            began = cores.loop.time()
            collector = Collector(cores, runs, refused, proved if options.proofs else None)
            progress = asyncio.create_task(_show_progress(collector, options.time))
            try:
                await collector.enrol(subjects)
                yield collector, began
            finally:
                progress.cancel()


@contextmanager
def _subjects(folders: Sequence[str], options: argparse.Namespace) -> Iterator[list[Subject]]:
    suites = [read_suite(folder, options.split) for folder in folders]
    chosen = [case for suite in suites for case in sample(suite, options.sample)]
    if not options.known_proofs:
        yield [Subject(case) for case in chosen]
        return
    every = [case for folder in folders for case in read_suite(folder)]
    library = Library(every, read_known(options.known_proofs))
    if not library.waiting:
        raise BadFile(f"{options.known_proofs} has no proof of these problems")
    with TemporaryDirectory(prefix="proofrace-") as folder:
        memory = os.path.join(folder, "memory.sqlite")
        remember_all(memory, (proof for _, proof in library.waiting))
        yield [Subject(case, memory, library.count_before(case)) for case in chosen]


async def _show_progress(collector: Collector, seconds: float) -> None:
    layout = "{percentage:3.0f}% |{bar}| {remaining} left{postfix}"
    with tqdm(total=seconds, bar_format=layout, disable=None, leave=False) as bar:
        while True:
            await asyncio.sleep(0.5)
            bar.set_postfix_str(f"{collector.made} runs", refresh=False)
            bar.update(min(0.5, seconds - bar.n))
