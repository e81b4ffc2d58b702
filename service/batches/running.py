"""Run a batch on the pool, round by round."""

import asyncio
from collections import deque
from collections.abc import Callable
from math import inf
from typing import Protocol

from proofrace.portfolios.records import CORE
from proofrace.portfolios.sites import Remote
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.records import Status

from ..records import MAX_BUDGET, Request, Result, blank_result
from . import rounds
from .records import Batch, Task
from .store import Attempts, Store
from .variants import OPEN, PROVED, race_variants

_QUICK, _STREAK = 0.1, 5  # after this many tries this short, more are begun than there are cores
_USED_UP = 0.8  # of a budget; what is left then is not worth reading the problem again
_LEAST = 0.05  # seconds; with less left, nothing is begun


class Listener(Protocol):
    def started(self, task: Task) -> None: ...

    def ended(self, task: Task, result: Result) -> None: ...

    def finished(self, task: Task, result: Result) -> None: ...


class BatchRun:
    """`request` has the options that all problems share. `deadline` is on the loop's clock."""

    def __init__(
        self,
        batch: Batch,
        pool: Pool | Remote,
        request: Request,
        store: Store,
        listener: Listener,
        deadline: float,
    ) -> None:
        self.batch, self.pool, self.store, self.listener = batch, pool, store, listener
        self.request = request._replace(derivation=request.derivation or batch.derivation)
        self.deadline = deadline
        self.lanes = 1 if batch.ordered else request.cores or pool.cores
        self._streak = 0
        self._proofs = 0
        self._gave_up: dict[Task, int] = {}  # at how many proofs

    async def run(self) -> None:
        tasks = [task for task in self.batch.tasks if task.key not in self.store.decided]
        each = longest = 0.0
        while tasks and self._left() > _LEAST:
            each = rounds.next_round(each, rounds.fair_share(self._left(), len(tasks), self.lanes))
            longest = each if each < inf else longest
            tasks = await self._round(tasks, each, longest)
            if self.batch.ordered or all(map(self._hopeless, tasks)):
                break
        for task in tasks:
            self._close(task)

    def _left(self) -> float:
        return self.deadline - self.pool.loop.time()

    def _hopeless(self, task: Task) -> bool:
        """Every strategy gave up, and no proof since then can change a view."""
        return self._gave_up.get(task) == self._proofs

    async def _round(self, tasks: list[Task], each: float, longest: float) -> list[Task]:
        """Returns those that stay open."""
        waiting = deque(task for task in tasks if not self._hopeless(task))
        closed = set[Task]()

        async def lane(wanted: Callable[[], bool]) -> None:
            while waiting and self._left() > _LEAST:
                if not wanted():
                    await asyncio.sleep(_LEAST)
                    continue
                seconds = each
                if self.batch.ordered:
                    seconds = rounds.ordered_share(self._left(), len(waiting))
                elif each == inf:
                    share = rounds.fair_share(self._left(), len(waiting), self.lanes)
                    seconds = max(share, longest)
                if await self._try(task := waiting.popleft(), seconds):
                    closed.add(task)

        # Between the steps of a quick problem its core would idle, so spare lanes fill the gaps.
        spare = 0 if self.batch.ltb else self.lanes
        async with asyncio.TaskGroup() as group:
            for _ in range(self.lanes):
                group.create_task(lane(lambda: self.pool.cores > 0))
            for _ in range(spare):
                group.create_task(lane(lambda: self._streak >= _STREAK and self.pool.cores > 0))
        return [task for task in tasks if task not in closed]

    async def _try(self, task: Task, seconds: float) -> bool:
        """Is the problem finished?"""
        attempts = self.store.attempts(task)
        if attempts.charged < self.batch.budget * _USED_UP:
            seconds = max(seconds, rounds.SHORTEST * len(task.variants))
            self.listener.started(task)
            result = await self._race(task, attempts, seconds)
            self.store.answer(task, result)
            if result["status"] not in OPEN:
                self._proofs += result["status"] in PROVED and self.request.memory is not None
                self.store.finish(task, attempts, result)
                self.listener.ended(task, result)
                self.listener.finished(task, result)
                return True
            attempts.result = result
            self.store.postpone(task, attempts)
            self.listener.ended(task, result)
            if result["status"] == Status.GAVE_UP:
                self._gave_up[task] = self._proofs
            again = not self.batch.ordered and (self.deadline < inf or task not in self._gave_up)
            if again and attempts.charged < self.batch.budget * _USED_UP:
                return False
        self._close(task)
        return True

    async def _race(self, task: Task, attempts: Attempts, seconds: float) -> Result:
        started = self.pool.loop.time()

        def request(seconds: float) -> Request:
            unspent = self.batch.budget - attempts.charged - (self.pool.loop.time() - started)
            return self.request._replace(budget=min(seconds, unspent, self._left(), MAX_BUDGET))

        result, proved = await race_variants(self.pool, task, request(seconds), attempts.tried)
        served = result["cpu_seconds"]
        longer = request(seconds * rounds.GROWTH)
        if proved and longer.derivation and result["form"] == CORE and longer.budget > _LEAST:
            again, _ = await race_variants(self.pool, task._replace(variants=(proved,)), longer, {})
            served += again["cpu_seconds"]
            result = again if again["status"] in PROVED else result
        took = self.pool.loop.time() - started
        self._streak = self._streak + 1 if served < _QUICK else 0
        if isinstance(self.pool, Pool):
            self.pool.overlap = self._streak >= _STREAK and not self.batch.ltb
        # Time spent waiting for a core is given back, but never all: the batch must end.
        attempts.charged += took if self.batch.ltb else min(took, max(served, took / 10))
        attempts.seconds += took
        attempts.cpu_seconds += served
        attempts.count += 1
        return result

    def _close(self, task: Task) -> None:
        """Write the line of a problem that stays open."""
        attempts = self.store.attempts(task)
        if not (result := attempts.result):
            result = blank_result(task.name, Status.TIMEOUT)
            result["notes"].append("Not tried: the overall limit was reached")
        self.store.answer(task, result)
        self.store.finish(task, attempts, result)
        self.listener.finished(task, result)
