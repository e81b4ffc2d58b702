"""The rankers' files. A user's own, in `models` beside the memory, replace the shipped ones."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .. import stored

VERSION = 1


def own_folder(memory: str) -> str:
    return os.path.join(os.path.dirname(memory), "models")


def save(folder: str, kind: str, content: Mapping[str, Any]) -> str:
    text = json.dumps(stored.header(kind, VERSION) | dict(content), separators=(",", ":"))
    stored.replace(path := os.path.join(folder, f"{kind}.json"), f"{text}\n".encode())
    return path


def load[M](kind: str, make: Callable[[Any], M], memory: str | None = None) -> M:
    """A damaged model of the user's does not stop proving; `proofrace memory show` names it."""
    with suppress(stored.BadFile):
        if memory and (model := read(own_folder(memory), kind, make)):
            return model
    if not (model := read(stored.DATA, kind, make)):
        raise stored.BadFile(f"{stored.DATA} has no {kind}.json; install proofrace again")
    return model


def read[M](folder: str, kind: str, make: Callable[[Any], M]) -> M | None:
    """None if the folder has no such model."""
    if not os.path.exists(path := os.path.join(folder, f"{kind}.json")):
        return None
    try:
        model: M = _read(path, kind, make, os.stat(path).st_mtime_ns)
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise stored.BadFile(f"cannot read the {kind} {path}: {error}") from None
    return model


@lru_cache(maxsize=4)
def _read(path: str, kind: str, make: Callable[[Any], Any], _stamp: int) -> Any:
    with open(path, "rb") as file:
        content = stored.parse_json(file.read())
    stored.require(content, kind, VERSION, path)
    return make(content)
