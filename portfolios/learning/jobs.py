"""The work on one problem that collection hands out, to this machine's pool or to another's.

A job needs only its arguments, and yields what it finds: the matrix stays with the collector.
"""

import re
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from proofrace.features.source import BadInput, Source
from proofrace.scheduler.pool import Pool
from proofrace.scheduler.race import Preparation, Race, preparation_for
from proofrace.scheduler.records import Input, Slice, Strategy, Verdict
from proofrace.scheduler.runner import Runner
from proofrace.scheduler.shares import Priority

from ..records import Opening
from .matrix import Outcome
from .table import language


class Order(NamedTuple):
    slices: Sequence[Slice]
    had: Mapping[tuple[str, str], Outcome]  # by input digest and strategy
    reference: float  # the calibration that those outcomes are in
    seconds: float  # after which no run is begun
    until_decided: bool
    cite: bool  # name the premises of the first proof
    memory: str | None
    known: int | None


class Measured(NamedTuple):
    digest: str
    features: dict[str, float]


class Printed(NamedTuple):
    preparation: Preparation
    digest: str  # empty if the view does not apply
    traits: int
    seconds: float
    calibration: float


class Ran(NamedTuple):
    strategy: Strategy
    digest: str
    seconds: float
    verdict: Verdict | None
    calibration: float
    used: list[str] | None
    integer_axioms: int  # those that the proof used, as a mask


async def measure(pool: Pool, source: Source) -> AsyncIterator[Measured | BadInput]:
    with _runner(pool, Opening(source, pool.provers)) as runner:
        try:
            yield Measured((await runner.call("read")).digest, await runner.call("measure"))
        except BadInput as error:
            yield error


async def run(pool: Pool, source: Source, order: Order) -> AsyncIterator[Printed | Ran | BadInput]:
    """One slice at a time, so that none is paused."""
    deadline, had, cite = pool.loop.time() + order.seconds, dict(order.had), order.cite
    speed = order.reference / calibrate()
    inputs: dict[Preparation, Input | None] = {}
    with _runner(pool, Opening(source, pool.provers, order.memory, known=order.known)) as runner:
        for piece in order.slices:
            if pool.loop.time() > deadline:
                return
            if (preparation := preparation_for(piece)) not in inputs:
                try:
                    if not inputs:  # reading is not charged to the view
                        await runner.call("measure")
                    began = pool.loop.time()
                    given = await runner.call("prepare", *preparation, runner.folder)
                    seconds = round(pool.loop.time() - began, 4)
                except BadInput as error:
                    yield error
                    given, seconds = None, 0
                inputs[preparation] = given
                digest, traits = (given.digest, given.traits) if given else ("", 0)
                yield Printed(preparation, digest, traits, seconds, calibrate())
            race = Race([piece], pool.handles, endless=False)
            race.prepared(preparation, inputs[preparation])
            if not (search := race.run(piece)):
                continue
            strategy, digest = piece.strategy, search.input.digest
            key, version = (digest, strategy.name), pool.provers[strategy.prover].version
            if not settles(had.get(key), version, piece.seconds * speed - 0.001):
                await runner.decide(race)
                runner.halt()
                verdict, seconds, used, mask = search.verdict, round(search.seconds, 4), None, 0
                had[key] = Outcome(version, seconds * speed, verdict)
                if verdict is Verdict.PROOF and "+axioms" in piece.view:
                    cited = re.findall(
                        rb"zq_integer(\d+)", Path(runner.outputs[search]).read_bytes()
                    )
                    mask = sum({1 << int(number) - 1 for number in cited})
                if verdict is Verdict.PROOF and cite:
                    proof = verdict, language(strategy), runner.outputs[search], False
                    evidence, cite = await runner.call("evidence", *proof), False
                    used = evidence and evidence.used
                yield Ran(strategy, digest, seconds, verdict, calibrate(), used, mask)
            if order.until_decided and (verdict := had[key].verdict) and verdict.decides:
                return


def settles(outcome: Outcome | None, version: str, seconds: float) -> bool:
    """Would a run of `seconds` tell nothing new?"""
    if not outcome or outcome.version != version:
        return False
    return bool(outcome.verdict) or outcome.seconds >= seconds


def _runner(pool: Pool, opening: Opening) -> Runner:
    return Runner(pool, opening, priority=Priority.BATCH, cores=1)


@cache
def calibrate() -> float:
    """The least CPU time of a fixed piece of work that, like proving, sorts and chases pointers."""
    words = [blake2b(bytes(i), digest_size=8).digest() for i in range(200)]
    times = []
    for _ in range(9):
        began = time.thread_time()
        sorted({first + second for first in words for second in words})
        times.append(time.thread_time() - began)
    return round(min(times), 4)
