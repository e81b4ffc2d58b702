"""Get an answer from a race, then improve it: a derivation, fewer axioms, a second opinion."""

from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from proofrace.portfolios.records import Evidence
from proofrace.scheduler.provers import ADAPTERS, family
from proofrace.scheduler.race import Race, Run
from proofrace.scheduler.records import Slice, Strategy, Verdict
from proofrace.scheduler.runner import Runner

_TRIAL_SECONDS = 0.2  # at least, for each try at dropping an axiom


class Disagreement(Exception):
    """Two trusted strategies contradict each other, so neither is believed."""


class Answer(NamedTuple):
    run: Run
    evidence: Evidence


async def first_answer(runner: Runner, race: Race) -> Answer | None:
    """A verdict whose proof cannot be read is no answer, and the race goes on."""
    while run := await runner.decide(race):
        language = ADAPTERS[run.strategy.prover].LANGUAGE
        output = runner.outputs[run]
        if evidence := await runner.call(
            "evidence", run.verdict, language, output, run.input.verbatim
        ):
            return Answer(run, evidence)
    return None


async def derive(runner: Runner, race: Race, schedule: list[Slice], answer: Answer) -> Answer:
    """Prove the core again with the provers that print derivations, while their race goes on."""
    if not answer.evidence.is_derivation:

        def derives(piece: Slice) -> bool:
            return _derives(piece.strategy) and "+" not in piece.view

        race.steer(_on(answer.evidence.premises, filter(derives, schedule)), keep=derives)
        while found := await first_answer(runner, race):
            if found.run.verdict is Verdict.MODEL and not found.run.view.startswith("only:"):
                proof, model = answer.run.strategy.name, found.run.strategy.name
                raise Disagreement(f"{proof} found a proof, but {model} found a model")
            if found.run.verdict is Verdict.PROOF and found.evidence.is_derivation:
                answer = found
                break
    runner.halt()
    return answer


async def minimize(runner: Runner, schedule: list[Slice], answer: Answer) -> AsyncIterator[Answer]:
    """Try the proof without each of its axioms in turn; yields each smaller one."""
    seconds = max(_TRIAL_SECONDS, 2 * answer.run.seconds)
    # The winner, and the first strategy of each prover. A derivation is never traded for a core.
    firsts = {piece.strategy.prover: piece.strategy for piece in reversed(schedule)}
    strategies = [s for s in firsts.values() if _derives(s) or not answer.evidence.is_derivation]
    trials = [Slice(answer.run.strategy, answer.run.view, seconds)]
    trials += [Slice(strategy, "all", seconds) for strategy in strategies]
    for premise in answer.evidence.premises:
        if premise not in answer.evidence.premises:
            continue
        fewer = _on([index for index in answer.evidence.premises if index != premise], trials)
        found = await first_answer(runner, Race(fewer, runner.pool.handles, endless=False))
        runner.halt()
        if found and found.run.verdict is Verdict.PROOF:
            yield (answer := found)


async def second_opinion(runner: Runner, schedule: list[Slice], answer: Answer) -> Run | None:
    """What a different prover makes of the axioms used."""
    others = (s for s in schedule if family(s.strategy) != family(answer.run.strategy))
    return await runner.decide(Race(_on(answer.evidence.premises, others), runner.pool.handles))


def _derives(strategy: Strategy) -> bool:
    return ADAPTERS[strategy.prover].LANGUAGE == "tptp"


def _on(premises: list[int], slices: Iterable[Slice]) -> list[Slice]:
    """The slices with these premises in place of their own, in the same encodings."""
    only = "only:" + ",".join(map(str, premises))
    return [piece._replace(view=only + "".join(piece.view.partition("+")[1:])) for piece in slices]
