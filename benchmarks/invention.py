"""What invented strategies gain on problems that they were not tuned on.

Example: python benchmarks/invention.py strategies SUITES/mizar SUITES/mizar-transfer
         python benchmarks/invention.py baseline given.json
         python benchmarks/invention.py schedules given.json SUITES/mizar SUITES/hol4
"""

import argparse
import asyncio
import os
from collections import Counter
from functools import cache
from pathlib import Path

from proofrace.portfolios.invention.trials import Trials
from proofrace.portfolios.learning import matrix, pool, training
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.table import Arm, solutions
from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.race import preparation_for
from proofrace.service.local import local_pool
from proofrace.service.proving import prove
from proofrace.service.records import DECIDED, Request

MATRIX = str(Path(__file__).parents[1] / "matrix/runs.jsonl.xz")
SECONDS = 1.0
HEATS = ((100, 0.1, 5), (None, 0.1, 2))  # problems, seconds, and the strategies that go on
COMMON, BRIEF = 750, 0.15  # the `train` problems and the seconds that winners are ranked on


@cache
def best_on_train(folder):
    runs, cases = matrix.load(MATRIX), sample(read_suite(folder, "train"), COMMON)
    names = {(case.suite, case.name) for case in cases}
    found = solutions(runs, [i for i in runs.instances.values() if (i.suite, i.name) in names])
    counts = Counter(found.arms[arm] for arm in found.arm[found.seconds <= BRIEF])
    kept = {each.strategy for each in pool.load().candidates}
    invented = (a for a in counts if a.strategy in kept and a.strategy.name[:2] == pool.INVENTED)
    return max(invented, key=counts.get)


async def solved(trials, arms, problems, seconds):
    """In CPU time. A view that does more than print the problem is charged to its strategy."""

    def preparing(arm, problem):
        prepared = trials.matrix.inputs[problem.id].get(preparation_for(arm.lasting(0)))
        return prepared.seconds if prepared and arm.view != "all" else 0

    def count(arm):
        times = trials.times(arm, problems, seconds) + [preparing(arm, each) for each in problems]
        return int((times <= seconds).sum())

    await trials.run(arms, problems, seconds)
    return Counter({arm: count(arm) for arm in arms})


async def strategies(options):
    """Heats on the first suite pick the best of cvc5's CASC strategies."""
    given = {each.strategy.name: Arm(each.strategy, "all") for each in pool.load().candidates}
    casc = [arm for name, arm in given.items() if name.startswith("casc")]
    with matrix.appending(options.runs) as runs:
        async with local_pool() as cores:
            for number, folder in enumerate(options.suites):
                collector, size = Collector(cores, runs, print), options.sample if number else None
                await collector.enrol(map(Subject, sample(read_suite(folder, "dev"), size)))
                trials = Trials(collector)
                problems = sample([runs.instances[each] for each in collector.subjects], None)
                for count, seconds, places in () if number else HEATS:
                    counts = await solved(trials, casc, problems[:count], seconds)
                    casc = [arm for arm, _ in counts.most_common(places)]
                counts = await solved(
                    trials,
                    [*casc, given["grk1"], best_on_train(options.suites[0])],
                    problems,
                    SECONDS,
                )
                casc = [max(casc, key=counts.get)]
                print(f"{Path(folder).name}, {len(problems)} problems")
                for arm, count in counts.items():
                    print(f"  {arm}: {count}, {count / counts[casc[0]] - 1:+.1%}", flush=True)


async def baseline(options):
    """The default portfolio as it would be without the invented strategies."""
    whole = pool.load()
    given = [each for each in whole.candidates if not each.strategy.name.startswith(pool.INVENTED)]
    strategies = whole._replace(candidates=given)
    data = training.usable(matrix.load(MATRIX), strategies)
    design = training.choose_design(data.sample)
    training.train(data.sample, strategies, design).save(options.portfolio)


async def schedules(options):
    """Live, taking turns at going first, since the second finds the problem read."""
    rival = os.path.abspath(options.portfolio)
    async with local_pool() as cores:
        for folder in options.suites:
            cases, won = (
                sample(read_suite(folder, "dev"), options.sample),
                {None: set(), rival: set()},
            )
            for number, case in enumerate(cases):
                for portfolio in (None, rival) if number % 2 else (rival, None):
                    result = await prove(cores, Request(case.source, SECONDS, portfolio=portfolio))
                    if result["status"] in DECIDED:
                        won[portfolio].add(case.name)
            ours, theirs = won.values()
            print(
                f"{Path(folder).name}, of {len(cases)}: {len(ours)} with and {len(theirs)} without,"
                f" {len(ours) / len(theirs) - 1:+.1%} (target 5%);"
                f" {len(ours - theirs)} gained, {len(theirs - ours)} lost",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    for part in (strategies, baseline, schedules):
        add = (command := parts.add_parser(part.__name__, help=part.__doc__)).add_argument
        command.set_defaults(part=part)
        if part is strategies:
            add("--runs", default="dev-runs.jsonl", help="a matrix for the runs, never to train on")
        else:
            add("portfolio", help="the one without invented strategies")
        if part is not baseline:
            add("suites", nargs="+")
            add("--sample", type=int, default=200, help="problems of a suite")
    options = parser.parse_args()
    asyncio.run(options.part(options))


if __name__ == "__main__":
    main()
