"""SMT-LIB terms over Booleans, integers, reals and declared sorts, as TPTP text.

The translation is exact. In both languages div and mod are Euclidean, and dividing by zero gives
an unspecified function of the dividend, one for each operation.

Text is kept as nested lists of pieces and joined once, so deep terms take linear time.
"""

import re
from collections.abc import Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from ..source import MAX_DIGITS
from ..tptp.names import fresh
from .expressions import Expression, canonical, is_symbol

Text = Expression
BOOL, INT, REAL = "$o", "$int", "$real"

_COMPARISONS = {"<": "$less", "<=": "$lesseq", ">": "$greater", ">=": "$greatereq"}
# The operation, the sort of its operands, and its result.
_UNARY = {
    "not": ("~ ", BOOL, BOOL),
    "to_real": ("$to_real", REAL, REAL),
    "to_int": ("$to_int", REAL, INT),
    "is_int": ("$is_int", REAL, BOOL),
}
_DIVISIONS = {"/": ("$quotient", REAL), "div": ("$quotient_e", INT), "mod": ("$remainder_e", INT)}
_MOST_OPERANDS = 500  # of a division, which nests, and of distinct, which is spelt out in pairs


class Foreign(Exception):
    """It uses another theory, or is ill-formed. cvc5 can tell which."""


class Typed(NamedTuple):
    text: Text
    sort: str


class Symbol(NamedTuple):
    name: str  # in TPTP
    arguments: tuple[str, ...]
    result: str


def require(condition: object) -> None:
    if not condition:
        raise Foreign


def tptp_name(kind: str, symbol: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_]+", symbol)
    return f"{kind}_{symbol}" if plain else f"{kind}x{symbol.encode().hex()}"


def call(head: str, arguments: Sequence[Text]) -> Text:
    return [head, _joined(",", arguments)] if arguments else head


def equation(left: Text, right: Text, sort: str) -> Text:
    return _joined(" <=> " if sort == BOOL else " = ", [left, right])


def quantified(binder: str, variables: Sequence[Typed], body: Text) -> Text:
    bound = ",".join(f"{name}: {sort}" for name, sort in variables)
    return [f"({binder} [{bound}] : ", body, ")"] if variables else body


class Terms:
    """Checks and translates terms, given the sorts and symbols declared so far."""

    def __init__(self, numerals: str) -> None:
        self.sorts = {"Bool": BOOL, "Int": INT, "Real": REAL}
        self.arities: dict[str, str] = {}  # of the declared sorts, as numerals
        self.instances: dict[str, None] = {}  # each is a sort of its own in TPTP
        self.symbols: dict[str, Symbol | None] = {}  # None if foreign
        self.used: set[str] = set()  # symbols, by their TPTP names
        self._numerals = numerals  # their sort
        self._scope: dict[str, list[Typed]] = {}
        self._fresh = count()

    def sort(self, expression: Expression) -> str:
        if isinstance(expression, str) and (sort := self.sorts.get(canonical(expression))):
            return sort
        require(expression)
        head, *parts = [expression] if isinstance(expression, str) else expression
        require(isinstance(head, str) and self.arities.get(canonical(head)) == str(len(parts)))
        sort = tptp_name("t", canonical(head))
        if parts:
            sort = "i" + fresh("sort", (sort, *map(self.sort, parts)))
        self.instances[sort] = None
        return sort

    def variables(self, bindings: Expression) -> dict[str, Typed]:
        pairs = _pairs(bindings)
        return {name: Typed(f"X{next(self._fresh)}", self.sort(pairs[name])) for name in pairs}

    def within(self, bound: dict[str, Typed], body: Expression) -> Typed:
        for name, value in bound.items():
            self._scope.setdefault(name, []).append(value)
        try:
            return self.term(body)
        finally:
            for name in bound:
                self._scope[name].pop()

    def term(self, term: Expression) -> Typed:
        if isinstance(term, str):
            return self._number(term) if term[0].isdigit() else self._apply(canonical(term), [])
        require(len(term) > 1 and isinstance(head := term[0], str))
        if head == "!":
            return self.term(term[1])
        if head not in ("let", "forall", "exists"):
            return self._apply(canonical(head), [self.term(part) for part in term[1:]])
        require(len(term) == 3 and term[1])
        if head == "let":
            values = {name: self.term(value) for name, value in _pairs(term[1]).items()}
            local, shared = self._share(list(values.values()))
            body = self.within(dict(zip(values, shared, strict=True)), term[2])
            return Typed(_let(local, body.text), body.sort)
        bound = self.variables(term[1])
        matrix = fit(self.within(bound, term[2]), BOOL)
        return Typed(quantified("!" if head == "forall" else "?", [*bound.values()], matrix), BOOL)

    def _number(self, token: str) -> Typed:
        require(len(token) < MAX_DIGITS - 2)
        if "." in token:
            return Typed(token, REAL)
        return Typed(fit(Typed(token, INT), self._numerals), self._numerals)

    def _apply(self, name: str, operands: list[Typed]) -> Typed:
        if values := self._scope.get(name):
            require(not operands)
            return values[-1]
        if name in self.symbols:
            if not (symbol := self.symbols[name]) or len(operands) != len(symbol.arguments):
                raise Foreign
            self.used.add(symbol.name)
            arguments = [*map(fit, operands, symbol.arguments, strict=True)]
            return Typed(call(symbol.name, arguments), symbol.result)
        if not operands:
            require(name in ("true", "false"))
            return Typed("$" + name, BOOL)
        if name in _UNARY:
            require(len(operands) == 1)
            operation, wanted, result = _UNARY[name]
            return Typed(["(", call(operation, [fit(operands[0], wanted)]), ")"], result)
        if name in ("and", "or", "=>", "xor"):
            return Typed(_connective(name, [fit(each, BOOL) for each in operands]), BOOL)
        if name in ("=", "distinct", *_COMPARISONS):
            return Typed(self._relation(name, operands), BOOL)
        if name == "ite":
            require(len(operands) == 3)
            branches, sort = _alike(operands[1:])
            return Typed(call("$ite", [fit(operands[0], BOOL), *branches]), sort)
        return _arithmetic(name, operands)

    def _relation(self, name: str, operands: list[Typed]) -> Text:
        require(len(operands) > 1)
        chained = len(operands) > 2 and name != "distinct"
        local, operands = self._share(operands) if chained else ([], operands)
        texts, sort = _alike(operands)
        if name == "distinct":
            require(len(texts) <= _MOST_OPERANDS)
            if len(texts) == 2:
                return ["(~ ", equation(texts[0], texts[1], sort), ")"]
            return "$false" if sort == BOOL else call("$distinct", texts)
        if name == "=":
            links = [equation(left, right, sort) for left, right in pairwise(texts)]
        else:
            require(sort in (INT, REAL))
            links = [call(_COMPARISONS[name], pair) for pair in pairwise(texts)]
        return _let(local, _joined(" & ", links))

    def _share(self, values: list[Typed]) -> tuple[list[tuple[str, Typed]], list[Typed]]:
        """Name the compound values; returns the names' meanings, and what stands for each value."""
        local, shared = [], []
        for value in values:
            if not isinstance(value.text, str):
                local.append((name := f"v{next(self._fresh)}", value))
                value = Typed(name, value.sort)
            shared.append(value)
        return local, shared


