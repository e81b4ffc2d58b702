"""A script as a TPTP problem, where its assertions fit our logic.

Declarations that no assertion needs do not count, so a verifier's standard prelude does no harm.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from ..source import MAX_DEPTH
from .expressions import Expression, atoms, canonical
from .script import Script
from .terms import (
    BOOL,
    INT,
    REAL,
    Foreign,
    Symbol,
    Terms,
    call,
    equation,
    fit,
    quantified,
    require,
    tptp_name,
)

_DEEPEST = MAX_DEPTH // 8  # a level of SMT-LIB becomes several of TPTP


class Translation(NamedTuple):
    """Formula `i` of the problem is assertion `i`, named `a<i>`. The definitions follow."""

    text: str
    definitions: range


def translate(script: Script) -> Translation | None:
    """None if the script needs another theory, or is ill-formed."""
    if script.recalls_terms or not script.labels:
        return None
    only_reals = re.search(r"([LN]RA|RDL)$", script.logic.parts[1])
    translator = _Translator(REAL if only_reals else INT)
    try:
        for command in script.commands:
            require(command.depth <= _DEEPEST)
            translator.execute(*command.parts)
    except Foreign:
        return None
    return translator.finish(script.goal)


class _Translator:
    def __init__(self, numerals: str) -> None:
        self.terms = Terms(numerals)
        self.assertions: list[str] = []
        self.definitions: dict[str, tuple[str, set[str]]] = {}  # with the symbols that each uses

    def execute(self, name: str, *arguments: Any) -> None:
        terms = self.terms
        if name == "assert":
            self.assertions.append("".join(atoms(fit(terms.term(arguments[0]), BOOL))))
        elif name in ("declare-sort", "define-sort"):
            require(
                (sort := canonical(arguments[0])) not in terms.sorts and sort not in terms.arities
            )
            if name == "declare-sort":
                terms.arities[sort] = arguments[1] if arguments[1:] else "0"
            elif not arguments[1]:
                with suppress(Foreign):
                    terms.sorts[sort] = terms.sort(arguments[2])
        elif name in ("declare-fun", "define-fun"):
            self.declare(*arguments)
        elif name in ("declare-const", "define-const"):
            self.declare(arguments[0], [], *arguments[1:])
        else:
            require("datatype" in name)  # a recursive definition is an assertion in itself
            for word in atoms(arguments[0]):
                terms.sorts.pop(canonical(word), None)
                terms.arities.pop(canonical(word), None)
            terms.symbols |= dict.fromkeys(map(canonical, atoms(arguments[1])))

    def declare(
        self, token: str, domain: list[Any], result: Expression, body: Expression | None = None
    ) -> None:
        terms, name = self.terms, canonical(token)
        require(name not in terms.symbols)
        outer, terms.used = terms.used, set()
        symbol = None
        try:
            bound = {} if body is None else terms.variables(domain)
            sorts = map(terms.sort, domain) if body is None else (v.sort for v in bound.values())
            symbol = Symbol(tptp_name("s", name), tuple(sorts), terms.sort(result))
            if body is not None:
                left = call(symbol.name, [variable.text for variable in bound.values()])
                right = fit(terms.within(bound, body), symbol.result)
                axiom = quantified("!", [*bound.values()], equation(left, right, symbol.result))
                self.definitions[symbol.name] = "".join(atoms(axiom)), terms.used
        except Foreign:
            symbol = None
        terms.symbols[name], terms.used = symbol, outer

    def finish(self, goal: int | None) -> Translation:
        used, formulas = self.terms.used, list(self.assertions)
        for name, (axiom, needs) in reversed(self.definitions.items()):
            if name in used:
                used |= needs
                formulas.append(axiom)
        typings = [f"{sort}: $tType" for sort in self.terms.instances]
        typings += [_typing(s) for s in self.terms.symbols.values() if s and s.name in used]
        lines = [f"tff(t{i},type,{typing}).\n" for i, typing in enumerate(typings)]
        for i, formula in enumerate(formulas):
            lines.append(f"tff(a{i},{'negated_conjecture' if i == goal else 'axiom'},{formula}).\n")
        return Translation("".join(lines), range(len(self.assertions), len(formulas)))


def _typing(symbol: Symbol) -> str:
    domain = f"({' * '.join(symbol.arguments)}) > " if symbol.arguments else ""
    return f"{symbol.name}: {domain}{symbol.result}"
