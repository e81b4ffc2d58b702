"""Give every problem with a known status one second. No verdict may contradict it.

    python benchmarks/statuses.py tptp arith

A non-theorem gets all cores, since a false proof is the worst fault. A theorem gets one.
"""

import argparse
import asyncio
import sys
from collections import Counter

from proofrace.portfolios.suite import read_suite
from proofrace.service.bench.records import verdict_of
from proofrace.service.local import local_pool
from proofrace.service.proving import prove
from proofrace.service.records import Request

BUDGET = 1.0


async def statuses_of(pool, cases, cores):
    queue, found = iter(cases), Counter()

    async def lane():
        for case in queue:
            result = await prove(pool, Request(case.source, BUDGET, cores=cores))
            found[result["status"]] += 1
            if verdict_of(result["status"]) not in (None, verdict_of(case.status)):
                found["CONTRADICTED"] += 1
                print(case.name, result["status"], result["strategy"], result["view"], flush=True)

    await asyncio.gather(*(lane() for _ in range(pool.cores // cores)))
    return found


async def contradictions(folders):
    cases = [case for folder in folders for case in read_suite(folder)]
    wrong = 0
    async with local_pool() as pool:
        for known, cores in (("model", pool.cores), ("proof", 1)):
            chosen = [case for case in cases if verdict_of(case.status) == known]
            found = await statuses_of(pool, chosen, cores)
            print(f"{len(chosen)} known to have a {known}: {dict(found)}", flush=True)
            wrong += found["CONTRADICTED"]
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+")
    sys.exit(bool(asyncio.run(contradictions(parser.parse_args().suites))))
