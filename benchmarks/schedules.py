"""Choosing, covering and simulating schedules, each figure beside its target.

Example: python benchmarks/schedules.py SUITES/mizar SUITES/tptp
"""

import argparse
import asyncio
import os
import statistics
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import numpy as np
from proofrace.portfolios import portfolio
from proofrace.portfolios.learning import matrix
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.simulator import simulate
from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.race import longest
from proofrace.service.local import local_pool
from proofrace.service.proving import prove
from proofrace.service.records import DECIDED, Request
from reading import show

STRATEGIES, PROBLEMS = 1000, 50_000


def choosing():
    shipped, times = portfolio.load(), []
    runs = matrix.load(str(Path(__file__).parents[1] / "matrix/runs.jsonl.xz"))
    for instance in runs.instances.values():
        start = time.perf_counter()
        shipped.choose(instance.features, ["cvc5", "eprover", "vampire"])
        times.append(1000 * (time.perf_counter() - start))
    show("choosing a schedule, median", statistics.median(times), "ms", 2)
    show("choosing a schedule, 99th percentile", np.percentile(times, 99), "ms", 2)


def covering(folder):
    """Strategies of varying skill on problems of varying ease; about 40% of the runs succeed."""
    random = np.random.default_rng(0)
    names = np.array([f"problem{number}.p" for number in range(PROBLEMS)], object)
    ease = random.beta(0.4, 0.4, PROBLEMS)
    for number in range(STRATEGIES):
        solved = names[random.random(PROBLEMS) < ease * random.uniform(0.6, 1)]
        (folder / f"strategy{number}").write_text("\n".join(solved))
    command = [os.path.join(sysconfig.get_path("scripts"), "proofrace"), "cover", str(folder)]
    silent = [(os.POSIX_SPAWN_OPEN, sys.stdout.fileno(), os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, os.environ, file_actions=silent), 0
    )
    assert status == 0
    what = f"a cover of {STRATEGIES:,} strategies by {PROBLEMS:,} problems"
    show(what, time.perf_counter() - start, "s", 30)
    show("its peak memory", usage.ru_maxrss / 1024, "MB", 2000)


async def simulating(cases, budget):
    """The schedules' runs are made one by one into a new matrix, and then the races run live."""
    shipped, runs = portfolio.load(), matrix.Matrix()
    async with local_pool() as pool:
        collector = Collector(pool, runs, print)
        await collector.enrol(map(Subject, cases))
        schedules = {
            each: shipped.choose(runs.instances[each].features, pool.provers).schedule
            for each in collector.subjects
        }
        seconds = budget * pool.cores
        starts = {i: longest(s[: portfolio.count_within(s, seconds)]) for i, s in schedules.items()}
        await collector.run(starts, until_decided=True)
        simulated, live = [], []
        for each, schedule in schedules.items():
            simulated.append(simulate(runs, each, schedule, pool.handles, pool.cores, budget))
            result = await prove(pool, Request(collector.subjects[each].case.source, budget))
            live.append(result["seconds"] if result["status"] in DECIDED else np.inf)
    for limit in (budget / 2, budget):
        predicted, counted = (sum(time <= limit for time in times) for times in (simulated, live))
        what = f"simulated {predicted} and live {counted}, of {len(live)} in {limit:g} s: error"
        show(what, 100 * abs(predicted / counted - 1), "%", 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", help="folders of problems")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--sample", type=int, default=60, help="problems of each suite")
    parser.add_argument("--budget", type=float, default=0.5)
    options = parser.parse_args()
    choosing()
    with tempfile.TemporaryDirectory() as folder:
        covering(Path(folder))
    suites = [sample(read_suite(each, options.split), options.sample) for each in options.suites]
    asyncio.run(simulating([case for suite in suites for case in suite], options.budget))


if __name__ == "__main__":
    main()
