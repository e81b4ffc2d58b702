"""Read the clauses that E made of a theory, from the derivation that it prints.

The clauses of one formula become one entry under its name, so an unsatisfiable core names the
user's formulas. The clauses that define E's own predicates are conservative, and become axioms.
"""

import re

from ..logic import Term, Type, arrow, unarrow
from ..theory import Theory
from ..tptp.parser import parse
from .rewriting import bound_by, conjunction, forall, rebuild

_STEP = re.compile(r"^(?:fof|tff|cnf|tcf)\((\w+), (\w+), (.*)$", re.MULTILINE)
_PARENT = re.compile(r"[\[ ](\w+)(?=[\],])")
_SOURCE = re.compile(r", (?:inference\(|introduced\(|file\(|\w+(?:, \['|\)\.$))")


class _Untyped(Exception):
    """Nothing read so far shows the sort of a Skolem term."""


def read_clauses(theory: Theory, derivation: str) -> Theory | None:
    """None unless each clause stems from at most one entry."""
    roles = {entry.name: entry.role for entry in theory.entries}
    origins: dict[str, set[str]] = {}
    finals: list[tuple[str, Term]] = []
    for name, role, rest in _STEP.findall(derivation):
        if role == "type":
            continue
        # A formula holds no space, so its source is the first thing after one.
        if not (source := _SOURCE.search(rest)):
            return None
        annotation = rest[source.start() :]
        if annotation.startswith(", file("):
            origin = {annotation.partition("', ")[2].partition(")")[0]} & roles.keys()
        else:
            parents = _PARENT.findall(annotation.replace(")", "]"))
            origin = {each for parent in parents for each in origins.get(parent, ())}
        origins[name] = origin
        if annotation.endswith("['final'])."):
            if len(origin) > 1:
                return None
            finals.append((min(origin, default=""), parse(rest[: source.start()])))
    reader = _Reader(theory)
    groups: dict[str, list[Term]] = {}
    for (entry, _), clause in zip(finals, reader.read([tree for _, tree in finals]), strict=True):
        if clause != "$true":
            groups.setdefault(entry, []).append(clause)
    stated = [
        (name, "negated_conjecture" if role == "conjecture" else role, conjunction(groups[name]))
        for name, role in roles.items()
        if name in groups
    ]
    axioms = {"zq_clauses": conjunction(groups[""])} if "" in groups else {}
    traits = theory.traits
    return rebuild(theory, stated, axioms, reader.symbols, traits)


class _Reader:
    """E 2.6 does not declare the symbols that it adds, so their types are inferred."""

    def __init__(self, theory: Theory) -> None:
        self.symbols = dict(theory.symbols)
        self.typed = bool(theory.sorts)
        self.declared: dict[str, Type] = {}
        self.bound: dict[str, tuple[str, Type]] = {}

    def read(self, trees: list[Term]) -> list[Term]:
        """A clause whose sorts stay unknown is weakened to $true."""
        clauses: list[Term] = ["$true"] * len(trees)
        pending, known = list(range(len(trees))), -1
        while pending and known < len(self.symbols):
            known, waiting = len(self.symbols), []
            for i in pending:
                try:
                    clauses[i] = self.clause(trees[i])
                except _Untyped:
                    waiting.append(i)
            pending = waiting
        return clauses

    def clause(self, tree: Term) -> Term:
        self.declared, self.bound = {}, {}
        while tree[0] == "!":
            self.declared |= {name: sort or "$i" for name, sort in bound_by(tree)}
            tree = tree[2]
        trees = tree[1:] if tree[0] == "|" else [tree]
        literals = [self.literal(part) for part in trees]
        return forall(list(self.bound.values()), ("|", *literals) if literals[1:] else literals[0])

    def literal(self, tree: Term) -> Term:
        if tree[0] == "~":
            return ("~", self.literal(tree[1]))
        if isinstance(tree, tuple) and tree[0] in ("=", "!="):
            sort = self.sort(tree[1]) or self.sort(tree[2])
            if sort is None:
                raise _Untyped
            equation = ("=", self.term(tree[1], sort), self.term(tree[2], sort))
            return equation if tree[0] == "=" else ("~", equation)
        return tree if tree in ("$true", "$false") else self.term(tree, "$o")

    def sort(self, tree: Term) -> Type | None:
        head = tree if isinstance(tree, str) else tree[0]
        if not self.typed or head[0].isupper():
            return self.declared.get(head, "$i")
        return unarrow(self.symbols[head])[1] if head in self.symbols else None

    def term(self, tree: Term, sort: Type) -> Term:
        if isinstance(tree, str):
            if tree[0].isupper():
                return self.bound.setdefault(tree, (f"X{len(self.bound)}", sort))[0]
            self.symbols.setdefault(tree, sort)
            return tree
        if (type_ := self.symbols.get(tree[0])) is None:
            sorts = [each for part in tree[1:] if (each := self.sort(part))]
            if len(sorts) < len(tree) - 1:
                raise _Untyped
            type_ = self.symbols[tree[0]] = arrow(sorts, sort)
        return (tree[0], *[self.term(tree[i], type_[i]) for i in range(1, len(tree))])
