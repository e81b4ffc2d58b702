"""Answer one request on the pool: read, measure, choose, race, answer."""

import asyncio
import os
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING

from proofrace.features.source import BadInput
from proofrace.portfolios.records import Opening, Plan, Reading
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.provers import ADAPTERS
from proofrace.scheduler.race import Race, Run
from proofrace.scheduler.records import Input, Status, Strategy, Verdict
from proofrace.scheduler.runner import Runner

from . import refining
from .explaining import explain
from .records import Progress, Request, Result, blank_result
from .refining import Answer

if TYPE_CHECKING:  # only the daemon keeps answers
    from proofrace.portfolios.answers import Answers

_PROGRESS_EVERY = 0.2


async def prove(
    pool: Pool,
    request: Request,
    client: Hashable = None,
    started: float | None = None,
    watch: Callable[[Progress], None] | None = None,
    tried: dict[tuple[Strategy, str], float] | None = None,
    answers: Answers | None = None,
) -> Result:
    """Cancel it to free its cores.

    `started` is when the budget began, on the loop's clock. `tried` is read and updated, so that
    a second try at a problem repeats no slice of the first. A proof in `answers` is reused, and a
    new one is kept there before it is returned.
    """
    started = pool.loop.time() if started is None else started
    provers = {n: p for n, p in pool.provers.items() if n in (request.provers or pool.provers)}
    opening = Opening(request.source, provers, request.memory)
    with Runner(pool, opening, client, request.priority, request.cores) as runner:
        job = _Job(runner, request, opening)
        reporter = watch and asyncio.create_task(job.report(watch, started))
        try:
            async with asyncio.timeout_at(started + request.budget):
                await job.run(tried or {}, answers)
        except TimeoutError:
            job.result["status"] = Status.TIMEOUT.value
        except Exception as error:
            job.fail(error)
        finally:
            if reporter:
                reporter.cancel()
    if tried is not None and job.race:
        tried.update(job.race.history())
    return job.finish(pool.loop.time() - started)


