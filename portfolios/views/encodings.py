"""Views that rewrite the formulas. They may weaken the axioms, so they yield proofs only."""

import re

from proofrace.features.encodings.rewriting import TooLarge
from proofrace.features.theory import Theory

from .context import Context

_WELL_FORMED = (
    r"(cnf|mono|axioms|induction):[0-9]{0,9}"
    r"|app:(point|ext|point,ext|ext,point)?|(fo|unfold|uninterpreted):"
)


def encode(context: Context, theory: Theory, encoding: str, argument: str) -> Theory | None:
    """None if the encoding does not apply, or is none that we know."""
    if not re.fullmatch(_WELL_FORMED, f"{encoding}:{argument}"):
        return None
    try:
        return _encode(context, theory, encoding, argument)
    except TooLarge:
        return None


def _encode(context: Context, theory: Theory, encoding: str, argument: str) -> Theory | None:
    # Most requests need no encoding, so each is imported when it is first asked for.
    if encoding == "cnf":
        from .clausifier import clausify

        return clausify(context, theory, int(argument or 24))
    if encoding == "app":
        from proofrace.features.encodings.applicative import applicative

        options = argument.split(",")
        return applicative(theory, "point" in options, "ext" in options)
    if encoding == "fo":
        from proofrace.features.encodings.first_order import first_order

        return first_order(theory)
    if encoding == "unfold":
        from proofrace.features.encodings.unfolding import unfold

        return unfold(theory)
    if encoding == "mono":
        from proofrace.features.encodings.monomorphic import monomorphise

        return monomorphise(theory, int(argument) if argument else None)
    if encoding == "axioms":
        from proofrace.features.encodings.integers import ALL, with_axioms

        return with_axioms(theory, int(argument) if argument else ALL)
    if encoding == "induction":
        from proofrace.features.encodings.induction import induction

        return induction(theory, int(argument or 1))
    if encoding == "uninterpreted":
        from proofrace.features.encodings.uninterpreted import uninterpreted

        return uninterpreted(theory)
    return None
