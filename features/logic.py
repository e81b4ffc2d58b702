"""Checked formulas: one small language for every dialect.

    term   X3 | c | $true | $false        variables are upper case, and bound once per formula
           (f, arg...)                    f is a symbol, variable, connective or $operation
           ("@", term, arg...)            any other head
           ("!" | "?" | "^", ((X3, type)...), body)
           ("#", value, sort)             a number
           (":", type)                    a type argument
    type   $i | $o | $int | $rat | $real | $tType | sort | X3
           (constructor, type...) | (">", argument..., result) | ("!>", (X3...), type)

The connectives are ~ & | => <=> $distinct, = and, between numbers, $=. An $ite stands only at
the top of a definition.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from .source import MAX_DEPTH
from .traits import Trait

Term = str | tuple[Any, ...]
Type = str | tuple[Any, ...]
Binding = tuple[str, Type]

BINDERS = frozenset("!?^")
NUMERIC = frozenset({"$int", "$rat", "$real"})

# Walks over terms recurse, a few Python frames per level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_DEPTH))


NO_TRAITS = Trait(0)
_SORT_TRAITS = {
    "$i": NO_TRAITS,
    "$o": Trait.TYPED | Trait.BOOLEAN_TERMS,
    "$int": Trait.TYPED | Trait.INTEGERS,
    "$rat": Trait.TYPED | Trait.RATIONALS,
    "$real": Trait.TYPED | Trait.REALS,
    "$tType": Trait.TYPED | Trait.POLYMORPHIC,
}


class Definition(NamedTuple):
    """A symbol of ours that abbreviates `body`."""

    parameters: tuple[Binding, ...]
    result: Type
    body: Term


class Formula(NamedTuple):
    """A closed, well-typed formula with all that a prover needs to read it."""

    term: Term
    signature: dict[str, Type]  # its symbols, and the sorts that it names
    traits: Trait
    definitions: dict[str, Definition]  # each uses only earlier ones
    axioms: dict[str, Term]  # the meaning of tuples and choice; conservative
    derived: dict[str, Any]  # printings and measures, made when first asked for


def arrow(arguments: Iterable[Type], result: Type) -> Type:
    """The function type, flattened: a > (b > c) is (">", a, b, c)."""
    arguments = tuple(arguments)
    if not arguments:
        return result
    return (">", *arguments, *result[1:]) if result[0] == ">" else (">", *arguments, result)


def unarrow(type_: Type) -> tuple[tuple[Type, ...], Type]:
    return (tuple(type_[1:-1]), type_[-1]) if type_[0] == ">" else ((), type_)


def applied(head: Term, arguments: Sequence[Term]) -> Term:
    if not arguments:
        return head
    if isinstance(head, str):
        return (head, *arguments)
    flat = head[0][0].isalpha() or head[0] == "@"
    return (*head, *arguments) if flat else ("@", head, *arguments)


def equal(left: Term, right: Term, type_: Type) -> Term:
    return ("<=>" if type_ == "$o" else "$=" if type_ in NUMERIC else "=", left, right)


def instantiate(type_: Type, values: Mapping[str, Type]) -> Type:
    if isinstance(type_, str):
        return values.get(type_, type_)
    parts = [instantiate(part, values) for part in type_[1:]]
    return arrow(parts[:-1], parts[-1]) if type_[0] == ">" else (type_[0], *parts)


def sorts_in(type_: Type) -> Iterator[tuple[str, int]]:
    """The declared sorts and constructors in a type, each with its arity."""
    pending = [type_]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            if part[0].islower():
                yield part, 0
        elif part[0] == "!>":
            pending.append(part[2])
        else:
            if part[0] != ">":
                yield part[0], len(part) - 1
            pending.extend(part[1:])


def subterms(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, tuple) and part[0] not in "#:":
            pending.extend(part[2:] if part[0] in BINDERS else part[1:])


@lru_cache(maxsize=4096)
def value_traits(type_: Type) -> Trait:
    """What it takes to have variables or arguments of this type."""
    if isinstance(type_, str):
        return _SORT_TRAITS.get(type_, Trait.TYPED)
    traits = Trait.TYPED | (Trait.HIGHER_ORDER if type_[0] == ">" else Trait.POLYMORPHIC)
    for part in type_[1:]:
        traits |= value_traits(part)
    return traits


@lru_cache(maxsize=4096)
def symbol_traits(type_: Type) -> Trait:
    """What it takes to declare a symbol of this type."""
    if type_[0] == "!>":
        return Trait.TYPED | Trait.POLYMORPHIC | symbol_traits(type_[2])
    arguments, result = unarrow(type_)
    if result == "$tType":
        return value_traits(result) if arguments else Trait.TYPED
    traits = NO_TRAITS if result == "$o" else value_traits(result)
    for argument in arguments:
        traits |= value_traits(argument) | Trait.FUNCTIONS
    return traits


def union(traits: Iterable[Trait]) -> Trait:
    return _trait(reduce(int.__or__, traits, 0))


_trait = lru_cache(maxsize=None)(Trait)  # making and joining flags is slow