def fit(value: Typed, sort: str) -> Text:
    """An integer may stand for a real."""
    if value.sort == sort:
        return value.text
    require((value.sort, sort) == (INT, REAL))
    numeral = isinstance(value.text, str) and value.text.isdigit()
    return f"{value.text}.0" if numeral else call("$to_real", [value.text])


def _alike(values: list[Typed]) -> tuple[list[Text], str]:
    sort = REAL if any(value.sort == REAL for value in values) else values[0].sort
    return [fit(value, sort) for value in values], sort


def _connective(name: str, texts: list[Text]) -> Text:
    if name in ("and", "or"):
        return _joined(" & " if name == "and" else " | ", texts)
    require(len(texts) > 1)
    if name == "=>":
        return _joined(" => ", [_joined(" & ", texts[:-1]), texts[-1]])
    return _balanced("", " <~> ", texts)


def _arithmetic(name: str, operands: list[Typed]) -> Typed:
    if name in _DIVISIONS:
        require(2 <= len(operands) <= (2 if name == "mod" else _MOST_OPERANDS))
        operation, sort = _DIVISIONS[name]
        text, *divisors = [fit(each, sort) for each in operands]
        for divisor in divisors:
            text = call(operation, [text, divisor])
        return Typed(text, sort)
    texts, sort = _alike(operands)
    require(sort in (INT, REAL))
    if name in ("+", "*"):
        return Typed(_balanced("$sum" if name == "+" else "$product", ",", texts), sort)
    if name == "-" and len(texts) > 1:
        return Typed(call("$difference", [texts[0], _balanced("$sum", ",", texts[1:])]), sort)
    require(name in ("-", "abs") and len(texts) == 1)
    return Typed(call("$uminus" if name == "-" else "$abs", texts), sort)


def _balanced(head: str, separator: str, texts: list[Text]) -> Text:
    """Fold an associative operation into a shallow tree."""
    if not (half := len(texts) // 2):
        return texts[0]
    halves = [_balanced(head, separator, part) for part in (texts[:half], texts[half:])]
    return [head, _joined(separator, halves)]


def _let(local: list[tuple[str, Typed]], body: Text) -> Text:
    if not local:
        return body
    typings = ",".join(f"{name}: {value.sort}" for name, value in local)
    equations = _joined(",", [[name, " := ", value.text] for name, value in local], "[]")
    return call("$let", [f"[{typings}]", equations, body])


def _joined(separator: str, texts: Sequence[Text], brackets: str = "()") -> Text:
    pieces: list[Any] = [piece for text in texts for piece in (separator, text)]
    return [brackets[0], *pieces[1:], brackets[1]]


def _pairs(bindings: Expression) -> dict[str, Expression]:
    require(isinstance(bindings, list))
    require(all(isinstance(b, list) and len(b) == 2 and is_symbol(b[0]) for b in bindings))
    pairs = {canonical(binding[0]): binding[1] for binding in bindings}
    require(len(pairs) == len(bindings))
    return pairs
