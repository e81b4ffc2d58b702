"""Simply typed terms in beta-normal, eta-short form."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..logic import BINDERS, Binding, Term, Type, arrow
from ..tptp.arithmetic import COMPARISONS, CONVERSIONS, TESTS
from .rewriting import TooLarge, bound_by, call

CONNECTIVES = frozenset({"~", "&", "|", "=>", "<=>"})
MAX_STEPS = 2_000_000  # for one theory
_BOOLEAN = CONNECTIVES | COMPARISONS | TESTS | {"!", "?", "=", "$=", "$distinct", "$true", "$false"}
_CLOSED: frozenset[str] = frozenset()

Closure = tuple[Term, Any]  # a term, and what its variables stand for


class Terms:
    """The symbols and variables of one theory. Each variable has one type in all of it.

    In a normal term a lambda binds one variable, and no head is "@".
    """

    def __init__(self, symbols: Mapping[str, Type], steps: int = MAX_STEPS) -> None:
        self.types = dict(symbols)
        self.steps = steps
        self.definitions: dict[str, Term] = {}  # closed terms, put in place of these symbols
        self.unfolded: dict[str, None] = {}
        self._uses: Counter[str] = Counter()
        self._free: dict[int, tuple[Term, frozenset[str]]] = {}

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooLarge

    def variable(self, type_: Type) -> Binding:
        self.types[name := f"V{len(self.types)}"] = type_
        return name, type_

    def type_of(self, term: Term) -> Type:
        if isinstance(term, str):
            return self.types.get(term, "$o")
        head = term[0]
        if head in _BOOLEAN:
            return "$o"
        if (type_ := self.types.get(head)) is not None:
            return type_[-1] if len(term) == len(type_) - 1 else (">", *type_[len(term) :])
        self.spend()
        if head == "^":
            return arrow([term[1][0][1]], self.type_of(term[2]))
        if head == "#":
            return str(term[2])
        return CONVERSIONS.get(head) or self.type_of(term[1])

    def free(self, term: Term) -> frozenset[str]:
        if isinstance(term, str):
            return frozenset([term]) if term[0].isupper() else _CLOSED
        if known := self._free.get(id(term)):
            return known[1]
        if term[0] in BINDERS:
            found = self.free(term[2]).difference([name for name, _ in term[1]])
        else:
            found = _CLOSED.union(*[self.free(part) for part in term if term[0] != "#"])
        self.spend(1 + len(found) // 8)
        self._free[id(term)] = term, found  # holding the term keeps its id in use
        return found

    def normal(self, term: Term) -> Term:
        """The normal form, with fresh bound variables."""
        return self._reduce(term, {}, [])

    def _reduce(self, term: Term, scope: dict[str, Any], stack: list[Closure]) -> Term:
        """Krivine's machine: `term` applied to `stack`, whose last item is the first argument.

        `scope` maps a variable to its new name, or to the closure that replaces it.
        """
        while True:
            self.spend()
            head = term if isinstance(term, str) else term[0]
            if head in BINDERS:
                if not stack:
                    return self._bind(term, scope)
                (name, _), *rest = bound_by(term)
                scope = {**scope, name: stack.pop()}
                term = ("^", tuple(rest), term[2]) if rest else term[2]
                continue
            if head == "#":
                return term
            if head == "@":
                stack += [(part, scope) for part in term[:1:-1]]
                term = term[1]
                continue
            value: Any = scope.get(head, head)
            if head in self.definitions:
                self.unfolded[head] = None
                value = self.definitions[head], {}
            arguments = () if isinstance(term, str) else term[1:]
            if isinstance(value, str):
                if value is not head:
                    self._uses[value] += 1
                reduced = [self._reduce(part, scope, []) for part in arguments]
                if stack:
                    reduced += [self._reduce(*closure, []) for closure in reversed(stack)]
                return call(value, reduced)
            stack += [(part, scope) for part in reversed(arguments)]
            term, scope = value

    def _bind(self, term: Term, scope: dict[str, Any]) -> Term:
        self.spend(len(scope) // 64)
        scope, bound = dict(scope), []
        for name, type_ in bound_by(term):
            bound.append(self.variable(type_))
            scope[name] = bound[-1][0]
        body = self._reduce(term[2], scope, [])
        if term[0] != "^":
            if body[0] == term[0]:
                return (term[0], (*bound, *body[1]), body[2])
            return (term[0], tuple(bound), body)
        for binding in reversed(bound):
            if ends_in(body, binding[0]) and self._uses[binding[0]] == 1:
                body = call(body[0], body[1:-1])
            else:
                body = ("^", (binding,), body)
        return body


def ends_in(term: Term, variable: str) -> bool:
    """Is this a symbol or a variable, applied last to `variable`?"""
    return isinstance(term, tuple) and term[-1] == variable and term[0][0].isalpha()
