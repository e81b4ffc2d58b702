"""Start-up and reading speed, each figure beside its target.

Example: python benchmarks/reading.py SUITES/mizar-large
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROVE = str(Path(sys.executable).with_name("prove"))
# In a process of its own, so that the peak memory is that of this problem alone.
READ = """
import gc, resource, sys, time
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.features.theory import gather
from proofrace.features.tptp.printer import print_theory
gc.set_threshold(100_000, 20, 20)
problem = read(Source(sys.argv[1]))
print_theory(gather(problem, problem.premises))
print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def show(what, figure, unit, target):
    verdict = "ok" if figure < target else "MISSED"
    print(f"{what:<58} {figure:8.2f} {unit:<2}  target < {target:g}  {verdict}", flush=True)


def seconds(command, rounds):
    def once():
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(rounds))


def trivial(folder):
    (path := folder / "trivial.p").write_text("fof(a,axiom,p). fof(goal,conjecture,p).")
    baseline = seconds([sys.executable, "-c", "import asyncio"], 15)
    ratio = seconds([PROVE, path, "--no-memory"], 15) / baseline
    show("trivial problem, over `python -c 'import asyncio'`", ratio, "x", 4)


def first_slice(suite):
    """From the command's start until a prover's output file appears in its scratch folder."""
    largest = max(suite.rglob("*.p"), key=lambda path: _resolved_size(path, suite))

    def once():
        with tempfile.TemporaryDirectory() as scratch:
            environment = os.environ | {"TPTP": str(suite), "TMPDIR": scratch}
            start = time.perf_counter()
            arguments = [PROVE, largest, "--no-memory", "--budget", "3"]
            with subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL) as command:
                while command.poll() is None and not _has_output(scratch):
                    time.sleep(0.003)
                return time.perf_counter() - start

    show(f"first slice on {largest.name}", statistics.median(once() for _ in range(3)), "s", 0.6)


def _has_output(scratch):
    return any(name.endswith(".out") for _, _, names in os.walk(scratch) for name in names)


def _resolved_size(path, suite):
    includes = re.findall(r"^include\('([^']*)'", path.read_text(errors="replace"), re.MULTILINE)
    places = [(path.parent / name, suite / name) for name in includes]
    files = [path, *[beside if beside.exists() else under for beside, under in places]]
    return sum(file.stat().st_size for file in files)


def write_large(path, megabytes):
    """Formulas of about the size and shape of Mizar's."""
    with path.open("w") as file:
        i = 0
        while file.tell() < megabytes * 10**6:
            a, b, c = (i := i + 1) % 997, i % 1009, i % 1013
            file.write(
                f"fof(t{i}_large,axiom,! [A,B] : ((v{a}_relat(A) & m{b}_subset(B,k{c}_power(A)))"
                f" => ? [C] : (r{c}_member(C,k{a}_union(A,B)) & k{b}_apply(A,C) = k{c}_power(B)"
                f" & ~ v{b}_empty(C)))).\n"
            )


def large(folder, megabytes):
    figures = []
    for size in (megabytes / 10, megabytes):
        write_large(path := folder / "large.p", size)
        figures.append(subprocess.check_output([sys.executable, "-c", READ, path]).split())
    (small, _), (whole, memory) = (map(float, each) for each in figures)
    print(f"{megabytes:g} MB read, checked and printed in {whole:.1f} s of CPU")
    show("time per byte, over that of a tenth of the size", whole / small / 10, "x", 1.5)
    show("peak memory", memory, "MB", 1000 * megabytes / 50)


def overrun(folder):
    arguments = [PROVE, folder / "large.p", "--no-memory", "--budget", "0.5"]
    show("exit after the budget, while still reading", seconds(arguments, 3) - 0.5, "s", 0.1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path, help="the chainy problems of MPTP2078")
    parser.add_argument("--megabytes", type=float, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = folder
        os.environ["PROOFRACE_SOCKET"] = os.path.join(folder, "no-daemon")
        trivial(Path(folder))
        if options.suite:
            first_slice(options.suite.resolve())
        large(Path(folder), options.megabytes)
        overrun(Path(folder))


if __name__ == "__main__":
    main()
