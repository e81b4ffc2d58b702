"""Run strategies and views on problems, into the matrix, through the same runner as any request."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from hashlib import blake2b
from math import inf
from typing import NamedTuple, TypeVar

import numpy as np
from proofrace.features.source import BadInput
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.race import Preparation, Race, Run, preparation_for
from proofrace.scheduler.records import Input, Slice, Verdict
from proofrace.scheduler.runner import Runner
from proofrace.scheduler.shares import Priority

from ..portfolio import Portfolio, count_within
from ..records import Opening
from ..suite import Case
from .matrix import Instance, Matrix
from .planning import plan
from .pool import StrategyPool, kind_of
from .soundness import non_theorems, screening
from .table import Arm, language, solutions

T = TypeVar("T")
_ROUND = 12.0  # CPU seconds between two plannings, at most
_FOLLOWED = (0.1, 0.4, 1.0, 2.0, 5.0)


class Subject(NamedTuple):
    """A problem to collect on, with the proofs that it may know."""

    case: Case
    memory: str | None = None
    known: int | None = None


class Collector:
    def __init__(
        self,
        pool: Pool,
        matrix: Matrix,
        refused: Callable[[BadInput], None],
        proved: Callable[[Case, list[str]], None] | None = None,
    ) -> None:
        """`proved` is told the axioms used in each problem's first proof."""
        self.pool, self.matrix, self._refused, self._proved = pool, matrix, refused, proved
        self.subjects: dict[str, Subject] = {}  # by instance
        self.spent = 0.0  # CPU seconds
        self.made = 0  # runs
        self._told: set[str] = set()
        matrix.add("machine", calibrate())

    async def enrol(self, subjects: Iterable[Subject]) -> None:
        """Read and measure the problems."""

        async def measure(subject: Subject) -> None:
            with self._runner(subject) as runner:
                try:
                    digest = (await runner.call("read")).digest[:12]
                    features = await runner.call("measure")
                except BadInput as error:
                    self._refused(error)
                    return
            case = subject.case
            mark = "+memory" if subject.memory else ""
            instance = Instance(digest + mark, case.suite + mark, case.name, case.status, features)
            if self.matrix.instances.get(instance.id) != instance:
                self.matrix.add("problem", *instance)
            self.subjects[instance.id] = subject

        await self._each(subjects, measure)

    async def explore(self, strategies: StrategyPool, deadline: float) -> None:
        """Collect until `deadline`, on the loop's clock, or until nothing is worth running.

        Suites share the time equally, and the kinds within a suite by the root of their size.
        """
        groups: dict[tuple[str, str], list[Instance]] = defaultdict(list)
        for instance in map(self.matrix.instances.__getitem__, self.subjects):
            groups[instance.suite, kind_of(instance.features, instance.status)].append(instance)
        roots = {key: len(members) ** 0.5 for key, members in groups.items()}
        shares = {key: roots[key] / sum(roots[k] for k in roots if k[0] == key[0]) for key in roots}
        had = dict.fromkeys(groups, 0.0)
        random = np.random.default_rng()
        while had and (left := deadline - self.pool.loop.time()) > 0:
            key = min(had, key=lambda each: had[each] / shares[each])
            seconds = min(_ROUND, len(groups[key]) / 4, left * self.pool.cores / len(had) / 2) + 0.2
            runs = plan(self.matrix, strategies, groups[key], self.pool.handles, seconds, random)
            before = self.spent
            await self.run(runs, deadline)
            had[key] += max(self.spent - before, 0.01)
            if not runs:
                del had[key]

    async def follow(self, portfolio: Portfolio, deadline: float) -> float:
        """Run each problem's schedule up to its answer, ever further until `deadline`.

        Returns the CPU seconds of the schedules that all problems have had.
        """
        schedules = {
            each: portfolio.choose(self.matrix.instances[each].features, self.pool.provers).schedule
            for each in self.subjects
        }
        followed = 0.0
        for seconds in _FOLLOWED:
            starts = {each: s[: count_within(s, seconds)] for each, s in schedules.items()}
            runs = {
                each: list({s[:2]: s for s in start}.values()) for each, start in starts.items()
            }
            await self.run(runs, deadline, until_decided=True)
            if self.pool.loop.time() > deadline:
                break
            followed = seconds
        return followed

    async def screen(self, deadline: float, arms: Iterable[Arm] | None = None) -> None:
        """Try arms on non-theorems; by default, each arm that has solved anything."""
        arms = (
            arms or solutions(self.matrix, [self.matrix.instances[i] for i in self.subjects]).arms
        )
        await self.enrol(map(Subject, non_theorems()))
        await self.run(
            screening(map(self.matrix.instances.__getitem__, self.subjects), arms), deadline
        )

    async def run(
        self,
        slices: Mapping[str, Sequence[Slice]],
        deadline: float = inf,
        until_decided: bool = False,
    ) -> None:
        """Make these runs, by instance, unless the matrix has them."""

        async def race(instance: str) -> None:
            inputs: dict[Preparation, Input | None] = {}
            with self._runner(self.subjects[instance]) as runner:
                for piece in slices[instance]:
                    if self.pool.loop.time() > deadline:
                        return
                    if (preparation := preparation_for(piece)) not in inputs:
                        inputs[preparation] = await self._prepare(
                            runner, instance, preparation, not inputs
                        )
                    verdict = await self._run(runner, instance, piece, inputs[preparation])
                    if until_decided and verdict and verdict.decides:
                        return

        await self._each(slices, race)

    async def _prepare(
        self, runner: Runner, instance: str, preparation: Preparation, first: bool
    ) -> Input | None:
        try:
            if first:  # reading is not charged to the view
                await runner.call("measure")
            began = self.pool.loop.time()
            given: Input | None = await runner.call("prepare", *preparation, runner.folder)
            seconds = round(self.pool.loop.time() - began, 4)
        except BadInput as error:
            self._refused(error)
            given, seconds = None, 0
        digest, traits = (given.digest, given.traits) if given else ("", 0)
        known = self.matrix.inputs[instance].get(preparation)
        if (
            not known
            or digest != (known.input.digest if known.input else "")
            or seconds < known.seconds / 2
        ):
            self.matrix.add("input", instance, *preparation, digest, traits, seconds)
        return given

    async def _run(
        self, runner: Runner, instance: str, piece: Slice, given: Input | None
    ) -> Verdict | None:
        """One slice at a time, so that a kill loses at most that one."""
        race = Race([piece], self.pool.handles, endless=False)
        race.prepared(preparation_for(piece), given)
        if not (run := race.run(piece)):
            return None
        if not self._known(run, piece.seconds):
            await runner.decide(race)
            runner.halt()
            await self._record(runner, instance, run)
        return self.matrix.runs[run.input.digest][run.strategy.name].verdict

    def _known(self, run: Run, seconds: float) -> bool:
        self.matrix.use(run.strategy)
        outcome = self.matrix.runs.get(run.input.digest, {}).get(run.strategy.name)
        if not outcome or outcome.version != self.pool.provers[run.strategy.prover].version:
            return False
        return bool(outcome.verdict) or outcome.seconds >= seconds * self.matrix.speed - 0.001

    async def _record(self, runner: Runner, instance: str, run: Run) -> None:
        self.spent += run.seconds
        self.made += 1
        version, verdict = self.pool.provers[run.strategy.prover].version, run.verdict
        seconds = round(run.seconds, 4)
        self.matrix.add(
            "run", run.strategy.name, version, run.input.digest, seconds, verdict and verdict.value
        )
        if self._proved and verdict is Verdict.PROOF and instance not in self._told:
            self._told.add(instance)
            output = runner.outputs[run]
            if evidence := await runner.call(
                "evidence", verdict, language(run.strategy), output, False
            ):
                self._proved(self.subjects[instance].case, evidence.used)

    def _runner(self, subject: Subject) -> Runner:
        opening = Opening(
            subject.case.source, self.pool.provers, subject.memory, known=subject.known
        )
        return Runner(self.pool, opening, priority=Priority.BATCH, cores=1)

    async def _each(self, items: Iterable[T], job: Callable[[T], Awaitable[None]]) -> None:
        """One job per core, so that no run is paused."""
        queue = iter(items)

        async def work() -> None:
            for item in queue:
                await job(item)

        await asyncio.gather(*(work() for _ in range(self.pool.cores)))


def calibrate() -> float:
    """The least CPU time of a fixed piece of work that, like proving, sorts and chases pointers."""
    words = [blake2b(bytes(i), digest_size=8).digest() for i in range(200)]
    times = []
    for _ in range(9):
        began = time.process_time()
        sorted({first + second for first in words for second in words})
        times.append(time.process_time() - began)
    return round(min(times), 4)
