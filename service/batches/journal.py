"""Append-only JSON lines that survive a kill. Each line carries its format and version."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

from proofrace.portfolios import stored

VERSION = 1
Record = dict[str, Any]


def read(path: str, kind: str) -> Iterator[tuple[int, Record]]:
    """Each record with its offset. A last line that a kill cut short is left out."""
    start = _line(kind, {})[: -len("}\n")]
    with open(path, "rb") as file:
        offset = 0
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n") and start.startswith(line[: len(start)]):
                return
            if line.strip():
                try:
                    record = stored.parse_json(line)
                except ValueError:
                    raise stored.BadFile(
                        f"line {number} of {path} is not a proofrace {kind}"
                    ) from None
                stored.require(record, kind, VERSION, path)
                yield offset, record
            offset += len(line)


class Journal:
    """Only one process at a time can have it open."""

    def __init__(self, path: str, kind: str) -> None:
        self.path, self.kind = path, kind
        self._file = _locked(path)
        try:
            last = max((offset for offset, _ in self), default=None)
        except stored.BadFile:
            self.close()
            raise
        with open(path, "rb") as file:
            file.seek(last or 0)
            self._file.truncate(0 if last is None else last + len(file.readline()))

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        return read(self.path, self.kind)

    def add(self, record: Mapping[str, Any]) -> int:
        """Returns the record's offset."""
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(_line(self.kind, record))
        self._file.flush()
        return offset

    def at(self, offset: int) -> Record:
        self._file.seek(offset)
        return dict(json.loads(self._file.readline()))

    def keep(self, wanted: Callable[[Record], bool]) -> None:
        """Drop the other records, all at once. Earlier offsets no longer hold."""
        fresh = _locked(partial := f"{self.path}.partial")
        fresh.truncate(0)
        fresh.writelines(_line(self.kind, record) for _, record in self if wanted(record))
        fresh.flush()
        os.fsync(fresh.fileno())
        os.replace(partial, self.path)
        self._file.close()
        self._file = fresh

    def close(self) -> None:
        self._file.close()


def _locked(path: str) -> IO[bytes]:
    file = open(path, "a+b")  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise stored.BadFile(f"another run is writing {path}") from None
    return file


def _line(kind: str, record: Mapping[str, Any]) -> bytes:
    return json.dumps({**stored.header(kind, VERSION), **record}).encode() + b"\n"
