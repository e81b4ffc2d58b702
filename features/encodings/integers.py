"""Fifteen axioms of integer addition and order, to give a prover in place of its own."""

from ..theory import Theory
from ..tptp.builtins import check
from ..traits import Trait

AXIOMS = (
    "$sum(X,0) = X",
    "$sum(0,X) = X",
    "$sum(X,Y) = $sum(Y,X)",
    "$sum(X,$sum(Y,Z)) = $sum($sum(X,Y),Z)",
    "0 = $sum(X,$uminus(X))",
    "$sum($uminus(X),$uminus(Y)) = $uminus($sum(X,Y))",
    "$sum($sum(X,$uminus(Y)),Y) = X",
    "$lesseq(X,X)",
    "$lesseq(X,Y) | $lesseq(Y,X)",
    "($lesseq(X,Y) & $lesseq(Y,X)) => X = Y",
    "($lesseq(X,Y) & $lesseq(Y,Z)) => $lesseq(X,Z)",
    "$lesseq(X,Y) | $lesseq($sum(Y,1),X)",
    "~ ($lesseq(X,Y) & $lesseq($sum(Y,1),X))",
    "~ $lesseq($sum(X,1),X)",
    "$lesseq(X,Y) => $lesseq($sum(X,Z),$sum(Y,Z))",
)
ALL = 2 ** len(AXIOMS) - 1


def with_axioms(theory: Theory, mask: int) -> Theory | None:
    """Bit n - 1 of `mask` adds axiom n, which proofs call `zq_integer<n>_axiom`."""
    if not theory.traits & Trait.INTEGERS:
        return None
    axioms = dict(theory.axioms)
    for i, text in enumerate(AXIOMS):
        if mask >> i & 1:
            bound = ",".join(f"{variable}: $int" for variable in "XYZ" if variable in text)
            axioms[f"zq_integer{i + 1}"] = check("tff", f"![{bound}]: ({text})", {}).term
    return theory._replace(axioms=axioms, traits=theory.traits | Trait.QUANTIFIED)
