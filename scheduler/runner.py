"""One request on the pool: it carries out its race's tasks, and its calls to a worker."""

import asyncio
import os
import signal
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple, Self

from .pool import Pool
from .processes.searches import Search
from .processes.workers import Call, WorkerDied
from .provers import ADAPTERS, judge
from .race import Preparation, Race, Run, Stretch
from .records import Verdict
from .shares import QUANTUM, Priority

_HEAD = 2**18  # bytes of output in which the status must stand
_RESTARTS = 3  # of a prover or worker that someone else killed
_KILLED = (-signal.SIGKILL, -signal.SIGTERM)
_keys = count()


class _Chore(NamedTuple):
    method: str
    arguments: tuple[Any, ...]
    done: Callable[[bool, Any], None]
    retries: int = _RESTARTS


class Runner:
    """A context manager: leaving it kills the request's provers and removes its files.

    `opening` is what a worker makes the request's session from. The session's
    `prepare(view, language, folder)` makes the race's inputs.
    """

    def __init__(
        self,
        pool: Pool,
        opening: object,
        client: Hashable = None,
        priority: Priority = Priority.INTERACTIVE,
        cores: int | None = None,
    ) -> None:
        self.pool, self.client, self.priority = pool, client, priority
        self.served = 0.0
        self.spent: defaultdict[Run | Preparation, float] = defaultdict(float)  # restarts included
        self.outputs: dict[Run, str] = {}  # the file of each run that ended
        self.opening, self._cores, self._key = opening, cores or pool.cores, next(_keys)
        self._race: Race | None = None
        self._searches: dict[Run, Search] = {}
        self._chores: deque[_Chore] = deque()
        self._call: tuple[Call, _Chore] | None = None
        self._called = 0.0
        self._longest = 0.0  # of its calls; what it may cost to open the session in another worker
        self._long = False  # a call had to give up its worker
        self._kills: Counter[Run] = Counter()
        self._preparing: Preparation | None = None
        self._decided: deque[Run] = deque()
        self._waiter: asyncio.Future[None] | None = None

    @cached_property
    def folder(self) -> str:
        """Made when first needed, so a request that only waits costs no file."""
        os.makedirs(self.pool.searches.scratch, 0o700, exist_ok=True)  # /tmp may have been swept
        os.mkdir(folder := os.path.join(self.pool.searches.scratch, str(self._key)))
        return folder

    def __enter__(self) -> Self:
        self.pool.join(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.halt()
        self._cancel_call()
        self.pool.workers.forget(self._key)
        if "folder" in vars(self):
            self.pool.searches.remove(self.folder)
        self.pool.leave(self)

    async def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the session, on a core, ahead of any slice."""
        future = self.pool.loop.create_future()

        def done(succeeded: bool, value: Any) -> None:
            if not future.done():
                (future.set_result if succeeded else future.set_exception)(value)

        if self._preparing:  # an answer must not wait for a view; the race can ask for it again
            self._cancel_call()
        self._chores.append(_Chore(method, arguments, done))
        self.pool.wake()
        return await future

    async def decide(self, race: Race) -> Run | None:
        """Race until a run has a verdict that we trust; None when nothing is left to try.

        The other runs stand still until the next `decide`, or die with `halt`.
        """
        self._race, _ = race, self.folder  # made here, where a failure reaches the caller
        try:
            while not self._decided and (self._preparing or race.tasks(1)):
                self._waiter = self.pool.loop.create_future()
                self.pool.wake()
                await self._waiter
        finally:
            self._race = self._waiter = None
            self.pool.wake()
        return self._decided.popleft() if self._decided else None

    def halt(self) -> None:
        """Kill every prover of this request."""
        for run, search in self._searches.items():
            if search.limit is not None:
                self.spent[run] += self.pool.loop.time() - search.resumed
            self.pool.searches.kill(search)
        self._searches.clear()
        self._decided.clear()
        if self._preparing:
            self._cancel_call()
        self.pool.wake()

    def running(self) -> list[Run]:
        return [run for run, search in self._searches.items() if search.limit is not None]

    def can_use(self, cores: int) -> bool:
        return cores <= self._cores and len(self._tasks(cores)) == cores

    def holds_core(self, now: float) -> bool:
        return self._call is not None and now - self._called < QUANTUM

    def use(self, cores: int) -> None:
        tasks = self._tasks(cores)
        stretches = {task.run: task.seconds for task in tasks if isinstance(task, Stretch)}
        for run in self.running():
            if run not in stretches:
                self.pool.searches.pause(self._searches[run])
        if self._call:
            call, chore = self._call
            if not cores and self.pool.workers.crowded():  # start it again later
                call.cancel()
                self._call, self._long = None, True
                self._chores.appendleft(chore)
            else:
                call.pause(not cores)
        for task in tasks:
            if isinstance(task, Stretch):
                self.pool.searches.resume(self._search(task.run), task.seconds)
            elif isinstance(task, Preparation):
                self._prepare(task)
            elif isinstance(task, _Chore):
                self._start(self._chores.popleft())

    def _tasks(self, cores: int) -> list[Call | _Chore | Preparation | Stretch]:
        tasks: list[Call | _Chore | Preparation | Stretch] = []
        free = not self._call and self.pool.workers.available(
            self._key, self.client, self._long, self._longest
        )
        if cores and self._call:
            tasks.append(self._call[0])
        elif cores and free and self._chores:
            tasks.append(self._chores[0])
        if self._race and not self._decided:
            tasks += self._race.tasks(cores - len(tasks), can_prepare=free and not tasks)
        return tasks

    def _start(self, chore: _Chore) -> None:
        def finished(succeeded: bool, value: Any) -> None:
            self._call = None
            self._longest = max(self._longest, self.pool.loop.time() - self._called)
            if isinstance(value, WorkerDied) and chore.retries:
                self._chores.appendleft(chore._replace(retries=chore.retries - 1))
            else:
                chore.done(succeeded, value)

        self._called = self.pool.loop.time()
        try:
            message = chore.method, chore.arguments
            call = self.pool.workers.call(self._key, self.client, self.opening, message, finished)
            self._call = call, chore
        except OSError as error:  # no process or descriptor is to be had
            chore.done(False, error)

    def _cancel_call(self) -> None:
        if self._call:
            self._call[0].cancel()
        self._chores.clear()
        self._call = self._preparing = None

    def _prepare(self, preparation: Preparation) -> None:
        race = self._race
        assert race

        def done(succeeded: bool, value: Any) -> None:
            self._preparing = None
            self.spent[preparation] += self.pool.loop.time() - self._called
            race.prepared(preparation, value if succeeded else None)
            self._notify(None if succeeded else value)

        self._preparing = preparation
        self._start(_Chore("prepare", (*preparation, self.folder), done))

    def _search(self, run: Run) -> Search:
        assert self._race
        if run not in self._searches:
            prover, memory = self.pool.provers[run.strategy.prover], self.pool.slice_memory
            added = run.input.options if run.input.prover == prover.name else ()
            strategy = run.strategy._replace(options=run.strategy.options + added)
            command = ADAPTERS[prover.name].command(prover, strategy, memory)
            listener = partial(self._advanced, self._race, run)
            self._searches[run] = self.pool.searches.start(
                command, run.input.path, self.folder, memory, listener
            )
        return self._searches[run]

    def _advanced(self, race: Race, run: Run, seconds: float, exit_code: int | None) -> None:
        search, verdict = self._searches[run], None
        self.spent[run] += max(0.0, seconds - run.seconds)
        if not search.alive:
            del self._searches[run]
        if exit_code in _KILLED and self._kills[run] < _RESTARTS:
            self._kills[run] += 1
            seconds = 0.0
        elif exit_code is not None:
            self.outputs[run] = search.output
            verdict = _verdict(run, search.output, exit_code)
            if verdict.decides:
                self._decided.append(run)
        race.advanced(run, seconds, verdict)
        self._notify()
        self.pool.wake()

    def _notify(self, error: BaseException | None = None) -> None:
        if self._waiter and not self._waiter.done():
            if error:
                self._waiter.set_exception(error)
            else:
                self._waiter.set_result(None)


def _verdict(run: Run, output: str, exit_code: int) -> Verdict:
    try:
        with open(output, errors="replace") as file:
            return judge(run.strategy, run.input, file.read(_HEAD), exit_code)
    except OSError:
        return Verdict.FAILED
