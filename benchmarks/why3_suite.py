"""Make the `why3` suite: proof obligations of Why3's example programs, in TF1 with arithmetic.

    python benchmarks/why3_suite.py /usr/share/doc/why3-examples/examples why3

It needs `why3`. A program's goals are all `train` or all `dev`, since they share their axioms.
"""

import argparse
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zlib import crc32

from proofrace.portfolios.suite import sample
from proofrace.scheduler.machine import allowed_cores

GOALS = 4  # of each program
DEV_EVERY = 4
# The peers refuse the way that Why3 prints negative numbers, conditionals and local definitions.
NEGATIVE = re.compile(r"\(- ([\d.]+)\)")
DRIVER = """import "{}/drivers/tptp-tff1.drv"
transformation "eliminate_let"
transformation "eliminate_if"
"""


def export(program: Path, driver: Path, suite: Path) -> list[str]:
    """Returns the index's rows. Goals that the driver cannot print are left out."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["why3", "prove", "-D", driver, "-a", "split_vc", "-o", folder, program]
        subprocess.run(["timeout", "20", *command], capture_output=True)
        goals = sample([each for each in Path(folder).iterdir() if complete(each)], GOALS)
        for goal in goals:
            (suite / goal.name).write_text(NEGATIVE.sub(r"-\1", goal.read_text()))
    split = "train" if crc32(program.name.encode()) % DEV_EVERY else "dev"
    return [f"{goal.name}\t{split}\t\n" for goal in goals]


def complete(goal: Path) -> bool:
    text = goal.read_bytes()
    return b"conjecture" in text and text.rstrip().endswith(b").")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("suite", type=Path)
    options = parser.parse_args()
    options.suite.mkdir()
    data = subprocess.check_output(["why3", "--print-datadir"], text=True).strip()
    (driver := options.suite.absolute() / "suite.drv").write_text(DRIVER.format(data))
    programs = sorted(options.examples.glob("*.mlw"))
    with ThreadPoolExecutor(allowed_cores()) as threads:
        exported = threads.map(lambda each: export(each, driver, options.suite), programs)
        rows = [row for rows in exported for row in rows]
    (options.suite / "INDEX.tsv").write_text("".join(["path\tsplit\tstatus\n", *rows]))
    print(f"{len(rows)} goals of {len(programs)} programs")


if __name__ == "__main__":
    main()
