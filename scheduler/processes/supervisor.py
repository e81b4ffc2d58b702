"""The process that starts, times, pauses and kills provers.

It lives outside the caller's process group. When its channel closes, however that came about,
it kills the provers and removes their files.

    in   ("start", key, arguments, embedded, forks, input, output, memory)
         ("resume", key, seconds)  ("pause", key)  ("kill", key)  ("remove", folder)
         ("confine", bytes that the running provers may hold together)
    out  ("paused", key, seconds, bytes held, the limit reached or None)
         ("ended", key, seconds, exit code)
"""

import os
import resource
import select
import signal
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from ..machine import children, resident
from .children import LIFELINE, STACK, Frames, close_from, frame, limit, signal_group, tie

MAX_OUTPUT = 256 * 2**20
MEMORY_OUT = 137  # the exit code of a prover that we killed for its memory
_CVC5 = "..provers.cvc5_run"
_IGNORED = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_WEIGHING = 0.1  # seconds


class _Child:
    def __init__(self, key: int, pid: int, lifeline: int, forks: bool) -> None:
        self.key, self.pid, self.lifeline, self.forks = key, pid, lifeline, forks
        self.limit = self.earlier = 0.0
        self.since: float | None = time.monotonic()  # None while paused

    def seconds(self) -> float:
        """CPU time; for a prover that forks, the wall-clock time that it was let run."""
        if self.forks:
            return self.earlier + (time.monotonic() - self.since if self.since else 0)
        return time.clock_gettime(~self.pid << 3 | 2)  # clock_getcpuclockid(3)

    def memory(self) -> int:
        return sum(map(resident, [self.pid, *(children(self.pid) if self.forks else [])]))


class _Supervisor:
    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.children: dict[int, _Child] = {}
        self.room = sys.maxsize
        self.weighed = time.monotonic()

    def serve(self) -> None:
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        frames = Frames()
        while True:
            ready, _, _ = select.select(
                [self.channel.fileno(), woken], [], [], self.enforce_limits()
            )
            if woken in ready:
                os.read(woken, 4096)
                self.reap()
            if self.channel.fileno() in ready:
                if not (data := self.channel.recv(2**16)):
                    return
                for name, *arguments in frames.feed(data):
                    getattr(self, name)(*arguments)

    def enforce_limits(self) -> float | None:
        """Pause whatever has had its time; returns how long until the next can have."""
        if time.monotonic() > self.weighed + _WEIGHING:
            self.weigh()
        waits = []
        for child in self.children.values():
            if child.since:
                if (left := child.limit - child.seconds()) > 0.0005:
                    waits.append(min(left, _WEIGHING))
                else:
                    self.pause(child.key, child.limit)
        return min(waits, default=None)

    def weigh(self) -> None:
        """Each has its own limit, but on a small machine these add up to more than there is."""
        self.weighed = time.monotonic()
        sizes = {child: child.memory() for child in self.children.values() if child.since}
        while sum(sizes.values()) > self.room:
            del sizes[largest := max(sizes, key=sizes.__getitem__)]
            self.channel.sendall(frame(("ended", largest.key, largest.seconds(), MEMORY_OUT)))
            self.kill(largest.key)

    def confine(self, room: int) -> None:
        self.room = room

    def start(
        self,
        key: int,
        arguments: Sequence[str],
        embedded: bool,
        forks: bool,
        source: str,
        output: str,
        memory: int,
    ) -> None:
        try:
            if forks:
                _adopt_orphans()
            limit(resource.RLIMIT_DATA, memory)  # inherited
            launch = _fork_cvc5 if embedded else _execute
            pid, lifeline = tie(partial(launch, arguments, source, output))
        except OSError, ImportError:
            self.channel.sendall(frame(("ended", key, 0.0, 127)))
            return
        self.children[key] = _Child(key, pid, lifeline, forks)

    def resume(self, key: int, seconds: float) -> None:
        if child := self.children.get(key):
            child.limit = seconds
            if not child.since:
                child.since = time.monotonic()
                signal_group(child.pid, signal.SIGCONT)

    def pause(self, key: int, reached: float | None = None) -> None:
        if (child := self.children.get(key)) and child.since:
            signal_group(child.pid, signal.SIGSTOP)
            child.earlier, child.since = child.seconds(), None
            self.channel.sendall(frame(("paused", key, child.earlier, child.memory(), reached)))

    def kill(self, key: int) -> None:
        if child := self.children.pop(key, None):
            signal_group(child.pid, signal.SIGKILL)
            os.close(child.lifeline)

    def remove(self, folder: str) -> None:
        for root, _, files in os.walk(folder, topdown=False):
            try:
                for name in files:
                    os.unlink(os.path.join(root, name))
                os.rmdir(root)
            except OSError:  # a dying process wrote one more file; the last sweep gets it
                continue

    def reap(self, options: int = os.WNOHANG) -> None:
        while True:
            try:
                pid, status, usage = os.wait4(-1, options)
            except ChildProcessError:
                return
            if not pid:
                return
            if child := next((each for each in self.children.values() if each.pid == pid), None):
                seconds = child.seconds() if child.forks else usage.ru_utime + usage.ru_stime
                del self.children[child.key]
                os.close(child.lifeline)  # kills what it left behind
                code = os.waitstatus_to_exitcode(status)
                self.channel.sendall(frame(("ended", child.key, seconds, code)))