class _Job:
    """It keeps its best answer as it goes, since the budget may end at any await."""

    def __init__(self, runner: Runner, request: Request, opening: Opening) -> None:
        self.runner, self.request, self.opening = runner, request, opening
        self.result = blank_result(request.source.path, Status.GAVE_UP)
        self.reading: Reading | None = None
        self.plan: Plan | None = None
        self.race: Race | None = None
        self.answer: Answer | None = None

    async def run(
        self, tried: Mapping[tuple[Strategy, str], float], answers: Answers | None
    ) -> None:
        runner, request = self.runner, self.request
        self.reading = reading = await runner.call("read")
        runner.opening = self.opening._replace(digest=reading.digest)
        if answers and not request.explain and await self.recall(answers):
            return
        self.plan = plan = await runner.call("plan", request.portfolio)
        self.race = race = Race(plan.schedule, runner.pool.handles, tried=tried)
        self.answer = await refining.first_answer(runner, race)
        proved = self.answer and self.answer.run.verdict is Verdict.PROOF
        if not (proved and request.derivation):
            runner.halt()
        await runner.call("check")
        if not (self.answer and proved):
            return
        winner = self.answer.run
        if request.derivation:
            self.answer = await refining.derive(runner, race, plan.schedule, self.answer)
        if request.minimize:
            async for self.answer in refining.minimize(runner, plan.schedule, self.answer):  # noqa: B020
                pass
        if request.check:
            await self.confirm(plan, self.answer)
        if self.answer and request.memory:
            premises = self.answer.evidence.premises
            self.result["notes"] += await runner.call(
                "remember", premises, winner.strategy.name, winner.view
            )
        if answers and self.answer:
            await self.keep(answers, self.answer)

    def question(self) -> object:
        """All that a kept answer depends on. It is not bound to the file's name."""
        assert self.reading
        request = self.request
        provers = sorted((each.name, each.version) for each in self.opening.provers.values())
        refinements = request.derivation, request.check, request.minimize
        return self.reading.digest, request.source.language, provers, refinements

    async def recall(self, answers: Answers) -> bool:
        output = os.path.join(self.runner.folder, "kept.out")
        if not (kept := await answers.get(self.question(), output)):
            return False
        language = ADAPTERS[kept.strategy.prover].LANGUAGE
        arguments = Verdict.PROOF, language, output, kept.verbatim
        if not (evidence := await self.runner.call("evidence", *arguments)):
            return False
        run = Run(kept.strategy, kept.view, Input("", "", 0, False, kept.verbatim))
        run.verdict = Verdict.PROOF
        self.answer, self.result["cached"] = Answer(run, evidence), True
        if kept.checked_by:
            self.result["checked_by"] = kept.checked_by
        return True

    async def keep(self, answers: Answers, answer: Answer) -> None:
        """Only an answer that is all that was asked for; more time might improve any other."""
        run, request, checked_by = answer.run, self.request, self.result.get("checked_by")
        if (request.check and not checked_by) or (
            request.derivation and not answer.evidence.is_derivation
        ):
            return
        try:
            await answers.put(self.question(), run, checked_by, self.runner.outputs[run])
        except OSError as error:
            self.result["notes"].append(f"The proof could not be stored: {error.strerror}")

    async def confirm(self, plan: Plan, answer: Answer) -> None:
        second = await refining.second_opinion(self.runner, plan.schedule, answer)
        if second and second.verdict is Verdict.PROOF:
            self.result["checked_by"] = second.strategy.prover
        elif second:
            self.answer = None
            self.result["notes"].append(
                f"{answer.run.strategy.name} found a proof, but {second.strategy.name} found a"
                " model of its axioms; neither is believed"
            )

    async def report(self, watch: Callable[[Progress], None], started: float) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_EVERY)
            running = [f"{run.strategy.name} on {run.view}" for run in self.runner.running()]
            count = (
                sum(run in self.runner.spent for run in self.race.runs.values()) if self.race else 0
            )
            seconds = round(self.runner.pool.loop.time() - started, 3)
            watch(Progress(seconds=seconds, started=count, running=running))

    def fail(self, error: Exception) -> None:
        self.answer = None
        self.result["error"] = str(error)
        if isinstance(error, BadInput):
            self.result["status"] = error.status
            self.result["place"] = {
                "file": error.file,
                "line": error.line,
                "column": error.column,
                "text": error.text,
            }
        elif isinstance(error, BadFile):
            self.result["status"] = Status.INPUT_ERROR.value
        else:
            self.result["status"] = Status.ERROR.value
            self.result["error"] = f"proofrace failed: {error!r}"

    def finish(self, seconds: float) -> Result:
        result, request, answer = self.result, self.request, self.answer
        result["seconds"], result["cpu_seconds"] = round(seconds, 4), round(self.runner.served, 4)
        if request.explain and self.plan and self.race:
            result["explanation"] = explain(self.plan, self.race, self.runner.spent)
        if not (answer and self.reading):
            return result
        run, evidence = answer
        proved = run.verdict is Verdict.PROOF
        if self.reading.has_conjecture:
            result["status"] = (Status.THEOREM if proved else Status.COUNTER_SATISFIABLE).value
        else:
            result["status"] = (Status.UNSATISFIABLE if proved else Status.SATISFIABLE).value
        result["prover"], result["strategy"] = run.strategy.prover, run.strategy.name
        result["view"] = "core" if run.view.startswith("only:") else run.view
        result["used"], result["proof"], result["form"] = (
            evidence.used,
            evidence.text,
            evidence.form,
        )
        result["contradictory_axioms"] = evidence.contradictory
        if proved and request.derivation and not evidence.is_derivation:
            result["notes"].append("No derivation was found in time; the block is only the core")
        if proved and request.check and not result.setdefault("checked_by", None):
            result["notes"].append("Not checked: no other prover confirmed the proof in time")
        return result
