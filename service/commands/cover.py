"""Print the greedy cover of a run matrix, or of a folder with one list of solved problems per
strategy.

Example: proofrace cover runs.jsonl --seconds 1
"""

import argparse

from proofrace.portfolios.learning.cover import greedy_cover, solved_sets

from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a run matrix, or a folder of lists")
    add("--suite", metavar="NAME", help="only this suite of the matrix")
    add(
        "--seconds",
        type=shared.seconds,
        default=float("inf"),
        metavar="S",
        help="only runs this quick",
    )


def run(options: argparse.Namespace) -> int:
    rows = greedy_cover(solved_sets(options.input, options.suite, options.seconds))
    width = max(len(name) for name in ["strategy", *(row.name for row in rows)])
    line = f"{{:<{width}}} {{:>7}} {{:>9}} {{:>7}} {{:>7}}".format
    print(line("strategy", "addon", "percent", "total", "alone"))
    for name, addon, percent, total, alone in rows:
        print(line(name, f"+{addon}", "-" if percent is None else f"+{percent:.2f}%", total, alone))
    return 0
