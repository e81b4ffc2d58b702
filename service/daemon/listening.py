"""The listening socket, ours or systemd's, and what systemd is told."""

import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..local import UsageError

BACKLOG = 4096
_FIRST_PASSED = 3  # sd_listen_fds(3)


@contextmanager
def listening(path: str, shared: bool) -> Iterator[socket.socket]:
    """A stale socket is replaced, and ours is removed at the end."""
    if os.environ.pop("LISTEN_PID", None) == str(os.getpid()):
        passed = socket.socket(fileno=_FIRST_PASSED)
        if os.environ.pop("LISTEN_FDS", None) != "1" or passed.family != socket.AF_UNIX:
            raise UsageError("socket activation must pass exactly one Unix socket")
        passed.set_inheritable(False)
        yield passed
        return
    if len(os.fsencode(path)) > 107:
        raise UsageError(f"the socket's path is longer than Linux allows, 107 bytes: {path}")
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        os.makedirs(folder, exist_ok=True)
        os.chmod(folder, 0o755 if shared else 0o700)
    lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    with open(lock), socket.socket(socket.AF_UNIX) as listener:
        _claim(path, lock)
        listener.bind(path)
        try:
            os.chmod(path, 0o666 if shared else 0o600)
            listener.listen(BACKLOG)
            yield listener
        finally:
            with suppress(FileNotFoundError):
                os.unlink(path)


def _claim(path: str, lock: int) -> None:
    """The lock settles two daemons that start together; systemd listens without taking it."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as probe:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            probe.connect(path)
        except FileNotFoundError:
            return
        except ConnectionRefusedError:
            if not stat.S_ISSOCK(os.lstat(path).st_mode):
                raise UsageError(f"{path} exists and is not a socket") from None
            os.unlink(path)
            return
        except BlockingIOError:
            pass
    raise UsageError(f"a daemon is already running at {path}")


class Notifier:
    """sd_notify(3). Make it before any child is started, so that none inherits its variables."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        microseconds = int(os.environ.pop("WATCHDOG_USEC", 0))
        ours = os.environ.pop("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self.watchdog = microseconds / 1e6 if ours else 0  # seconds

    def tell(self, *lines: str) -> None:
        if self._address:
            kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
            with socket.socket(socket.AF_UNIX, kind) as channel, suppress(OSError):
                channel.sendto("\n".join(lines).encode(), self._address)