def _redirections(source: str, output: str) -> list[tuple[int, str, int, int]]:
    return [(0, source, os.O_RDONLY, 0), (1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)]


def _execute(arguments: Sequence[str], source: str, output: str, lifeline: int) -> int:
    actions: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, lifeline, LIFELINE)]
    actions += [(os.POSIX_SPAWN_OPEN, *each) for each in _redirections(source, output)]
    actions.append((os.POSIX_SPAWN_DUP2, 1, 2))
    environment = os.environ | {"TMPDIR": os.path.dirname(output)}
    return os.posix_spawn(
        arguments[0],
        list(arguments),
        environment,
        file_actions=actions,
        setpgroup=0,
        setsigmask=[],
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
    )


def _fork_cvc5(options: Sequence[str], source: str, output: str, lifeline: int) -> int:
    import_module(_CVC5, __package__)
    # Paused while it still held our descriptors, it would keep every lifeline and the channel open.
    cleared, clearing = os.pipe()
    with open(cleared, "rb", buffering=0) as waiting:
        try:
            pid = os.fork()
        except OSError:
            os.close(clearing)
            raise
        if not pid:
            _run_cvc5(options, source, output, lifeline)
        os.close(clearing)
        waiting.read(1)
    return pid


def _run_cvc5(options: Sequence[str], source: str, output: str, lifeline: int) -> NoReturn:
    from ..provers import cvc5_run

    code = 1
    solver: list[object] = []
    try:
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        for number in _IGNORED:
            signal.signal(number, signal.SIG_DFL)
        os.dup2(lifeline, LIFELINE)
        for target, path, flags, mode in _redirections(source, output):
            os.dup2(os.open(path, flags, mode), target)
        close_from(LIFELINE + 1)
        with open(1, "w") as out:
            try:
                out.write(cvc5_run.run(options, source, solver))
            except RuntimeError as error:
                out.write(f"error\n{error}\n")
        code = 0
    finally:
        os._exit(code)


def _adopt_orphans() -> None:
    """A killed portfolio's workers become ours to reap, since a container's init may not."""
    import ctypes

    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER


def main() -> None:
    scratch = sys.argv[1]
    close_from(3)
    for number in _IGNORED:
        signal.signal(number, lambda *_: None)  # only the channel ends us, and so we clean up
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    limit(resource.RLIMIT_STACK, STACK)
    limit(resource.RLIMIT_CORE, 0)
    limit(resource.RLIMIT_FSIZE, MAX_OUTPUT)
    if "cvc5" in sys.argv[2:]:
        with suppress(ImportError):  # its slices will fail, and `doctor` says so
            import_module(_CVC5, __package__)
    supervisor = _Supervisor(socket.socket(fileno=0))
    with suppress(ConnectionError):
        supervisor.serve()
    for key in list(supervisor.children):
        supervisor.kill(key)
    supervisor.remove(scratch)
    supervisor.reap(0)
    supervisor.remove(scratch)
    os._exit(0)
