"""Cut a stream into messages, judging each by its headers before any of it is unpacked.

A streaming unpacker would first build whatever it is sent, and lose its place past a limit.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgpack

from ..protocol import CALL, MAX_MESSAGE, CallError, Code

MAX_VALUES = 10_000  # in one message
_HEAD = 16  # bytes that hold a message's kind and id


class Refused(NamedTuple):
    """A message that is skipped."""

    number: int | None  # its id, if it is a call
    error: CallError


class Message(NamedTuple):
    content: Any
    size: int


# By first byte: bytes of length, further fixed bytes, then bytes and values per unit of length.
_SHAPES = {
    **{0xC4 + i: (2**i, 0, 1, 0) for i in range(3)},  # bin
    **{0xC7 + i: (2**i, 1, 1, 0) for i in range(3)},  # ext
    **{0xCA + i: (0, 4 << i, 0, 0) for i in range(2)},  # float
    **{0xCC + i: (0, 2 ** (i % 4), 0, 0) for i in range(8)},  # int
    **{0xD4 + i: (0, 1 + 2**i, 0, 0) for i in range(5)},  # fixext
    **{0xD9 + i: (2**i, 0, 1, 0) for i in range(3)},  # str
    **{0xDC + i: (2 << i % 2, 0, 0, 1 + i // 2) for i in range(4)},  # array, map
    **{0x80 + i: (0, 0, 0, 2) for i in range(16)},
    **{0x90 + i: (0, 0, 0, 1) for i in range(16)},
    **{0xA0 + i: (0, i, 0, 0) for i in range(32)},
}
_ARRAYS = {*range(0x90, 0xA0), 0xDC, 0xDD}


class Framing:
    def __init__(self) -> None:
        self.buffer = bytearray()
        self._at = 0  # the next header; it may lie beyond the buffer
        self._left, self._values = 1, 1  # values of this message yet to come, and in all
        self._skipping = False

    def feed(self, data: bytes) -> Iterator[Message | Refused]:
        """Raises `CallError` if the stream cannot be followed any further."""
        buffer = self.buffer
        buffer += data
        while buffer:
            while self._left and self._step():
                if self._at > MAX_MESSAGE and not self._skipping:
                    self._skipping = True
                    text = f"a message may have at most {MAX_MESSAGE >> 20} MiB; send a path"
                    yield Refused(_number(buffer), CallError(Code.LIMIT, text))
            whole = not self._left and self._at <= len(buffer)
            if whole and not self._skipping:
                yield _unpack(buffer[: self._at])
            if whole or self._skipping:
                passed = min(self._at, len(buffer))
                del buffer[:passed]
                self._at -= passed
            if not whole:
                return
            self._left, self._values, self._skipping = 1, 1, False

    def _step(self) -> bool:
        """Pass one value's header and bytes; False if the header has not all come."""
        buffer, at = self.buffer, self._at
        if at >= len(buffer):
            return False
        first = buffer[at]
        if first == 0xC1 or (self._values == 1 and first not in _ARRAYS):
            raise CallError(Code.MALFORMED, "this is not MessagePack-RPC")
        width, fixed, bytes_each, values_each = _SHAPES.get(first, (0, 0, 0, 0))
        if at + 1 + width > len(buffer):
            return False
        length = int.from_bytes(buffer[at + 1 : at + 1 + width]) if width else first & 15
        self._at += 1 + width + fixed + length * bytes_each
        self._left += length * values_each - 1
        self._values += length * values_each
        if self._values > MAX_VALUES:
            raise CallError(Code.LIMIT, f"a message may hold at most {MAX_VALUES:,} values")
        return True


def _unpack(data: bytearray) -> Message | Refused:
    try:
        return Message(msgpack.unpackb(data, unicode_errors="surrogateescape"), len(data))
    except ValueError, OverflowError:
        text = "the message is nested too deeply, or has a key that is not a string"
        return Refused(_number(data), CallError(Code.MALFORMED, text))


def _number(start: bytearray) -> int | None:
    unpacker = msgpack.Unpacker(max_buffer_size=_HEAD)
    unpacker.feed(start[:_HEAD])
    try:
        unpacker.read_array_header()
        kind, number = unpacker.unpack(), unpacker.unpack()
    except ValueError, OverflowError, msgpack.OutOfData:
        return None
    return number if kind == CALL and isinstance(number, int) else None
