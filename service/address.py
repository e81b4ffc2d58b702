"""Find the daemon, and check who it is. The thin client uses this, so it imports little."""

import _socket
import os
import sys

from proofrace.scheduler.programs import PROGRAMS, candidates

from . import settings

SHARED_SOCKET = "/run/proofrace/socket"


def own_socket() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    folder = f"{runtime}/proofrace" if os.path.isabs(runtime) else settings.state_folder()
    return os.environ.get("PROOFRACE_SOCKET") or f"{folder}/socket"


def connect(path: str | None = None) -> _socket.socket:
    """To the user's daemon, or else the machine's. Raises `OSError` if none can be trusted."""
    if not path:
        path = own_socket()
        if not (os.environ.get("PROOFRACE_SOCKET") or os.path.exists(path)):
            path = SHARED_SOCKET if os.path.exists(SHARED_SOCKET) else path
    channel = _socket.socket(_socket.AF_UNIX)
    try:
        channel.setblocking(False)  # a full backlog is a refusal, not a wait
        channel.connect(path)
        channel.setblocking(True)
        _, uid = peer(channel)
        if uid not in (0, os.geteuid()) and str(uid) != os.environ.get("PROOFRACE_DAEMON_UID"):
            raise PermissionError(1, f"user {uid} is listening there, who is neither you nor root")
    except OSError as error:
        channel.close()
        raise type(error)(f"no daemon at {path}: {error.strerror or error}") from None
    return channel


def peer(channel: _socket.socket) -> tuple[int, int]:
    """The process and user at the other end."""
    ucred = channel.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(ucred[:4], sys.byteorder), int.from_bytes(ucred[4:8], sys.byteorder)


def surroundings() -> dict[str, str]:
    """What a local run would depend on, so that the daemon can tell if it would do the same."""
    found = {name: candidates(name, {}) for name in PROGRAMS}
    described = {name: os.path.realpath(paths[0]) for name, paths in found.items() if paths}
    if os.path.exists(path := settings.settings_path()):
        with open(path, "rb") as file:
            described["settings"] = os.fsdecode(file.read())
    return described | {"files": file_view(), "home": os.path.expanduser("~")}


def file_view() -> str:
    """Equal for two processes to which a path means the same file."""
    return f"{os.readlink('/proc/self/ns/mnt')} {os.stat('/')[1:3]}"
