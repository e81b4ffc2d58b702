"""Print a theory in the plainest TPTP dialect that holds it, fully parenthesised."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from typing import Any

from ..logic import BINDERS, Definition, Term, Type, arrow
from ..theory import Entry, Theory
from ..traits import Trait
from .arithmetic import spell

_INFIX = {"&": " & ", "|": " | ", "=>": " => ", "<=>": " <=> ", "=": " = ", "$=": " = ", "@": " @ "}


def dialect(traits: Trait) -> str:
    return "thf" if traits & Trait.HIGHER_ORDER else "tff" if traits & Trait.TYPED else "fof"


def print_theory(theory: Theory) -> str:
    language = dialect(theory.traits)
    lines = []
    if language != "fof":
        kinds = {sort: arrow(["$tType"] * arity, "$tType") for sort, arity in theory.sorts.items()}
        for i, (name, type_) in enumerate((kinds | theory.symbols).items()):
            spelt = print_type(type_, language)
            if language == "thf" and theory.sorts.get(name):
                spelt = spelt[1:-1]  # in brackets, Vampire takes a constructor for a symbol
            lines.append(f"{language}(zq_type{i},type,{name}: {spelt}).\n")
    support = {name: defining_axiom(name, body) for name, body in theory.definitions.items()}
    for name, term in (support | theory.axioms).items():
        lines.append(f"{language}({name}_axiom,axiom,{print_term(term, language)}).\n")
    lines += [_print_entry(entry, language) for entry in theory.entries]
    return "".join(lines)


def _print_entry(entry: Entry, language: str) -> str:
    derived, term = entry.formula.derived, entry.formula.term
    if entry.clause and language == "fof" and entry.role != "conjecture":
        matrix = term[2] if term[0] == "!" else term
        if all(map(_is_literal, matrix[1:] if matrix[0] == "|" else [matrix])):
            language, term = "cnf", matrix
    if (text := derived.get(language)) is None:
        text = derived[language] = print_term(term, language)
    return f"{language}({entry.name},{entry.role},{text}).\n"


def _is_literal(term: Term) -> bool:
    atom = term[1] if term[0] == "~" else term
    return bool(atom[0] == "=" or atom[0][0].isalpha())


def defining_axiom(name: str, definition: Definition) -> Term:
    bound = definition.parameters
    left = (name, *[(":", v) if type_ == "$tType" else v for v, type_ in bound]) if bound else name
    equals, body = "<=>" if definition.result == "$o" else "=", definition.body
    equation: Term = (equals, left, body)
    if body[0] == "$ite":
        then, otherwise = (equals, left, body[2]), (equals, left, body[3])
        equation = ("&", ("=>", body[1], then), ("|", body[1], otherwise))
    return ("!", bound, equation) if bound else equation


def print_type(type_: Type, language: str) -> str:
    if isinstance(type_, str):
        return type_
    if type_[0] == "!>":
        variables = ",".join(f"{name}: $tType" for name in type_[1])
        return f"!>[{variables}]: {print_type(type_[2], language)}"
    parts = [print_type(part, language) for part in type_[1:]]
    if type_[0] != ">":
        if language == "thf":
            return f"({' @ '.join([type_[0], *parts])})"
        return f"{type_[0]}({','.join(parts)})"
    if language == "thf" or len(parts) == 2:
        return f"({' > '.join(parts)})"
    return f"(({' * '.join(parts[:-1])}) > {parts[-1]})"


def print_term(term: Term, language: str) -> str:
    pieces: list[str] = []
    _write(term, language, pieces.append)
    return "".join(pieces)


def _write(term: Term, language: str, put: Callable[[str], None]) -> None:
    if isinstance(term, str):
        put(term)
        return
    head = term[0]
    if head in _INFIX:
        opening, separator = "(", _INFIX[head]
        if language == "cnf" and head == "=":
            _write(term[1], language, put)
            put(separator)
            _write(term[2], language, put)
            return
    elif head[0].isalpha() or (head[0] == "$" and head != "$distinct"):
        opening, separator = (f"({head} @ ", " @ ") if language == "thf" else (head + "(", ",")
    else:
        _write_special(term, language, put)
        return
    for part in term[1:]:
        if isinstance(part, str):
            put(opening + part)
        else:
            put(opening)
            _write(part, language, put)
        opening = separator
    put(")")


def _write_special(term: tuple[Any, ...], language: str, put: Callable[[str], None]) -> None:
    head = term[0]
    if head == "~":
        put("~ " if language == "cnf" else "(~ ")
        _write(term[1], language, put)
        put("" if language == "cnf" else ")")
    elif head in BINDERS:
        if language == "fof":
            variables = [name for name, _ in term[1]]
        else:
            variables = [f"{name}: {print_type(type_, language)}" for name, type_ in term[1]]
        put(f"({head} [{','.join(variables)}] : ")
        _write(term[2], language, put)
        put(")")
    elif head == ":":
        put(print_type(term[1], language))
    elif head == "$distinct":
        _write(("&", *[("~", ("=", *pair)) for pair in combinations(term[1:], 2)]), language, put)
    elif literal := spell(term[1], term[2]):
        put(literal)
    else:
        parts = [("#", Fraction(part), "$real") for part in term[1].as_integer_ratio()]
        _write(("$quotient", *parts), language, put)
