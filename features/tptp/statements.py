"""Cut a TPTP file into statements, leaving each formula as text."""

import io
import re
from sys import intern
from typing import NamedTuple

from ..source import BadInput, Fault
from .names import unquote
from .parser import QUOTED, offset_of

_COMMENT = r"%[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
_GAP = rf"(?:[\s\ufeff]++|{_COMMENT})*+"
_NAME = rf"[A-Za-z0-9_]++|[-+][0-9]++|{QUOTED}"
_BODY = rf"""(?:[^.%'"/]++|{QUOTED}|{_COMMENT}|\.(?=[0-9])|/(?!\*))*+"""
_SELECTION = rf"\*|\[(?:{_NAME}|[,\s]|{_COMMENT})*+\]"
_HEAD = [r"(fof|cnf|tff|thf|tcf)", r"\(", f"({_NAME})", ",", r"([a-z_]++)(?:-[a-z_]\w*+)?", ","]
_EXPECTED = ["fof, cnf, tff, thf or include", "'('", "a formula name", "','", "a role", "','"]

_skip = re.compile(_GAP)
_annotated = re.compile(_GAP.join([*_HEAD, rf"({_BODY})\."])).match
_include = re.compile(
    _GAP.join(["include", r"\(", f"({_NAME})", "(?:,", f"({_SELECTION})", ")?", r"\)", r"\."])
).match
_quoted_or_comment = re.compile(f"({QUOTED})|{_COMMENT}")

_AXIOMS = ["axiom", "definition", "assumption", "lemma", "theorem", "corollary", "plain", "unknown"]
_ROLES = dict.fromkeys(_AXIOMS, "axiom") | {
    "hypothesis": "hypothesis",
    "negated_conjecture": "negated_conjecture",
    "conjecture": "conjecture",
    "question": "conjecture",
    "type": "type",
}


class File(NamedTuple):
    path: str
    text: str

    def error(self, status: str, message: str, offset: int) -> BadInput:
        start = self.text.rfind("\n", 0, offset) + 1
        line = self.text.count("\n", 0, offset) + 1
        near = self.text[offset : offset + 60].partition("\n")[0].rstrip()
        shown = "".join(c if c.isprintable() else " " for c in near)
        return BadInput(status, message, self.path, line, offset - start + 1, shown)


class Statement(NamedTuple):
    name: str
    role: str  # axiom, hypothesis, negated_conjecture, conjecture or type
    language: str
    text: str  # the formula and its annotations, comments blanked
    file: File
    offset: int

    def error(self, fault: Fault) -> BadInput:
        within = fault.at if isinstance(fault.at, int) else offset_of(self.text, fault.at)
        return self.file.error(fault.status, fault.message, self.offset + within)


class Include(NamedTuple):
    path: str
    selection: frozenset[str] | None
    file: File
    offset: int

    def error(self, message: str) -> BadInput:
        return self.file.error("InputError", message, self.offset)


def split(path: str, data: bytes) -> list[Statement | Include]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace").read()
    file = File(path, text)
    found: list[Statement | Include] = []
    at = _after_gap(text, 0)
    while at < len(text):
        if match := _annotated(text, at):
            language, name, role, body = match.groups()
            if role not in _ROLES:
                raise file.error("InputError", "this role is not supported", match.start(3))
            body = _blank_comments(body).rstrip()
            if not body.endswith(")"):
                raise file.error("SyntaxError", "expected ')' before '.'", match.end() - 1)
            found.append(
                Statement(
                    unquote(name),
                    _ROLES[role],
                    intern(language),
                    body[:-1].rstrip(),
                    file,
                    match.start(4),
                )
            )
        elif match := _include(text, at):
            found.append(Include(unquote(match[1]), _selection(match[2]), file, at))
        else:
            raise _diagnose(file, at)
        at = _after_gap(text, match.end())
    return found


def _after_gap(text: str, at: int) -> int:
    match = _skip.match(text, at)
    return match.end() if match else at


def _blank_comments(text: str) -> str:
    """Replace comments by as many spaces, so that offsets hold."""
    if "%" not in text and "/*" not in text:
        return text
    return _quoted_or_comment.sub(lambda match: match[1] or " " * len(match[0]), text)


def _selection(text: str | None) -> frozenset[str] | None:
    if text is None or text == "*":
        return None
    return frozenset(unquote(name) for name in re.findall(_NAME, _blank_comments(text)))


def _diagnose(file: File, start: int) -> BadInput:
    """Say why no statement begins at `start`."""
    text, at = file.text, start
    if "\0" in text[start : start + 16]:
        return file.error("InputError", "this is not UTF-8 text; save the file as UTF-8", start)
    if text.startswith("include", start):
        return file.error(
            "SyntaxError", "expected include('file'). or include('file',[names]).", start
        )
    for pattern, expected in zip([*_HEAD, _BODY], [*_EXPECTED, ""], strict=True):
        if not (match := re.compile(pattern).match(text, at)):
            if not text.startswith("/*", at):
                return file.error("SyntaxError", f"expected {expected}", at)
            break
        at = _after_gap(text, match.end())
    if at == len(text):
        return file.error("SyntaxError", "the file ends before this formula's closing ').'", start)
    what = "comment" if text[at] == "/" else "quotation"
    return file.error("SyntaxError", f"this {what} is empty or not closed", at)
