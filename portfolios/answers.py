"""Proofs already found, kept one to a file.

What is kept is the prover's own output, under our names for the formulas. It is read anew for
each asker, so the proof cites that asker's files.
"""

import asyncio
import json
import os
from collections import OrderedDict
from contextlib import suppress
from functools import cache
from glob import glob
from hashlib import blake2b
from typing import NamedTuple

import aiofiles.os
from proofrace.features import source
from proofrace.scheduler import provers
from proofrace.scheduler.race import Run
from proofrace.scheduler.records import Strategy

from . import stored
from .barred import is_barred
from .portfolio import read_strategy, strategy_record

VERSION = 1
MAX_ANSWERS, MAX_BYTES = 50_000, 512 * 2**20  # in one folder
MAX_OUTPUT = 16 * 2**20


class Kept(NamedTuple):
    strategy: Strategy
    view: str
    verbatim: bool
    checked_by: str | None


class Answers:
    """One user's. Those unused for longest make room; a file that cannot be read is a miss."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._bytes = 0
        self._listing: asyncio.Task[None] | None = None

    async def get(self, question: object, output: str) -> Kept | None:
        """`question` holds the problem's digest, and whatever else changes the answer.

        The prover's output is written to the file `output`.
        """
        await self._listed()
        if (name := _name(question)) not in self._sizes:
            return None
        self._sizes.move_to_end(name)
        if not (kept := await asyncio.to_thread(load, os.path.join(self._folder, name), output)):
            await self._remove(name)
        return kept

    async def put(self, question: object, run: Run, checked_by: str | None, output: str) -> None:
        """Once this returns, the proof survives a kill. Raises `OSError` if it cannot be kept."""
        if os.path.getsize(output) <= MAX_OUTPUT:
            kept = Kept(run.strategy, run.view, run.input.verbatim, checked_by)
            # A caller that leaves must not leave a file that is not counted.
            putting = asyncio.create_task(self._put(_name(question), kept, output))
            putting.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.shield(putting)

    async def _put(self, name: str, kept: Kept, output: str) -> None:
        await self._listed()
        size = await asyncio.to_thread(save, os.path.join(self._folder, name), kept, output)
        self._bytes += size - self._sizes.pop(name, 0)
        self._sizes[name] = size
        while len(self._sizes) > MAX_ANSWERS or self._bytes > MAX_BYTES:
            await self._remove(next(iter(self._sizes)))

    async def _remove(self, name: str) -> None:
        self._bytes -= self._sizes.pop(name, 0)
        with suppress(OSError):
            await aiofiles.os.unlink(os.path.join(self._folder, name))

    async def _listed(self) -> None:
        self._listing = self._listing or asyncio.create_task(self._list())
        await asyncio.shield(self._listing)

    async def _list(self) -> None:
        self._sizes.update(await asyncio.to_thread(_sizes_in, self._folder))
        self._bytes = sum(self._sizes.values())


def save(path: str, kept: Kept, output: str) -> int:
    """Write a line of JSON, then the content of `output`; returns the size."""
    with open(output, "rb") as file:
        content = file.read()
    facts = {"strategy": strategy_record(kept.strategy), "name": kept.strategy.name}
    head = stored.header("answer", VERSION) | kept._asdict() | facts | {"bytes": len(content)}
    write_whole(path, data := json.dumps(head).encode() + b"\n" + content)
    return len(data)


def load(path: str, output: str) -> Kept | None:
    """None if it is damaged, of another version, or found by a strategy now barred."""
    try:
        with open(path, "rb") as file:
            head, content = stored.parse_json(file.readline()), file.read()
        stored.require(head, "answer", VERSION, path)
        strategy = read_strategy(head["name"], head["strategy"])
        if head["bytes"] != len(content) or is_barred(strategy):
            return None
        kept = Kept(strategy, head["view"], head["verbatim"], head["checked_by"])
    except OSError, stored.BadFile, ValueError, LookupError, TypeError, AttributeError:
        return None
    with open(output, "wb") as file:
        file.write(content)
    return kept


def write_whole(path: str, data: bytes) -> None:
    """Unlike `stored.replace` it does not wait for the disk, and threads may share a path."""
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(partial := f"{path}.{os.urandom(4).hex()}.partial", "wb") as file:
        file.write(data)
    os.replace(partial, path)


@cache
def translation() -> bytes:
    """A digest of all the code between a problem and a prover's verdict."""
    digest = blake2b(digest_size=16)
    views = os.path.join(os.path.dirname(__file__), "views")
    for folder in (os.path.dirname(source.__file__), os.path.dirname(provers.__file__), views):
        for name in sorted(glob("**/*.py", root_dir=folder, recursive=True)):
            with open(os.path.join(folder, name), "rb") as file:
                digest.update(file.read())
    return digest.digest()


def _name(question: object) -> str:
    return blake2b(repr(question).encode(), digest_size=16, key=translation()).hexdigest()


def _sizes_in(folder: str) -> list[tuple[str, int]]:
    """Oldest first. What a killed writer left is listed too, and so is evicted in its turn."""
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        found = [(entry.stat().st_mtime, entry.name, entry.stat().st_size) for entry in entries]
    return [(name, size) for _, name, size in sorted(found)]
