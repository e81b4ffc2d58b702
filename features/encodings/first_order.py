"""Keep the formulas of a higher-order problem that are first-order."""

from ..logic import BINDERS, Term, subterms
from ..theory import Theory
from .applicative import applies, flatten, prepared
from .rewriting import bound_by
from .terms import Terms


def first_order(theory: Theory) -> Theory | None:
    """Boolean terms are encoded. None if the goal is higher-order, or nothing is left."""
    if not applies(theory):
        return None
    terms = Terms(theory.symbols)
    goals = [entry for entry in theory.entries if entry.role == "conjecture"]
    if not all(_is_first_order(terms, terms.normal(goal.formula.term)) for goal in goals):
        return None
    stated, axioms = prepared(theory, terms)
    stated = [each for each in stated if _is_first_order(terms, each[2])]
    axioms = {name: term for name, term in axioms.items() if _is_first_order(terms, term)}
    return flatten(theory, terms, stated, axioms) if stated else None


def _is_first_order(terms: Terms, formula: Term) -> bool:
    for part in subterms(formula):
        if part[0] in BINDERS and any(type_[0] == ">" for _, type_ in bound_by(part)):
            return False
        if terms.type_of(part)[0] == ">":
            return False
    return True
