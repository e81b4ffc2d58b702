"""E, 2.6 to 3.5."""

import re

from proofrace.features.traits import Trait

from ..records import Strategy, Verdict
from .common import PLAIN, Command, Prover, is_plain, szs_verdict

LANGUAGE = "tptp"
HOW_TO_GET = "install E 2.6 or later: `apt install eprover`, or https://www.eprover.org"

_HIGHER_ORDER = PLAIN | Trait.HIGHER_ORDER | Trait.BOOLEAN_TERMS
# 3.5 refuses --satauto, which was --auto with every axiom kept.
_SINCE_3 = {"--satauto": ("--auto", "--sine=Threshold(1000000000)")}


def version(banner: str) -> str | None:
    match = re.match(r"E ((\d+)\.(\d+)\S*)", banner)
    return match[1] if match and (int(match[2]), int(match[3])) >= (2, 6) else None


def handles(prover: Prover, strategy: Strategy, traits: int) -> bool:
    # Before 3.0 the higher-order edition has no lambdas.
    higher_order = prover.version.endswith("-ho") and not prover.version.startswith("2.")
    if higher_order and traits & Trait.HIGHER_ORDER:
        return traits | _HIGHER_ORDER == _HIGHER_ORDER
    return is_plain(traits)


def finds_models(traits: int) -> bool:
    return is_plain(traits)


def command(prover: Prover, strategy: Strategy, memory: int) -> Command:
    forks = any("auto-schedule" in option for option in strategy.options)
    fixed = ("--silent", "--proof-object", "--tstp-format")
    respelt = {} if prover.version.startswith("2.") else _SINCE_3
    options = [new for option in strategy.options for new in respelt.get(option, (option,))]
    return Command((prover.path, *fixed, *options), forks=forks)


def verdict(head: str, exit_code: int) -> Verdict:
    said = szs_verdict(head) or Verdict.FAILED
    expected = {Verdict.PROOF: 0, Verdict.MODEL: 1}.get(said, exit_code)
    return said if exit_code == expected else Verdict.FAILED
