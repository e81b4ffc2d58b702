"""Vampire 5."""

import re

from proofrace.features.traits import Trait

from ..records import Strategy, Verdict
from .common import Command, Prover, is_plain, szs_verdict

LANGUAGE = "tptp"
HOW_TO_GET = "put `vampire` 5.x on PATH: https://github.com/vprover/vampire/releases"


def version(banner: str) -> str | None:
    match = re.match(r"Vampire (5\.\S+)", banner)
    return match[1] if match else None


def handles(prover: Prover, strategy: Strategy, traits: int) -> bool:
    if traits & Trait.HIGHER_ORDER:
        return not traits & Trait.ARITHMETIC
    # The portfolio modes hold strategies that prove false arithmetic goals.
    return not (traits & Trait.ARITHMETIC and "--mode" in strategy.options)


def finds_models(traits: int) -> bool:
    return is_plain(traits)


def command(prover: Prover, strategy: Strategy, memory: int) -> Command:
    # We keep the clock. Without a limit of its own, a search is the same however it is paused.
    limits = ("--time_limit", "0", "--memory_limit", str(memory >> 20))
    fixed = ("--input_syntax", "tptp", "--proof", "tptp", "--statistics", "none", *limits)
    arguments = (prover.path, "--bad_option", "off", *strategy.options, *fixed)
    return Command(arguments, forks="--mode" in strategy.options)


def verdict(head: str, exit_code: int) -> Verdict:
    said = szs_verdict(head)
    if exit_code == 1 and said in (None, Verdict.GAVE_UP):
        return Verdict.GAVE_UP
    return said if said and exit_code == 0 else Verdict.FAILED
