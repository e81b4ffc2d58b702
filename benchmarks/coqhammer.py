"""Count the lemmas that CoqHammer proves and reconstructs, with its stock provers and with ours.

    python benchmarks/coqhammer.py [--lemmas N] [--seconds T] [--cores N]

Both sides get the same cores, one prover for each core (GSMode), and the same limits. CoqHammer's
own tactics get no first try, so every lemma goes to the provers. The stock side has whichever of
E, Vampire, CVC4 and Z3 are installed; Vampire 5.1 refuses --output_axiom_names and prints the
names anyway, so a wrapper drops that flag. Our side has only the stand-ins, and a daemon that
neither stores nor reuses proofs. The whole run takes about four minutes.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROOFRACE = [sys.executable, "-Pc", "from proofrace.service.entry import proofrace; proofrace()"]
HELPERS = "/usr/libexec/coq-hammer"  # where Debian keeps htimeout
WRAPPER = """#!/bin/sh
for word; do
  shift
  if [ "$word" = --output_axiom_names ]; then skip=1
  elif [ "$skip" ]; then skip=
  else set -- "$@" "$word"; fi
done
exec {} "$@"
"""


def coq_file(options: argparse.Namespace, settings: str) -> tuple[str, int]:
    """The text, and how many lemmas it tries."""
    text = Path(__file__).with_name("coqhammer_lemmas.v").read_text()
    goals = re.findall(r"^(Goal .*) Abort\.$", text, re.MULTILINE)
    count = min(options.lemmas or len(goals), len(goals))
    chosen = [goals[i * len(goals) // count] for i in range(count)]
    attempt = 'idtac "@lemma"; tryif (solve [hammer]) then idtac "@done" else idtac.'
    lines = [
        "From Hammer Require Import Hammer.",
        *re.findall(r"^(?:Require|Import) .*", text, re.MULTILINE),
        f"Set Hammer GSMode {options.cores}. Set Hammer ATPLimit {options.seconds}.",
        "Set Hammer SAutoLimit 0. Set Hammer ReconstrLimit 1.",
        # The first call finds the provers, which resets the settings, and reads the libraries.
        "Goal forall p : Prop, p -> p. try hammer. Abort.",
        settings,
        *[f"{goal} {attempt} Abort." for goal in chosen],
    ]
    return "\n".join(lines) + "\n", count


def run(side: str, folder: Path, options: argparse.Namespace, settings: str = "") -> int:
    text, count = coq_file(options, settings)
    (folder / "lemmas.v").write_text(text)
    environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}:{HELPERS}"}
    started = time.monotonic()
    coq = subprocess.run(
        ["coqc", "lemmas.v"], cwd=folder, env=environment, capture_output=True, text=True
    )
    if coq.returncode:
        sys.exit(f"coqc failed:\n{coq.stderr}")
    attempts = coq.stdout.split("@lemma")[1:]
    proved = sum("Reconstructing the proof" in attempt for attempt in attempts)
    done = sum("@done" in attempt for attempt in attempts)
    winners = sorted(set(re.findall(r"^(\w+) \(.*\) succeeded", "".join(attempts), re.MULTILINE)))
    errors = (coq.stdout + coq.stderr).count("Error running")
    print(
        f"{side:<10} proved {proved} of {count}, reconstructed {done},"
        f" in {time.monotonic() - started:.0f} s; winners {winners}, failed calls {errors}",
        flush=True,
    )
    return done


def stock(folder: Path, options: argparse.Namespace) -> int:
    folder.mkdir()
    if vampire := shutil.which("vampire"):
        (folder / "vampire").write_text(WRAPPER.format(shlex.quote(vampire)))
        (folder / "vampire").chmod(0o755)
    return run("stock", folder, options)


def ours(folder: Path, options: argparse.Namespace) -> int:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([*PROOFRACE, "hammer", "stand-ins", "coqhammer", folder], check=True, **quiet)
    with subprocess.Popen([*PROOFRACE, "serve", "--no-memory"], **quiet) as daemon:
        try:
            while not os.path.exists(os.environ["PROOFRACE_SOCKET"]):
                if daemon.poll() is not None:
                    sys.exit("the daemon did not start")
                time.sleep(0.05)
            return run("proofrace", folder, options, "Unset Hammer CVC4. Unset Hammer Z3.")
        finally:
            daemon.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--lemmas", type=int, help="try only this many, evenly spread")
    parser.add_argument("--seconds", type=int, default=2, help="CoqHammer's ATPLimit")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    with tempfile.TemporaryDirectory() as scratch:
        # CoqHammer deletes every coqhammer* file in TMPDIR, so it gets one of its own.
        os.environ.update(
            TMPDIR=scratch, XDG_STATE_HOME=scratch, PROOFRACE_SOCKET=f"{scratch}/socket"
        )
        target = stock(Path(scratch, "stock"), options)
        done = ours(Path(scratch, "ours"), options)
    print(f"reconstructed with proofrace: {done} (target: at least the stock provers' {target})")


if __name__ == "__main__":
    main()
