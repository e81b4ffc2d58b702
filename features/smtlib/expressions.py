"""Read and print SMT-LIB's S-expressions. An atom is its token, and a list is a list."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..source import MAX_DEPTH
from ..tptp.statements import File

Expression = str | list[Any]

_LETTER = r"A-Za-z~!@$%^&*_+=<>.?/\-"
_SIMPLE = rf"[{_LETTER}][{_LETTER}0-9]*+"
_NOT_TEXT = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f\udc80-\udcff"
_WORD = rf":?{_SIMPLE}|(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?|\#x[0-9A-Fa-f]++|\#b[01]++"
_QUOTED = rf'\|[^|\\{_NOT_TEXT}]*+\||"(?:[^"{_NOT_TEXT}]|"")*+"'
# The group is empty at the end, and at a character that starts no token.
_tokens = re.compile(
    rf"(?:[ \t\n\ufeff]++|;[^\n]*+)*+([()]|(?:{_WORD})(?![{_LETTER}0-9#])|{_QUOTED}|)"
).finditer
_is_simple = re.compile(_SIMPLE).fullmatch
_RESERVED = {"!", "_", "as", "exists", "forall", "lambda", "let", "match", "par"}


class Command(NamedTuple):
    parts: list[Any]
    offset: int
    depth: int


def open_text(path: str, data: bytes) -> File:
    return File(path, io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read())


def commands(file: File) -> Iterator[Command]:
    """The lists at the top of the file."""
    unclosed: list[list[Any]] = []
    start = depth = 0
    for match in _tokens(file.text):
        if (token := match[1]) == "(":
            if not unclosed:
                start, depth = match.start(1), 0
            unclosed.append([])
            if (depth := max(depth, len(unclosed))) > MAX_DEPTH:
                message = f"nesting is deeper than {MAX_DEPTH:,} levels"
                raise file.error("InputError", message, match.start(1))
        elif not token:
            if match.end() < len(file.text):
                raise file.error("SyntaxError", _complaint(file.text, match.end()), match.end())
            if unclosed:
                raise file.error("SyntaxError", "the file ends before this command's ')'", start)
            return
        elif not unclosed:
            raise file.error("SyntaxError", "expected '(' and a command", match.start(1))
        elif token != ")":
            unclosed[-1].append(token)
        elif len(unclosed) > 1:
            unclosed[-2].append(unclosed.pop())
        else:
            yield Command(unclosed.pop(), start, depth)


def _complaint(text: str, at: int) -> str:
    if re.compile(f"[{_NOT_TEXT}]").search(text, at, at + 200):
        return "this is not UTF-8 text; save the file as UTF-8"
    if text[at] == "|":
        return "this quoted symbol is not closed, or holds a backslash"
    return "this string is not closed" if text[at] == '"' else "this is not an SMT-LIB token"


def is_symbol(expression: Expression) -> bool:
    return isinstance(expression, str) and (expression[0] == "|" or bool(_is_simple(expression)))


def canonical(atom: str) -> str:
    """|abc| and abc are one symbol."""
    needless = atom[0] == "|" and _is_simple(atom[1:-1]) and atom[1:-1] not in _RESERVED
    return atom[1:-1] if needless else atom


def atoms(expression: Expression) -> Iterator[str]:
    """From left to right."""
    pending = [expression]
    while pending:
        if isinstance(part := pending.pop(), str):
            yield part
        else:
            pending += reversed(part)


def show(expression: Expression) -> str:
    """The text for a prover. Names that start like ours are moved out of the way."""
    pieces: list[str] = []
    pending = [expression]
    while pending:
        if isinstance(part := pending.pop(), str):
            pieces.append("zq_" + name if (name := canonical(part)).startswith("zq") else part)
        else:
            pending += [")", *reversed(part), "("]
    return " ".join(pieces)
