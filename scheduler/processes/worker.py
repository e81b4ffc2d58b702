"""A worker: it reads, measures and prints problems, so that the event loop never does.

It keeps one session object per request, and calls its methods.

    in   (key, opening, method, arguments)    the opening makes the session, and is sent once
         (key, None, None, None)              forget the session
    out  (True, value) | (False, exception)   once for each call
"""

import gc
import os
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from ..machine import children
from .children import LIFELINE, STACK, Frames, close_from, frame, limit


class Interrupted(BaseException):
    """The call was cancelled, by SIGUSR1."""


def serve(open_session: Callable[[Any], object]) -> None:
    close_from(LIFELINE + 1)
    limit(resource.RLIMIT_STACK, STACK)
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)  # formulas are many, long-lived and free of cycles
    sessions: dict[int, object] = {}
    calling = False

    def interrupt(_: int, at: FrameType | None) -> None:
        nonlocal calling
        while at and not at.f_code.co_filename.startswith("<frozen importlib"):
            at = at.f_back
        if calling and not at:  # never leave a module half imported; the signal comes again
            calling = False
            raise Interrupted

    signal.signal(signal.SIGUSR1, interrupt)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    channel, frames = socket.socket(fileno=0), Frames()
    while data := channel.recv(2**18):
        for key, opening, method, arguments in frames.feed(data):
            if method is None:
                sessions.pop(key, None)
                continue
            try:
                if opening is not None:
                    sessions[key] = open_session(opening)
                try:
                    calling = True
                    reply = True, getattr(sessions[key], method)(*arguments)
                finally:
                    calling = False
            except (Exception, Interrupted) as error:
                reply = False, error
                _end_children()
            channel.sendall(frame(reply))
            del reply


def _end_children() -> None:
    """A call that is interrupted while it starts a program has no handle to end it by."""
    for pid in children(os.getpid()):
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
