"""Arithmetic as plain sorts and symbols, for provers that have none.

Differences and comparisons are said with +, unary minus and <=, operations on numerals are
evaluated, and true facts relate the numerals. So every model of the problem is still a model.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, pairwise

from ..logic import BINDERS, NUMERIC, Term, Type, arrow
from ..theory import Theory
from ..traits import Trait
from .rewriting import call, conjunction, parts_of, rebuild, support
from .terms import Terms

MAX_BUILT = 1024  # integers up to this are defined from 1 by addition
MAX_PAIRWISE = 12  # more numerals than this are compared with their neighbours only
MAX_BITS = 256  # of operands that are evaluated

_KEPT = Trait.BOOLEAN_TERMS | Trait.HIGHER_ORDER | Trait.QUANTIFIED
_LOGICAL = frozenset({"$true", "$false", "$distinct"})
_EVALUATED: dict[str, Callable[..., Fraction]] = {
    "$sum": operator.add,
    "$product": operator.mul,
    "$uminus": operator.neg,
}


def uninterpreted(theory: Theory) -> Theory | None:
    if not theory.traits & Trait.ARITHMETIC or theory.traits & Trait.POLYMORPHIC:
        return None
    encoder = _Encoder(theory)
    stated = [(name, role, encoder.formula(each.term)) for name, role, each, _ in theory.entries]
    axioms = {name: encoder.formula(term) for name, term in support(theory).items()}
    for sort, values in list(encoder.numerals.items()):
        if facts := _facts(set(values), sort):
            axioms[f"zq_numerals_{sort[1:]}"] = conjunction([encoder.plain(f) for f in facts])
    traits = theory.traits & _KEPT | Trait.TYPED
    return rebuild(theory, stated, axioms, encoder.symbols, traits, encoder.sorts)


def _normalise(term: Term) -> Term:
    if isinstance(term, str) or term[0] == "#":
        return term
    if term[0] in BINDERS:
        return (term[0], term[1], _normalise(term[2]))
    return _operation(term[0], *[_normalise(part) for part in term[1:]])


def _operation(head: str, *parts: Term) -> Term:
    match head:
        case "$difference":
            return _operation("$sum", parts[0], _operation("$uminus", parts[1]))
        case "$greatereq":
            return ("$lesseq", parts[1], parts[0])
        case "$less":
            return ("~", ("$lesseq", parts[1], parts[0]))
        case "$greater":
            return ("~", ("$lesseq", *parts))
        case "$=":
            return ("=", *parts)
    if head in _EVALUATED and all(part[0] == "#" for part in parts):
        values = [Fraction(part[1]) for part in parts]
        if all(n.bit_length() <= MAX_BITS for value in values for n in value.as_integer_ratio()):
            return ("#", _EVALUATED[head](*values), parts[0][2])
    return (head, *parts)


def _facts(values: set[Fraction], sort: str) -> list[Term]:
    """How the numerals are ordered, and how the small whole ones are built from 1."""

    def number(value: Fraction | int) -> Term:
        return ("#", Fraction(value), sort)

    facts: list[Term] = []
    ordered = sorted(values)
    for a, b in combinations(ordered, 2) if len(ordered) <= MAX_PAIRWISE else pairwise(ordered):
        x, y = number(a), number(b)
        facts += [("$lesseq", x, y), ("~", ("$lesseq", y, x)), ("~", ("=", x, y))]
    facts += [("=", number(a), ("$uminus", number(-a))) for a in ordered if a < 0]
    built = {0, 1}
    for n in [abs(int(a)) for a in ordered if a.denominator == 1 and abs(a) <= MAX_BUILT]:
        while n not in built:
            built.add(n)
            part = n - 1 if n % 2 else n // 2
            facts.append(("=", number(n), ("$sum", number(part), number(n - part))))
            n = part
    return facts


class _Encoder:
    def __init__(self, theory: Theory) -> None:
        self.terms = Terms(theory.symbols)
        self.sorts = dict(theory.sorts)
        self.symbols = {name: self.type(type_) for name, type_ in theory.symbols.items()}
        self.numerals: dict[str, dict[Fraction, str]] = {}

    def type(self, type_: Type) -> Type:
        if isinstance(type_, tuple):
            return (type_[0], *map(self.type, type_[1:]))
        if type_ in NUMERIC:
            self.sorts[type_ := f"zq_{type_[1:]}"] = 0
        return type_

    def formula(self, term: Term) -> Term:
        return self.plain(_normalise(self.terms.normal(term)))

    def plain(self, term: Term) -> Term:
        if isinstance(term, tuple) and term[0] in BINDERS:
            bound = tuple((name, self.type(type_)) for name, type_ in term[1])
            return (term[0], bound, self.plain(term[2]))
        if isinstance(term, tuple) and term[0] == "#":
            names = self.numerals.setdefault(term[2], {})
            name = names.setdefault(term[1], f"zq_{term[2][1:]}{len(names)}")
            self.symbols[name] = self.type(term[2])
            return name
        head, parts = parts_of(term)
        if head[0] == "$" and head not in _LOGICAL:
            sort = str(self.terms.type_of(parts[0]))
            head = f"zq_{sort[1:]}_{head[1:]}"
            self.symbols[head] = self.type(arrow([sort] * len(parts), self.terms.type_of(term)))
        return call(head, [self.plain(part) for part in parts])
