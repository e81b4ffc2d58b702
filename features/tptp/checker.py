"""Type-check a parsed formula, and reduce it to the language of `logic`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from ..logic import (
    NUMERIC,
    Binding,
    Definition,
    Formula,
    Term,
    Type,
    arrow,
    instantiate,
    symbol_traits,
    unarrow,
    union,
    value_traits,
)
from ..source import Fault
from ..traits import Trait
from . import names
from .types import first_token, read_type, show

Typed = tuple[Term, Type]
Shadowed = dict[str, Binding | None]

_JUNCTIONS = frozenset({"&", "|", "=>", "<=>", "~"})
_NEGATED = {"<~>": "<=>", "~|": "|", "~&": "&", "!=": "="}


class Checker(ABC):
    """Connectives, quantifiers and the user's symbols. One instance checks one formula."""

    def __init__(self, language: str, declared: Mapping[str, Type]) -> None:
        self.language, self.declared = language, declared
        self.signature: dict[str, Type] = {}
        self.traits: set[Trait] = set()
        self.definitions: dict[str, Definition] = {}
        self.axioms: dict[str, Term] = {}
        self.scope: dict[str, Binding] = {}
        self.variables: dict[str, Type] = {}  # all bound so far, under our names
        self.free: list[Binding] | None = [] if language == "cnf" else None
        self.lets: dict[str, Typed] = {}

    def check(self, tree: Term) -> Formula:
        term = self.term(tree, "$o")
        if self.free:
            term = ("!", tuple(self.free), term)
        if self.variables:
            self.traits.add(Trait.QUANTIFIED)
        self.traits.update(map(symbol_traits, set(self.signature.values())))
        self.traits.update(map(value_traits, set(self.variables.values())))
        return Formula(term, self.signature, union(self.traits), self.definitions, self.axioms, {})

    def term(self, tree: Term, expected: Type) -> Term:
        term, found = self.infer(tree, expected)
        if found != expected:
            raise Fault(
                f"type error: expected {show(expected)}, found {show(found)}", first_token(tree)
            )
        return term

    def infer(self, tree: Term, hint: Type | None) -> Typed:
        """`hint` is the type that the context wants. It settles undeclared symbols and numerals."""
        if isinstance(tree, str):
            return self.scope.get(tree) or self.apply(tree, (), hint)
        head = tree[0]
        if head[0].isalpha() or head[0] == "'":
            return self.apply(head, tree[1:], hint)
        if head in _JUNCTIONS:
            return (head, *[self.term(part, "$o") for part in tree[1:]]), "$o"
        if head in ("!", "?"):
            bound, shadowed = self.bind(tree[1])
            body = self.term(tree[2], "$o")
            self.unbind(shadowed)
            return (head, bound, body), "$o"
        if head == "=":
            return self.equation(tree[1], tree[2]), "$o"
        if head in _NEGATED:
            return ("~", self.term((_NEGATED[head], *tree[1:]), "$o")), "$o"
        if head == "<=":
            return self.infer(("=>", tree[2], tree[1]), hint)
        if head == "@" and self.language == "thf":
            return self.application(tree[1], tree[2:], hint)
        if head[0] == "$":
            return self.apply(head, tree[1:], hint)
        return self.special(tree, hint)

    def equation(self, first: Term, second: Term) -> Term:
        left, type_ = self.infer(first, None)
        right = self.term(second, type_)
        if type_ == "$o":
            return ("<=>", left, right)
        if type_ == "$tType":
            raise Fault("types cannot be compared", first_token(first))
        return ("$=" if type_ in NUMERIC else "=", left, right)

    def application(self, function: Term, trees: Sequence[Term], hint: Type | None) -> Typed:
        while function[0] == "@" and isinstance(function, tuple):
            function, trees = function[1], (*function[2:], *trees)
        if isinstance(function, str):
            return self.apply(function, trees, hint)
        if function[0] == "()":
            return self.connective(function[1], trees, hint)
        return self.call(*self.infer(function, None), trees, first_token(function))

    def apply(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        if token[0].isupper():
            return self.call(*(self.scope.get(token) or self.unbound(token)), trees, token)
        if not (token[0].islower() or token[0] == "'"):
            return self.defined(token, trees, hint)
        name = names.symbol(token)
        if name in self.lets:
            return self.call(*self.lets[name], trees, token)
        if (type_ := self.declared.get(name)) is not None:
            self.signature[name] = type_
            return self.call(name, type_, trees, token)
        if self.language == "thf":
            raise Fault("this symbol is not declared", token)
        result = "$o" if hint == "$o" else "$i"
        type_ = (">", *["$i"] * len(trees), result) if trees else result
        if (earlier := self.signature.setdefault(name, type_)) != type_:
            raise clash(token, earlier, type_)
        return ((name, *[self.term(tree, "$i") for tree in trees]) if trees else name), result

    def call(self, head: Term, type_: Type, trees: Sequence[Term], token: str) -> Typed:
        arguments: list[Term] = []
        if type_[0] == "!>":
            count = len(type_[1])
            if len(trees) < count:
                raise Fault(f"type error: this symbol takes {count} type arguments", token)
            values = [self.type(tree) for tree in trees[:count]]
            self.traits.update(map(value_traits, values))
            arguments, trees = [(":", value) for value in values], trees[count:]
            type_ = instantiate(type_[2], dict(zip(type_[1], values, strict=True)))
        wanted, result = unarrow(type_)
        if len(trees) != len(wanted):
            if len(trees) > len(wanted) or self.language != "thf":
                message = f"type error: this takes {len(wanted)} arguments, not {len(trees)}"
                raise Fault(message, token)
            self.traits.add(Trait.HIGHER_ORDER)
            result = arrow(wanted[len(trees) :], result)
        arguments += [self.term(tree, wanted[i]) for i, tree in enumerate(trees)]
        return applied(head, arguments), result

    def unbound(self, token: str) -> Binding:
        if self.free is None:
            raise Fault("this variable is not quantified", token)
        self.scope[token] = binding = self.variable("$i")
        self.free.append(binding)
        return binding

    def variable(self, type_: Type) -> Binding:
        name = f"X{len(self.variables)}"
        self.variables[name] = type_
        return name, type_

    def bind(self, variables: Sequence[tuple[str, Any]]) -> tuple[tuple[Binding, ...], Shadowed]:
        """Bring variables into scope; returns them, and what they hide."""
        bound: list[Binding] = []
        shadowed: Shadowed = {}
        for token, tree in variables:
            bound.append(self.variable("$i" if tree is None else self.type(tree)))
            shadowed.setdefault(token, self.scope.get(token))
            self.scope[token] = bound[-1]
        return tuple(bound), shadowed

    def unbind(self, shadowed: Shadowed) -> None:
        for token, binding in shadowed.items():
            if binding:
                self.scope[token] = binding
            else:
                del self.scope[token]

    def type(self, tree: Term) -> Type:
        return read_type(tree, self.scope, self.kind_of)

    def kind_of(self, sort: str) -> Type | None:
        if (kind := self.declared.get(sort)) is not None:
            self.signature[sort] = kind
        return kind

    @abstractmethod
    def defined(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        """A number, distinct object or $word."""

    @abstractmethod
    def connective(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        """A connective used as a term."""

    @abstractmethod
    def special(self, tree: tuple[Any, ...], hint: Type | None) -> Typed:
        """A lambda, choice or tuple."""


def applied(head: Term, arguments: Sequence[Term]) -> Term:
    if not arguments:
        return head
    if isinstance(head, str):
        return (head, *arguments)
    return (*head, *arguments) if head[0][0].isalpha() else ("@", head, *arguments)


def clash(token: str, earlier: Type, now: Type) -> Fault:
    return Fault(f"type error: this symbol is used as {show(now)} and as {show(earlier)}", token)
