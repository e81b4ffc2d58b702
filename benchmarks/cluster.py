"""Dask's overhead: the same runs on the same cores, locally and through a scheduler on loopback.

Example: python benchmarks/cluster.py problems/
"""

import argparse
import asyncio
import time
from contextlib import AbstractAsyncContextManager
from typing import Any

from distributed import LocalCluster
from proofrace.portfolios.learning import pool
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.matrix import Matrix
from proofrace.portfolios.suite import Case, read_suite, sample
from proofrace.scheduler.machine import allowed_cores
from proofrace.scheduler.records import Slice
from proofrace.service.cluster.client import connect
from proofrace.service.local import local_pool


async def timed(
    site: AbstractAsyncContextManager[Any], cases: list[Case], slices: list[Slice]
) -> float:
    """The wall-clock time of the runs. Starting the workers and first reading are left out."""
    async with site as cores:
        collector = Collector(cores, Matrix(), print)
        await collector.enrol(map(Subject, cases))
        began = time.monotonic()
        await collector.run(dict.fromkeys(collector.subjects, slices))
        seconds = time.monotonic() - began
    print(f"{collector.made} runs, {collector.spent:.1f} s of provers' time, in {seconds:.1f} s")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sample", type=int, default=40)
    options = parser.parse_args()
    cases, cores = sample(read_suite(options.folder, "train"), options.sample), allowed_cores()
    strategies = [each.strategy for each in pool.load().candidates]
    slices = [Slice(each, "all", 0.2) for each in strategies if each.prover == "cvc5"][:6]
    local = asyncio.run(timed(local_pool(cores), cases, slices))
    with LocalCluster(
        n_workers=1, threads_per_worker=cores, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = asyncio.run(timed(connect(cluster.scheduler_address), cases, slices))
    print(f"Dask's overhead on {cores} cores: {remote / local - 1:.1%} (target: under 10%)")


if __name__ == "__main__":
    main()
