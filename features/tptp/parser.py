"""Parse one formula or declaration, of any dialect, into nested tuples.

A leaf is its token. Other nodes are `(head, child...)`, where the head is a symbol, an operator,
`[` for a tuple, or `()` for a connective used as a term. A binder is `(binder, variables, body)`.
"""

import re
from collections.abc import Callable, Container
from itertools import islice
from typing import Any, NoReturn

from ..logic import Term
from ..source import MAX_DEPTH, Fault

QUOTED = r"""'(?!')(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
# Why3 prints a space after the sign.
_NUMBER = r"(?:- |[-+])?[0-9]++(?:/[0-9]++|(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)"
_OPERATOR = r"<=>|<~>|<=|=>|:=|~[|&]?|![=>!]?|\?\??|@@[-+]|@[-+=]?|[\[\]&|=:^>*]"
# A character that starts no token is found as the empty string.
_TOKEN = re.compile(
    rf"\s*+(?:([(),]|\${{0,2}}[A-Za-z][A-Za-z0-9_]*+|{_OPERATOR}|{QUOTED}|{_NUMBER})|\S)"
)

_END = "."
_BINDERS = frozenset({"!", "?", "^", "!>", "@+", "@-"})
_CHAINS = frozenset({"&", "|", "@", "*"})
_PAIRS = frozenset({"=>", "<=", "<=>", "<~>", "~|", "~&"})
_BINARY = _CHAINS | _PAIRS | {">"}
_CONSTANTS = frozenset({"!!", "??", "@@+", "@@-", "@="})
_AS_TERMS = _PAIRS | {"&", "|", "~", "=", "!="}
_EQUALS = frozenset({"=", "!="})
_CLOSERS = frozenset({",", ")"})
_PUNCTUATION = _BINDERS | _BINARY | _AS_TERMS | _CONSTANTS | {*"(),[]:", ":=", "", _END}


class _Located(str):
    """A token that knows where it stands."""

    __slots__ = ("offset",)
    offset: int


def _locate(match: re.Match[str]) -> str:
    if match[1] in ("(", ")", ","):  # half of all tokens, and never at fault once parsed
        return match[1]
    token = _Located(match[1] or "")
    token.offset = match.start(1)
    return token


def offset_of(text: str, token: str) -> int:
    """Where `token` stands in `text`; if it does not know, where it first does."""
    if isinstance(token, _Located):
        return token.offset
    return next((match.start(1) for match in _TOKEN.finditer(text) if match[1] == token), 0)


def parse(text: str, located: bool = False, tight: bool = False) -> Term:
    """The tree of a statement's formula. Annotations after it only need balanced brackets.

    `located` tokens are slower, and let a fault be placed exactly. If `tight`, @ binds tighter
    than = and the binary connectives, as in releases of the TPTP up to 7.
    """
    tokens: list[str] = [*map(_locate, _TOKEN.finditer(text))] if located else _TOKEN.findall(text)
    count = len(tokens)
    tokens += [_END, _END]
    tokens.reverse()
    pop = tokens.pop

    def fail(message: str, status: str = "SyntaxError") -> NoReturn:
        """Blame the token just taken."""
        match = next(islice(_TOKEN.finditer(text), count + 1 - len(tokens), None), None)
        raise Fault(message, match.end() - len(match[0].lstrip()) if match else len(text), status)

    def expect(token: str) -> None:
        if pop() != token:
            fail(f"expected '{token}'")

    def item(depth: int) -> Term:
        """A formula, or in a declaration or `$let`: `name : type` or `left := right`."""
        left = operand(depth)
        return left if tokens[-1] in _CLOSERS else item_after(left, depth)

    def item_after(left: Term, depth: int) -> Term:
        if tokens[-1] in _EQUALS:
            left = (pop(), left, unit(depth + 1))
        if tokens[-1] in _BINARY:
            left = binary(left, depth)
        if tokens[-1] in (":", ":="):
            return (pop(), left, item(depth + 1))
        return left

    def binary(left: Term, depth: int) -> Term:
        operator = pop()
        parts = [operator, left, operand(depth)]
        if operator == ">":
            return (">", left, binary(parts[2], depth + 1) if tokens[-1] in _BINARY else parts[2])
        while tokens[-1] == operator and operator in _CHAINS:
            pop()
            parts.append(operand(depth))
        if tokens[-1] in _BINARY:
            if tokens[-1] == ">" and operator in "*@":
                return binary(tuple(parts), depth)
            fail(f"'{pop()}' after '{operator}' needs parentheses")
        return tuple(parts)

    def tight_equation(depth: int) -> Term:
        left = tight_application(depth)
        return (pop(), left, tight_application(depth)) if tokens[-1] in _EQUALS else left

    def tight_application(depth: int) -> Term:
        parts = ["@", unit(depth, ())]
        while tokens[-1] == "@":
            pop()
            parts.append(unit(depth, ()))
        return tuple(parts) if len(parts) > 2 else parts[1]

    def items(head: str, close: str, depth: int) -> Term:
        """Most arguments are plain terms, and are read here without trying any operator."""
        parts: list[Any] = [head]
        while True:
            if tokens[-1] in _PUNCTUATION or depth > MAX_DEPTH:
                part = item(depth)
            else:
                part = token = pop()
                if tokens[-1] == "(":
                    pop()
                    part = items(token, ")", depth + 1)
                if tokens[-1] not in _CLOSERS:
                    part = item_after(part, depth)
            parts.append(part)
            if (token := pop()) != ",":
                if token != close:
                    fail(f"expected ',' or '{close}'")
                return tuple(parts)

    def variables(depth: int) -> tuple[tuple[str, Term | None], ...]:
        expect("[")
        bound: list[tuple[str, Term | None]] = []
        while True:
            if not (name := pop())[:1].isupper():
                fail("expected a variable")
            type_ = None
            if tokens[-1] == ":":
                pop()
                type_ = item(depth)
            bound.append((name, type_))
            if (token := pop()) == "]":
                expect(":")
                return tuple(bound)
            if token != ",":
                fail("expected ',' or ']'")

    def unit(depth: int, equals: Container[str] = _EQUALS) -> Term:
        """A level is an argument list or a bracket, with any operator that stands before it."""
        left: Term
        left = token = pop()
        if depth > MAX_DEPTH:
            fail(f"nesting is deeper than {MAX_DEPTH:,} levels", "InputError")
        if token not in _PUNCTUATION:
            if tokens[-1] == "(":
                pop()
                left = items(token, ")", depth + 1)
        elif token == "(":
            left = item(depth + 1)
            if pop() != ")":
                fail("expected ')'")
        elif token in _CONSTANTS or (token in _AS_TERMS and tokens[-1] in (")", "@")):
            left = ("()", token)
        elif token == "~":
            return (token, unit(depth + (tokens[-1] != "(")))
        elif token in _BINDERS:
            return (token, variables(depth + 1), unit(depth + (tokens[-1] != "(")))
        elif token == "[":
            left = items(token, "]", depth + 1)
        else:
            fail("expected a formula or term" if token else "this character is not TPTP")
        if tokens[-1] in equals:
            return (pop(), left, unit(depth + (tokens[-1] != "(")))
        return left

    operand: Callable[[int], Term] = tight_equation if tight else unit
    tree = item(0)
    if (last := pop()) == ",":
        unclosed = 0
        while (last := pop()) != _END and unclosed >= 0:
            unclosed += (last in ("(", "[")) - (last in (")", "]"))
        if unclosed:
            fail("unbalanced brackets in the annotations")
    if last != _END:
        fail("expected a connective or ').'" if last else "this character needs a quoted name")
    return tree
