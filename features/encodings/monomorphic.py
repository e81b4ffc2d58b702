"""Bounded, goal-directed monomorphisation.

The goal's type variables become new sorts. Then, in rounds, each polymorphic axiom is instantiated
so that its symbols match the instances seen so far: first the goal's, then those of all the rest.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..logic import BINDERS, Term, Type, instantiate, subterms
from ..theory import Theory
from ..traits import Trait
from .rewriting import Stated, bound_by, call, conjunction, parts_of, rebuild, support

ROUNDS = 4
PER_ROUND = 6  # new instances of one formula
BEAM = 48  # partial substitutions kept for one formula
MAX_MATCHES = 1_000_000
MAX_TYPE = 200  # nodes in a type that a variable is given
_ANY = ""  # stands for a symbol that occurs at every type

Use = tuple[str, tuple[Type, ...]]  # a symbol and its type arguments
Substitution = dict[str, Type]


class _Unsupported(Exception):
    """A type quantifier that can be neither instantiated nor replaced by a new sort."""


class _Scheme(NamedTuple):
    name: str
    role: str  # empty for a supporting axiom
    term: Term
    variables: list[str]
    uses: list[Use]
    instances: dict[tuple[Type, ...], None]


def monomorphise(theory: Theory, limit: int | None) -> Theory | None:
    """`limit` bounds the instances of all formulas together; by default, by how many there are."""
    if not theory.traits & Trait.POLYMORPHIC:
        return theory
    sorts = {sort: 0 for sort, arity in theory.sorts.items() if not arity}
    given = [(name, "", term) for name, term in support(theory).items()]
    given += [(name, role, formula.term) for name, role, formula, _ in theory.entries]
    schemes = []
    for name, role, term in given:
        try:
            schemes.append(_scheme(name, role, term, sorts))
        except _Unsupported:
            if role == "conjecture":
                return None
    if limit is None:
        limit = 100 + 2 * sum(bool(scheme.variables) for scheme in schemes)
    _Search().run(schemes, limit)
    mangler = _Mangler(theory, sorts)
    stated: list[Stated] = []
    for name, role, term, variables, _, instances in schemes:
        terms = [mangler.term(term, dict(zip(variables, each, strict=True))) for each in instances]
        if role == "conjecture" and len(terms) != 1:  # one witness for its type variables is enough
            stated.append((name, role, ("|", *terms) if terms else "$false"))
        elif terms:
            stated.append((name, role, conjunction(terms)))
    axioms = {name: term for name, role, term in stated if not role}
    stated = [each for each in stated if each[1]]
    return rebuild(
        theory, stated, axioms, mangler.symbols, theory.traits & ~Trait.POLYMORPHIC, sorts
    )


def _scheme(name: str, role: str, term: Term, sorts: dict[str, int]) -> _Scheme:
    """Take off the type quantifiers. Witnesses are added to `sorts`."""
    variables: list[str] = []

    def strip(part: Term, polarity: int, outermost: bool) -> Term:
        head = part[0]
        if head == "~":
            return (head, strip(part[1], -polarity, outermost))
        if head == "=>":
            return (head, strip(part[1], -polarity, outermost), strip(part[2], polarity, outermost))
        if head in ("&", "|"):
            return (head, *[strip(each, polarity, outermost) for each in part[1:]])
        if head not in ("!", "?") or isinstance(part, str):
            return part
        universal = polarity == (1 if head == "!" else -1)
        types = [variable for variable, kind in part[1] if kind == "$tType"]
        bound = tuple(binding for binding in part[1] if binding[1] != "$tType")
        body = (head, bound, part[2]) if bound else part[2]
        if not types:
            return (head, bound, strip(part[2], polarity, outermost and not universal))
        if universal:
            variables.extend(each for each in types if each not in variables)
        elif outermost:
            witnesses = {each: f"zq_witness{len(sorts) + i}" for i, each in enumerate(types)}
            sorts.update(dict.fromkeys(witnesses.values(), 0))
            body = _substitute(body, dict(witnesses))
        else:
            raise _Unsupported
        return strip(body, polarity, outermost and not universal)

    term = strip(term, -1 if role == "conjecture" else 1, True)
    uses: dict[Use, None] = {}
    for part in subterms(term):
        if part[0] in BINDERS:
            for _, type_ in bound_by(part):
                if type_ == "$tType":
                    raise _Unsupported
                if type_ != "$o" and type_[0] != ">":
                    uses[_ANY, (type_,)] = None
        elif isinstance(part, tuple) and part[0][0].islower() and part[1][0] == ":":
            uses[part[0], tuple(each[1] for each in part[1:] if each[0] == ":")] = None
    instances: dict[tuple[Type, ...], None] = {} if variables else {(): None}
    return _Scheme(name, role, term, variables, list(uses), instances)


def _substitute(term: Term, values: Substitution) -> Term:
    if isinstance(term, str) or term[0] == "#":
        return term
    if term[0] == ":":
        return (":", instantiate(term[1], values))
    if term[0] in BINDERS:
        bound = tuple((name, instantiate(type_, values)) for name, type_ in term[1])
        return (term[0], bound, _substitute(term[2], values))
    return (term[0], *[_substitute(part, values) for part in term[1:]])


def _leaves(types: Iterable[Type]) -> Iterator[str]:
    pending = list(types)
    while pending:
        type_ = pending.pop()
        yield type_ if isinstance(type_, str) else type_[0]
        if isinstance(type_, tuple):
            pending += type_[1:]


def _match(pattern: Type, ground: Type, values: Substitution) -> bool:
    if isinstance(pattern, str):
        return (values.setdefault(pattern, ground) if pattern[0].isupper() else pattern) == ground
    if isinstance(ground, str) or pattern[0] != ground[0] or len(pattern) > len(ground):
        return False
    if len(pattern) < len(ground):  # an arrow, whose result stands for the remaining arrow
        ground = (*ground[: len(pattern) - 1], (">", *ground[len(pattern) - 1 :]))
    return all(_match(pattern[i], ground[i], values) for i in range(1, len(pattern)))


class _Search:
    def __init__(self) -> None:
        self.seen: dict[str, dict[tuple[Type, ...], None]] = {}
        self.matches = MAX_MATCHES

    def run(self, schemes: list[_Scheme], limit: int) -> None:
        ground = [scheme for scheme in schemes if not scheme.variables]
        general = [(scheme, _patterns(scheme)) for scheme in schemes if scheme.variables]
        for round_ in range(ROUNDS):
            for scheme in ground:
                if round_ == (scheme.role in ("", "axiom")):
                    self.see(scheme, ())
            found = [
                (rank, missing, i, types)
                for i, (scheme, patterns) in enumerate(general)
                for rank, (missing, types) in enumerate(self.candidates(scheme, patterns))
            ]
            found.sort(key=lambda each: each[:3])
            # The first round leaves room for what the monomorphic axioms call for.
            for _, _, i, types in found[: limit if round_ else limit * 2 // 3]:
                general[i][0].instances[types] = None
                self.see(general[i][0], types)
                limit -= 1
            if not limit:
                return

    def see(self, scheme: _Scheme, types: tuple[Type, ...]) -> None:
        values = dict(zip(scheme.variables, types, strict=True))
        for symbol, patterns in scheme.uses:
            instance = tuple(instantiate(each, values) for each in patterns)
            self.seen.setdefault(symbol, {})[instance] = None
            self.seen.setdefault(_ANY, {}).update({(each,): None for each in instance})

    def candidates(
        self, scheme: _Scheme, patterns: list[tuple[Use, set[str]]]
    ) -> list[tuple[int, tuple[Type, ...]]]:
        """The best new instances, each after how many of its symbols' instances are unseen."""
        beam: list[tuple[int, Substitution]] = [(0, {})]
        for (symbol, types), variables in patterns:
            seen, longer = self.seen.get(symbol, {}), []
            for missing, values in beam:
                if variables <= values.keys():
                    instance = tuple(instantiate(each, values) for each in types)
                    longer.append((missing + (instance not in seen), values))
                    continue
                for instance in islice(seen, max(self.matches, 0)):
                    self.matches -= 1
                    more = dict(values)
                    if all(_match(*pair, more) for pair in zip(types, instance, strict=True)):
                        longer.append((missing, more))
                longer.append((missing + 1, values))
            beam = sorted(longer, key=lambda each: each[0])[:BEAM]
        needed = {variable for _, variables in patterns for variable in variables}
        best: dict[tuple[Type, ...], int] = {}
        for missing, values in beam:
            if needed <= values.keys():
                types = tuple(values.get(variable, "$i") for variable in scheme.variables)
                if types not in scheme.instances and not any(
                    islice(_leaves(types), MAX_TYPE, None)
                ):
                    best.setdefault(types, missing)
        return [(missing, types) for types, missing in islice(best.items(), PER_ROUND)]


