"""Start the supervisor and the workers.

A command that answers one problem forks both before it imports the rest of itself. That spares
two interpreters their start, and they load their code while it loads its own.
"""

import os
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple

from .children import LIFELINE, SINGLE_THREADED, close_from, spawn_module, tie

_SUPERVISOR = f"{__package__}.supervisor"
_Start = Callable[..., int]


class StartedWorker(NamedTuple):
    channel: socket.socket
    pid: int
    lifeline: int


_workers: dict[str, StartedWorker] = {}
_supervisors: list[tuple[socket.socket, int, str]] = []


def fork_ahead(session: str) -> None:
    """For the next pool. Call it before any thread or event loop exists."""
    for _ in range(3):  # if our caller closed a standard stream, no channel may take its number
        if (spare := os.open(os.devnull, os.O_RDWR)) > 2:
            os.close(spare)
    _workers[session] = _worker(_fork_module, session)
    _supervisors.append(_supervisor(_fork_module, _new_scratch(), ["cvc5"]))


def start_worker(session: str) -> StartedWorker:
    return _workers.pop(session, None) or _worker(spawn_module, session)


def start_supervisor(scratch: str | None, provers: Iterable[str]) -> tuple[socket.socket, int, str]:
    """Its channel, its process, and the folder that it will remove at its end."""
    if _supervisors and not scratch:
        return _supervisors.pop()
    return _supervisor(spawn_module, scratch or _new_scratch(), provers)


def _new_scratch() -> str:
    folder = os.environ.get("TMPDIR", "")
    folder = os.path.abspath(folder) if os.access(folder, os.W_OK | os.X_OK) else "/tmp"
    return os.path.join(folder, f"proofrace-{os.urandom(8).hex()}")


def _worker(start: _Start, session: str) -> StartedWorker:
    ours, theirs = socket.socketpair()
    return StartedWorker(ours, *tie(lambda held: start(session, theirs, lifeline=held)))


def _supervisor(
    start: _Start, scratch: str, provers: Iterable[str]
) -> tuple[socket.socket, int, str]:
    ours, theirs = socket.socketpair()
    return ours, start(_SUPERVISOR, theirs, scratch, *provers), scratch


def _fork_module(module: str, channel: socket.socket, *arguments: str, lifeline: int = -1) -> int:
    """As `spawn_module`, in a copy of this process."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    if pid := os.fork():
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        channel.close()
        return pid
    try:
        os.setsid()
        os.dup2(channel.fileno(), 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)
        if lifeline >= 0:
            os.dup2(lifeline, LIFELINE)
        close_from(LIFELINE + (lifeline >= 0))
        os.environ.update(SINGLE_THREADED)
        sys.argv[1:] = arguments
        import_module(module).main()
    finally:
        os._exit(1)
