"""Lift local definitions to the top: $let, and whatever else gets a symbol of its own.

That keeps the formula's size linear, as substitution would not.
"""

from collections.abc import Mapping, Sequence
from typing import TypeGuard

from ..logic import BINDERS, Binding, Definition, Term, Type, applied, arrow, subterms, unarrow
from ..source import Fault
from . import names
from .checker import Checker, Typed
from .types import first_token, projection, tuple_sort, uncurry

LONG = 50_000  # characters of a formula, past which its chains are flattened
MAX_CAPTURED = 1_000_000  # variables, over all the lifted symbols of a formula


class Lifter(Checker):
    def __init__(self, language: str, text: str, declared: Mapping[str, Type]) -> None:
        super().__init__(language, declared)
        self.text = text
        self.flattens = len(text) > LONG
        self.stem = ""
        self.captures = 0

    def define(self, bound: Sequence[Binding], body: Term, type_: Type) -> Term:
        """Name `body`, a function of `bound`; returns the name, applied to what it captures."""
        arguments, result = unarrow(type_)
        rest = [self.variable(argument) for argument in arguments]
        extra = [name for name, _ in rest]
        if body[0] == "$ite":
            body = ("$ite", body[1], applied(body[2], extra), applied(body[3], extra))
        else:
            body = applied(body, extra)
        bound = (*bound, *rest)
        captured = self.captured(body, bound)
        head = self.lift(captured, arrow([kind for _, kind in bound], result))
        self.definitions[symbol_of(head)] = Definition((*captured, *bound), result, body)
        return head

    def captured(self, body: Term, own: Sequence[Binding] = ()) -> list[Binding]:
        """The type variables in scope, then the other variables free in `body`."""
        parts = list(subterms(body))
        inner = {binding[0] for part in parts if part[0] in BINDERS for binding in part[1]}
        heads = {symbol_of(part) for part in parts} - inner - {name for name, _ in own}
        free = [(name, self.variables[name]) for name in sorted(heads) if name in self.variables]
        return self.type_variables + free

    def lift(self, captured: Sequence[Binding], type_: Type) -> Term:
        """A new symbol, applied to the captured variables."""
        self.captures += len(captured)
        if self.captures > MAX_CAPTURED:
            raise Fault(f"the local terms depend on more than {MAX_CAPTURED:,} variables in all")
        self.stem = self.stem or names.fresh("local", (self.language, self.text))
        name = f"{self.stem}_{len(self.signature)}"
        types = tuple(variable for variable, kind in captured if kind == "$tType")
        type_ = arrow([kind for _, kind in captured[len(types) :]], type_)
        self.signature[name] = ("!>", types, type_) if types else type_
        return applied(name, [(":", v) if kind == "$tType" else v for v, kind in captured])

    def let(self, typings: Term, equations: Term, body: Term, hint: Type | None) -> Typed:
        """The definitions are simultaneous, and not recursive."""
        types: dict[str, Type] = {}
        for typing in _listed(typings):
            if typing[0] != ":" or not isinstance(typing[1], str) or not names.is_word(typing[1]):
                raise Fault("expected 'name: type' in $let", first_token(typing), "SyntaxError")
            types[names.symbol(typing[1])] = self.type(typing[2])
        lifted: list[tuple[str, Term]] = []
        for equation in _listed(equations):
            if equation[0] != ":=":
                message = "expected 'name := value' in $let"
                raise Fault(message, first_token(equation), "SyntaxError")
            read = self.local_tuple if equation[1][0] == "[" else self.local_symbol
            lifted += read(equation[1], equation[2], types)
        if sorted(name for name, _ in lifted) != sorted(types):
            raise Fault("a $let defines each of its symbols once", first_token(typings))
        return self.within({name: (term, types[name]) for name, term in lifted}, body, hint)

    def untyped_let(self, equation: Term, body: Term, hint: Type | None) -> Typed:
        """name = term, or name <=> formula"""
        name = equation[1] if equation[0] in ("=", "<=>") else None
        if not isinstance(name, str) or name[0].isupper() or not names.is_word(name):
            message = "this older form can define only a constant; use $let"
            raise Fault(message, first_token(equation))
        value, type_ = (
            self.infer(equation[2], None)
            if equation[0] == "="
            else (self.term(equation[2], "$o"), "$o")
        )
        return self.within({names.symbol(name): (self.define((), value, type_), type_)}, body, hint)

    def within(self, local: Mapping[str, Typed], body: Term, hint: Type | None) -> Typed:
        hidden = {name: self.lets[name] for name in local if name in self.lets}
        self.lets |= local
        self.seen.clear()
        typed = self.infer(body, hint)
        for name in local:
            del self.lets[name]
        self.lets |= hidden
        return typed

    def local_symbol(
        self, left: Term, right: Term, types: Mapping[str, Type]
    ) -> list[tuple[str, Term]]:
        """f(X,Y) := right"""
        head, trees = (
            uncurry(left) if left[0] == "@" or isinstance(left, str) else (left[0], left[1:])
        )
        name = _local(head, types)
        wanted, result = unarrow(types[name])
        parameters = {tree: self.scope.get(tree) for tree in trees if _is_variable(tree)}
        if not len(parameters) == len(trees) <= len(wanted):
            raise Fault("a local symbol is defined on distinct variables", first_token(head))
        bound = [self.variable(type_) for type_ in wanted[: len(trees)]]
        self.scope.update(zip(parameters, bound, strict=True))
        rest = arrow(wanted[len(trees) :], result)
        value = self.term(right, rest)
        self.unbind((), parameters)
        return [(name, self.define(bound, value, rest))]

    def local_tuple(
        self, left: Term, right: Term, types: Mapping[str, Type]
    ) -> list[tuple[str, Term]]:
        """[a,b] := right"""
        parts = [_local(part, types) for part in left[1:]]
        sort = tuple_sort([types[name] for name in parts])
        value = self.define((), self.term(right, sort), sort)
        return [(name, (projection(sort, i), value)) for i, name in enumerate(parts)]


def symbol_of(term: Term) -> str:
    return term if isinstance(term, str) else str(term[0])


def _listed(tree: Term) -> Sequence[Term]:
    return tree[1:] if tree[0] == "[" else (tree,)


def _is_variable(tree: Term) -> TypeGuard[str]:
    return isinstance(tree, str) and tree[0].isupper()


def _local(tree: Term, types: Mapping[str, Type]) -> str:
    if not isinstance(tree, str) or (name := names.symbol(tree)) not in types:
        raise Fault("this is not a symbol that the $let declares", first_token(tree))
    return name
