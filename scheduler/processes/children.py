"""Start a child that cannot outlive us, and talk to it.

A Python built for old systems, as conda's is, has no `close_range`, `pidfd_open` or
`POSIX_SPAWN_SETSID`, so nothing here may count on them.
"""

import fcntl
import os
import pickle
import resource
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

LIFELINE = 3  # the descriptor on which a child holds its lifeline
STACK = 128 * 2**20  # bytes; provers and the interpreter recurse over deep terms
SINGLE_THREADED = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def tie(spawn: Callable[[int], int]) -> tuple[int, int]:
    """Start a process group that the kernel kills when the returned descriptor closes.

    `spawn` is given the other end for the child to hold. Unlike a parent-death signal this
    reaches grandchildren, and like it, it works when we are killed.
    """
    theirs, ours = os.pipe()
    try:
        pid = spawn(theirs)
        fcntl.fcntl(theirs, fcntl.F_SETOWN, -pid)
        fcntl.fcntl(theirs, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
    except BaseException:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return pid, ours


def spawn_module(module: str, channel: socket.socket, *arguments: str, lifeline: int = -1) -> int:
    """Run a module's `main` in a session of its own, with `channel` as its standard input.

    It gets none of the caller's pipes, so no caller waits for it to close them.
    """
    actions: list[tuple[Any, ...]] = [
        (os.POSIX_SPAWN_DUP2, channel.fileno(), 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    if lifeline >= 0:
        actions.append((os.POSIX_SPAWN_DUP2, lifeline, LIFELINE))
    # -S saves the time of `site`; the path is ours, less the working folder.
    path = os.pathsep.join(folder for folder in sys.path if os.path.isabs(folder))
    environment = os.environ | SINGLE_THREADED | {"PYTHONPATH": path}
    if not sys.dont_write_bytecode:
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
    code = f"from {__name__} import lead_session; lead_session(); from {module} import main; main()"
    command = [sys.executable, "-SPc", code, *arguments]
    with channel:
        return os.posix_spawn(
            sys.executable,
            command,
            environment,
            file_actions=actions,
            setpgroup=0,
            setsigmask=[signal.SIGUSR1],
            setsigdef=[signal.SIGCHLD],
        )


def lead_session() -> None:
    """A group's leader may not start a session, so it rejoins its parent's group for an instant."""
    with suppress(OSError):  # the parent is dead, which the channel will show
        os.setpgid(0, os.getpgid(os.getppid()))
        os.setsid()


def close_from(first: int) -> None:
    """Close the descriptors from `first` on. Each number in the range may cost a system call."""
    os.closerange(first, max(map(int, os.listdir("/proc/self/fd"))) + 1)


def limit(kind: int, value: int) -> None:
    """Set a soft resource limit, within the hard one that our caller may have left us."""
    _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (value if hard < 0 else min(value, hard), hard))


def signal_group(pid: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, number)


def kill_session(leader: int) -> None:
    """For a leader that has died: it may have started a process, and not yet tied it."""
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.getsid(int(name)) == leader:
                os.kill(int(name), signal.SIGKILL)


def frame(message: object) -> bytes:
    """Both ends are ours, over a private socket pair, so pickles are safe."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(4) + data


class Frames:
    """Reassembles the messages of a stream."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Any]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= (end := 4 + int.from_bytes(buffer[:4])):
            message = pickle.loads(buffer[4:end])
            del buffer[:end]
            yield message
