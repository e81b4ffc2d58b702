"""Some formulas of a problem, gathered with all that gives them their meaning."""

from collections.abc import Iterable
from typing import NamedTuple

from .logic import Definition, Formula, Term, Type, arrow, equal, sorts_in, symbol_traits, union
from .problem import Problem
from .tptp import names
from .tptp.distinct import bits, marked
from .tptp.types import TUPLE, constructor, projection, tuple_parts
from .traits import Trait

_PAIRWISE_OBJECTS = 24


class Entry(NamedTuple):
    name: str  # as provers see it
    role: str
    formula: Formula
    clause: bool = False  # written as a clause


class Theory(NamedTuple):
    """What a printer prints. At most one entry is a conjecture."""

    entries: list[Entry]
    sorts: dict[str, int]  # with their arities
    symbols: dict[str, Type]
    definitions: dict[str, Definition]
    axioms: dict[str, Term]  # of distinct objects, tuples and choice
    traits: Trait


def gather(problem: Problem, premises: Iterable[int], all_objects: bool = False) -> Theory:
    """The problem's goals with the given premises, in the problem's order.

    A proof may count distinct objects that none of its premises names; `all_objects` keeps them.
    """
    indices = sorted({*premises, *problem.goals})
    signature: dict[str, Type] = {}
    entries = []
    for index, formula in zip(indices, problem.formulas(indices, signature), strict=True):
        statement = problem.statements[index]
        entries.append(
            Entry(names.formula(index), statement.role, formula, statement.language == "cnf")
        )
    if all_objects:
        sorts = {"$i", *(sort for type_ in signature.values() for sort, _ in sorts_in(type_))}
        whole = problem.check().items()
        signature |= {n: t for n, t in whole if n.startswith(names.OBJECT) and t in sorts}
    conjectures = [entry for entry in entries if entry.role == "conjecture"]
    if len(conjectures) > 1:
        joined = _join("|" if problem.source.any_conjecture else "&", conjectures)
        entries = [entry for entry in entries if entry.role != "conjecture"]
        entries.append(Entry(conjectures[0].name, "conjecture", joined))
    return assemble(entries, signature)


def assemble(entries: list[Entry], signature: dict[str, Type]) -> Theory:
    """Close the entries, whose joint signature is given, under all that they need."""
    definitions: dict[str, Definition] = {}
    axioms: dict[str, Term] = {}
    for entry in entries:
        for name, definition in entry.formula.definitions.items():
            definitions.setdefault(name, definition)  # the first stands after all that it uses
        axioms |= entry.formula.axioms
    sorts: dict[str, int] = {}
    symbols: dict[str, Type] = {}
    for name, type_ in signature.items():
        if "$tType" in (type_, type_[-1]):
            sorts[name] = 0 if type_ == "$tType" else len(type_) - 2
        else:
            symbols[name] = type_
    for type_ in dict.fromkeys(symbols.values()):
        sorts.update(sorts_in(type_))
    traits = [entry.formula.traits for entry in entries]
    pending = [sort for sort in sorts if sort.startswith(TUPLE)]
    while pending:
        added = _describe_tuple(pending.pop(), axioms)
        symbols |= added
        traits += [symbol_traits(type_) | Trait.QUANTIFIED for type_ in added.values()]
        if any(type_[-1] == "$rat" for type_ in added.values()):
            traits.append(Trait.RATIONAL_VARIABLES)
        for sort, arity in [each for type_ in added.values() for each in sorts_in(type_)]:
            if sort not in sorts and sort.startswith(TUPLE):
                pending.append(sort)
            sorts[sort] = arity
    objects: dict[Type, list[str]] = {}
    for name, type_ in symbols.items():
        if name.startswith(names.OBJECT):
            objects.setdefault(type_, []).append(name)
    for type_, group in objects.items():
        _separate(group, type_, symbols, axioms)
    whole = union(traits)
    if whole & Trait.RATIONALS and whole & (Trait.POLYMORPHIC | Trait.HIGHER_ORDER):
        whole |= Trait.RATIONAL_VARIABLES  # once its types are instantiated, or its lambdas lifted
    return Theory(entries, sorts, symbols, definitions, axioms, whole)


def _join(connective: str, entries: list[Entry]) -> Formula:
    whole, formulas = assemble(entries, {}), [entry.formula for entry in entries]
    return Formula(
        (connective, *[formula.term for formula in formulas]),
        {name: type_ for formula in formulas for name, type_ in formula.signature.items()},
        whole.traits,
        whole.definitions,
        whole.axioms,
        {},
    )


def _separate(
    objects: list[str], sort: Type, symbols: dict[str, Type], axioms: dict[str, Term]
) -> None:
    """Say that the objects differ: pairwise if few."""
    suffix = "" if sort == "$i" else f"_{sort}"
    if len(objects) > _PAIRWISE_OBJECTS:
        for bit in bits(objects):
            symbols[name := f"zq_bit{bit}{suffix}"] = (">", sort, "$o")
            axioms[name] = marked(objects, bit, name)
    elif len(objects) > 1:
        axioms[f"zq_objects{suffix}"] = ("$distinct", *objects)


def _describe_tuple(sort: str, axioms: dict[str, Term]) -> dict[str, Type]:
    """Make `sort` the product of its parts; returns the constructor and projections."""
    parts, make = tuple_parts(sort), constructor(sort)
    bound = tuple((f"X{i}", part) for i, part in enumerate(parts))
    made = (make, *[name for name, _ in bound])
    symbols = {make: arrow(parts, sort)}
    for position, (variable, part) in enumerate(bound):
        symbols[name := projection(sort, position)] = arrow([sort], part)
        axioms[name] = ("!", bound, equal((name, made), variable, part))
    rebuilt = (make, *[(name, "X") for name in list(symbols)[1:]])
    axioms[make] = ("!", (("X", sort),), ("=", "X", rebuilt))
    return symbols
