"""The pool's side of the workers: choosing one for a call, pausing it and cancelling it."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from typing import Any

from ..machine import resident
from .children import Frames, frame, signal_group, spawn_module, tie

MAX_RESIDENT = 512 * 2**20  # an idle worker that holds more is replaced; this bounds the caches
_KEPT = 3  # idle workers
_RESIGNAL, _PATIENCE = 0.01, 0.5


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self, module: str) -> None:
        self.channel, theirs = socket.socketpair()
        self.pid, self._lifeline = tie(lambda held: spawn_module(module, theirs, lifeline=held))
        self.channel.setblocking(False)
        self.sessions: set[int] = set()
        self.closed: list[int] = []  # sessions that it has yet to be told to forget
        self.alive = True

    async def call(
        self, key: int, opening: object, method: str, arguments: object
    ) -> tuple[bool, Any]:
        loop, frames = asyncio.get_running_loop(), Frames()
        message = frame((key, None if key in self.sessions else opening, method, arguments))
        self.sessions.add(key)
        try:
            await loop.sock_sendall(self.channel, message)
            while data := await loop.sock_recv(self.channel, 2**18):
                for succeeded, value in frames.feed(data):
                    return succeeded, value
        except ConnectionError:
            pass
        self.alive = False
        return False, WorkerDied("the process that reads problems was killed")

    def signal(self, number: int) -> None:
        signal_group(self.pid, number)

    def close(self) -> None:
        os.close(self._lifeline)
        self.channel.close()
        loop, pidfd = asyncio.get_running_loop(), os.pidfd_open(self.pid)

        def reap() -> None:
            loop.remove_reader(pidfd)
            os.close(pidfd)
            os.waitpid(self.pid, 0)

        loop.add_reader(pidfd, reap)


class Call:
    """A method at work in a worker."""

    def __init__(self, worker: Worker, reply: "asyncio.Task[tuple[bool, Any]]") -> None:
        self.worker, self.reply = worker, reply
        self.paused = False

    def pause(self, paused: bool) -> None:
        if paused != self.paused and not self.reply.done():
            self.paused = paused
            self.worker.signal(signal.SIGSTOP if paused else signal.SIGCONT)

    def cancel(self, waited: float = 0.0) -> None:
        """Interrupt it, which keeps the worker's caches; kill it only if that fails."""
        if not self.reply.done():
            self.pause(False)
            self.worker.signal(signal.SIGUSR1 if waited < _PATIENCE else signal.SIGKILL)
            self.reply.get_loop().call_later(_RESIGNAL, self.cancel, waited + _RESIGNAL)


class Workers:
    def __init__(self, module: str, most: int, spare: bool, freed: Callable[[], None]) -> None:
        """With `spare`, a worker is always started ahead of need."""
        self._module, self._most, self._spare, self._freed = module, most, spare, freed
        self._idle = [Worker(module)]
        self._busy: set[Call] = set()

    def available(self) -> bool:
        return len(self._busy) < self._most

    def call(self, key: int, opening: object, method: str, arguments: object) -> Call:
        """Prefer a worker that knows the session, then the one with the warmest caches."""
        self._idle = [worker for worker in self._idle if self._fit(worker)] or [
            Worker(self._module)
        ]
        worker = max(reversed(self._idle), key=lambda each: key in each.sessions)
        self._idle.remove(worker)
        if self._spare and not self._idle:
            self._idle.append(Worker(self._module))
        call = Call(worker, asyncio.create_task(worker.call(key, opening, method, arguments)))
        self._busy.add(call)
        call.reply.add_done_callback(lambda _: self._release(call))
        return call

    def forget(self, key: int) -> None:
        for worker in [*self._idle, *(call.worker for call in self._busy)]:
            if key in worker.sessions:
                worker.sessions.remove(key)
                worker.closed.append(key)
        self._tidy()

    def close(self) -> None:
        self._most = 0
        for call in self._busy:
            call.worker.signal(signal.SIGKILL)
        while self._idle:
            self._idle.pop().close()

    def _release(self, call: Call) -> None:
        self._busy.remove(call)
        if call.paused:  # it had answered just before
            call.worker.signal(signal.SIGCONT)
        call.worker.alive &= self._most > 0 and not call.reply.cancelled()
        self._idle.append(call.worker)
        self._tidy()
        self._freed()

    def _tidy(self) -> None:
        for worker in list(self._idle):
            retired = not worker.sessions and (
                (len(self._idle) > _KEPT and not self._busy) or resident(worker.pid) > MAX_RESIDENT
            )
            try:
                if worker.closed:
                    worker.channel.sendall(
                        b"".join(frame((k, None, None, None)) for k in worker.closed)
                    )
                    worker.closed.clear()
            except OSError:
                worker.alive = False
            if retired or not worker.alive:
                self._idle.remove(worker)
                worker.close()

    def _fit(self, worker: Worker) -> bool:
        """False if it was killed while idle."""
        if dead := os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            worker.close()
        return not dead
