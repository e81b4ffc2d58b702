"""Invent strategies for your problems, and write them to a pool for `collect` and `train`.

Example: proofrace invent problems/ --matrix runs.jsonl --time 3600 --out pool.json
         proofrace collect problems/ --matrix runs.jsonl --pool pool.json
         proofrace train runs.jsonl --pool pool.json --out mine.json

It can be stopped at any time. Run it again to go on. Its progress is plotted in pool.svg.
"""

import argparse
import asyncio
import os
from collections.abc import Sequence
from importlib.util import find_spec

from proofrace.portfolios import stored
from proofrace.portfolios.invention import spaces
from proofrace.portfolios.invention.journal import Journal, Point, Round

from ..bars import tqdm
from ..learning import add_collection, collecting
from ..local import UsageError
from ..report.plots import Cactus, sheet
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", metavar="FOLDER", help="a suite of problems")
    add("--matrix", required=True, metavar="FILE", help="the run matrix; made if it is new")
    add("--out", required=True, metavar="POOL", help="the pool to write, or to go on with")
    add(
        "--limit",
        type=shared.seconds,
        default=0.5,
        metavar="S",
        help="CPU seconds of a run in evaluation; tuning has 30%% of it; default 0.5",
    )
    add("--plain", action="store_true", help="use Grackle's own loop, for comparison")
    add("--regular", action="store_true", help="leave cvc5's expert options alone")
    add("--spaces", metavar="FILE", help="your own options to tune")
    add("--axioms", action="store_true", help="search the subsets of the integer axioms instead")
    add("--seed", type=shared.count, default=1, metavar="N", help="of the search; default 1")
    add_collection(parser)


def run(options: argparse.Namespace) -> int:
    plot = os.path.splitext(options.out)[0] + ".svg"
    if len({*map(os.path.realpath, (options.out, options.matrix, plot))}) < 3:
        raise UsageError(f"the matrix, the pool and its plot {plot} must be three different files")
    if not options.axioms and not find_spec("optuna"):
        raise UsageError("it needs Optuna; in the checkout: pip install '.[invent]'")
    journal = Journal(options.out, options.pool)
    journal.save()
    asyncio.run(_axioms(options, journal) if options.axioms else _invent(options, journal, plot))
    return 0


async def _invent(options: argparse.Namespace, journal: Journal, plot: str) -> None:
    from proofrace.portfolios.invention.inventor import Inventor, Method

    def told(done: Round) -> None:
        kept = f"kept {done.winner}: " if done.winner else ""
        tqdm.write(f"{done.suite}: {done.candidates} like {done.parent}; {kept}{done.result}")
        _plot(journal.progress(), plot)

    tunable = spaces.load(options.spaces)
    method = Method(options.limit, options.plain, not options.regular, options.seed)
    async with collecting(options.folders, options.matrix, options) as (collector, began):
        await Inventor(collector, journal, tunable, method, told).run(began + options.time)
    _plot(journal.progress(), plot)
    first, last = journal.progress()[0], journal.curve[-1]
    winners = sum(bool(each.winner) for each in journal.rounds)
    print(f"Wrote {options.out} and {plot}: {winners} winners in {len(journal.rounds)} rounds")
    print(f"Solved: {first.solved} before, {last.solved} after {last.seconds:.0f} CPU seconds")
    print(f"By the schedule in 1 s, on these problems: {first.scheduled}, then {last.scheduled}")
    if not journal.rounds:
        print("Nothing was specialised: give it more time, or more problems that are not trivial")
    for name, record in journal.barred.items():
        print(f"barred: {name} {record['reason']}")


async def _axioms(options: argparse.Namespace, journal: Journal) -> None:
    from proofrace.portfolios.invention import axioms, subsets

    async with collecting(options.folders, options.matrix, options) as (collector, began):
        deadline = began + options.time
        found = await axioms.search(collector, journal, options.limit, options.seed, deadline)
    if not found:
        raise UsageError("it needs Vampire or E, and problems in linear integer arithmetic")
    for prover, solved in found.items():
        print(f"\n{prover}\n{subsets.summary(solved)}")
    print(f"\nWrote {options.out}")


def _plot(curve: Sequence[Point], path: str) -> None:
    def reached(counts: list[int]) -> list[float]:
        """When the count first came to 1, 2, ..., up to its last value."""
        times: list[float] = []
        for point, count in zip(curve, counts, strict=True):
            times += [max(point.seconds, 1.0)] * (min(count, counts[-1]) - len(times))
        return times

    series = {
        "by any strategy of the portfolio": reached([each.solved for each in curve]),
        "by the schedule in 1 s": reached([each.scheduled for each in curve]),
    }
    title = "Problems solved, by CPU time spent on invention"
    stored.replace(path, sheet([Cactus(title, series, curve[-1].seconds)]).encode())
