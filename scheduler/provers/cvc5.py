"""cvc5, from its Python wheel. `cvc5_run` prints what `verdict` reads."""

from proofrace.features.traits import Trait, reals_are_exact

from ..records import Strategy, Verdict
from .common import Command, Prover

LANGUAGE = "smtlib"
HOW_TO_GET = "cvc5 is installed with proofrace; install proofrace again"

_VERDICTS = {"unsat": Verdict.PROOF, "sat": Verdict.MODEL, "unknown": Verdict.GAVE_UP}


def version(banner: str) -> str | None:
    return banner or None


def handles(prover: Prover, strategy: Strategy, traits: int) -> bool:
    return True  # what it cannot take is not translated


def finds_models(traits: int) -> bool:
    # Its higher-order models need not hold every function.
    return not traits & Trait.HIGHER_ORDER and reals_are_exact(traits)


def command(prover: Prover, strategy: Strategy, memory: int) -> Command:
    models = ["--produce-models"] if strategy.complete else []
    options = ("--no-incremental", "--produce-unsat-cores", *models, *strategy.options)
    return Command(options, embedded=True)


def verdict(head: str, exit_code: int) -> Verdict:
    return Verdict.FAILED if exit_code else _VERDICTS.get(head.partition("\n")[0], Verdict.FAILED)
