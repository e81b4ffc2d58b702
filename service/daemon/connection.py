"""One client's connection: its calls run side by side, and end when it does."""

import asyncio
import select
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple, cast

import msgpack
import structlog

from ..address import peer
from ..protocol import CALL, NOTIFICATION, REPLY, CallError, Code
from .framing import Framing, Message, Refused
from .users import Load, User, Users

MAX_CALLS, MAX_BYTES = 4096, 256 * 2**20  # pending on one connection
MAX_UNREAD = 256 * 2**20  # bytes of replies; a client that leaves more is dropped

_log = structlog.get_logger()


class Call(NamedTuple):
    connection: Connection
    number: int | None  # None for a notification
    parameters: list[Any]
    received: float  # on the loop's clock


Method = Callable[[Call], Coroutine[Any, Any, Any]]


class Connections:
    """All clients. It tells one that has left from one that has only finished sending."""

    def __init__(self, users: Users, methods: dict[str, Method]) -> None:
        self.users, self.methods = users, methods
        self.open: dict[int, Connection] = {}  # by descriptor
        self.draining = False
        self.hangups = select.epoll()
        asyncio.get_running_loop().add_reader(self.hangups.fileno(), self._drop_hung_up)

    async def drain(self) -> None:
        """Refuse new calls, and wait until the pending ones are answered."""
        self.draining = True
        while any(each.unfinished() for each in self.open.values()):
            await asyncio.sleep(0.01)

    def close(self) -> Awaitable[object]:
        tasks = [task for each in self.open.values() for task in each.tasks]
        for connection in list(self.open.values()):
            connection.drop()
        return asyncio.gather(*tasks, return_exceptions=True)

    def _drop_hung_up(self) -> None:
        for descriptor, _ in self.hangups.poll(0):
            self.open[descriptor].drop()


class Connection(asyncio.Protocol):
    user: User

    def __init__(self, everyone: Connections) -> None:
        self.tasks: set[asyncio.Task[Any]] = set()
        self._everyone = everyone
        self._numbered: dict[int, asyncio.Task[Any]] = {}
        self._framing = Framing()
        self._load = Load(MAX_CALLS, MAX_BYTES, "a connection")
        self._descriptor: int | None = None  # while it is served
        self._sending = True  # the client may send more

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        channel = transport.get_extra_info("socket")
        self.pid, uid = peer(channel)
        try:
            self.user = self._everyone.users.admit(uid)
        except CallError as error:
            self._reply(None, error)
            transport.close()
            return
        self._descriptor = descriptor = channel.fileno()
        self._everyone.open[descriptor] = self
        self._everyone.hangups.register(descriptor, select.EPOLLHUP)

    def data_received(self, data: bytes) -> None:
        held = len(self._framing.buffer)
        try:
            for message in self._framing.feed(data):
                if self._descriptor is None:
                    break
                if isinstance(message, Refused):
                    self._reply(message.number, message.error)
                else:
                    self._dispatch(message)
            if len(self._framing.buffer) > held:
                self.user.load.require(0, len(self._framing.buffer) - held)
        except CallError as error:
            self._reply(None, error)
            self._transport.close()
            self._leave()
        finally:
            self.user.load.add(0, len(self._framing.buffer) - held)

    def eof_received(self) -> bool:
        self._sending = False
        return bool(self.tasks)

    def connection_lost(self, exc: Exception | None) -> None:
        self._leave()
        if self._framing.buffer:
            self.user.load.add(0, -len(self._framing.buffer))

    def drop(self) -> None:
        self._leave()
        self._transport.abort()

    def cancel(self, number: int) -> bool:
        return number in self._numbered and self._numbered[number].cancel()

    def unfinished(self) -> bool:
        return bool(self.tasks or self._transport.get_write_buffer_size())

    def congested(self) -> bool:
        return self._transport.get_write_buffer_size() > 0

    def send(self, message: list[Any]) -> None:
        self.write(msgpack.packb(message, unicode_errors="backslashreplace"))

    def write(self, data: bytes) -> None:
        if self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > MAX_UNREAD:
            _log.warning("dropped a client that does not read", client=self.pid)
            self.drop()
        else:
            self._transport.write(data)

    def _leave(self) -> None:
        if self._descriptor is not None:
            self._everyone.hangups.unregister(self._descriptor)
            del self._everyone.open[self._descriptor]
            self._descriptor = None
            self.user.connections -= 1
            for task in self.tasks:
                task.cancel()

    def _dispatch(self, message: Message) -> None:
        number: int | None = None
        try:
            match message.content:
                case [kind, int(number), name, parameters] if kind == CALL:
                    pass
                case [kind, name, parameters] if kind == NOTIFICATION:
                    pass
                case [kind, int(number), *_] if kind == CALL:
                    raise CallError(Code.MALFORMED, "a call is [0, id, method, parameters]")
                case _:
                    self._reply(None, CallError(Code.MALFORMED, "this is not a call"))
                    return
            name = name.decode(errors="replace") if isinstance(name, bytes) else name
            self._start(number, name, parameters, message.size)
        except CallError as error:
            if number is not None or name == "command":  # whose client must not be left waiting
                self._reply(number, error)

    def _start(self, number: int | None, name: object, parameters: object, size: int) -> None:
        methods = self._everyone.methods
        if not (isinstance(name, str) and name in methods):
            raise CallError(Code.UNKNOWN_METHOD, f"the methods are {', '.join(methods)}")
        if not isinstance(parameters, list):
            raise CallError(Code.MALFORMED, "the parameters of a call are an array")
        if number in self._numbered:
            raise CallError(Code.MALFORMED, f"call {number} is still pending")
        if name not in ("cancel", "status", "version"):  # these end at once
            if self._everyone.draining:
                raise CallError(Code.DRAINING, "the daemon is stopping")
            self._load.require(1, size)
            self.user.load.require(1, size)
        loop = asyncio.get_running_loop()
        task = loop.create_task(methods[name](Call(self, number, parameters, loop.time())))
        self.tasks.add(task)
        if number is not None:
            self._numbered[number] = task
        for load in (self._load, self.user.load):
            load.add(1, size)
        task.add_done_callback(partial(self._finish, number, size))

    def _finish(self, number: int | None, size: int, task: asyncio.Task[Any]) -> None:
        self.tasks.remove(task)
        for load in (self._load, self.user.load):
            load.add(-1, -size)
        cause = CallError(Code.CANCELLED, "as asked") if task.cancelled() else task.exception()
        if cause is None or isinstance(cause, CallError):
            error = cause
        else:
            _log.error("call failed", error=type(cause).__name__, client=self.pid)
            error = CallError(Code.FAILED, f"proofrace failed: {cause!r}")
        if number is not None:
            del self._numbered[number]
            self._reply(number, error, None if error else task.result())
        if not (self._sending or self.tasks):
            self._transport.close()

    def _reply(self, number: int | None, error: CallError | None, value: object = None) -> None:
        self.send([REPLY, number, error and str(error), value])
