"""What each selector and encoding adds: the problems that the portfolio loses without it.

Example: python benchmarks/views.py matrix/runs.jsonl.xz
"""

import argparse
import re
from collections import Counter

import numpy as np
from proofrace.portfolios.learning import matrix, pool, training
from proofrace.portfolios.learning.conditions import Design

SELECTORS = ["sine", "similar", "knn", "gbm", "gnn"]
ROWS = {f"`{part}`": {part} for part in [*SELECTORS, "cnf"]}
ROWS["all of these"] = {*SELECTORS, "cnf"}
ROWS |= {f"`{part}`": {part} for part in ("app", "fo", "induction")}


def solved(data, without, seconds):
    """By suite, cross-validated."""
    found = data.sample.found
    kept = np.array([without.isdisjoint(re.split("[+:]", arm.view)) for arm in found.arms])
    sample = data.sample._replace(found=found.where(kept[found.arm]))
    times = training.held_out_times(sample, Design(leaves=32))
    return Counter(
        e.suite for e, time in zip(data.instances, times, strict=True) if time <= seconds
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix")
    parser.add_argument("--seconds", type=float, default=2, help="of CPU time for each problem")
    options = parser.parse_args()
    data = training.usable(matrix.load(options.matrix), pool.load())
    whole = solved(data, set(), options.seconds)
    suites = sorted(whole)

    def row(label, cells):
        print(f"| {label} | {' | '.join(map(str, cells))} |", flush=True)

    row("", [f"`{suite}`" for suite in suites])
    row("solved with every view", [whole[suite] for suite in suites])
    for label, parts in ROWS.items():
        rest = solved(data, parts, options.seconds)
        row(label, [f"{whole[suite] - rest[suite]:+}" for suite in suites])


if __name__ == "__main__":
    main()
