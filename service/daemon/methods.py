"""The daemon's methods."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, cast

import structlog
from proofrace.portfolios.answers import Answers
from proofrace.portfolios.records import Opening
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.runner import Runner

from .. import entry, protocol
from ..local import UsageError, usable
from ..protocol import NOTIFICATION, CallError, Code, DaemonStatus, RequestStatus
from ..proving import prove
from ..records import Progress, Request, Result, name_of, with_margin
from . import parameters
from .commanding import command
from .connection import Call, Connection, Connections
from .policy import Policy, known_programs, require_same_provers
from .users import User, Users

_log = structlog.get_logger()


class Daemon:
    def __init__(self, pool: Pool, policy: Policy) -> None:
        self.pool, self.policy = pool, policy
        self.programs = known_programs(pool.provers)
        self.connections = Connections(
            Users(policy.shared, pool.searches.scratch),
            {
                "prove": self.prove,
                "library": self.library,
                "cancel": self.cancel,
                "status": self.status,
                "version": self.version,
                "command": lambda call: command(call, self.policy, self.answer),
            },
        )
        self._started = pool.loop.time()
        self._serials = count(1)
        self._outcomes: Counter[str] = Counter()
        self._wins: Counter[str] = Counter()
        self._cached = 0

    async def prove(self, call: Call) -> Result:
        given = parameters.checked(call.parameters, parameters.PROVE)
        connection = call.connection

        def watch(progress: Progress) -> None:
            if not connection.congested():
                connection.send([NOTIFICATION, "progress", [call.number, progress]])

        request = parameters.request_from(given, self._folder_of(connection))
        return await self.answer(
            connection, request, given, call.received, watch if given.get("progress") else None
        )

    async def library(self, call: Call) -> str:
        given = parameters.checked(call.parameters, parameters.LIBRARY)
        if "text" not in given:
            raise CallError(Code.BAD_PARAMETER, "give the library's axioms as text")
        return await call.connection.user.libraries.add(given["text"])

    async def cancel(self, call: Call) -> bool:
        match call.parameters:
            case [int(number)] | [{"id": int(number)}] if number != call.number:
                return call.connection.cancel(number)
        raise CallError(Code.BAD_PARAMETER, "give the id of the call to cancel")

    async def version(self, _: Call) -> dict[str, Any]:
        return {"protocol": protocol.VERSION, "version": entry.VERSION}

    async def status(self, call: Call) -> DaemonStatus:
        pool, user = self.pool, call.connection.user
        runners = cast(dict[Runner, int], pool.granted)
        paused, paused_bytes = pool.searches.paused()
        return DaemonStatus(
            protocol=protocol.VERSION,
            version=entry.VERSION,
            pid=os.getpid(),
            uptime=round(pool.loop.time() - self._started, 3),
            draining=self.connections.draining,
            provers={name: prover.version for name, prover in pool.provers.items()},
            cores=pool.cores,
            busy_cores=pool.granted.total(),
            clients=len(self.connections.open),
            running=len(pool.granted),
            queued=len(pool.members) - len(pool.granted),
            paused_searches=paused,
            paused_bytes=paused_bytes,
            requests=[
                RequestStatus(
                    name=name_of(cast(Opening, member.opening).source.path),
                    priority=member.priority.name.lower(),
                    cpu_seconds=round(member.served, 3),
                    cores=cores,
                )
                for member, cores in runners.items()
                if cast(Connection, member.client).user is user
            ],
            outcomes=dict(self._outcomes),
            cached=self._cached,
            wins=dict(self._wins.most_common()),
        )

    async def answer(
        self,
        connection: Connection,
        request: Request,
        given: dict[str, Any],
        started: float,
        watch: Callable[[Progress], None] | None,
    ) -> Result:
        """Events hold no text of the problem, and so no error message, which may quote it."""
        user = connection.user
        log = _log.bind(request=next(self._serials), client=connection.pid, user=user.uid)
        try:
            with self._admitted(request, given, user) as (confined, answers):
                margined = with_margin(confined, len(self.pool.members))
                result = await prove(self.pool, margined, connection, started, watch, None, answers)
            hemmed_in = confined.source.roots != request.source.roots and "surroundings" in given
            if hemmed_in and result["status"] == "InputError":
                reason = "the problem may need a file outside the include roots"
                raise CallError(Code.DECLINED, reason)
        except CallError as error:
            self._outcomes["refused"] += 1
            log.info("refused", reason=error.message if error.code == Code.DECLINED else "bad call")
            raise
        except asyncio.CancelledError:
            self._outcomes["cancelled"] += 1
            log.info("cancelled", seconds=round(self.pool.loop.time() - started, 3))
            raise
        self._outcomes[result["status"]] += 1
        if result.get("cached"):
            self._cached += 1
        elif result["strategy"]:
            self._wins[result["strategy"]] += 1
        shown = ("status", "seconds", "cpu_seconds", "prover", "strategy", "cached")
        facts = {name: value for name in shown if (value := result.get(name)) is not None}
        log.info("answered", budget=request.budget, priority=request.priority.name.lower(), **facts)
        return result

    @contextmanager
    def _admitted(
        self, request: Request, given: dict[str, Any], user: User
    ) -> Iterator[tuple[Request, Answers | None]]:
        """The request as the policy confines it, with its libraries, and the answers to reuse."""
        policy = self.policy
        try:
            usable(self.pool.provers, request.provers)
        except UsageError as error:
            raise CallError(Code.DECLINED, str(error)) from None
        if "surroundings" in given:
            require_same_provers(given["surroundings"], request, self.programs)
        confined = policy.confine(request, given, user)
        reuse = policy.cache and confined.memory and given.get("cache", True)
        with user.libraries.using(given.get("libraries", ())) as files:
            source = confined.source._replace(libraries=(*files, *confined.source.libraries))
            confined = confined._replace(source=source, portfolio=policy.portfolio)
            yield confined, user.answers if reuse else None

    def _folder_of(self, connection: Connection) -> str:
        if not self.policy.shared:
            with suppress(OSError):
                return os.readlink(f"/proc/{connection.pid}/cwd")
        return "/"
