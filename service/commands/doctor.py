"""Try each prover on a small theorem and on non-theorems, and say how to get the missing ones.

Example: proofrace doctor

Exit codes: 0 if every prover that is installed works, else 1.
"""

import argparse
import asyncio

from proofrace.features.source import Source
from proofrace.portfolios.learning.soundness import non_theorems
from proofrace.scheduler.programs import PROGRAMS, candidates
from proofrace.scheduler.provers import ADAPTERS, Prover
from proofrace.scheduler.provers.forks import FORKS
from proofrace.scheduler.records import Status

from .. import settings
from ..local import local_pool
from ..proving import prove
from ..records import Request

_BUDGET = 20.0
_PER_NON_THEOREM = 0.25
_THEOREM = b"""
fof(step,axiom,! [X] : (reached(X) => reached(next(X)))).
fof(start,axiom,reached(base)).
fof(goal,conjecture,reached(next(next(base)))).
"""


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(options: argparse.Namespace) -> int:
    installed, paths = settings.installed_provers(), settings.prover_paths()
    healthy = True
    for name, adapter in ADAPTERS.items():
        if prover := installed.get(name):
            fault = FORKS[name].lacks(prover) if name in FORKS else asyncio.run(_try(prover))
            state = f"{'BROKEN' if fault else 'works':8} {prover.version}, {prover.path}"
        elif name in FORKS and name not in paths:
            print(f"Optional, for {FORKS[name].ability}: {adapter.HOW_TO_GET}")
            continue
        else:
            fault = _why_unusable(name, paths)
            state = "BROKEN" if fault else "missing"
        print(f"{name:8} {state}")
        if fault or not prover:
            for line in filter(None, [fault, adapter.HOW_TO_GET]):
                print(f"{'':8} {line}")
        healthy &= not fault
    print(f"Provers are looked for on PATH, or under [provers] in {settings.settings_path()}")
    return 0 if healthy else 1


async def _try(prover: Prover) -> str | None:
    """What went wrong, if anything did. A miscompiled prover may prove what is false."""
    async with local_pool(1, [prover.name]) as pool:
        result = await prove(pool, Request(Source("doctor.p", _THEOREM), _BUDGET))
        if result["status"] != Status.THEOREM or result["used"] != ["step", "start"]:
            return f"it did not prove a small theorem: {result.get('error', result['status'])}"
        for case in non_theorems():
            result = await prove(pool, Request(case.source, _PER_NON_THEOREM))
            if result["status"] == Status.THEOREM:
                return f"do not use it: {result['strategy']} proved the non-theorem {case.name}"
    return None


def _why_unusable(name: str, paths: dict[str, str]) -> str | None:
    """None if the prover is simply not there."""
    if name not in {*PROGRAMS, *FORKS}:
        return "its Python package is not installed"
    if found := candidates(name, paths):
        return f"{found[0]} does not run, or is not a version that we can drive"
    return f"the settings name {paths[name]}, which is not a program" if name in paths else None
