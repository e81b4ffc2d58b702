"""The speed of premise selection, each figure beside its target.

Times are CPU seconds of one thread. Example: python benchmarks/premises.py SUITES/mizar-large
"""

import argparse
import gc
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from proofrace.features.premises.library import Goal
from proofrace.features.premises.sketch import sketch
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.portfolios.memory import store
from proofrace.portfolios.memory.records import Proof
from proofrace.portfolios.views import Context
from proofrace.portfolios.views.selection import select
from proofrace.scheduler.processes.children import SINGLE_THREADED
from reading import _resolved_size, show

SELECTORS = ("sine", "similar", "knn", "gbm", "gnn")
# What a fresh worker does before the first slice of a view can start.
COLD = """
import gc, sys, time
from proofrace.features.source import Source
from proofrace.portfolios.dispatch import Opening, open_session
gc.freeze()
gc.set_threshold(100_000, 20, 20)
path, suite, view, folder, memory = sys.argv[1:]
session = open_session(Opening(Source(path, tptp=suite), {}, memory or None))
session.measure()
assert session.prepare(view, "tptp", folder)
print(time.process_time())
"""


def milliseconds(problems, selector, memory):
    """The median over goals that share one library, which the first of them brings in."""
    times = []
    for problem in problems:
        start = time.process_time()
        assert select(Context(problem, {}, memory, None, {}), selector, "64")
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times[1:])


def remember(problem, count, memory):
    """Each stored proof has a premise as its goal, and uses eight that come shortly before it."""
    chance, proofs = random.Random(0), []
    sketches = [sketch(problem.statements[i].text) for i in problem.premises]
    for at in chance.choices(range(200, len(sketches)), k=count):
        goal = Goal([sketches[at]])
        used = sorted({sketches[at - chance.randrange(1, 200)].fingerprint for _ in range(8)})
        proofs.append(Proof("", [], goal.fingerprint, goal.features, used))
    store.opened(memory).add(proofs)


def with_goals(includes, goals, folder, suite=None):
    for number, goal in enumerate(goals):
        (path := folder / f"{number}.p").write_text(f"{includes}\nfof(goal,conjecture,{goal}).")
        yield read(Source(str(path), tptp=suite))


def library(suite, folder):
    largest = max(suite.rglob("*.p"), key=lambda path: _resolved_size(path, suite))
    problem = read(Source(str(largest), tptp=str(suite)))
    texts = [problem.statements[i].text for i in problem.premises]
    (folder / "real.ax").write_text("".join(f"fof(a{i},axiom,{t}).\n" for i, t in enumerate(texts)))
    remember(problem, 1000, memory := str(folder / "real.sqlite"))
    problems = list(with_goals("include('real.ax').", texts[::-200], folder))
    for selector in SELECTORS:
        what = f"{selector}: {len(texts):,} cached premises, 1,000 proofs"
        show(what, milliseconds(problems, selector, memory), "ms", 20)
    for view, used in (("sine:48", ""), ("gbm:48", ""), ("gbm:48", memory), ("gnn:48", memory)):
        command = [sys.executable, "-c", COLD, largest, suite, view, folder, used]
        seconds = statistics.median(float(subprocess.check_output(command)) for _ in range(3))
        show(
            f"{view} ready in a fresh process, memory {'on' if used else 'off'}", seconds, "s", 0.6
        )


def formula(chance, symbols):
    """Of about the size of Mizar's. A few symbols are common, and most are rare."""
    a, b, c, d, e, f = (int(symbols ** chance.random()) for _ in range(6))
    return (
        f"! [A,B] : ((v{a}(A) & m{b}(B,k{c}(A))) => ? [C] : (r{d}(C,j{e}(A,B))"
        f" & j{f}(A,C) = k{c}(B) & ~ v{b}(C)))"
    )


def huge(folder):
    chance = random.Random(0)
    with open(folder / "huge.ax", "w") as file:
        file.writelines(f"fof(a{i},axiom,{formula(chance, 5000)}).\n" for i in range(100_000))
    goals = [formula(chance, 5000) for _ in range(4)]
    problems = list(with_goals("include('huge.ax').", goals, folder))
    remember(problems[0], 50_000, memory := str(folder / "huge.sqlite"))
    for selector in SELECTORS:
        what = f"{selector}: 100,000 cached premises, 50,000 proofs"
        show(what, milliseconds(problems, selector, memory), "ms", 300)
    show("peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB", 1000)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a folder of FOF problems with large libraries")
    suite = parser.parse_args().suite.absolute()
    os.environ.update(SINGLE_THREADED)  # as in a worker; numpy is not imported yet
    gc.set_threshold(100_000, 20, 20)
    with tempfile.TemporaryDirectory() as folder:
        library(suite, Path(folder))
        huge(Path(folder))


if __name__ == "__main__":
    main()
