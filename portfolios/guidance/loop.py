"""Prove, learn from the proofs, and prove again with what was learned."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from proofrace.features.source import BadInput
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.race import Race
from proofrace.scheduler.records import Slice, Strategy, Verdict
from proofrace.scheduler.runner import Runner
from proofrace.scheduler.shares import Priority

from ..records import Opening
from ..suite import Case
from .journal import Journal, Stage


class Method(Protocol):
    """A way to learn guidance."""

    @property
    def variants(self) -> Sequence[str]: ...

    @property
    def memory(self) -> str | None: ...

    @property
    def repeats(self) -> bool:
        """Do later rounds prove again what is proved already?"""

    def arm(self, journal: Journal, base: Strategy, stage: Stage) -> tuple[Strategy, str]:
        """The strategy and view of a stage, learned from the earlier rounds."""

    def learn(self, case: Case, output: str) -> str:
        """What the journal should keep of a proof."""

    def failed(self, output: str) -> None:
        """Raise `BadFile` if the prover's failure is the fault of what was learned."""


class Course(NamedTuple):
    bases: Sequence[Strategy]
    boosters: Sequence[Strategy]  # run once, for their proofs
    learning: Sequence[Case]
    held_out: Sequence[Case]  # proved in every stage, and never learned from
    rounds: int
    seconds: float  # of CPU time for each run


class Score(NamedTuple):
    stage: Stage
    solved: int  # of the problems learned from
    held_out: int


def key_of(case: Case) -> str:
    return f"{case.suite}/{case.name}"


class Loop:
    def __init__(
        self,
        pool: Pool,
        journal: Journal,
        method: Method,
        course: Course,
        progress: Callable[[Stage, int, int], None],
        refused: Callable[[BadInput], None],
    ) -> None:
        self.pool, self.journal, self.method, self.course = pool, journal, method, course
        self._progress, self._refused = progress, refused
        self._held_out = set(map(key_of, course.held_out))

    def stages(self) -> Iterator[tuple[Strategy, Stage]]:
        for base in dict.fromkeys([*self.course.bases, *self.course.boosters]):
            yield base, Stage(base.name, 0, "")
        for number in range(1, self.course.rounds + 1):
            for base in self.course.bases:
                yield from ((base, Stage(base.name, number, v)) for v in self.method.variants)

    async def run(self, base: Strategy, stage: Stage, deadline: float) -> Score | None:
        """Make the runs that the journal lacks. None if `deadline` comes first."""
        cases = self.course.learning
        if stage.round and not self.method.repeats:
            proved = self.journal.proved()
            cases = [case for case in cases if key_of(case) not in proved]
        done = self.journal.outcomes(stage)
        missing = [case for case in (*cases, *self.course.held_out) if key_of(case) not in done]
        queue, total = missing[::-1], len(done) + len(missing)

        async def work(piece: Slice) -> None:
            while queue and self.pool.loop.time() < deadline:
                self._progress(stage, total - len(queue), total)
                await self._attempt(stage, queue.pop(), piece)

        if queue and self.pool.loop.time() < deadline:
            piece = Slice(*self.method.arm(self.journal, base, stage), self.course.seconds)
            workers = [asyncio.create_task(work(piece)) for _ in range(self.pool.cores)]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
        if queue:
            return None
        solved = {key for key, proved in self.journal.outcomes(stage).items() if proved}
        return Score(stage, len(solved - self._held_out), len(solved & self._held_out))

    async def _attempt(self, stage: Stage, case: Case, piece: Slice) -> None:
        race = Race([piece], self.pool.handles, endless=False)
        opening = Opening(case.source, self.pool.provers, self.method.memory)
        with Runner(self.pool, opening, priority=Priority.BATCH, cores=1) as runner:
            try:
                await runner.decide(race)
            except BadInput as error:
                self._refused(error)
            run, taught = race.run(piece), ""
            proved = bool(run and run.verdict is Verdict.PROOF)
            if run and run.verdict is Verdict.FAILED:
                self.method.failed(_text(runner.outputs[run]))
            elif run and proved and key_of(case) not in self._held_out:
                taught = self.method.learn(case, _text(runner.outputs[run]))
        self.journal.add(stage, key_of(case), run.seconds if run else 0, proved, taught)


def _text(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()
