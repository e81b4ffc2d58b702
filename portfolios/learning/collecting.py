"""Run strategies and views on problems, into the matrix, through the same runner as any request."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from proofrace.features.source import BadInput
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.race import longest
from proofrace.scheduler.records import Slice

from .. import portfolio
from ..sites import Remote, carry_out
from ..suite import Case
from . import jobs
from .jobs import Order, Printed, Ran, calibrate
from .matrix import Instance, Matrix
from .planning import plan
from .pool import StrategyPool, kind_of
from .soundness import non_theorems, screening
from .table import Arm, solutions

_ROUND = 12.0  # CPU seconds between two plannings, at most
_FOLLOWED = (0.1, 0.4, 1.0, 2.0, 5.0)  # CPU seconds of a schedule
_FOLLOWING = 0.4  # of a survey's time, at most, goes to the default portfolio's own slices


class Subject(NamedTuple):
    """A problem to collect on, with the proofs that it may know."""

    case: Case
    memory: str | None = None
    known: int | None = None


class Collector:
    def __init__(
        self,
        pool: Pool | Remote,
        matrix: Matrix,
        refused: Callable[[BadInput], None],
        proved: Callable[[Case, list[str]], None] | None = None,
    ) -> None:
        """`proved` is told the axioms used in each problem's first proof."""
        self.pool, self.matrix, self._refused, self._proved = pool, matrix, refused, proved
        self.subjects: dict[str, Subject] = {}  # by instance
        self.spent = 0.0  # CPU seconds
        self.made = 0  # runs
        self.integer_axioms: dict[str, set[int]] = defaultdict(set)  # the masks that proofs used
        self._told: set[str] = set()
        # One job per core, so that no run is paused; on a cluster one more, to hide the latency.
        self._lanes = pool.cores * (1 if isinstance(pool, Pool) else 2)
        self._turn = asyncio.Semaphore(self._lanes)
        self._calibration = calibrate()
        matrix.add("machine", self._calibration)

    async def enrol(self, subjects: Iterable[Subject]) -> None:
        """Read and measure the problems."""

        async def measure(subject: Subject) -> None:
            case, mark = subject.case, "+memory" if subject.memory else ""
            async for found in carry_out(self.pool, jobs.measure, case.source):
                if isinstance(found, BadInput):
                    self._refused(found)
                    continue
                name = found.digest[:12] + mark
                instance = Instance(name, case.suite + mark, case.name, case.status, found.features)
                if self.matrix.instances.get(instance.id) != instance:
                    self.matrix.add("problem", *instance)
                self.subjects[instance.id] = subject

        await self._each(subjects, measure)

    async def survey(self, strategies: StrategyPool, deadline: float) -> float:
        """Follow the default portfolio, then explore the pool. Returns how far it was followed."""
        now = self.pool.loop.time()
        followed = await self.follow(portfolio.load(), now + (deadline - now) * _FOLLOWING)
        await self.explore(strategies, deadline)
        return followed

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

    async def follow(self, given: portfolio.Portfolio, deadline: float) -> float:
        """Run each problem's schedule up to its answer, ever further until `deadline`.

        Returns the CPU seconds of the schedules that all problems have had.
        """
        schedules = {
            each: given.choose(self.matrix.instances[each].features, self.pool.provers).schedule
            for each in self.subjects
        }
        followed = 0.0
        for seconds in _FOLLOWED:
            runs = {
                each: longest(schedule[: portfolio.count_within(schedule, seconds)])
                for each, schedule in schedules.items()
            }
            await self.run(runs, deadline, until_decided=True)
            if self.pool.loop.time() > deadline:
                break
            followed = seconds
            schedules = {
                each: schedules[each] for each in runs if not self._decided(each, runs[each])
            }
        return followed

    def _decided(self, instance: str, slices: Iterable[Slice]) -> bool:
        arms = {(piece.view, piece.strategy.name) for piece in slices}
        outcomes = self.matrix.outcomes(instance)
        return any(o.verdict and o.verdict.decides for v, name, o in outcomes if (v, name) in arms)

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
            if (left := deadline - self.pool.loop.time()) < 0:
                return
            case, memory, known = self.subjects[instance]
            pieces, cite = slices[instance], bool(self._proved) and instance not in self._told
            for piece in pieces:
                if piece.strategy.name in self.matrix.strategies:  # its options may have changed
                    self.matrix.use(piece.strategy)
            had = {
                (given.digest, name): outcome
                for given, _ in self.matrix.inputs[instance].values()
                for name in {piece.strategy.name for piece in pieces}
                if given and (outcome := self.matrix.runs.get(given.digest, {}).get(name))
            }
            reference = self.matrix.calibration or self._calibration
            order = Order(pieces, had, reference, left, until_decided, cite, memory, known)
            async for found in carry_out(self.pool, jobs.run, case.source, order):
                if isinstance(found, BadInput):
                    self._refused(found)
                elif isinstance(found, Printed):
                    self._printed(instance, found)
                else:
                    self._ran(instance, found)

        await self._each(slices, race)

    def _printed(self, instance: str, printed: Printed) -> None:
        preparation, digest, traits, seconds, calibration = printed
        known = self.matrix.inputs[instance].get(preparation)
        if (
            not known
            or digest != (known.input.digest if known.input else "")
            or seconds < known.seconds / 2
        ):
            self._add(calibration, "input", instance, *preparation, digest, traits, seconds)

    def _ran(self, instance: str, ran: Ran) -> None:
        strategy, digest, seconds, verdict, calibration, used, integer_axioms = ran
        self.spent += seconds
        self.made += 1
        self.matrix.use(strategy)
        version, said = self.pool.provers[strategy.prover].version, verdict and verdict.value
        # Another problem may print alike, and have had a longer run.
        before = self.matrix.runs.get(digest, {}).get(strategy.name)
        if verdict or not jobs.settles(before, version, seconds * self.matrix.speed):
            self._add(calibration, "run", strategy.name, version, digest, seconds, said)
        if integer_axioms:
            self.integer_axioms[instance].add(integer_axioms)
        if self._proved and used is not None and instance not in self._told:
            self._told.add(instance)
            self._proved(self.subjects[instance].case, used)

    def _add(self, calibration: float, *row: object) -> None:
        if calibration != self._calibration:
            self._calibration = calibration
            self.matrix.add("machine", calibration)
        self.matrix.add(*row)

    async def _each[T](self, items: Iterable[T], job: Callable[[T], Awaitable[None]]) -> None:
        queue = iter(items)

        async def work() -> None:
            for item in queue:
                async with self._turn:
                    await job(item)

        await asyncio.gather(*(work() for _ in range(self._lanes)))
