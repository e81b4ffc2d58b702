"""The batch targets. Run it on an idle machine; at full size `limit` takes twenty minutes.

python benchmarks/batch.py trivial [--count 10000]
python benchmarks/batch.py limit SUITE [--split dev] [--count 400] [--seconds 600] [--cores 2]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.machine import allowed_cores, children, resident
from proofrace.service.bench import peers
from proofrace.service.bench.records import PROOF
from proofrace.service.bench.timing import timed


def start_batch(inputs: Path, scratch: Path, *options: str, **variables: str) -> subprocess.Popen:
    command = [Path(sys.executable).with_name("proofrace"), "batch", inputs]
    alone = {"PROOFRACE_SOCKET": str(scratch / "no-daemon"), **variables}
    return subprocess.Popen([*command, "--out", scratch / "out", *options], env=os.environ | alone)


def proofs(scratch: Path) -> int:
    with open(scratch / "out" / "results.jsonl") as lines:
        return sum(json.loads(line)["status"] in PROOF for line in lines)


def ticks() -> tuple[int, int]:
    """Idle and all, on our cores."""
    ours = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = [line.split() for line in Path("/proc/stat").read_text().splitlines()]
    counts = [list(map(int, row[1:9])) for row in rows if row[0] in ours]
    return sum(row[3] + row[4] for row in counts), sum(map(sum, counts))


def trivial(options: argparse.Namespace, scratch: Path) -> None:
    (folder := scratch / "problems").mkdir()
    for n in range(count := options.count or 10_000):
        text = f"fof(a,axiom,![X]:(p{n}(X)=>q(X))). fof(b,axiom,p{n}(c)). fof(g,conjecture,q(c))."
        (folder / f"{n}.p").write_text(text)
    before, started, sizes = ticks(), time.monotonic(), []
    batch = start_batch(folder, scratch)
    while batch.poll() is None:
        sizes.append(sum(map(resident, [batch.pid, *children(batch.pid)])) / 2**20)
        time.sleep(0.1)
    idle, total = (now - then for now, then in zip(ticks(), before, strict=True))
    rate = count / (time.monotonic() - started)
    quarter = max(1, len(sizes) // 4)
    early, late = max(sizes[: 2 * quarter]), max(sizes[-quarter:])
    print(f"proved {proofs(scratch)} of {count}, {rate:.0f} a second")
    print(f"cores busy: {1 - idle / total:.1%} (target: over 90%)")
    print(f"memory: {early:.0f} MiB by half, {late:.0f} MiB in the last quarter (target: flat)")


def limit(options: argparse.Namespace, scratch: Path) -> None:
    suite = read_suite(options.suite, options.split)
    chosen = set(sample(suite, options.count or 400))
    cases = [case for case in suite if case in chosen]  # in the library's order, as a user has them
    (listing := scratch / "problems.txt").write_text("".join(f"{c.source.path}\n" for c in cases))
    variables = {"TPTP": cases[0].source.tptp}
    start_batch(listing, scratch, "--limit", str(options.seconds), **variables).wait()
    vampire, each, theirs = peers.find("vampire", None), options.seconds / len(cases), 0
    for case in cases:
        path = peers.given(case.source, str(scratch))
        command = [vampire.path, *vampire.options(each, options.cores), path]
        run = timed(command, variables, each, str(scratch))
        theirs += peers.outcome(run)[0] in PROOF and run.seconds <= each
    ours = proofs(scratch)
    print(f"of {len(cases)}: proofrace {ours}; Vampire {theirs}, with {each:.2f} s each")
    print(f"ratio: {ours / max(theirs, 1):.2f}x (target: 1.4x)")


def main() -> None:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("target", choices=["trivial", "limit"])
    parser.add_argument("suite", nargs="?")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--count", type=int)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--cores", type=int, default=min(2, allowed_cores()))
    options = parser.parse_args()
    if options.target == "limit" and not options.suite:
        parser.error("name a suite")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    with tempfile.TemporaryDirectory() as scratch:
        (trivial if options.target == "trivial" else limit)(options, Path(scratch))


if __name__ == "__main__":
    main()
