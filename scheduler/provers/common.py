"""What the adapters share: their records, and SZS output."""

import re
from typing import NamedTuple

from proofrace.features.traits import Trait

from ..records import Verdict

# Saturation is a decision only in plain, possibly sorted, first-order logic.
PLAIN = Trait.TYPED | Trait.QUANTIFIED | Trait.FUNCTIONS
PLAIN |= Trait.RATIONAL_VARIABLES | Trait.RATIONAL_SYMBOLS  # they only qualify RATIONALS

_VERDICTS = {
    "Theorem": Verdict.PROOF,
    "Unsatisfiable": Verdict.PROOF,
    "ContradictoryAxioms": Verdict.PROOF,
    "CounterSatisfiable": Verdict.MODEL,
    "Satisfiable": Verdict.MODEL,
    "GaveUp": Verdict.GAVE_UP,
}


class Prover(NamedTuple):
    """An installed prover."""

    name: str
    path: str
    version: str


class Command(NamedTuple):
    arguments: tuple[str, ...]
    embedded: bool = False  # options for cvc5, which runs in a fork of the supervisor
    forks: bool = False  # has children of its own, so its CPU clock shows nothing


def is_plain(traits: int) -> bool:
    return traits | PLAIN == PLAIN


def szs_verdict(output: str) -> Verdict | None:
    """None without a status line. Lines that disagree are no answer."""
    statuses = re.findall(r"^[#%]+ (?:\(\d+\))?SZS status (\w+)", output, re.MULTILINE)
    verdicts = {_VERDICTS.get(status, Verdict.FAILED) for status in statuses}
    return Verdict.FAILED if len(verdicts) > 1 else next(iter(verdicts), None)


def szs_block(output: str) -> tuple[str, str] | None:
    """The form and text of the first output block."""
    prefix = r"^[#%]+ (?:\(\d+\))?SZS output"
    block = re.search(rf"{prefix} start (\w+)[^\n]*\n(.*?){prefix} end", output, re.M | re.S)
    return (block[1], block[2]) if block else None