def _patterns(scheme: _Scheme) -> list[tuple[Use, set[str]]]:
    """The uses to match, with their variables. Bound types count only where no symbol tells."""
    uses = [(use, {leaf for leaf in _leaves(use[1]) if leaf[0].isupper()}) for use in scheme.uses]
    patterns = [(use, variables) for use, variables in uses if variables and use[0] != _ANY]
    patterns.sort(key=lambda each: -len(each[1]))
    told = {variable for _, variables in patterns for variable in variables}
    mentioned = {variable for _, variables in uses for variable in variables}
    mentioned |= {
        leaf
        for part in (subterms(scheme.term) if set(scheme.variables) - mentioned else ())
        if part[0] in BINDERS
        for leaf in _leaves(type_ for _, type_ in bound_by(part))
    }
    rest = [each for each in scheme.variables if each in mentioned and each not in told]
    return patterns + [((_ANY, (each,)), {each}) for each in rest]


class _Mangler:
    """Gives each ground type and each instance of a symbol a name."""

    def __init__(self, theory: Theory, sorts: dict[str, int]) -> None:
        self.declared, self.sorts = theory.symbols, sorts
        self.symbols: dict[str, Type] = {}
        self.types: dict[Type, Type] = {}
        self.names: dict[Use, str] = {}

    def type(self, type_: Type) -> Type:
        if isinstance(type_, str):
            return type_
        if type_[0] == ">":
            return (">", *map(self.type, type_[1:]))
        if type_ not in self.types:
            self.types[type_] = name = f"zq_sort{len(self.types)}"
            self.sorts[name] = 0
        return self.types[type_]

    def term(self, term: Term, values: Substitution) -> Term:
        if term[0] == "#":
            return term
        if term[0] in BINDERS:
            bound = [
                (name, self.type(instantiate(type_, values))) for name, type_ in bound_by(term)
            ]
            return (term[0], tuple(bound), self.term(term[2], values))
        head, parts = parts_of(term)
        if (type_ := self.declared.get(head)) is not None:
            if type_[0] == "!>":
                count = len(type_[1])
                types, parts = (
                    tuple(instantiate(p[1], values) for p in parts[:count]),
                    parts[count:],
                )
                if (head, types) not in self.names:
                    name = self.names[head, types] = f"zq_instance{len(self.names)}_{head}"
                    own = dict(zip(type_[1], types, strict=True))
                    self.symbols[name] = self.type(instantiate(type_[2], own))
                head = self.names[head, types]
            elif head not in self.symbols:
                self.symbols[head] = self.type(type_)
        return call(head, [self.term(part, values) for part in parts])
