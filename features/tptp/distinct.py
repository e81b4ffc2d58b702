"""Say that n terms differ in size n log n, not n²: by the bits of their positions."""

from collections.abc import Sequence

from ..logic import Term, Type, applied, arrow, equal
from .lifting import Lifter, symbol_of


def bits(terms: Sequence[Term]) -> range:
    return range(len(terms).bit_length())


def marked(terms: Sequence[Term], bit: int, predicate: Term) -> Term:
    """`predicate` holds of just those terms whose position has this bit."""
    atoms = [applied(predicate, [term]) for term in terms]
    return ("&", *[atom if i >> bit & 1 else ("~", atom) for i, atom in enumerate(atoms)])


def wide(checker: Lifter, terms: Sequence[Term], type_: Type) -> Term:
    """A new atom that holds exactly if the terms differ.

    If it holds, new predicates mark the terms apart. If not, some value equals a term on each
    side of some bit.
    """
    captured = checker.captured(("$distinct", *terms))
    holds, value = checker.lift(captured, "$o"), checker.variable(type_)
    marks, clashes = [], []
    for bit in bits(terms):
        marks.append(marked(terms, bit, checker.lift(captured, arrow([type_], "$o"))))
        sides: tuple[list[Term], list[Term]] = [], []
        for i, term in enumerate(terms):
            sides[i >> bit & 1].append(equal(value[0], term, type_))
        if sides[1]:
            clashes.append(("&", *[("|", *side) if side[1:] else side[0] for side in sides]))
    axiom = ("&", ("=>", holds, ("&", *marks)), ("|", holds, ("?", (value,), ("|", *clashes))))
    checker.axioms[symbol_of(holds)] = ("!", tuple(captured), axiom) if captured else axiom
    return holds
