"""Parse one formula or declaration, of any dialect, into nested tuples.

A leaf is its token. Other nodes are `(head, child...)`, where the head is a symbol, an operator,
`[` for a tuple, or `()` for a connective used as a term. A binder is `(binder, variables, body)`.
"""

import re
from itertools import islice
from typing import Any, NoReturn

from ..logic import Term
from ..source import MAX_DEPTH, Fault

QUOTED = r"""'(?:[^'\\\n]|\\.)++'|"(?:[^"\\\n]|\\.)*+\""""
_NUMBER = r"[-+]?[0-9]++(?:/[0-9]++|(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)"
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
_CLOSERS = frozenset({",", ")"})
_PUNCTUATION = _BINDERS | _BINARY | _AS_TERMS | _CONSTANTS | {*"(),[]:", ":=", "", _END}


def offset_of(text: str, token: str) -> int:
    """Where `token` first stands in `text`."""
    return next((match.start(1) for match in _TOKEN.finditer(text) if match[1] == token), 0)


def parse(text: str) -> Term:
    """The tree of a statement's formula. Annotations after it only need balanced brackets."""
    tokens: list[str] = _TOKEN.findall(text)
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
        left = unit(depth)
        if tokens[-1] in _BINARY:
            left = binary(left, depth)
        if tokens[-1] in (":", ":="):
            return (pop(), left, item(depth + 1))
        return left

    def binary(left: Term, depth: int) -> Term:
        operator = pop()
        if operator == ">":
            right = unit(depth + 1)
            return (">", left, binary(right, depth + 1) if tokens[-1] in _BINARY else right)
        parts = [operator, left, unit(depth + 1)]
        while operator in _CHAINS and tokens[-1] == operator:
            pop()
            parts.append(unit(depth + 1))
        if tokens[-1] == ">" and operator in "*@":
            return binary(tuple(parts), depth)
        if tokens[-1] in _BINARY:
            fail(f"'{pop()}' after '{operator}' needs parentheses")
        return tuple(parts)

    def items(head: str, close: str, depth: int) -> Term:
        parts: list[Any] = [head]
        while True:
            if tokens[-2] in _CLOSERS and tokens[-1] not in _PUNCTUATION:
                parts.append(pop())
            else:
                parts.append(item(depth))
            if (token := pop()) == close:
                return tuple(parts)
            if token != ",":
                fail(f"expected ',' or '{close}'")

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

    def unit(depth: int) -> Term:
        left: Term
        token = pop()
        if depth > MAX_DEPTH:
            fail(f"nesting is deeper than {MAX_DEPTH:,} levels", "InputError")
        if token not in _PUNCTUATION:
            if tokens[-1] == "(":
                pop()
                left = items(token, ")", depth + 1)
            else:
                left = token
        elif token == "(":
            if tokens[-2] == ")" and tokens[-1] in _AS_TERMS:
                left = ("()", pop())
            else:
                left = item(depth + 1)
            if pop() != ")":
                fail("expected ')'")
        elif token == "~":
            return ("~", unit(depth + 1))
        elif token in _BINDERS:
            return (token, variables(depth + 1), unit(depth + 1))
        elif token == "[":
            left = items("[", "]", depth + 1)
        elif token in _CONSTANTS:
            left = ("()", token)
        else:
            fail("expected a formula or term" if token else "this character is not TPTP")
        if tokens[-1] in ("=", "!="):
            return (pop(), left, unit(depth + 1))
        return left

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
