"""A client's side of the protocol, without I/O."""

import os
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import msgpack

from ..protocol import CALL, NOTIFICATION, REPLY, CallError, Options
from ..records import Progress

Watch = Callable[[Progress], None]
GONE = "the daemon closed the connection"


class Calls:
    def __init__(self) -> None:
        self.pending: dict[int, Watch | None] = {}
        self._ids = count()
        self._unpacker = msgpack.Unpacker(max_buffer_size=0)

    def begin(self, method: str, parameter: object, watch: Watch | None) -> tuple[int, bytes]:
        number = next(self._ids) % 2**32
        message = _pack([CALL, number, method, [] if parameter is None else [parameter]])
        self.pending[number] = watch
        return number, message

    def abandon(self, number: int) -> bytes:
        """The message that cancels a call. Its reply will be ignored."""
        self.pending.pop(number, None)
        return _pack([NOTIFICATION, "cancel", [number]])

    def feed(self, data: bytes) -> Iterator[tuple[int, CallError | None, Any]]:
        """Yields each reply, and passes progress to whoever watches."""
        if not data:
            raise ConnectionResetError(GONE)
        self._unpacker.feed(data)
        for kind, *rest in self._unpacker:
            if kind == REPLY:
                number, error, value = rest
                if number is None:
                    raise CallError(*error.split(": ", 1))
                if number in self.pending:
                    del self.pending[number]
                    yield number, error and CallError(*error.split(": ", 1)), value
            elif rest[0] == "progress" and (watch := self.pending.get(rest[1][0])):
                watch(rest[1][1])


def proving(problem: str | bytes | None, watch: Watch | None, options: Options) -> dict[str, Any]:
    """The parameters of `prove`. Includes resolve as this process sees them."""
    here = {"folder": os.getcwd(), "tptp": os.environ.get("TPTP") or None}
    return {**here, "problem": problem, "progress": watch is not None, **options}


def _pack(message: object) -> bytes:
    data: bytes = msgpack.packb(message, unicode_errors="surrogateescape")
    return data
