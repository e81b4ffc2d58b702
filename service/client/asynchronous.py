"""The client for many calls at once."""

import asyncio
import socket
from typing import Any, Self, Unpack, cast

from .. import address
from ..protocol import DaemonStatus, Options
from ..records import Result
from .calls import GONE, Calls, Watch, proving


class AsyncClient:
    """Use it in `async with`. Cancelling a task cancels its call in the daemon.

    Raises `OSError` if no daemon is there or it goes away, and `CallError` if it refuses.
    """

    def __init__(self, path: str | None = None) -> None:
        self._path = path
        self._calls = Calls()
        self._replies: dict[int, asyncio.Future[Any]] = {}

    async def __aenter__(self) -> Self:
        channel = socket.socket(fileno=address.connect(self._path).detach())
        reader, self._writer = await asyncio.open_unix_connection(sock=channel)
        self._listener = asyncio.create_task(self._listen(reader))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.cancel()
        self._writer.transport.abort()
        await asyncio.wait([self._listener])

    async def prove(
        self,
        problem: str | bytes | None = None,
        *,
        watch: Watch | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Prove the text, or else the file at `path`."""
        return cast(Result, await self.call("prove", proving(problem, watch, options), watch))

    async def library(self, text: str | bytes) -> str:
        """Send axioms once; returns their name for `libraries`."""
        return cast(str, await self.call("library", {"text": text}))

    async def status(self) -> DaemonStatus:
        return cast(DaemonStatus, await self.call("status"))

    async def call(self, method: str, parameter: object = None, watch: Watch | None = None) -> Any:
        if self._writer.is_closing():
            raise ConnectionResetError(GONE)
        number, message = self._calls.begin(method, parameter, watch)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        self._writer.write(message)
        try:
            return await reply
        finally:
            del self._replies[number]
            if number in self._calls.pending and not self._writer.is_closing():
                self._writer.write(self._calls.abandon(number))

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        cause: Exception = ConnectionAbortedError("the client was closed")
        try:
            while True:
                for number, error, value in self._calls.feed(await reader.read(2**18)):
                    if not (reply := self._replies[number]).done():
                        reply.set_exception(error) if error else reply.set_result(value)
        except Exception as error:
            cause = error
        finally:
            self._writer.transport.abort()
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_exception(cause)
