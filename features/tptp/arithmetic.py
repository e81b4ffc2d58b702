"""TPTP arithmetic, reduced to the few operations that all provers read alike.

What reaches a prover: $sum, $difference, $product, $uminus, the comparisons, $floor, $is_int,
conversions, and $quotient, $quotient_e and $remainder_e by a divisor known not to be zero.
The rest is defined from these.
"""

from fractions import Fraction
from math import floor

from ..logic import Term
from ..source import MAX_DIGITS, Fault

COMPARISONS = frozenset({"$less", "$lesseq", "$greater", "$greatereq"})
TESTS = frozenset({"$is_int", "$is_rat"})
CONVERSIONS = {"$to_int": "$int", "$to_rat": "$rat", "$to_real": "$real"}
ROUNDINGS = frozenset({"$floor", "$ceiling", "$truncate", "$round"})
DIVISIONS = frozenset(
    {"$quotient", *(f"${part}_{way}" for part in ("quotient", "remainder") for way in "etf")}
)
ARITY = dict.fromkeys(
    [*COMPARISONS, *DIVISIONS, "$sum", "$difference", "$product"], 2
) | dict.fromkeys([*TESTS, *CONVERSIONS, *ROUNDINGS, "$uminus", "$abs"], 1)

# Bodies over X and Y. {n} converts to their sort; Y is not zero.
_ANY_SORT = {
    "$abs": "$ite($less(X,{n}(0)),$uminus(X),X)",
    **{f"$remainder_{way}": f"$difference(X,$product(Y,$quotient_{way}(X,Y)))" for way in "etf"},
}
_ON_INTEGERS = {
    "$quotient_f": "$ite($less(0,Y),$quotient_e(X,Y),$quotient_e($uminus(X),$uminus(Y)))",
    "$quotient_t": "$ite($lesseq(0,X),$quotient_e(X,Y),$uminus($quotient_e($uminus(X),Y)))",
}
_ON_FRACTIONS = {
    "$ceiling": "$uminus($floor($uminus(X)))",
    "$truncate": "$ite($less(X,{n}(0)),$ceiling(X),$floor(X))",
    # Halves go to the even neighbour.
    "$round": "$ite($is_int($quotient($difference(X,{half}),{n}(2))),"
    "$floor(X),$floor($sum(X,{half})))",
    "$quotient_f": "$floor($quotient(X,Y))",
    "$quotient_t": "$truncate($quotient(X,Y))",
    "$quotient_e": "$ite($less({n}(0),Y),$floor($quotient(X,Y)),$ceiling($quotient(X,Y)))",
}


def expansion(operation: str, sort: str) -> str | None:
    """The operation's definition as TPTP text, or None if provers are given it as it is."""
    if sort == "$int" and operation == "$remainder_e":
        return None
    table = _ANY_SORT | (_ON_INTEGERS if sort == "$int" else _ON_FRACTIONS)
    half = "1/2" if sort == "$rat" else "0.5"
    return table[operation].format(n="$to_" + sort[1:], half=half) if operation in table else None


def number(token: str) -> tuple[str, Fraction, str]:
    exponent = token.lower().partition("e")[2]
    if len(token) > MAX_DIGITS or len(token) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise Fault(f"a number has more than {MAX_DIGITS:,} digits", token)
    if "/" in token and not int(token.partition("/")[2]):
        raise Fault("a rational's denominator is zero", token, "SyntaxError")
    sort = "$rat" if "/" in token else "$real" if "." in token or exponent else "$int"
    return ("#", Fraction(token.replace(" ", "")), sort)


def convert(value: Fraction, sort: str) -> Term:
    return ("#", Fraction(floor(value)) if sort == "$int" else value, sort)


def spell(value: Fraction, sort: str) -> str | None:
    """The number as a TPTP literal; None for a real with no finite decimal form."""
    if sort == "$int":
        return str(value.numerator)
    if sort == "$rat":
        return f"{value.numerator}/{value.denominator}"
    places = min(value.denominator.bit_length(), MAX_DIGITS)
    scaled = abs(value) * 10**places
    if scaled.denominator != 1:
        return None
    whole, part = divmod(scaled.numerator, 10**places)
    return f"{'-' * (value < 0)}{whole}.{str(part).zfill(places).rstrip('0') or 0}"
