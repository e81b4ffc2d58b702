"""The guidance targets: a watchlist from 50,000 stored proofs, and the memory of a training round.

python benchmarks/guidance.py watchlist SUITE
python benchmarks/guidance.py training
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from itertools import cycle, repeat
from pathlib import Path
from random import Random

from proofrace.features.guidance.lessons import read_lesson
from proofrace.features.problem import read
from proofrace.portfolios.guidance import lessons, trees
from proofrace.portfolios.memory.records import proof_of
from proofrace.portfolios.memory.store import opened
from proofrace.portfolios.records import Opening
from proofrace.portfolios.session import Session
from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.provers.installed import find_provers

PROOFS = 50_000


def watchlist(options: argparse.Namespace, scratch: str) -> None:
    """E's real proofs of some problems, copied under goals that differ in a few features."""
    provers, memory, random = find_provers(), f"{scratch}/memory.sqlite", Random(0)
    cases, real = sample(read_suite(options.suite, "train"), 100), []
    for case in cases[20:]:
        given = Session(Opening(case.source, provers)).prepare("all", "tptp", scratch)
        command = [provers["eprover"].path, "--auto", "-s", "-p", "-C", "1000", given.path]
        if lesson := read_lesson(subprocess.run(command, capture_output=True, text=True).stdout):
            problem = read(case.source)
            real.append((proof_of(problem, problem.premises[:8]), lesson))
    copies = []
    for goal, (proof, lesson) in zip(range(PROOFS), cycle(real)):
        features = {each if random.random() < 0.8 else each ^ goal for each in proof.features}
        copies.append((proof._replace(goal=goal, features=sorted(features)), lesson))
    opened(memory).add(proof for proof, _ in copies)
    lessons.keep(memory, [(proof.goal, lesson) for proof, lesson in copies])
    times, sizes = [], []
    for case in cases[:20]:
        session = Session(Opening(case.source, provers, memory))
        session.prepare("all", "tptp", scratch)
        began = clock(options.cpu)
        given = session.prepare("all+hints:16", "tptp", scratch)
        times.append(1000 * (clock(options.cpu) - began))
        sizes.append(Path(given.options[-1].partition("=")[2]).read_text().count("\n"))
    print(f"{PROOFS} copies of {len(real)} proofs; {statistics.median(sizes):.0f} hints a list")
    print(f"watchlist, median of 19: {statistics.median(times[1:]):.0f} ms (target: under 100)")
    print(f"watchlist, slowest of 19: {max(times[1:]):.0f} ms (target: under 100)")
    print(f"a process's first, which also reads the memory: {times[0]:.0f} ms")


def clock(cpu: bool) -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + sum(children[:2]) if cpu else time.perf_counter()


def training(options: argparse.Namespace, scratch: str) -> None:
    """Twice as many examples as a round uses, made up with the fork's width and density."""
    random, lines = Random(0), []
    for _ in range(4000):
        features = [*sorted(random.sample(range(8398), 250)), 8398]
        entries = " ".join(f"{each}:{random.randint(1, 9)}" for each in features)
        lines.append(f"{int(sum(features[:9]) < 900)} {entries}\n")
    text = "".join(lines)
    count = 2 * trees.MAX_TEXT // len(text)
    trees.train(count * len(text), repeat(text, count), trees.Shape(3, 16), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"training, of {count * len(lines)} examples: {peak:.2f} GB (target: under 4)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(required=True)
    action = actions.add_parser("watchlist")
    action.add_argument("suite")
    action.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    action.set_defaults(act=watchlist)
    actions.add_parser("training").set_defaults(act=training)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.act(options, folder)
