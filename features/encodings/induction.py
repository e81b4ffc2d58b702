"""k-induction on a goal's first integer variable. With G its body, and each line for all X:

X < 0 => G(X)     G(0) ... G(k-1)     X >= 0 & G(X) & ... & G(X+k-1) => G(X+k)
------------------------------------------------------------------------------
                                  G(X)
"""

from fractions import Fraction

from ..logic import Definition, Term
from ..theory import Theory
from ..traits import Trait
from .rewriting import bound_by, forall

MAX_STEP = 16
_GOAL = "zq_induction_goal"


def induction(theory: Theory, k: int) -> Theory | None:
    """None unless the conjecture starts by quantifying over an integer."""
    goal = next((entry for entry in theory.entries if entry.role == "conjecture"), None)
    if (
        not goal
        or not 1 <= k <= MAX_STEP
        or theory.traits & Trait.POLYMORPHIC
        or _GOAL in theory.symbols
    ):
        return None
    term = goal.formula.term
    if term[0] == "~" and term[1][0] == "?":
        term = ("!", term[1][1], ("~", term[1][2]))
    if term[0] != "!" or not (x := next((v for v in bound_by(term) if v[1] == "$int"), None)):
        return None
    body = forall([other for other in bound_by(term) if other != x], term[2])

    def number(n: int) -> Term:
        return ("#", Fraction(n), "$int")

    def after(n: int) -> Term:
        return (_GOAL, ("$sum", x[0], number(n)) if n else x[0])

    negative = ("$less", x[0], number(0))
    step = ("=>", ("&", ("~", negative), *map(after, range(k))), after(k))
    cases = [(_GOAL, number(n)) for n in range(k)]
    stronger = ("&", forall([x], ("=>", negative, after(0))), *cases, forall([x], step))
    replaced = goal._replace(formula=goal.formula._replace(term=stronger, derived={}))
    return theory._replace(
        entries=[replaced if entry is goal else entry for entry in theory.entries],
        symbols=theory.symbols | {_GOAL: (">", "$int", "$o")},
        definitions=theory.definitions | {_GOAL: Definition((x,), "$o", body)},
    )
