"""Restate an earlier proof's clauses as hints, in the symbols of another problem.

A clause is preferred when it subsumes a hint. No clause of this problem can match a literal or
term with a foreign symbol, except by a variable. So such a literal is left out and such a term
becomes a variable, and the hint is subsumed by the same clauses as before.
"""

from collections.abc import Iterable, Mapping

from ..logic import Term, Type, unarrow
from ..source import Fault
from ..tptp.parser import parse
from ..tptp.printer import print_term
from .lessons import Lesson
from .skolems import Skolems, arity

Signature = dict[str, tuple[int, bool]]  # each symbol's arity, and whether it is a predicate


def signature(symbols: Mapping[str, Type], skolems: Skolems) -> Signature:
    arrows = {name: unarrow(type_) for name, type_ in symbols.items()}
    own = {name: (len(arguments), result == "$o") for name, (arguments, result) in arrows.items()}
    return {name: (int(arity(name)), name.startswith("epred")) for name in skolems.names} | own


def hints(lesson: Lesson, known: Signature, skolems: Skolems) -> list[str]:
    """Only symbols of `known` and variables of our own are printed, whatever the lesson holds."""
    renamed = dict.fromkeys(skolems.names, "") | skolems.matching(lesson.origins)
    fitted = (_Hint(known, renamed).clause(clause) for clause in lesson.clauses)
    return list(dict.fromkeys(filter(None, fitted)))


def print_watchlist(clauses: Iterable[str]) -> str:
    """E stops when its list is empty. Only a proof can match the empty clause, so it never is."""
    return "".join(f"cnf(zq_hint,plain,{clause}).\n" for clause in [*clauses, "$false"])


class _Hint:
    def __init__(self, known: Signature, renamed: Mapping[str, str]) -> None:
        self.known, self.renamed = known, renamed
        self.variables: dict[Term, str] = {}

    def clause(self, text: str) -> str:
        try:
            tree = parse(text)
        except Fault:
            return ""
        literals = map(self.literal, tree[1:] if tree[0] == "|" else [tree])
        return " | ".join(dict.fromkeys(filter(None, literals)))

    def literal(self, tree: Term) -> str:
        sign, atom = ("~", tree[1]) if tree[0] == "~" else ("", tree)
        if isinstance(atom, tuple) and atom[0] in ("=", "!=") and len(atom) == 3:
            left, right = [print_term(self.term(side), "cnf") for side in atom[1:]]
            return f"{left} {'=' if (atom[0] == '=') != bool(sign) else '!='} {right}"
        fitted = self.application(atom, True)
        return sign + print_term(fitted, "cnf") if fitted else ""

    def term(self, tree: Term) -> Term:
        return self.application(tree, False) or self.variables.setdefault(
            tree, f"X{len(self.variables)}"
        )

    def application(self, tree: Term, predicate: bool) -> Term | None:
        head, *arguments = (tree,) if isinstance(tree, str) else tree
        head = self.renamed.get(head, head)
        if self.known.get(head) != (len(arguments), predicate):
            return None
        return (head, *map(self.term, arguments)) if arguments else head
