"""Every operation on every sort, against Python's exact fractions."""

import math
import operator
import os
import random
from fractions import Fraction

import pytest

ROUNDS = int(os.environ.get("PROOFRACE_ROUNDS", "1"))


def euclidean(x, y):
    return math.floor(x / y) if y > 0 else math.ceil(x / y)


QUOTIENTS = {"e": euclidean, "t": lambda x, y: math.trunc(x / y), "f": operator.floordiv}
BINARY = {
    "$sum": operator.add,
    "$difference": operator.sub,
    "$product": operator.mul,
    "$quotient": operator.truediv,
    "$less": operator.lt,
    "$lesseq": operator.le,
    "$greater": operator.gt,
    "$greatereq": operator.ge,
    **{f"$quotient_{way}": divide for way, divide in QUOTIENTS.items()},
    **{f"$remainder_{w}": lambda x, y, q=q: x - y * q(x, y) for w, q in QUOTIENTS.items()},
}
UNARY = {
    "$uminus": operator.neg,
    "$abs": abs,
    "$floor": math.floor,
    "$ceiling": math.ceil,
    "$truncate": math.trunc,
    "$round": round,
    "$is_int": lambda x: x.denominator == 1,
    "$is_rat": lambda x: True,
    "$to_int": math.floor,
    "$to_rat": Fraction,
    "$to_real": Fraction,
}
SORTS = ["$int", "$rat", "$real"]


def spell(value, sort):
    n, d = Fraction(value).as_integer_ratio()
    if sort != "$real":
        return str(n) if sort == "$int" else f"{n}/{d}"
    return f"{n * 1000 // d}E-3" if 1000 % d == 0 else f"$quotient({n}.0,{d}.0)"


def number(rng, sort):
    size = rng.choice([rng.randint(1, 12)] * 3 + [2**31, 2**63, 10**30 + 1])
    return Fraction(
        rng.choice([-size, size]), 1 if sort == "$int" else rng.choice([1, 2, 2, 4, 10])
    )


def facts(operation, sort, rng):
    """True statements, each with the constants' axioms that it needs."""
    arity = 1 + (operation in BINARY)
    result = operation.replace("to_", "") if operation.startswith("$to_") else sort
    result = "$rat" if (operation, sort) == ("$quotient", "$int") else result
    for i in range(6):
        values = [number(rng, sort) for _ in range(arity)]
        value = (BINARY | UNARY)[operation](*values)
        operands = [spell(each, sort) for each in values]
        axioms = ""
        if i % 2:  # constants, so that nothing is worked out while reading
            for j, operand in enumerate(operands):
                axioms += f"tff(t,type,c{i}{j}: {sort}). tff(a,axiom,c{i}{j} = {operand}).\n"
            operands = [f"c{i}{j}" for j in range(arity)]
        term = f"{operation}({','.join(operands)})"
        if isinstance(value, bool):
            yield axioms, "~ " * (not value) + term
        else:
            yield axioms, f"{term} = {spell(value, result)}"


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("operation", [*BINARY, *UNARY])
def test_operations_have_their_exact_values(operation, sort, provable):
    for seed in range(ROUNDS):
        axioms, claims = zip(*facts(operation, sort, random.Random(seed)), strict=True)
        axioms, claim = "".join(axioms), " & ".join(claims)
        proofs = provable(f"{axioms} tff(goal,conjecture,{claim}).")
        assert all(proofs.values()), (proofs, axioms, claim)
        refutations = provable(f"{axioms} tff(fact,axiom,{claim}).")
        assert not any(refutations.values()), (refutations, axioms, claim)
        # Only Vampire converts between the rationals and the reals.
        assert proofs or (operation in ("$is_rat", "$to_rat", "$to_real") and sort != "$int")


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("operation", [name for name in BINARY if name[1] in "qr"])
def test_division_by_zero_is_a_function_of_which_nothing_is_known(operation, sort, provable):
    result = "$rat" if (operation, sort) == ("$quotient", "$int") else sort
    zero, five = spell(0, sort), spell(5, sort)
    term = f"{operation}({five},{zero})"
    guesses = [f"{term} = {spell(value, result)}" for value in (0, 1, 5, -1)]
    guesses.append(f"{term} != {spell(7, result)}")
    assert not any(provable(f"tff(goal,conjecture,{' | '.join(guesses)}).").values())
    same = f"{term} = {operation}({five},$difference({five},{five}))"
    assert all(provable(f"tff(goal,conjecture,{same}).").values())
