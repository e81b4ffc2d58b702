"""One adapter per prover. Adapters only translate; the supervisor runs, times and kills."""

from typing import Protocol

from ..records import Input, Strategy, Verdict
from . import cvc5, eprover, vampire
from .common import Command, Prover
from .forks import FORKS


class Adapter(Protocol):
    LANGUAGE: str  # tptp or smtlib
    HOW_TO_GET: str

    def version(self, banner: str) -> str | None:
        """The version in `--version` output, if it is one that we can drive."""

    def handles(self, prover: Prover, strategy: Strategy, traits: int) -> bool:
        """Can the strategy be trusted with input of these traits?"""

    def finds_models(self, traits: int) -> bool:
        """Can a complete strategy's model be trusted on such input?"""

    def command(self, prover: Prover, strategy: Strategy, memory: int) -> Command:
        """The input comes on standard input. `memory` is in bytes."""

    def verdict(self, head: str, exit_code: int) -> Verdict:
        """Read the start of the output."""


ADAPTERS: dict[str, Adapter] = {"cvc5": cvc5, "eprover": eprover, "vampire": vampire, **FORKS}


def family(strategy: Strategy) -> str:
    """The prover that it needs, or grew from. Provers of one family share their bugs."""
    return "eprover" if strategy.prover in FORKS else strategy.prover


def judge(strategy: Strategy, given: Input, head: str, exit_code: int) -> Verdict:
    """The verdict that we trust. A model needs a complete strategy on an exact view."""
    adapter = ADAPTERS[strategy.prover]
    verdict = adapter.verdict(head, exit_code)
    trusted = strategy.complete and given.exact and adapter.finds_models(given.traits)
    return Verdict.GAVE_UP if verdict is Verdict.MODEL and not trusted else verdict


__all__ = ["ADAPTERS", "Adapter", "Command", "Prover", "family", "judge"]
