"""Type-check a parsed formula, and reduce it to the language of `logic`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..logic import (
    Binding,
    Definition,
    Formula,
    Term,
    Type,
    applied,
    arrow,
    equal,
    instantiate,
    sorts_in,
    symbol_traits,
    unarrow,
    union,
    value_traits,
)
from ..source import Fault
from ..traits import Trait
from . import names
from .types import TUPLE, first_token, read_type, show, uncurry

Typed = tuple[Term, Type]
Shape = tuple[str, tuple[Type, ...], Type]  # our name, the arguments' types, and the result
Shadowed = dict[str, Binding | None]

_JUNCTIONS = frozenset({"&", "|", "=>", "<=>", "~"})
_NEGATED = {"<~>": "<=>", "~|": "|", "~&": "&", "!=": "="}


class Checker(ABC):
    """Connectives, quantifiers and the user's symbols. One instance checks one formula."""

    flattens = False  # provers take quadratic time over a long chain of nested connectives

    def __init__(self, language: str, declared: Mapping[str, Type]) -> None:
        self.language, self.declared = language, declared
        self.signature: dict[str, Type] = {}
        self.traits: set[Trait] = set()
        self.definitions: dict[str, Definition] = {}
        self.axioms: dict[str, Term] = {}
        self.scope: dict[str, Binding] = {}
        self.variables: dict[str, Type] = {}  # all bound so far, under our names
        self.free: list[Binding] | None = [] if language == "cnf" else None
        self.type_variables: list[Binding] = []  # those around the current term, hidden or not
        self.lets: dict[str, Typed] = {}
        self.seen: dict[str, Shape] = {}  # the monomorphic symbols met so far, by token

    def check(self, tree: Term) -> Formula:
        term = self.term(tree, "$o")
        if self.free:
            term = ("!", tuple(self.free), term)
        if self.variables:
            self.traits.add(Trait.QUANTIFIED)
        self.traits.update(map(symbol_traits, set(self.signature.values())))
        self.traits.update(map(value_traits, set(self.variables.values())))
        traits = union(self.traits)
        if Trait.RATIONALS in traits and any(
            unarrow(type_)[1] == "$rat" and name not in self.definitions
            for name, type_ in self.signature.items()
        ):
            traits |= Trait.RATIONAL_SYMBOLS
        return Formula(term, self.signature, traits, self.definitions, self.axioms, {})

    def term(self, tree: Term, expected: Type) -> Term:
        term, found = self.infer(tree, expected)
        if found != expected:
            raise Fault(
                f"type error: expected {show(expected)}, found {show(found)}", first_token(tree)
            )
        return term

    def arguments(self, head: str, trees: Sequence[Term], wanted: Sequence[Type]) -> Term:
        """`head` on `trees`. Most time is spent here, so variables and known symbols go first."""
        parts: list[Term] = [head]
        at = 0
        for tree in trees:
            expected = wanted[at]
            at += 1
            if isinstance(tree, str):
                if (bound := self.scope.get(tree)) and bound[1] == expected:
                    parts.append(bound[0])
                    continue
                if (seen := self.seen.get(tree)) and seen[2] == expected and not seen[1]:
                    parts.append(seen[0])
                    continue
            else:
                seen = self.seen.get(tree[0])
                if seen and seen[2] == expected and len(seen[1]) == len(tree) - 1:
                    parts.append(self.arguments(seen[0], tree[1:], seen[1]))
                    continue
            parts.append(self.term(tree, expected))
        return tuple(parts) if trees else head

    def infer(self, tree: Term, hint: Type | None) -> Typed:
        """`hint` is the type that the context wants. It settles undeclared symbols and numerals."""
        if isinstance(tree, str):
            if (bound := self.scope.get(tree)) and bound[1] == "$tType":
                raise Fault("type error: a type stands where a term is expected", tree)
            return bound or self.apply(tree, (), hint)
        head = tree[0]
        if head in _JUNCTIONS:
            if self.flattens:
                tree = _flattened(tree)
            return self.arguments(head, tree[1:], ("$o",) * len(tree)), "$o"
        if head == "@" and self.language == "thf":
            return self.application(tree, hint)
        if head[0].isalpha() or head[0] in "'$":
            return self.apply(head, tree[1:], hint)
        if head in ("!", "?"):
            variables, shadowed = self.bind(tree[1])
            body = self.term(tree[2], "$o")
            self.unbind(variables, shadowed)
            if any(kind == "$rat" for _, kind in variables):
                self.traits.add(Trait.RATIONAL_VARIABLES)
            return (head, variables, body), "$o"
        if head == "=":
            left, type_ = self.infer(tree[1], None)
            return equal(left, self.term(tree[2], type_), type_), "$o"
        if head in _NEGATED:
            return ("~", self.term((_NEGATED[head], *tree[1:]), "$o")), "$o"
        if head == "<=":
            return self.infer(("=>", tree[2], tree[1]), hint)
        return self.special(tree, hint)

    def application(self, tree: tuple[Any, ...], hint: Type | None) -> Typed:
        function, trees = (tree[1], tree[2:]) if tree[1][0] != "@" else uncurry(tree)
        if isinstance(function, str):
            return self.apply(function, trees, hint)
        if function[0] == "()":
            return self.connective(function[1], trees, hint)
        return self.call(*self.infer(function, None), trees, function)

    def apply(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        seen = self.seen.get(token)
        if seen and len(seen[1]) == len(trees) and (seen[2] == "$o") == (hint == "$o"):
            return self.arguments(seen[0], trees, seen[1]), seen[2]
        if token[0].isupper():
            return self.call(*(self.scope.get(token) or self.unbound(token)), trees, token)
        if not names.is_word(token):
            return self.defined(token, trees, hint)
        name = names.symbol(token)
        if name in self.lets:
            return self.call(*self.lets[name], trees, token)
        if (type_ := self.declared.get(name)) is not None:
            self.signature[name] = type_
            wanted, result = unarrow(type_)
            if type_[0] == "!>" or len(wanted) != len(trees):
                return self.call(name, type_, trees, token)
        elif self.language == "thf":
            raise Fault("this symbol is not declared", token)
        else:
            type_, wanted, result = _untyped(len(trees), hint == "$o")
            if (earlier := self.signature.setdefault(name, type_)) != type_:
                raise clash(token, earlier, type_)
        self.seen[token] = name, wanted, result
        return self.arguments(name, trees, wanted), result

    def call(self, head: Term, type_: Type, trees: Sequence[Term], at: Term) -> Typed:
        """`at` is the head as it was written."""
        arguments: list[Term] = []
        if type_[0] == "!>":
            count = len(type_[1])
            if len(trees) < count:
                raise Fault(
                    f"type error: this symbol takes {count} type arguments", first_token(at)
                )
            values = [self.type(tree) for tree in trees[:count]]
            self.traits.update(map(value_traits, values))
            arguments, trees = [(":", value) for value in values], trees[count:]
            type_ = instantiate(type_[2], dict(zip(type_[1], values, strict=True)))
        wanted, result = unarrow(type_)
        if len(trees) != len(wanted):
            if len(trees) > len(wanted) or self.language != "thf":
                message = f"type error: this takes {len(wanted)} arguments, not {len(trees)}"
                raise Fault(message, first_token(at))
            self.traits.add(Trait.HIGHER_ORDER)
            result = arrow(wanted[len(trees) :], result)
        arguments += self.arguments("", trees, wanted)[1:]
        return applied(head, arguments), result

    def unbound(self, token: str) -> Binding:
        if self.free is None:
            raise Fault("this variable is not quantified", token)
        self.scope[token] = binding = self.variable("$i")
        self.free.append(binding)
        return binding

    def variable(self, type_: Type) -> Binding:
        binding = _binding(len(self.variables), type_)
        self.variables[binding[0]] = type_
        return binding

    def bind(self, variables: Sequence[tuple[str, Any]]) -> tuple[tuple[Binding, ...], Shadowed]:
        """Bring variables into scope; returns them, and what they hide."""
        bound: list[Binding] = []
        shadowed: Shadowed = {}
        for token, tree in variables:
            bound.append(self.variable("$i" if tree is None else self.type(tree)))
            shadowed.setdefault(token, self.scope.get(token))
            self.scope[token] = bound[-1]
            if bound[-1][1] == "$tType":
                self.type_variables.append(bound[-1])
        return tuple(bound), shadowed

    def unbind(self, bound: Sequence[Binding], shadowed: Shadowed) -> None:
        if self.type_variables:
            kept = len(self.type_variables) - sum(kind == "$tType" for _, kind in bound)
            del self.type_variables[kept:]
        for token, binding in shadowed.items():
            if binding:
                self.scope[token] = binding
            else:
                del self.scope[token]

    def type(self, tree: Term) -> Type:
        type_ = read_type(tree, self.scope, self.kind_of)
        if not isinstance(tree, str):  # a tuple type has no declaration to name it
            tuples = [sort for sort, _ in sorts_in(type_) if sort.startswith(TUPLE)]
            self.signature |= dict.fromkeys(tuples, "$tType")
        return type_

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


def _flattened(tree: tuple[Any, ...]) -> tuple[Any, ...]:
    """a & (b & c) is a & b & c, and a => (b => c) is (a & b) => c."""
    head, operands = tree[0], []
    if head in ("&", "|"):
        pending = [tree]
        while pending:
            if (part := pending.pop())[0] == head:
                pending += part[:0:-1]
            else:
                operands.append(part)
        return (head, *operands)
    if head == "=>" == tree[2][0]:
        while tree[0] == head:
            operands.append(tree[1])
            tree = tree[2]
        return (head, ("&", *operands), tree)
    return tree


@lru_cache(maxsize=4096)  # shared, since a large problem has millions
def _binding(number: int, type_: Type) -> Binding:
    return f"X{number}", type_


@lru_cache(maxsize=256)
def _untyped(arity: int, predicate: bool) -> tuple[Type, tuple[Type, ...], Type]:
    """The type of an undeclared symbol, whole and in parts."""
    wanted, result = ("$i",) * arity, "$o" if predicate else "$i"
    return arrow(wanted, result), wanted, result


def clash(token: str, earlier: Type, now: Type) -> Fault:
    return Fault(f"type error: this symbol is used as {show(now)} and as {show(earlier)}", token)
