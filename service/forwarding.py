"""The thin client: hand `prove`'s arguments to the daemon, and print what it says.

Importing even msgpack would double its start-up, so it packs its one message itself, and the
daemon's messages to it have a fixed header.
"""

import _socket
import os
import sys
import time

from . import address, settings

SAY = b"\x93\x02\xa3say\x91\xc6"  # [2, "say", [bytes]]; four bytes of length follow
BUDGET, PROGRESS, READ, DECLINED, EXIT = b"b", b"p", b"r", b"d", b"x"  # the first of those bytes
MAX_PIPED = 256 * 2**20
_PATIENCE, _GRACE = 2.0, 0.25  # seconds for a daemon to take the call, and to end it

piped: bytes | None = None  # input that cannot be read again, if we must run locally after all


def forward(arguments: list[str], started: float) -> int | None:
    """The exit code; None if there is no daemon, or it declines, hangs or dies."""
    try:
        channel = address.connect()
    except OSError:
        return None
    try:
        said = _converse(channel, arguments, started)
    except OSError:
        return None
    finally:
        channel.close()
    if said[:1] != EXIT:
        return None
    try:
        sys.stdout.buffer.write(said[2:])
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        print(f"prove: {error}", file=sys.stderr)
        return 2
    return said[1]


def drain(path: str, deadline: float) -> bytes | None:
    """Read a file or pipe; None if that fails. Raises `TimeoutError` at the deadline."""
    import select

    chunks, size = [], 0
    try:
        source = os.dup(0) if path == "-" else os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        with open(source, "rb", buffering=0) as file:
            while select.select([file], [], [], max(0, deadline - time.monotonic()))[0]:
                chunks.append(chunk := os.read(source, 2**20))
                if not chunk or (size := size + len(chunk)) > MAX_PIPED:
                    return b"".join(chunks)
                if time.monotonic() > deadline:
                    break
    except OSError:
        return None
    raise TimeoutError


def _converse(channel: _socket.socket, arguments: list[str], started: float) -> bytes:
    global piped
    call: dict[str, object] = {
        "arguments": arguments,
        "started": repr(time.time() - time.monotonic() + started),
        "folder": os.getcwd(),
        "tptp": os.environ.get("TPTP") or None,
        "memory": settings.memory_path(),
        "columns": str(os.get_terminal_size(2).columns or 80) if os.isatty(2) else None,
        "surroundings": address.surroundings(),
    }
    channel.settimeout(_patience(arguments))
    channel.sendall(_pack([2, "command", [call]]))
    deadline = started
    while _receive(channel, len(SAY)) == SAY:
        said = _receive(channel, int.from_bytes(_receive(channel, 4)))
        if said[:1] == BUDGET:
            deadline = started + float(said[1:])
        elif said[:1] == PROGRESS:
            os.write(2, said[1:])
        elif said[:1] == READ and (piped := drain(os.fsdecode(said[1:]), deadline)) is not None:
            channel.sendall(_pack([2, "command", [call | {"problem": piped}]]))
        else:
            return said
        channel.settimeout(max(0, deadline - time.monotonic()) + _GRACE)
    return b""


def _patience(arguments: list[str]) -> float:
    """A hung daemon may cost half the budget. This is only a glance at it; the daemon parses."""
    try:
        budget = float(" ".join(arguments).partition("--budget")[2][1:].split()[0])
    except IndexError, ValueError:
        return _PATIENCE
    return min(budget / 2, _PATIENCE) if budget > 0 else _PATIENCE


def _receive(channel: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (more := channel.recv(size - len(data))):
            raise ConnectionResetError
        data += more
    return bytes(data)


def _pack(value: object) -> bytes:
    if isinstance(value, str | bytes):
        data = os.fsencode(value)
        return (b"\xdb" if isinstance(value, str) else b"\xc6") + len(data).to_bytes(4) + data
    if isinstance(value, list):
        return b"\xdd" + len(value).to_bytes(4) + b"".join(map(_pack, value))
    if isinstance(value, dict):
        pairs = [_pack(key) + _pack(each) for key, each in value.items()]
        return b"\xdf" + len(value).to_bytes(4) + b"".join(pairs)
    return bytes([value]) if isinstance(value, int) else b"\xc0"
