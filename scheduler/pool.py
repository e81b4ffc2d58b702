"""The core pool: it shares the machine between the requests that are running."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

from . import machine
from .processes.searches import Searches
from .processes.workers import Workers
from .provers import ADAPTERS, Prover
from .records import Strategy
from .shares import QUANTUM, Claim, Shares

MIN_SLICE_MEMORY, MAX_SLICE_MEMORY = 2**29, 2**33


class Member(Claim, Protocol):
    def holds_core(self, now: float) -> bool:
        """Is it in a job too short to be worth interrupting?"""

    def use(self, cores: int) -> None: ...


class Pool:
    """Make it inside a running event loop. `session` names the workers' module.

    Running provers share half of `memory`, paused ones a quarter, and workers a quarter.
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
        self._allowed = machine.allowed_cores()
        self.cores = cores or self._allowed
        # A core idles while a task is handed over. Where tasks are very short and the machine is
        # ours alone, set this to keep more of them under way than there are cores.
        self.overlap = False
        memory = min(machine.allowed_memory(), memory or 2**63)
        self.slice_memory = min(max(memory // 2 // self.cores, MIN_SLICE_MEMORY), MAX_SLICE_MEMORY)
        self.workers = Workers(session, self.cores, memory // 4, long_lived, self.wake)
        self.searches = Searches(provers, memory // 2, memory // 4)
        self.members: set[Member] = set()
        self.granted: Counter[Member] = Counter()
        self._shares: Shares[Member] = Shares()
        self._accounted = time.monotonic()  # uvloop's clock counts whole milliseconds
        self._soon: asyncio.Handle | None = None
        self._tick: asyncio.TimerHandle | None = None

    def handles(self, strategy: Strategy, traits: int) -> bool:
        prover = self.provers.get(strategy.prover)
        return prover is not None and ADAPTERS[prover.name].handles(prover, strategy, traits)

    def join(self, member: Member) -> None:
        self.members.add(member)
        self._shares.add(member)

    def leave(self, member: Member) -> None:
        if member in self.granted:
            self._account()
            del self.granted[member]
        self.members.remove(member)
        self._shares.remove(member)
        self.searches.flush()
        self.wake()

    def wake(self) -> None:
        """Something changed: share the cores again, once for all events of this turn."""
        self._soon = self._soon or self.loop.call_soon(self._share)

    async def close(self) -> None:
        self.workers.close()
        await self.searches.close()

    def _account(self) -> None:
        before, self._accounted = self._accounted, time.monotonic()
        if self.granted:
            self._shares.charge(self.granted, self._accounted - before)

    def _share(self) -> None:
        self._soon = None
        if len(self.members) > 1 and not self._tick:
            self._tick = self.loop.call_later(QUANTUM / 2, self._on_tick)
        self._account()
        now = self.loop.time()
        held = [member for member in self.granted if member.holds_core(now)]
        extra = (self.cores + 1) // 2 if self.overlap and self.cores >= self._allowed else 0
        before, self.granted = self.granted, self._shares.share(self.cores + extra, held)
        # Those that lose cores go first, so the pool is never oversubscribed.
        for member in sorted({**before, **self.granted}, key=lambda m: self.granted[m] - before[m]):
            member.use(self.granted[member])
        self.searches.flush()

    def _on_tick(self) -> None:
        self._tick = None
        self.wake()
