"""Clausification by E, in a child of the worker."""

import subprocess

from proofrace.features.encodings.clauses import read_clauses
from proofrace.features.source import Fault
from proofrace.features.theory import Theory
from proofrace.features.tptp.printer import print_theory
from proofrace.scheduler.provers.common import is_plain, szs_block

from .context import Context

CPU_SECONDS = 5
WALL_SECONDS = 30
MEGABYTES = 1024
MAX_INPUT = 8 * 2**20  # characters; the derivation is several times longer
MAX_OUTPUT = 128 * 2**20


def clausify(context: Context, theory: Theory, threshold: int) -> Theory | None:
    """E names a subformula that would make more than `threshold` clauses."""
    eprover = context.provers.get("eprover")
    if not eprover or not is_plain(theory.traits) or all(each.clause for each in theory.entries):
        return None
    if len(text := print_theory(theory)) > MAX_INPUT:
        return None
    command = [
        eprover.path,
        *("--cnf", f"--definitional-cnf={threshold}"),
        *("--no-preprocessing", "--no-eq-unfolding"),  # so a clause stems from one formula
        *("--silent", "--proof-object", "--tstp-format"),
        *(f"--cpu-limit={CPU_SECONDS}", f"--memory-limit={MEGABYTES}"),
    ]
    try:
        run = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=WALL_SECONDS
        )
    except OSError, subprocess.TimeoutExpired:
        return None
    if run.returncode or len(run.stdout) > MAX_OUTPUT or not (block := szs_block(run.stdout)):
        return None
    try:
        return read_clauses(theory, block[1])
    except Fault:  # nested too deeply, or printed by an E that we cannot read
        return None
