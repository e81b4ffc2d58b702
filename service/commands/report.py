"""Write one self-contained HTML page of tables and plots.

Example: proofrace report bench.jsonl portfolio.json --out report.html

Each input is a bench's results, a batch's results or folder, a run matrix or a portfolio.
"""

import argparse
import os

from proofrace.portfolios import stored

from ..local import UsageError
from ..report.page import section, write_page
from ..report.plots import sheet


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="results, a run matrix or a portfolio")
    add(
        "--out", required=True, metavar="FILE", help="the page; FILE.svg gets just the cactus plots"
    )


def run(options: argparse.Namespace) -> int:
    if not options.out.endswith((".html", ".htm", ".svg")):  # so it can replace no results
        raise UsageError("the name after --out must end in .html or .svg")
    os.makedirs(os.path.dirname(os.path.abspath(options.out)), exist_ok=True)
    if not options.out.endswith(".svg"):
        write_page(options.inputs, options.out)
    elif plots := [plot for path in options.inputs for plot in section(path).plots]:
        stored.replace(options.out, f"{sheet(plots)}\n".encode())
    else:
        raise UsageError("there is nothing to plot: give results or a run matrix")
    return 0
