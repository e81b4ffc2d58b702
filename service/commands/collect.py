"""Run strategies and views on your problems, and add the results to a run matrix.

Example: proofrace collect problems/ --matrix runs.jsonl --time 600

It can be stopped at any time. Run it again to go on; no run is repeated.
"""

import argparse
import asyncio
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from tqdm import tqdm

from proofrace.portfolios.learning import matrix, pool
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.suite import Case, read_suite, sample

from ..local import local_pool
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", metavar="FOLDER", help="a suite of problems")
    add("--matrix", required=True, metavar="FILE", help="the run matrix; made if it is new")
    add_collection(parser)


def add_collection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--time",
        type=shared.seconds,
        default=600.0,
        metavar="S",
        help="seconds to collect for; default 600",
    )
    add("--sample", type=shared.count, metavar="N", help="use N problems of each folder")
    add(
        "--split",
        default="train",
        help="the rows of INDEX.tsv to use, if there is one; default train",
    )
    add("--pool", metavar="FILE", help="your own strategies and views")
    add("--proofs", metavar="FILE", help="append the axioms of each proof, for `memory import`")
    shared.add_cores(parser)
    shared.add_provers(parser)


def run(options: argparse.Namespace) -> int:
    asyncio.run(collect(options))
    return 0


async def collect(options: argparse.Namespace) -> None:
    strategies = pool.load(options.pool)
    cases = [
        c for f in options.folders for c in sample(read_suite(f, options.split), options.sample)
    ]

    def proved(case: Case, used: list[str]) -> None:
        with open(options.proofs, "a") as file:
            print(json.dumps({"problem": case.source.path, "used": used}), file=file)

    with matrix.appending(options.matrix) as runs:
        async with local_pool(options.cores, options.provers) as cores:
            deadline = cores.loop.time() + options.time
            collector = Collector(
                cores,
                runs,
                lambda e: tqdm.write(f"left out: {e}", sys.stderr),
                options.proofs and proved,
            )
            await collector.enrol(map(Subject, cases))
            await collector.explore(strategies, deadline)
            print(collector.spent)
