"""Views that rewrite the formulas. They may weaken the axioms, so they yield proofs only."""

from proofrace.features.theory import Theory

from .context import Context


def encode(context: Context, theory: Theory, encoding: str, argument: str) -> Theory | None:
    """None if the encoding does not apply. Each is imported when it is first asked for."""
    if encoding == "cnf":
        from .clausifier import clausify

        return clausify(context, theory, int(argument or 24))
    return None
