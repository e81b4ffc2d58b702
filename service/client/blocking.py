"""The client for one call at a time."""

import time
from contextlib import suppress
from typing import Any, Self, Unpack, cast

from .. import address
from ..protocol import DaemonStatus, Options
from ..records import Result
from .calls import Calls, Watch, proving


class Client:
    """Raises `OSError` if no daemon is there or it goes away, and `CallError` if it refuses."""

    def __init__(self, path: str | None = None) -> None:
        self._channel = address.connect(path)
        self._calls = Calls()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def prove(
        self,
        problem: str | bytes | None = None,
        *,
        watch: Watch | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Prove the text, or else the file at `path`."""
        return cast(Result, self.call("prove", proving(problem, watch, options), watch))

    def library(self, text: str | bytes) -> str:
        """Send axioms once; returns their name for `libraries`."""
        return cast(str, self.call("library", {"text": text}))

    def status(self) -> DaemonStatus:
        return cast(DaemonStatus, self.call("status"))

    def call(
        self,
        method: str,
        parameter: object = None,
        watch: Watch | None = None,
        timeout: float | None = None,
    ) -> Any:
        """An exception while it waits, be it from `watch` or the timeout, cancels the call."""
        deadline = None if timeout is None else time.monotonic() + timeout
        number, message = self._calls.begin(method, parameter, watch)
        try:
            self._channel.settimeout(timeout)
            self._channel.sendall(message)
        except BaseException:
            self.close()  # half a message cannot be taken back
            raise
        try:
            while True:
                self._channel.settimeout(deadline and max(deadline - time.monotonic(), 1e-3))
                for _, error, value in self._calls.feed(self._channel.recv(2**18)):
                    if error:
                        raise error
                    return value
        finally:
            if number in self._calls.pending:
                with suppress(OSError):
                    self._channel.sendall(self._calls.abandon(number))
