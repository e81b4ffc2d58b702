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
    ARITHMETIC = INTEGERS | RATIONALS | REALS
