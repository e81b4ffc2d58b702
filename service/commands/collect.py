"""Run strategies and views on your problems, and add the results to a run matrix.

Example: proofrace collect problems/ --matrix runs.jsonl --time 600

It can be stopped at any time. Run it again to go on; no run is repeated.
"""

import argparse
import asyncio

from proofrace.portfolios.learning import matrix

from ..learning import add_collection, collect


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", metavar="FOLDER", help="a suite of problems")
    add("--matrix", required=True, metavar="FILE", help="the run matrix; made if it is new")
    add("--pack", metavar="FILE.xz", help="also write a compact copy")
    add_collection(parser)


def run(options: argparse.Namespace) -> int:
    asyncio.run(collect(options.folders, options.matrix, options))
    if options.pack:
        matrix.load(options.matrix).save(options.pack)
    return 0
