"""Check what a client sent, and make a request of it."""

import os
from collections.abc import Callable
from typing import Any

from proofrace.features.source import Source
from proofrace.scheduler.provers import ADAPTERS
from proofrace.scheduler.shares import Priority

from ..protocol import CallError, Code
from ..records import LANGUAGES, MAX_BUDGET, Request, language_of

MAX_PATH = 4096

# What a value must be, and the test of it.
Kind = tuple[str, Callable[[Any], object]]


def _is_path(value: Any) -> bool:
    if not isinstance(value, str) or len(value) > MAX_PATH or "\0" in value:
        return False
    return value != ""


def _is_absolute(value: Any) -> bool:
    return _is_path(value) and os.path.isabs(value)


def _each(test: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _one_of(*words: str) -> Kind:
    return f"one of {', '.join(words)}", lambda value: value in words


_FLAG: Kind = "true or false", lambda value: isinstance(value, bool)
_TEXT: Kind = "text", lambda value: isinstance(value, str | bytes)
_STRINGS: Kind = "an array of strings", _each(lambda value: isinstance(value, str))
_PATHS: Kind = "an array of absolute paths", _each(_is_absolute)
_DIGITS: Kind = (
    "a number as text",
    lambda v: isinstance(v, str) and v.replace(".", "", 1).isdecimal(),
)
_FLAGS = ("any_conjecture", "derivation", "check", "minimize", "explain", "progress", "cache")

_SHARED: dict[str, Kind] = {
    "problem": _TEXT,
    "folder": ("an absolute path", _is_absolute),
    "tptp": ("a path", lambda value: value == "" or _is_path(value)),
    "memory": ("true, false or an absolute path", lambda v: isinstance(v, bool) or _is_absolute(v)),
    "surroundings": (
        "a map of strings",
        lambda value: isinstance(value, dict) and all(isinstance(v, str) for v in value.values()),
    ),
}
PROVE = _SHARED | {
    "path": ("a path", _is_path),
    "language": _one_of(*LANGUAGES),
    "roots": _PATHS,
    "libraries": _STRINGS,
    "library_files": _PATHS,
    "budget": (
        "a number of seconds above 0 and up to 30 days",
        lambda value: type(value) in (int, float) and 0 < value <= MAX_BUDGET,
    ),
    "cores": ("a whole number, 1 or more", lambda value: type(value) is int and value > 0),
    "provers": (
        f"an array of {', '.join(ADAPTERS)}",
        lambda value: value and _each(_one_of(*ADAPTERS)[1])(value),
    ),
    "priority": _one_of(*(each.name.lower() for each in Priority)),
    **dict.fromkeys(_FLAGS, _FLAG),
}
COMMAND = _SHARED | {"arguments": _STRINGS, "started": _DIGITS, "columns": _DIGITS}
LIBRARY = {"text": _TEXT}


def checked(parameters: list[Any], kinds: dict[str, Kind]) -> dict[str, Any]:
    """The call's one map, without its nils. Bytes stand for strings, as older clients send them."""
    if len(parameters) != 1 or not isinstance(parameters[0], dict):
        raise CallError(Code.BAD_PARAMETER, "the parameters must be an array that holds one map")
    given = {}
    for key, value in parameters[0].items():
        if (name := _decoded(key)) not in kinds:
            known = ", ".join(kinds)
            raise CallError(Code.BAD_PARAMETER, f"no parameter {name[:40]!r}; there are {known}")
        if value is not None:
            given[name] = value if kinds[name] is _TEXT else _decoded(value)
            if not kinds[name][1](given[name]):
                raise CallError(Code.BAD_PARAMETER, f"{name} must be {kinds[name][0]}")
            if kinds[name] is _TEXT and isinstance(value, str):
                given[name] = value.encode(errors="surrogateescape")
    return given


def request_from(given: dict[str, Any], folder: str) -> Request:
    """`folder` is the client's, for a call that names none. The memory is set later."""
    if "problem" not in given and "path" not in given:
        raise CallError(Code.BAD_PARAMETER, "give the problem's text as problem, or its path")
    path = given.get("path", "problem")
    source = Source(
        path,
        given.get("problem"),
        given.get("folder", folder),
        given.get("tptp") or None,
        tuple(given["roots"]) if "roots" in given else None,
        given.get("any_conjecture", False),
        tuple(given.get("library_files", ())),
        given.get("language", language_of(path)),
    )
    same = ("budget", "cores", "derivation", "check", "minimize", "explain")
    return Request(
        source,
        provers=tuple(given["provers"]) if "provers" in given else None,
        priority=Priority[given.get("priority", "interactive").upper()],
        **{name: given[name] for name in same if name in given},
    )


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [os.fsdecode(each) if isinstance(each, bytes) else each for each in value]
    return os.fsdecode(value) if isinstance(value, bytes) else value
