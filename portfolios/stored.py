"""What all our stored files share: a format name, a version, and writing that survives a kill."""

import json
import os
import re
from itertools import accumulate
from typing import Any

DATA = os.path.join(os.path.dirname(__file__), "data")
_MAX_DEPTH = 2000


class BadFile(Exception):
    """A portfolio, matrix or other stored file cannot be used. The message names it."""


def header(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"proofrace-{kind}", "version": version}


def require(found: object, kind: str, version: int, path: str) -> None:
    """Check a file's header."""
    if not isinstance(found, dict) or found.get("format") != f"proofrace-{kind}":
        raise BadFile(f"{path} is not a proofrace {kind}")
    if found.get("version") != version:
        raise BadFile(
            f"{path} is a {kind} of version {found.get('version')}, and this proofrace reads"
            f" version {version}; upgrade proofrace"
        )


def parse_json(data: str | bytes) -> Any:
    """The TPTP parser raises the recursion limit so far that deep JSON would overflow the stack."""
    text = data if isinstance(data, str) else data.decode("utf-8-sig")
    if text.count("[") + text.count("{") > _MAX_DEPTH:
        marks = re.findall(r'"(?:[^"\\]|\\.)*"?|([][{}])', text)  # brackets outside strings
        depths = accumulate(1 if mark in "[{" else -1 for mark in marks if mark)
        if max(depths, default=0) > _MAX_DEPTH:
            raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    return json.loads(text)


def replace(path: str, data: bytes) -> None:
    """Write the whole file, or leave the old one."""
    partial = f"{path}.{os.getpid()}.partial"
    try:
        with open(partial, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        if os.path.exists(partial):
            os.unlink(partial)
