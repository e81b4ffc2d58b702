"""The pool's side of the workers: choosing one for a call, pausing it and cancelling it."""

import asyncio
import os
import signal
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from ..machine import resident
from .children import Frames, frame, signal_group
from .starting import start_worker
from .worker import Interrupted

MAX_RESIDENT = 512 * 2**20  # an idle worker that holds more is replaced; this bounds the caches
_LEAST_MEMORY = 128 * 2**20  # for all of them; with less, fresh ones would be replaced
_PAUSED, _RESERVED = 12, 4  # workers beyond one a core: for paused calls, and for short ones only
_KEPT, _IDLE_SECONDS = 2, 3.0  # how many idle workers outlast a lull this long
_RESIGNAL, _PATIENCE = 0.01, 0.5
_START_SECONDS = 0.05  # about what a new worker takes
_WEIGHING = 0.2  # seconds between looks at their memory


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self, module: str, answered: Callable[[Worker, bool, Any], None]) -> None:
        self.channel, self.pid, self._lifeline = start_worker(module)
        self.sessions: set[int] = set()
        self.call: Call | None = None
        self.alive = True
        self._answered, self._frames = answered, Frames()
        self._unsent = bytearray()
        self._loop = asyncio.get_running_loop()
        self.channel.setblocking(False)
        self._loop.add_reader(self.channel.fileno(), self._receive)

    def send(self, *message: object) -> None:
        waiting = bool(self._unsent)
        self._unsent += frame(message)
        if not waiting and not self._write():
            self._loop.add_writer(self.channel.fileno(), self._write_more)

    def signal(self, number: int) -> None:
        signal_group(self.pid, number)

    def close(self) -> None:
        """Kill it, with whatever it started."""
        if self.alive:
            self.alive = False
            self._loop.remove_reader(self.channel.fileno())
            self._loop.remove_writer(self.channel.fileno())
            os.close(self._lifeline)
            self.channel.close()
            self._reap()

    def _reap(self) -> None:
        with suppress(ChildProcessError):  # if our caller ignores SIGCHLD, so do we
            if not os.waitpid(self.pid, os.WNOHANG)[0]:
                self._loop.call_later(_RESIGNAL, self._reap)

    def _write(self) -> bool:
        try:
            del self._unsent[: self.channel.send(self._unsent)]
        except BlockingIOError:
            pass
        except ConnectionError:  # `_receive` sees the end of the stream
            self._unsent.clear()
        return not self._unsent

    def _write_more(self) -> None:
        if self._write():
            self._loop.remove_writer(self.channel.fileno())

    def _receive(self) -> None:
        try:
            replies = list(self._frames.feed(data := self.channel.recv(2**16)))
        except BlockingIOError:
            return
        except Exception:  # a lost connection, or a reply that cannot be unpickled
            data = b""
        if not data:
            self.close()
            replies = [(False, WorkerDied("the process that reads problems was killed"))]
        for succeeded, value in replies:
            self._answered(self, succeeded, value)


Done = Callable[[bool, Any], None]


class Call:
    """A method at work in a worker."""

    def __init__(self, worker: Worker, client: Hashable, done: Done) -> None:
        self.worker, self.client = worker, client
        self.done: Done | None = done  # None once it is cancelled
        self.began = asyncio.get_running_loop().time()
        self.paused = False

    def pause(self, paused: bool) -> None:
        if paused != self.paused:
            self.paused = paused
            self.worker.signal(signal.SIGSTOP if paused else signal.SIGCONT)

    def cancel(self, waited: float = 0.0) -> None:
        """Interrupt it, which keeps the worker's caches; kill it only if that fails."""
        self.done = None
        if self.worker.call is self and self.worker.alive:
            self.pause(False)
            self.worker.signal(signal.SIGUSR1 if waited < _PATIENCE else signal.SIGKILL)
            asyncio.get_running_loop().call_later(_RESIGNAL, self.cancel, waited + _RESIGNAL)


