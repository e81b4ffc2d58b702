"""An SMT-LIB script with one query, reduced to its declarations and assertions.

Options, attributes other than patterns, and requests for output never reach a prover.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from ..source import BadInput
from ..tptp import names
from ..tptp.statements import File
from .expressions import Command, Expression, atoms, canonical, commands, is_symbol, show

# What follows each command's name: s is a symbol, l a list, and x either or a literal.
_DECLARATIONS = {
    "declare-sort": "sx?",
    "define-sort": "slx",
    "declare-const": "sx",
    "declare-fun": "slx",
    "define-const": "sxx",
    "define-fun": "slxx",
    "define-fun-rec": "slxx",
    "define-funs-rec": "ll",
    "declare-datatype": "sl",
    "declare-datatypes": "ll",
    "declare-codatatypes": "ll",
}
_QUERIES = {"check-sat": "", "check-sat-assuming": "l"}
_SHAPES = {
    name: re.compile(shape.replace("x", "."))
    for name, shape in (_DECLARATIONS | _QUERIES | {"assert": "x", "set-logic": "s"}).items()
}
_INCREMENTAL = ("push", "pop", "reset", "reset-assertions")
_IGNORED = ("set-info", "set-option", "echo", "get-info", "get-option")
_REQUESTS = (
    "get-unsat-core",
    "get-unsat-assumptions",
    "get-model",
    "get-value",
    "get-assignment",
    "get-assertions",
    "get-proof",
)
_ONE_QUERY = (
    "incremental scripts are not supported: write one (check-sat), last, and no push or pop"
)


class Script(NamedTuple):
    file: File
    logic: Command
    commands: list[Command]  # declarations, definitions and assertions
    labels: list[str | None]  # the name of each assertion
    goal: int | None  # the assertion that most likely denies the user's claim
    requests: list[str]  # the commands that ask about the answer
    recalls_terms: bool  # it refers to a term by a name given with :named

    def lines(self, premises: Collection[int] | None = None) -> Iterator[tuple[Command, str]]:
        """The text for a prover, with the goal and these assertions; by default, with all."""
        index = 0
        for command in [self.logic, *self.commands]:
            if command.parts[0] != "assert":
                yield command, show(command.parts) + "\n"
                continue
            if premises is None or index in premises or index == self.goal:
                term = show(command.parts[1])
                yield command, f"(assert (! {term} :named {names.formula(index)}))\n"
            index += 1

    def names(self, assertions: Collection[int]) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.labels[i] for i in sorted(assertions)))))

    def responses(self, core: Collection[int] | None) -> str:
        """The replies to the requests. `core` is None after `sat`."""
        reply = '(error "there is no unsatisfiable core after sat")'
        if core is not None:
            reply = f"({' '.join(self.names(core))})"
        return "".join(
            (reply if request == "get-unsat-core" else "unsupported") + "\n"
            for request in self.requests
        )


def read_script(file: File) -> Script:
    logic, kept, requests = _select(file)
    mentions = Counter(map(canonical, atoms([command.parts for command in kept])))
    plain = _Plain(mentions)
    labels, denials = [], []
    for command in kept:
        parts = command.parts
        if parts[0] == "assert":
            labels.append(_label(parts[1]))
        parts[1:] = map(plain.strip, parts[1:])
        if parts[0] == "assert" and parts[1][0] == "not":
            denials.append(len(labels) - 1)
    goal = denials[-1] if denials else len(labels) - 1 if labels else None
    return Script(file, logic, kept, labels, goal, requests, plain.recalled)


def _select(file: File) -> tuple[Command, list[Command], list[str]]:
    """The logic, the commands that state the problem, and the requests after the query."""
    logic, asked = Command(["set-logic", "ALL"], 0, 1), False
    kept: list[Command] = []
    requests: list[str] = []
    for command in commands(file):
        name, *arguments = command.parts or [""]
        if name == "exit":
            break
        if name in _REQUESTS and asked:
            requests.append(name)
        elif name not in _IGNORED:
            _require_known(file, command, asked)
            if name in _QUERIES:
                asked = True
                assumptions = arguments[0] if arguments else []
                kept += [command._replace(parts=["assert", each]) for each in assumptions]
            elif name != "set-logic":
                kept.append(command)
            elif arguments != ["ALL_SUPPORTED"]:  # an old spelling of ALL
                logic = command._replace(parts=[name, canonical(arguments[0])])
    if not asked:
        raise file.error("InputError", "the script has no (check-sat)", len(file.text))
    return logic, kept, requests


def _require_known(file: File, command: Command, asked: bool) -> None:
    def refusal(message: str, status: str = "InputError") -> BadInput:
        return file.error(status, message, command.offset)

    name, *arguments = command.parts or [[]]
    if not isinstance(name, str):
        raise refusal("expected the name of a command", "SyntaxError")
    if name in _INCREMENTAL or (asked and name in _SHAPES):
        raise refusal(_ONE_QUERY)
    if name in _REQUESTS:
        raise refusal("this command must follow (check-sat)")
    if name not in _SHAPES:
        raise refusal("this command is not supported")
    kinds = ("l" if isinstance(a, list) else "s" if is_symbol(a) else "x" for a in arguments)
    if not _SHAPES[name].fullmatch("".join(kinds)):
        raise refusal(f"these are not the arguments of {name}", "SyntaxError")
    if name == "assert" and not arguments[0]:
        raise refusal("expected a term", "SyntaxError")


def _attributes(term: Expression) -> Iterator[tuple[str, Any]]:
    if isinstance(term, list) and term[:1] == ["!"]:
        for keyword, value in pairwise(term[2:]):
            if isinstance(keyword, str) and keyword[0] == ":":
                yield keyword, value


def _label(term: Expression) -> str | None:
    while isinstance(term, list) and len(term) > 1 and term[0] == "!":
        for keyword, value in _attributes(term):
            if keyword == ":named" and is_symbol(value):
                return str(value)
        term = term[1]
    return None


class _Plain:
    """Takes attributes off terms. Patterns stay, and so do the names that something refers to."""

    def __init__(self, mentions: Counter[str]) -> None:
        self.mentions = mentions
        self.recalled = False

    def strip(self, term: Expression) -> Expression:
        if isinstance(term, str):
            return term
        if len(term) < 3 or term[0] != "!":
            return [part if isinstance(part, str) else self.strip(part) for part in term]
        kept: list[Expression] = []
        for keyword, value in _attributes(term):
            if keyword == ":pattern":
                kept += [keyword, self.strip(value)]
            elif keyword == ":named" and is_symbol(value) and self.mentions[canonical(value)] > 1:
                kept += [keyword, value]
                self.recalled = True
        return ["!", self.strip(term[1]), *kept] if kept else self.strip(term[1])
