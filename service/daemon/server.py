"""The daemon's life: start, reload, drain."""

import asyncio
import gc
import os
import resource
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from itertools import count

import aiofiles
import structlog
import uvloop
from proofrace.features.source import Source
from proofrace.portfolios import portfolio
from proofrace.portfolios.answers import translation, write_whole
from proofrace.portfolios.records import SESSION, Opening
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.processes.children import limit
from proofrace.scheduler.runner import Runner

from .. import settings
from ..local import usable
from .connection import Connection
from .listening import BACKLOG, Notifier, listening
from .methods import Daemon
from .policy import Policy, known_programs

_log = structlog.get_logger()
_copies = count()
_TIDY_SECONDS = 5.0  # after this the supervisor finishes without us


def serve(path: str, cores: int | None, memory: int | None, policy: Policy) -> None:
    os.umask(0o077)
    limit(resource.RLIMIT_NOFILE, 65536)
    _configure_logs()
    notifier = Notifier()
    with listening(path, policy.shared) as listener:
        uvloop.run(_serve(listener, cores, memory, policy, notifier))


async def _serve(
    listener: socket.socket,
    cores: int | None,
    memory: int | None,
    policy: Policy,
    notifier: Notifier,
) -> None:
    loop = asyncio.get_running_loop()
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, signals.put_nowait, number)
    pool = Pool(SESSION, usable(settings.installed_provers(), None), cores, memory, long_lived=True)
    try:
        daemon = Daemon(pool, policy)
        await _load_portfolio(daemon, policy.portfolio)
        translation()  # of the code that is running, whatever is installed later
        await _warm_up(pool, daemon.policy)
        gc.freeze()
        loop.add_reader(listener.fileno(), _accept, listener, daemon)
        listener.setblocking(False)
        provers = {name: prover.version for name, prover in pool.provers.items()}
        _log.info("ready", socket=listener.getsockname(), cores=pool.cores, **provers)
        notifier.tell("READY=1")
        if notifier.watchdog:
            _feed_watchdog(notifier)
        while await signals.get() == signal.SIGHUP:
            notifier.tell("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
            await _reload(daemon, policy.portfolio)
            notifier.tell("READY=1")
        notifier.tell("STOPPING=1")
        _log.info("draining", requests=len(pool.members))
        loop.remove_reader(listener.fileno())
        listener.close()
        drained = asyncio.create_task(daemon.connections.drain())
        drained.add_done_callback(lambda _: signals.put_nowait(signal.SIGTERM))
        while await signals.get() == signal.SIGHUP:  # a second signal ends the wait
            pass
        await daemon.connections.close()
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(pool.close(), _TIDY_SECONDS)
    _log.info("stopped")


async def _warm_up(pool: Pool, policy: Policy) -> None:
    """Have a worker load its code and the portfolio, so that no caller waits for that."""
    source = Source("warm-up", b"fof(goal, conjecture, ![X]: (p(X) => p(X))).")
    with Runner(pool, Opening(source, pool.provers)) as runner:
        await runner.call("plan", policy.portfolio)


def _accept(listener: socket.socket, daemon: Daemon) -> None:
    """Not the loop's own server, which would remove a socket that belongs to systemd."""
    loop = asyncio.get_running_loop()
    for _ in range(BACKLOG):
        try:
            channel, _ = listener.accept()
        except BlockingIOError, ConnectionError:
            return
        except OSError as error:  # out of descriptors: try again soon
            _log.warning("cannot accept", reason=error.strerror)
            loop.remove_reader(listener.fileno())
            loop.call_later(0.1, _resume_accepting, listener, daemon)
            return
        joining = loop.create_task(
            loop.connect_accepted_socket(lambda: Connection(daemon.connections), channel)
        )
        joining.add_done_callback(lambda task: task.cancelled() or task.exception())


def _resume_accepting(listener: socket.socket, daemon: Daemon) -> None:
    if listener.fileno() >= 0:
        asyncio.get_running_loop().add_reader(listener.fileno(), _accept, listener, daemon)


async def _load_portfolio(daemon: Daemon, path: str | None) -> None:
    """Requests use a copy, so a file that is half written or damaged never reaches them."""
    if path:
        await asyncio.to_thread(portfolio.load, path)
        copy = os.path.join(daemon.pool.searches.scratch, f"portfolio-{next(_copies)}.json")
        async with aiofiles.open(path, "rb") as file:
            await asyncio.to_thread(write_whole, copy, await file.read())
        await asyncio.to_thread(portfolio.load, copy)
        daemon.policy = daemon.policy._replace(portfolio=copy)


async def _reload(daemon: Daemon, path: str | None) -> None:
    pool = daemon.pool
    try:
        await _load_portfolio(daemon, path)
        # Running requests may still need a prover that has gone.
        pool.provers = {**pool.provers, **await asyncio.to_thread(settings.installed_provers)}
        daemon.programs = known_programs(pool.provers)
    except (BadFile, OSError) as error:
        _log.error("not reloaded", reason=str(error))
    else:
        _log.info("reloaded", **{name: prover.version for name, prover in pool.provers.items()})


def _feed_watchdog(notifier: Notifier) -> None:
    notifier.tell("WATCHDOG=1")
    asyncio.get_running_loop().call_later(notifier.watchdog / 3, _feed_watchdog, notifier)


class _Lines:
    """A logger that drops a line when its reader is stuck or gone, since the loop must go on."""

    def __init__(self) -> None:
        self._writable = select.poll()
        self._writable.register(2, select.POLLOUT)

    def info(self, line: str) -> None:
        if self._writable.poll(0):
            with suppress(OSError):
                os.write(2, f"{line}\n".encode(errors="backslashreplace"))

    warning = error = info


def _configure_logs() -> None:
    terminal = sys.stderr.isatty()
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%H:%M:%S" if terminal else "iso", utc=not terminal),
            structlog.dev.ConsoleRenderer(sort_keys=False)
            if terminal
            else structlog.processors.JSONRenderer(),
        ],
        logger_factory=_Lines,
        cache_logger_on_first_use=True,
    )
