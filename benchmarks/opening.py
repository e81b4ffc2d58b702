"""Where the first 200 ms of a request go, by suite, on `train` problems.

    python benchmarks/opening.py mizar hol4 tptp

The pool is warm, as a daemon's is. Views and provers overlap, since there are several cores.
"""

import argparse
import asyncio
import time
from collections import Counter

from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.race import Run
from proofrace.scheduler.runner import Runner
from proofrace.service import proving
from proofrace.service.local import local_pool
from proofrace.service.records import Request

BUDGET = 0.2
WARM_UP = 10
STAGES = ("read", "plan", "views", "provers", "evidence", "check", "whole")

spent: Counter[str] = Counter()


class TimedRunner(Runner):
    async def call(self, method, *arguments):
        began = time.perf_counter()
        try:
            return await super().call(method, *arguments)
        finally:
            spent[method] += time.perf_counter() - began

    def __exit__(self, *details):
        super().__exit__(*details)
        for task, seconds in self.spent.items():
            spent["provers" if isinstance(task, Run) else "views"] += seconds


async def measure(folders, count):
    print(f"{'mean ms':<16}", *(f"{stage:>9}" for stage in (*STAGES, "solved")))
    async with local_pool() as pool:
        for folder in folders:
            cases = sample(read_suite(folder, "train"), count + WARM_UP)
            for case in cases[:WARM_UP]:
                await proving.prove(pool, Request(case.source, 5 * BUDGET))
            spent.clear()
            results = [
                await proving.prove(pool, Request(case.source, BUDGET)) for case in cases[WARM_UP:]
            ]
            spent["whole"] = sum(result["seconds"] for result in results)
            means = [f"{1000 * spent[stage] / len(results):9.1f}" for stage in STAGES]
            solved = sum(bool(result["prover"]) for result in results)
            print(f"{cases[0].suite:<16}", *means, f"{solved:9}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--sample", type=int, default=50)
    options = parser.parse_args()
    proving.Runner = TimedRunner
    asyncio.run(measure(options.suites, options.sample))