class Workers:
    def __init__(
        self, module: str, cores: int, memory: int, spare: bool, freed: Callable[[], None]
    ) -> None:
        """With `spare`, a worker is always started ahead of need."""
        self._module, self._cores, self._memory = module, cores, max(memory, _LEAST_MEMORY)
        self._spare, self._freed = spare, freed
        self._loop = asyncio.get_running_loop()
        self._idle: list[Worker] = []  # the last used, and so the warmest, at the end
        self._busy: set[Worker] = set()
        self._called = self._loop.time()
        self._weighing: asyncio.TimerHandle | None = None
        self._closed = False
        self._hire()

    def crowded(self) -> bool:
        """Are calls eating into the workers reserved for short ones?"""
        return len(self._busy) > self._cores + _PAUSED

    def available(self, key: int, client: Hashable, long: bool, patience: float) -> bool:
        """A session waits for a busy worker that knows it, if that call is young or cancelled.

        `patience` is what opening the session anew might cost.
        """
        most = self._cores + _PAUSED + (0 if long else _RESERVED)
        own = sum(1 for worker in self._busy if worker.call and worker.call.client == client)
        if self._closed or len(self._busy) >= most or own >= self._cores + 2:
            return False
        since = self._loop.time() - patience - (0 if self._idle else _START_SECONDS)
        calls = (worker.call for worker in self._busy if key in worker.sessions)
        soon = any(
            call and not call.paused and (call.began > since or not call.done) for call in calls
        )
        return not soon or any(key in worker.sessions for worker in self._idle)

    def call(
        self, key: int, client: Hashable, opening: object, message: tuple[str, object], done: Done
    ) -> Call:
        """Prefer a worker that knows the session, then the one with the warmest caches."""
        if not self._idle:
            self._hire()
        worker = max(reversed(self._idle), key=lambda each: key in each.sessions)
        worker.send(key, None if key in worker.sessions else opening, *message)
        worker.sessions.add(key)
        self._idle.remove(worker)
        self._busy.add(worker)
        worker.call = call = Call(worker, client, done)
        self._called = call.began
        self._weighing = self._weighing or self._loop.call_later(_WEIGHING, self._weigh)
        self._keep_spare()
        return call

    def forget(self, key: int) -> None:
        for worker in (*self._idle, *self._busy):
            if key in worker.sessions:
                worker.sessions.remove(key)
                worker.send(key, None, None, None)

    def close(self) -> None:
        self._closed = True
        if self._weighing:
            self._weighing.cancel()
        for worker in (*self._idle, *self._busy):
            worker.close()
        self._idle, self._busy = [], set()

    def _hire(self) -> None:
        self._idle.insert(0, Worker(self._module, self._answered))

    def _keep_spare(self) -> None:
        if self._spare and not self._idle:
            with suppress(OSError):  # whoever needs one will learn why
                self._hire()

    def _answered(self, worker: Worker, succeeded: bool, value: Any) -> None:
        call, worker.call = worker.call, None
        if not call:  # it was killed while idle
            self._idle.remove(worker)
            return
        self._busy.remove(worker)
        if worker.alive:
            call.pause(False)  # it may have answered just before
            self._idle.append(worker)
        if call.done:
            interrupted = isinstance(value, Interrupted)  # by a signal that was not ours
            call.done(succeeded, WorkerDied("it was interrupted") if interrupted else value)
        self._freed()

    def _weigh(self) -> None:
        """Let go of workers that hold too much, or have had nothing to do. Sessions reopen."""
        sizes = {worker: resident(worker.pid) for worker in (*self._idle, *self._busy)}
        lull = self._loop.time() - self._called > _IDLE_SECONDS
        for worker in list(self._idle):
            crammed = sum(sizes.values()) > self._memory and len(worker.sessions) != 1
            bloated = sizes[worker] > MAX_RESIDENT and not worker.sessions
            if crammed or bloated or (lull and len(self._idle) > _KEPT and not worker.sessions):
                self._idle.remove(worker)
                worker.close()
                del sizes[worker]
        if len(sizes) > 1 and sum(sizes.values()) > self._memory:
            self._shed(sizes)
        self._keep_spare()
        settled = lull and not self._busy and not any(each.sessions for each in self._idle)
        self._weighing = None if settled else self._loop.call_later(_WEIGHING, self._weigh)

    def _shed(self, sizes: dict[Worker, int]) -> None:
        """The largest may finish, so that one problem can be as large as the machine allows."""
        *others, _ = sorted(sizes, key=sizes.__getitem__)
        if sum(map(sizes.__getitem__, others)) > max(self._memory, MAX_RESIDENT) / 2:
            others[-1].signal(signal.SIGKILL)
