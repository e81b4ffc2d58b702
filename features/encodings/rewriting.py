"""What the encodings share: building terms, and making a theory of rewritten ones."""

from collections.abc import Iterable, Sequence
from typing import cast

from ..logic import Binding, Formula, Term, Type, sorts_in, symbol_traits
from ..theory import Entry, Theory
from ..tptp.printer import defining_axiom
from ..traits import Trait

Stated = tuple[str, str, Term]  # an entry's name, role and term


class TooLarge(Exception):
    """The encoding would outgrow its bounds, so it does not apply."""


def support(theory: Theory) -> dict[str, Term]:
    """The axioms that give our own symbols their meaning. Proofs need not cite them."""
    return {
        name: defining_axiom(name, each) for name, each in theory.definitions.items()
    } | theory.axioms


def rebuild(
    old: Theory,
    stated: Iterable[Stated],
    axioms: dict[str, Term],
    symbols: dict[str, Type],
    traits: Trait,
    sorts: dict[str, int] | None = None,
) -> Theory:
    """A theory without definitions. Its entries keep their names, so that proofs cite them."""
    sorts = dict(old.sorts if sorts is None else sorts)
    for type_ in dict.fromkeys(symbols.values()):
        sorts.update(sorts_in(type_))
        traits |= symbol_traits(type_)
    if traits & Trait.RATIONALS:  # new axioms and instances may range over them
        traits |= Trait.RATIONAL_VARIABLES | Trait.RATIONAL_SYMBOLS
    entries = [
        Entry(name, role, Formula(term, symbols, traits, {}, {}, {})) for name, role, term in stated
    ]
    return Theory(entries, sorts, symbols, {}, axioms, traits)


def forall(bound: Sequence[Binding], body: Term) -> Term:
    return ("!", tuple(bound), body) if bound else body


def conjunction(parts: Sequence[Term]) -> Term:
    return ("&", *parts) if len(parts) > 1 else parts[0] if parts else "$true"


def parts_of(term: Term) -> tuple[str, tuple[Term, ...]]:
    """The head and the arguments of a term that is no binder."""
    return (term, ()) if isinstance(term, str) else (term[0], term[1:])


def bound_by(binder: Term) -> tuple[Binding, ...]:
    return cast(tuple[Binding, ...], binder[1])


def call(head: str, arguments: Sequence[Term]) -> Term:
    return (head, *arguments) if arguments else head
