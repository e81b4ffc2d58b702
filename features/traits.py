"""The parts of logic that a formula uses, and so that its prover must know."""

from enum import IntFlag, auto


class Trait(IntFlag):
    TYPED = auto()
    BOOLEAN_TERMS = auto()
    HIGHER_ORDER = auto()
    POLYMORPHIC = auto()
    INTEGERS = auto()
    RATIONALS = auto()
    REALS = auto()
    NONLINEAR = auto()
    IRRATIONALS = auto()  # tells the rationals from the reals
    QUANTIFIED = auto()
    FUNCTIONS = auto()  # uninterpreted symbols with arguments
    RATIONAL_VARIABLES = auto()  # quantifies over the rationals
    RATIONAL_SYMBOLS = auto()  # uninterpreted symbols with rational values
    ARITHMETIC = INTEGERS | RATIONALS | REALS


def reals_are_exact(traits: int) -> bool:
    """Does reading $rat as $real keep both proofs and models?

    It does where every rational is worked out from numerals, and in first-order linear arithmetic
    that has no quantifiers, or no uninterpreted functions and predicates.
    """
    if not traits & Trait.RATIONALS:
        return True
    if traits & Trait.HIGHER_ORDER:
        return False
    if not traits & (Trait.RATIONAL_VARIABLES | Trait.RATIONAL_SYMBOLS):
        return True
    undecidable = Trait.QUANTIFIED | Trait.FUNCTIONS
    return not traits & Trait.NONLINEAR and traits & undecidable != undecidable
