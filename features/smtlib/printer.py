"""Translate a theory to SMT-LIB, for cvc5. The conjecture is asserted negated."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction

from ..logic import Binding, Term, Type, unarrow
from ..theory import Theory
from ..traits import Trait, reals_are_exact

_SORTS = {"$i": "U", "$o": "Bool", "$int": "Int", "$rat": "Real", "$real": "Real"}
_BINDERS = {"!": "forall", "?": "exists", "^": "lambda"}
_CONSTANTS = {"$true": "true", "$false": "false"}
_OPERATORS = {
    "~": "not",
    "&": "and",
    "|": "or",
    "=>": "=>",
    "<=>": "=",
    "=": "=",
    "$=": "=",
    "@": "@",
    "$ite": "ite",
    "$distinct": "distinct",
    "$sum": "+",
    "$difference": "-",
    "$uminus": "-",
    "$product": "*",
    "$quotient": "/",
    "$quotient_e": "div",
    "$remainder_e": "mod",
    "$less": "<",
    "$lesseq": "<=",
    "$greater": ">",
    "$greatereq": ">=",
    "$is_int": "is_int",
    "$to_int": "to_int",
    "$to_rat": "to_real",
    "$to_real": "to_real",
}
_PREFIX = "s."  # keeps the user's symbols apart from SMT-LIB's own


def translatable(traits: Trait) -> bool:
    """Is there a translation whose proofs are the problem's?

    $rat becomes Real where that is exact, or only weakens: if nothing ranges over the rationals,
    a model in them is also one in the reals.
    """
    if traits & (Trait.POLYMORPHIC | Trait.IRRATIONALS):
        return False
    return reals_are_exact(traits) or not traits & (Trait.RATIONAL_VARIABLES | Trait.HIGHER_ORDER)


def print_theory(theory: Theory) -> str:
    lines = [f"(set-logic {_logic(theory.traits)})\n(declare-sort U 0)\n"]
    lines += [f"(declare-sort {sort} 0)\n" for sort in theory.sorts]
    for name, type_ in theory.symbols.items():
        if name not in theory.definitions:
            arguments, result = unarrow(type_)
            domain = " ".join(map(_sort, arguments))
            lines.append(f"(declare-fun {_PREFIX}{name} ({domain}) {_sort(result)})\n")
    for name, (bound, result, body) in theory.definitions.items():
        lines.append(
            f"(define-fun {_PREFIX}{name} {_bound(bound)} {_sort(result)} {_print(body)})\n"
        )
    lines += [f"(assert {_print(term)})\n" for term in theory.axioms.values()]
    for name, role, formula, _ in theory.entries:
        if (text := formula.derived.get("smtlib")) is None:
            text = formula.derived["smtlib"] = _print(formula.term)
        text = f"(not {text})" if role == "conjecture" else text
        lines.append(f"(assert (! {text} :named {name}))\n")
    return "".join(lines)


def strip_prefixes(model: str) -> str:
    return re.sub(rf"(?<=[\s(]){re.escape(_PREFIX)}", "", model)


def _logic(traits: Trait) -> str:
    if traits & Trait.HIGHER_ORDER:
        return "HO_ALL" if traits & Trait.ARITHMETIC else "HO_UF"
    if not traits & Trait.ARITHMETIC:
        return "UF"
    return (
        "UF"
        + "LN"[Trait.NONLINEAR in traits]
        + ("IRA" if traits & (Trait.RATIONALS | Trait.REALS) else "IA")
    )


def _sort(type_: Type) -> str:
    if isinstance(type_, str):
        return _SORTS.get(type_, type_)
    return f"(-> {' '.join([_sort(part) for part in type_[1:]])})"


def _bound(variables: Iterable[Binding]) -> str:
    return f"({' '.join([f'({name} {_sort(type_)})' for name, type_ in variables])})"


def _number(value: Fraction, sort: str) -> str:
    size = abs(value)
    text = str(size.numerator) if sort == "$int" else f"{size.numerator}.0"
    text = text if size.denominator == 1 else f"(/ {text} {size.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def _print(term: Term) -> str:
    pieces: list[str] = []
    _write(term, pieces.append)
    return "".join(pieces)


def _write(term: Term, put: Callable[[str], None]) -> None:
    if isinstance(term, str):
        put(_PREFIX + term if term[0].islower() else _CONSTANTS.get(term, term))
        return
    head: str = term[0]
    if head == "#":
        put(_number(term[1], term[2]))
    elif head in _BINDERS:
        # cvc5 picks triggers per block of quantifiers, so a run of them becomes one block.
        bound = list(term[1])
        while (term := term[2])[0] == head:
            bound += term[1]
        put(f"({_BINDERS[head]} {_bound(bound)} ")
        _write(term, put)
        put(")")
    elif head == "$floor":
        _write(("$to_real", ("$to_int", term[1])), put)
    else:
        put("(" + (_PREFIX + head if head[0].islower() else _OPERATORS.get(head, head)))
        for part in term[1:]:
            put(" ")
            _write(part, put)
        put(")")
