"""Learn a portfolio from folders of problems, or from a run matrix, and say how good it is.

Example: proofrace train problems/ --time 1800 --out mine.json
         prove goal.p --portfolio mine.json

Runs on folders are kept beside the portfolio, in mine.matrix.jsonl. Train again to add to them.
"""

import argparse
import asyncio
import os
from collections.abc import Mapping, Sequence

import numpy as np
from proofrace.portfolios import portfolio
from proofrace.portfolios.learning import matrix, pool, training
from proofrace.portfolios.learning.assessment import assess
from proofrace.portfolios.learning.table import Floats
from proofrace.scheduler.machine import allowed_cores

from ..learning import add_collection, collect
from ..local import UsageError
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="folders of problems, or one run matrix")
    add("--out", required=True, metavar="FILE", help="the portfolio to write")
    add(
        "--budget",
        type=shared.seconds,
        default=10.0,
        metavar="S",
        help="the budget to report on; default 10",
    )
    add_collection(parser)


def run(options: argparse.Namespace) -> int:
    path, followed = options.inputs[0], 0.0
    if all(map(os.path.isdir, options.inputs)):
        path = os.path.splitext(options.out)[0] + ".matrix.jsonl"
        followed = asyncio.run(collect(options.inputs, path, options))
    elif len(options.inputs) > 1 or os.path.realpath(path) == os.path.realpath(options.out):
        raise UsageError("give folders of problems or one run matrix, and another file as --out")
    runs, strategies = matrix.load(path), pool.load(options.pool)
    data = training.usable(runs, strategies)
    if len(set(data.sample.found.problem)) < training.FOLDS:
        raise UsageError(f"fewer than {training.FOLDS} problems were solved; collect for longer")
    design = training.choose_design(data.sample)
    cores = options.cores or allowed_cores()
    times = assess(
        runs, data, design, cores, options.budget, portfolio.load() if followed else None
    )
    training.train(data.sample, strategies, design).save(options.out)
    print(f"Wrote {options.out}: {design}")
    suites = [each.suite for each in data.instances]
    for budget in sorted({min(0.2, options.budget), min(1, options.budget), options.budget}):
        print(f"\nSolved in {budget:g} s on {cores} cores, simulated and cross-validated")
        print(_table(times, suites, budget))
    if followed:
        print(_verdict(times, min(options.budget, followed / cores)))
    return 0


def _table(times: Mapping[str, Floats], suites: Sequence[str], budget: float) -> str:
    names, columns = np.unique(suites, return_inverse=True)
    rows = {"": list(names), "problems": list(np.bincount(columns))}
    rows |= {
        name: list(np.bincount(columns[each <= budget], minlength=len(names)))
        for name, each in times.items()
    }
    return "\n".join(
        f"{label:<23}"
        + "".join(
            f"{cell:>{max(len(name), 5) + 2}}" for cell, name in zip(cells, names, strict=True)
        )
        for label, cells in rows.items()
    )


def _verdict(times: Mapping[str, Floats], budget: float) -> str:
    """Compare only as far as the default portfolio was really run."""
    ours, default = (
        int((times[name] <= budget).sum()) for name in ("conditional tree", "default portfolio")
    )
    verdict = "beats" if ours > default else "does not beat"
    counts = f"{ours} against {default} in {budget:.2g} s"
    return f"\nYour portfolio {verdict} the default on these problems: {counts}"
