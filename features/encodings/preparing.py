"""Equivalences that leave less higher-order reasoning for a first-order prover to do.

![X: $o]: F         F[$true] & F[$false], which makes propositional lemmas vanish
f = g               ![X]: f(X) = g(X), beside the equation or in its place
"""

from ..logic import Term, equal, subterms, unarrow
from .rewriting import forall
from .terms import CONNECTIVES, Terms

MAX_CASES = 12  # Boolean variables that are split in one formula
_OPPOSITE = {"$true": "$false", "$false": "$true"}


class _InTerm(Exception):
    """The variable is an argument too, where it must match any Boolean term."""


def prepare(terms: Terms, term: Term, role: str) -> Term:
    """An equivalent normal formula."""
    term = terms.normal(term)
    return _Preparer(terms, term, role.endswith("conjecture")).formula(
        term, -1 if role == "conjecture" else 1
    )


class _Preparer:
    def __init__(self, terms: Terms, whole: Term, goal: bool) -> None:
        self.terms, self.whole, self.goal = terms, whole, goal
        self.cases = MAX_CASES

    def formula(self, term: Term, polarity: int) -> Term:
        """`polarity` is 1 where the formula is assumed, -1 where it is to be shown, else 0."""
        head = term[0]
        if head in ("!", "?"):
            return self.quantified(term, polarity)
        if head == "=":
            return self.equation(term, polarity)
        if head == "~":
            return fold("~", [self.formula(term[1], -polarity)])
        if head == "=>":
            return fold(head, [self.formula(term[1], -polarity), self.formula(term[2], polarity)])
        if head in CONNECTIVES:
            polarity *= head != "<=>"
            return fold(head, [self.formula(part, polarity) for part in term[1:]])
        return term

    def quantified(self, term: Term, polarity: int) -> Term:
        quantifier, body = term[0], self.formula(term[2], polarity)
        skolemised = polarity == (-1 if quantifier == "!" else 1)
        kept = []
        for binding in term[1]:
            if binding[1] == "$o" and not skolemised and (cases := self.split(body, binding[0])):
                body = fold("&" if quantifier == "!" else "|", cases)
            else:
                kept.append(binding)
        return (quantifier, tuple(kept), body) if kept and body not in ("$true", "$false") else body

    def split(self, body: Term, variable: str) -> list[Term] | None:
        if not self.cases:
            return None
        self.cases -= 1
        try:
            cases = [self.assign(body, variable, value) for value in _OPPOSITE]
        except _InTerm:
            return None
        if "$true" in cases or sum(map(_size, cases)) <= 4 * _size(self.whole):
            return cases
        return None

    def assign(self, term: Term, variable: str, value: str) -> Term:
        if term == variable:
            return value
        if variable not in self.terms.free(term):
            return term
        if term[0] in ("!", "?"):
            body = self.assign(term[2], variable, value)
            return body if body in ("$true", "$false") else (term[0], term[1], body)
        if term[0] not in CONNECTIVES:
            raise _InTerm
        return fold(term[0], [self.assign(part, variable, value) for part in term[1:]])

    def equation(self, term: Term, polarity: int) -> Term:
        has_lambda = "^" in (term[1][0], term[2][0])
        if not has_lambda and not (self.goal and polarity < 0):
            return term
        domain, result = unarrow(self.terms.type_of(term[1]))
        if not domain:
            return term
        bound = [self.terms.variable(type_) for type_ in domain]
        left, right = (("@", side, *[name for name, _ in bound]) for side in term[1:])
        pointwise = self.terms.normal(forall(bound, equal(left, right, result)))
        pointwise = self.formula(pointwise, polarity)
        return fold("&" if polarity > 0 else "|", [term, pointwise]) if polarity else pointwise


def fold(connective: str, parts: list[Term]) -> Term:
    """The compound formula, less $true, $false and repeated operands."""
    first, last = parts[0], parts[-1]
    if connective == "~":
        if isinstance(first, str):
            return _OPPOSITE.get(first) or ("~", first)
        return first[1] if first[0] == "~" else ("~", first)
    if connective in ("&", "|"):
        unit = "$true" if connective == "&" else "$false"
        if _OPPOSITE[unit] in parts:
            return _OPPOSITE[unit]
        parts = [part for part in parts if part != unit]
        if len(parts) == 2 and parts[0] == parts[1]:
            return parts[0]
        return (connective, *parts) if len(parts) > 1 else parts[0] if parts else unit
    if first == last:
        return "$true"
    if first == "$true":
        return last
    if last == "$false":
        return fold("~", [first])
    if first == "$false" or last == "$true":
        return "$true" if connective == "=>" else first if last == "$true" else fold("~", [last])
    return (connective, first, last)


def _size(term: Term) -> int:
    return sum(1 for _ in subterms(term))
