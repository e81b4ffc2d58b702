"""A problem travels with its includes, and is laid out on the worker as it was at home."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from proofrace.features.problem import load, read
from proofrace.features.source import BadInput, Source


def files_of(source: Source) -> list[str]:
    """Those that reading it opens. Of a bad problem, enough for the worker to find the fault."""
    opened: list[str] = []
    with suppress(BadInput):
        if source.data is None:
            source = source._replace(data=load(source))
            opened.append(os.path.join(source.folder, source.path))
        read(source, opened)
    return [os.path.join(os.getcwd(), path) for path in opened]


def lay_out(root: str, files: dict[str, bytes]) -> None:
    for path, data in files.items():
        copy = Path(root + path)
        if not Path(os.path.normpath(copy)).is_relative_to(root):
            raise BadInput("InputError", "this path cannot be copied to a worker", path)
        os.makedirs(copy.parent, exist_ok=True)
        if not copy.exists() or copy.read_bytes() != data:
            copy.write_bytes(data)


def moved(source: Source, root: str) -> Source:
    """The source under `root`, outside which nothing is read. Its folder must be absolute."""

    def under(path: str) -> str:
        return root + path if os.path.isabs(path) else path

    os.makedirs(under(source.folder), exist_ok=True)
    return source._replace(
        path=under(source.path),
        folder=under(source.folder),
        tptp=source.tptp and under(source.tptp),
        roots=(root,),
        libraries=tuple(map(under, source.libraries)),
    )


def restored(value: Any, root: str) -> Any:
    """A job's result, with the user's own paths in its messages and proofs."""
    if isinstance(value, BadInput):
        return BadInput(*(restored(each, root) for each in value.args))
    if type(value) is str:
        return value.replace(root, "")
    if type(value) is dict:
        return {key: restored(each, root) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(restored(each, root) for each in value)
    return value
