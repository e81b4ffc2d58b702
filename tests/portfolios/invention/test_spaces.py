import asyncio

import numpy as np
import pytest
from proofrace.features.source import Source
from proofrace.portfolios.barred import is_barred
from proofrace.portfolios.invention import spaces
from proofrace.portfolios.invention.dialects import DIALECTS
from proofrace.portfolios.learning import pool
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.matrix import Matrix
from proofrace.portfolios.learning.table import Arm
from proofrace.portfolios.suite import Case
from proofrace.scheduler.records import Strategy, Verdict
from proofrace.service import settings
from proofrace.service.local import local_pool

SPACES = spaces.load()
PROBLEMS = {
    "first-order": "fof(a,axiom,![X]:p(X)). fof(g,conjecture,p(c)).",
    "arithmetic": "tff(p,type,p:$int>$o). tff(a,axiom,![X:$int]:p(X)). tff(g,conjecture,p(1)).",
    "higher-order": "thf(p,type,p:($i>$i)>$o). thf(f,type,f:$i>$i). thf(a,axiom,p@f)."
    "thf(g,conjecture,p@f).",
}


def test_every_given_strategy_survives_reading_and_writing():
    tunable = 0
    for strategy, _, _ in pool.load().candidates:
        dialect = DIALECTS[strategy.prover]
        if (read := dialect.read(strategy.options)) is not None:
            tunable += 1
            assert dialect.read(dialect.write(read)) == read
            heuristics = [each for each in strategy.options if each.startswith("-H")]
            assert set(heuristics) <= set(dialect.write(read))
    assert tunable > 100


def test_a_change_keeps_foreign_options_and_drops_idle_ones():
    code = "dis-1011_2:3_rtra=on:sd=2:ss=axioms_0"
    start = spaces.settings_of(Arm(Strategy("v", "vampire", ("--decode", code)), "sine:32"))
    arm = SPACES["vampire"].arm(SPACES["vampire"].changed(start, {"ss": "", "sos": "on"}))
    assert arm.strategy.options == ("--decode", "dis-1011_2:3_rtra=on:sos=on_0")
    assert (arm.view, arm.strategy.complete) == ("sine:32", False)


def test_the_regular_space_has_no_expert_option():
    regular, full = (SPACES["cvc5"].narrowed("first-order", [], e).parameters for e in (0, 1))
    assert "purify-triggers" in full.keys() - regular.keys()
    assert "nl-ext" not in full


@pytest.mark.parametrize("prover", SPACES)
def test_neighbours_respect_dependencies(prover):
    proposals = pytest.importorskip("proofrace.portfolios.invention.proposals")
    space, random = (
        SPACES[prover].narrowed("arithmetic", ["sine:32"], True),
        np.random.default_rng(0),
    )
    weights = {(n, v): 1.0 for n, each in space.parameters.items() for v in ["", *each.values]}
    walk = [{}]
    for _ in range(30):
        walk.append(proposals.neighbour(space, walk[-1], weights, random))
    walk += proposals.blends(space, [(each, len(each)) for each in walk[-6:]], 2, random)
    for each in walk:
        assert all(space.parameters[name].applies(each) for name in each)
        assert not is_barred(space.arm(each).strategy)


def enabling(space, name, value):
    chosen = {name: value}
    for needed, allowed in space.parameters[name].needs.items():
        if "" not in allowed:
            first = space.parameters[needed].values[0] if allowed == ["*"] else allowed[0]
            chosen |= enabling(space, needed, first)
    return chosen


@pytest.mark.parametrize("prover", SPACES)
def test_the_installed_prover_accepts_every_value(prover):
    if prover not in settings.installed_provers():
        pytest.skip(f"needs {prover}")
    space, matrix = SPACES[prover], Matrix()
    slices = {kind: [] for kind in PROBLEMS}
    for name, parameter in space.parameters.items():
        for value in parameter.values if name[-1] not in "23456" else ():
            arm = space.arm(enabling(space, name, value))
            slices[(parameter.kinds or ["first-order"])[0]].append(arm.lasting(0.3))

    async def main():
        async with local_pool() as cores:
            collector = Collector(cores, matrix, pytest.fail)
            cases = [Case("s", k, Source(k, text.encode()), "") for k, text in PROBLEMS.items()]
            await collector.enrol(map(Subject, cases))
            await collector.run({i.id: slices[i.name] for i in matrix.instances.values()})

    asyncio.run(main())
    verdicts = {name: o.verdict for runs in matrix.runs.values() for name, o in runs.items()}
    assert len(verdicts) == sum(map(len, slices.values()))
    assert [matrix.strategies[n].options for n, v in verdicts.items() if v is Verdict.FAILED] == []
