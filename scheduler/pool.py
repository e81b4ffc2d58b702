"""The core pool: it shares the machine between the requests that are running."""

import asyncio
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Protocol

from . import machine
from .processes.searches import Searches
from .processes.workers import Workers
from .provers import ADAPTERS, Prover
from .records import Strategy
from .shares import QUANTUM, Claim, share

MIN_SLICE_MEMORY, MAX_SLICE_MEMORY = 2**29, 2**33
_HEAD_START = 2 * QUANTUM  # the credit of a client that has just arrived


class Member(Claim, Protocol):
    def holds_core(self, now: float) -> bool:
        """Is it in a job too short to be worth interrupting?"""

    def use(self, cores: int) -> None: ...


class Pool:
    """Make it inside a running event loop. `session` names the workers' module.

    Running provers share half of `memory`, and paused ones a quarter.
    """

    def __init__(
        self,
        session: str,
        provers: Mapping[str, Prover],
        cores: int | None = None,
        memory: int | None = None,
        long_lived: bool = False,
    ) -> None:
        self.loop = asyncio.get_running_loop()
        self.provers = provers
        self.cores = cores or machine.allowed_cores()
        memory = memory or machine.allowed_memory()
        self.slice_memory = min(max(memory // 2 // self.cores, MIN_SLICE_MEMORY), MAX_SLICE_MEMORY)
        self.workers = Workers(session, self.cores + 16, long_lived, self.wake)
        self.searches = Searches(provers, memory // 4)
        self.members: dict[Member, None] = {}  # oldest first
        self.granted: Counter[Member] = Counter()
        self._served: dict[Hashable, float] = {}
        self._requests: Counter[Hashable] = Counter()
        self._accounted = self.loop.time()
        self._soon: asyncio.Handle | None = None
        self._tick: asyncio.TimerHandle | None = None

    def handles(self, strategy: Strategy, traits: int) -> bool:
        prover = self.provers.get(strategy.prover)
        return prover is not None and ADAPTERS[prover.name].handles(prover, strategy, traits)

    def join(self, member: Member) -> None:
        self._account()
        self._served.setdefault(member.client, min(self._served.values(), default=0) - _HEAD_START)
        self._requests[member.client] += 1
        self.members[member] = None

    def leave(self, member: Member) -> None:
        self._account()
        del self.members[member]
        self.granted.pop(member, None)
        self._requests[member.client] -= 1
        if not self._requests[member.client]:
            del self._requests[member.client], self._served[member.client]
        self.searches.flush()
        self.wake()

    def wake(self) -> None:
        """Something changed: share the cores again, once for all events of this turn."""
        self._soon = self._soon or self.loop.call_soon(self._share)

    async def close(self) -> None:
        self.workers.close()
        await self.searches.close()

    def _account(self) -> None:
        now = self.loop.time()
        for member, cores in self.granted.items():
            member.served += cores * (now - self._accounted)
            self._served[member.client] += cores * (now - self._accounted)
        self._accounted = now
        # A client that was outranked or idle saves up no more than a newcomer's credit.
        floor = min((self._served[member.client] for member in self.granted), default=None)
        if floor is not None:
            self._served = {
                who: max(served, floor - _HEAD_START) for who, served in self._served.items()
            }

    def _share(self) -> None:
        self._soon = None
        self._account()
        held = [member for member in self.granted if member.holds_core(self._accounted)]
        before, self.granted = self.granted, share(self.cores, self.members, self._served, held)
        # Those that lose cores go first, so the pool is never oversubscribed.
        for member in sorted({**before, **self.granted}, key=lambda m: self.granted[m] - before[m]):
            member.use(self.granted[member])
        self.searches.flush()
        if self._tick:
            self._tick.cancel()
        self._tick = self.loop.call_later(QUANTUM / 2, self.wake) if len(self.members) > 1 else None
