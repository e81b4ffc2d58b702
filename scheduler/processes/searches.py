"""The pool's side of the supervisor: the provers that are running or paused, and their memory."""

import asyncio
import os
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count

from ..machine import available_memory
from ..provers import Command
from .children import Frames, frame, kill_session
from .starting import start_supervisor

MAX_PAUSED = 400
_WEIGHING = 0.25  # seconds between looks at the memory that the machine has left

# Called with the run's seconds, and its exit code once it has ended.
Listener = Callable[[float, int | None], None]


class Search:
    """A prover process."""

    def __init__(self, key: int, output: str, listener: Listener) -> None:
        self.key, self.output, self.listener = key, output, listener
        self.limit: float | None = None  # None while paused
        self.resumed = 0.0  # when it last began to run, on the loop's clock
        self.alive = True


class Searches:
    def __init__(self, provers: Iterable[str], running_memory: int, paused_memory: int) -> None:
        self._provers = list(provers)
        self._running_memory, self._paused_memory = running_memory, paused_memory
        self._room = paused_memory  # less if the machine is short
        self._weighing: asyncio.TimerHandle | None = None
        self._keys = count()
        self._orders: list[bytes] = []
        self._searches: dict[int, Search] = {}
        self._paused: dict[Search, tuple[int, float]] = {}  # bytes held, and seconds had
        self._closing: asyncio.Future[None] | None = None
        self._launch(None)
        os.mkdir(self.scratch, 0o700)  # only now is there someone to remove it

    def start(
        self, command: Command, source: str, folder: str, memory: int, listener: Listener
    ) -> Search:
        """Follow it with `resume`, which gives the time limit."""
        key = next(self._keys)
        search = self._searches[key] = Search(key, os.path.join(folder, f"{key}.out"), listener)
        self._send("start", key, *command, source, search.output, memory)
        return search

    def resume(self, search: Search, seconds: float) -> None:
        if search.limit is None:
            search.resumed = asyncio.get_running_loop().time()
        if search.limit != seconds:
            search.limit = seconds
            self._paused.pop(search, None)
            self._send("resume", search.key, seconds)

    def pause(self, search: Search) -> None:
        if search.limit is not None:
            search.limit = None
            self._send("pause", search.key)

    def kill(self, search: Search) -> None:
        if search.alive:
            self._forget(search)
            self._send("kill", search.key)

    def remove(self, folder: str) -> None:
        self._send("remove", folder)

    def paused(self) -> tuple[int, int]:
        """How many searches are paused, and the bytes that they hold."""
        return len(self._paused), sum(size for size, _ in self._paused.values())

    def flush(self) -> None:
        """Orders go out together, so a start is never seen without its limit."""
        if self._orders and not self._closing:
            orders, self._orders = b"".join(self._orders), []
            try:
                self._channel.sendall(orders)
            except ConnectionError:
                return  # `_receive` sees the end of the stream

    async def close(self) -> None:
        """Returns when no prover and no file is left."""
        self._closing = asyncio.get_running_loop().create_future()
        if self._weighing:
            self._weighing.cancel()
        self._channel.shutdown(socket.SHUT_WR)
        await self._closing

    def _launch(self, scratch: str | None) -> None:
        self._channel, self._pid, self.scratch = start_supervisor(scratch, self._provers)
        self._frames = Frames()
        self._orders = []
        self._send("confine", self._running_memory)
        asyncio.get_running_loop().add_reader(self._channel.fileno(), self._receive)

    def _send(self, *order: object) -> None:
        self._orders.append(frame(order))

    def _receive(self) -> None:
        try:
            data = self._channel.recv(2**16)
        except ConnectionError:
            data = b""
        if not data:
            self._lost()
        for event, key, seconds, *details in self._frames.feed(data):
            if search := self._searches.get(key):
                if event == "ended":
                    self._forget(search)
                    search.listener(seconds, details[0])
                else:
                    self._on_pause(search, seconds, *details)

    def _on_pause(self, search: Search, seconds: float, held: int, reached: float | None) -> None:
        if reached is not None and search.limit == reached:
            search.limit = None
        if search.limit is None:
            self._paused[search] = held, seconds
        search.listener(max(seconds, reached or 0), None)
        if self._weighing:
            self._evict()
        else:
            self._weigh()

    def _weigh(self) -> None:
        """Paused searches hold at most as much as they leave available, whoever else wants it."""
        held = self.paused()[1]
        self._room = min(self._paused_memory, (available_memory() + held) // 2)
        self._evict()
        loop = asyncio.get_running_loop()
        self._weighing = loop.call_later(_WEIGHING, self._weigh) if self._paused else None

    def _evict(self) -> None:
        paused = self._paused
        while len(paused) > MAX_PAUSED or self.paused()[1] > max(self._room, 0):
            # Evict the search that is cheapest to repeat for the memory that it frees.
            evicted = min(paused, key=lambda each: paused[each][1] / (paused[each][0] + 1))
            self.kill(evicted)
            evicted.listener(0.0, None)

    def _lost(self) -> None:
        """The supervisor is gone. If it was killed, its provers died with it and start again."""
        asyncio.get_running_loop().remove_reader(self._channel.fileno())
        self._channel.close()
        if not self._closing:
            kill_session(self._pid)  # before it is reaped, while no one else can have its number
        with suppress(ChildProcessError):  # if our caller ignores SIGCHLD, so do we
            os.waitpid(self._pid, 0)
        if self._closing:
            if not self._closing.done():
                self._closing.set_result(None)
            return
        self._launch(self.scratch)
        for search in list(self._searches.values()):
            self._forget(search)
            search.listener(0.0, None)

    def _forget(self, search: Search) -> None:
        search.alive, search.limit = False, None
        del self._searches[search.key]
        self._paused.pop(search, None)
