"""The peers, each in the mode that its makers recommend, and the input that they are given."""

import os
import re
import subprocess
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from proofrace.features.problem import read
from proofrace.features.source import BadInput, Source
from proofrace.features.tptp.names import fresh, quote
from proofrace.features.tptp.parser import QUOTED
from proofrace.portfolios.barred import is_barred
from proofrace.scheduler.provers.installed import candidates
from proofrace.scheduler.records import Strategy

from .. import settings
from ..local import UsageError
from .records import MODEL, PROOF
from .timing import Timed

PEERS = ("vampire", "eprover", "cvc5")

_STATUS = re.compile(r"^[#%]+ (?:\(\d+\))?SZS status (\w+)", re.MULTILINE)
_ARITHMETIC = re.compile(r"\$(?:int|rat|real|less|greater|sum|difference|product|quotient|uminus)")
_NUMERAL = re.compile(
    rf"{QUOTED}|[$a-zA-Z_]\w*+|([-+]?\d++(?:/\d++|(?:\.\d++)?(?:[eE][-+]?\d++)?))"
)


class Peer(NamedTuple):
    name: str
    path: str
    version: str

    def options(self, budget: float, cores: int) -> list[str]:
        """Each prints its proof or core, as we do."""
        if self.name == "vampire":
            return ["--mode", "casc", "--cores", str(cores), "-t", f"{ceil(budget * 10)}d"]
        if self.name == "cvc5":
            search = ["--full-saturate-quant", "--dump-unsat-cores"]
            return ["--lang=tptp", *search, f"--tlimit-per={ceil(budget * 1000)}"]
        # E 2 runs its schedule on one core, and takes no count.
        schedule = "--auto-schedule" + (f"={cores}" * (not self.version.startswith("2.")))
        return [schedule, f"--cpu-limit={ceil(budget)}", "--silent", "--proof-object"]


def find(name: str, path: str | None) -> Peer:
    """Never one of our stand-ins. Raises `UsageError` if there is none to use."""
    if name == "cvc5":
        paths = [os.path.join(folder, name) for folder in os.get_exec_path() if folder[:1] == "/"]
        paths = [each for each in ([path] if path else paths) if os.access(each, os.X_OK)]
    else:
        paths = list(candidates(name, {name: path} if path else settings.prover_paths()))
    if not paths:
        raise UsageError(f"found no {name} at {path}" if path else f"found no {name} on PATH")
    banner = subprocess.run([paths[0], "--version"], capture_output=True).stdout
    if not (version := re.search(r"\d+\.\d+\S*", banner.decode(errors="replace"))):
        raise UsageError(f"{paths[0]} --version gives no version")
    if name == "cvc5" and not version[0].startswith("1.0."):
        raise UsageError(f"cvc5 {version[0]} reads no TPTP; name a 1.0.x with --cvc5")
    return Peer(name, paths[0], version[0] + " with Z3" * (b"Z3" in banner))


def outcome(run: Timed) -> tuple[str, str]:
    """The status, and Vampire's winning strategy or what a peer with no verdict said last.

    A portfolio prints the failures of its strategies too, so a verdict anywhere counts.
    """
    statuses = _STATUS.findall(run.output)
    if verdicts := [status for status in statuses if status in PROOF + MODEL]:
        return verdicts[0], _winner(run.output)
    lines = (run.errors.strip() or run.output.strip()).splitlines()
    said = next((line for line in lines if "error" in line.lower()), "".join(lines[-1:]))
    return statuses[-1] if statuses else "Unknown", said[:200]


def suspect(source: Source, run: Timed) -> bool:
    """Did Vampire win on arithmetic with a strategy that we bar as unsound?"""
    winner = Strategy("", "vampire", (_winner(run.output),))
    return is_barred(winner) and has_arithmetic(source)


def _winner(output: str) -> str:
    """Several of Vampire's workers may find a proof; the one that printed it won."""
    if not (worker := re.search(r"^% (\(\d+\))?Refutation found", output, re.MULTILINE)):
        return ""
    started = rf"^% {re.escape(worker[1] or '')}(\w+[-+]\d+_\S+) on "
    return "".join(re.findall(started, output, re.MULTILINE)[-1:])


def has_arithmetic(source: Source) -> bool:
    try:
        return any(_ARITHMETIC.search(each.text) for each in read(source).statements)
    except BadInput:
        return False


def given(source: Source, folder: str) -> str:
    """The file for the peers: the problem's own, or a copy in `folder`."""
    if (renamed := without_numerals(source)) is None:
        return source.path
    with open(path := os.path.join(folder, "problem.p"), "w", encoding="utf-8") as file:
        file.write(renamed)
    return path


def without_numerals(source: Source) -> str | None:
    """The problem with constants for its numerals, which Vampire and E refuse in FOF and CNF.

    None if the peers can have the file as it is.
    """
    try:
        problem = read(source)
    except BadInput:
        return None
    statements = problem.statements
    if problem.declared or any(each.language not in ("fof", "cnf") for each in statements):
        return None
    texts = [_renamed(each.text) for each in statements]
    if texts == [each.text for each in statements] or any(map(_ARITHMETIC.search, texts)):
        return None
    return "".join(
        f"{each.language}({quote(each.name)},{each.role},{text}).\n"
        for each, text in zip(statements, texts, strict=True)
    )


@lru_cache(maxsize=2**14)
def _renamed(text: str) -> str:
    return _NUMERAL.sub(lambda match: fresh("numeral", match[1]) if match[1] else match[0], text)
