"""Views that rewrite the formulas. They may weaken the axioms, so they yield proofs only."""

from proofrace.features.theory import Theory

from .context import Context


def encode(context: Context, theory: Theory, encoding: str, argument: str) -> Theory | None:
    """None if the encoding does not apply."""
    return None
