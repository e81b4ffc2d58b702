import asyncio
import json
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from proofrace.portfolios.invention import spaces, subsets
from proofrace.portfolios.invention.journal import Journal
from proofrace.portfolios.invention.trials import Trials
from proofrace.portfolios.learning import matrix, pool
from proofrace.portfolios.learning.collecting import Collector, Subject
from proofrace.portfolios.learning.table import Arm
from proofrace.portfolios.suite import read_suite
from proofrace.scheduler.records import Strategy
from proofrace.service import commands, settings
from proofrace.service.local import local_pool

pytest.importorskip("optuna")
from proofrace.portfolios.invention.aims import Aim
from proofrace.portfolios.invention.inventor import Inventor, Method
from proofrace.portfolios.invention.screening import screen
from proofrace.portfolios.invention.tuning import Tuner

SAMPLE = Path(__file__).with_name("invented-pool.json")
# The parent has no way to instantiate, so it gives up on whatever needs an instance.
PARENT = Arm(Strategy("parent", "cvc5", ("--no-e-matching", "--no-cbqi", "--seed=7")), "all")
SPACE = spaces.Space(
    "cvc5",
    {
        "full-saturate-quant": spaces.Parameter(["true"]),
        "static-learning": spaces.Parameter(["false"]),
        "simplification": spaces.Parameter(["none"]),
    },
)


def write_suite(folder, status=""):
    folder.mkdir()
    problems = {f"easy{n}.p": f"fof(a,axiom,p{n}&q). fof(g,conjecture,p{n})." for n in range(2)}
    for n in range(6):
        problems[f"hard{n}.p"] = f"fof(a,axiom,![X]:p{n}(X,X)). fof(g,conjecture,?[X,Y]:p{n}(X,Y))."
    for name, text in problems.items():
        (folder / name).write_text(text)
    rows = [f"{name}\t{status * (name == 'hard0.p')}\n" for name in problems]
    (folder / "INDEX.tsv").write_text("path\tstatus\n" + "".join(rows))
    return str(folder)


def with_collector(folder, work):
    async def main():
        async with local_pool(None, ["cvc5"]) as cores:
            collector = Collector(cores, matrix.Matrix(), pytest.fail)
            await collector.enrol(map(Subject, read_suite(folder)))
            return await work(collector, list(collector.matrix.instances.values()))

    return asyncio.run(main())


def test_it_finds_the_option_that_matters_and_resumes(tmp_path):
    path = str(tmp_path / "pool.json")

    async def work(collector, instances):
        # A discarded candidate has shown that the hard problems can be solved.
        witness = Arm(Strategy("i-witness", "cvc5", ("--full-saturate-quant",)), "all")
        await Trials(collector).run([PARENT, witness], instances, 2)
        collector.survey = lambda *_: asyncio.sleep(0)
        journal = Journal(path)
        journal.pool = journal.pool._replace(views=[])
        inventor = Inventor(collector, journal, {"cvc5": SPACE}, Method(2), lambda _: None)
        inventor.loop.aim = first_only(inventor.loop.aim, journal)
        await inventor.run(collector.pool.loop.time() + 250)

    with_collector(write_suite(tmp_path / "suite"), work)
    [winner] = [c.strategy for c in pool.load(path).candidates if c not in pool.load().candidates]
    assert winner.options == ("--no-cbqi", "--no-e-matching", "--full-saturate-quant", "--seed=7")
    again = Journal(path)
    assert [point.solved for point in again.curve] == [2, 8, 8]
    assert again.turns["suite", "parent all"] == 1


def first_only(aim, journal):
    async def limited(*arguments):
        return None if journal.rounds else await aim(*arguments)

    return limited


def test_the_plain_loop_takes_the_problems_where_a_strategy_is_best(tmp_path):
    async def work(collector, instances):
        await Trials(collector).run([PARENT], [i for i in instances if "easy" in i.name], 2)
        method = Method(2, plain=True)
        inventor = Inventor(collector, Journal(str(tmp_path / "p")), {"cvc5": SPACE}, method, print)
        [group] = inventor.groups
        aim = await inventor.loop.aim(lambda: inventor.standing(group), lambda _: True, np.inf)
        assert collector.made == len(instances)
        return aim

    aim = with_collector(write_suite(tmp_path / "suite"), work)
    assert (aim.parent, sorted(each.name for each in aim.problems)) == (
        PARENT,
        ["easy0.p", "easy1.p"],
    )


def test_a_false_proof_bars_all_that_share_the_option_at_fault(tmp_path):
    """The suite calls a theorem counter-satisfiable, which makes its proof a false one."""
    journal, start = Journal(str(tmp_path / "pool.json")), spaces.settings_of(PARENT)
    wrong = SPACE.arm(start | {"full-saturate-quant": "true", "simplification": "none"})

    async def work(collector, instances):
        trials = Trials(collector)
        await trials.run([wrong], instances, 2)
        return [
            await screen(trials, journal, {"cvc5": SPACE}, a) for a in (wrong, SPACE.arm(start))
        ]

    assert with_collector(write_suite(tmp_path / "s", "CounterSatisfiable"), work) == [False, True]
    journal = Journal(journal.path)
    assert journal.barred[wrong.strategy.name]["fault"] == {"full-saturate-quant": "true"}
    assert journal.bars(Strategy("other", "cvc5", ("--mbqi", "--full-saturate-quant")))


def test_a_crashing_candidate_is_barred(tmp_path):
    journal = Journal(str(tmp_path / "pool.json"))
    space = spaces.Space("cvc5", {"no-such-option": spaces.Parameter(["1"])})

    async def work(collector, instances):
        aim = Aim(PARENT, instances[:2], [2], [], 2, lambda _, times: 1.0 * (times < 2))
        tuner = Tuner(Trials(collector), journal, space, aim)
        weights = {("no-such-option", "1"): 1.0}
        return await tuner.tune({}, weights, np.random.default_rng(0), np.inf)

    assert with_collector(write_suite(tmp_path / "suite"), work) is None
    assert [each["reason"][:7] for each in Journal(journal.path).barred.values()] == ["crashes"]


def test_the_command_writes_a_pool_and_a_plot_and_keeps_what_was_there(tmp_path):
    out = tmp_path / "pool.json"
    out.write_bytes(SAMPLE.read_bytes())
    arguments = [write_suite(tmp_path / "suite"), "--matrix", str(tmp_path / "m"), "--time", "2"]
    assert commands.main(["invent", *arguments, "--out", str(out), "--provers", "cvc5"]) == 0
    before, after = Journal(str(SAMPLE)), Journal(str(out))
    assert after.rounds[:1] == before.rounds and after.curve[:2] == before.curve
    assert len(after.curve) > 2 and after.barred.keys() >= before.barred.keys() != set()
    assert ElementTree.parse(tmp_path / "pool.svg").getroot().tag.endswith("svg")
    assert commands.main(["collect", *arguments[:-1], "0.5", "--pool", str(out)]) == 0


@pytest.mark.parametrize("text", ["my notes", json.dumps({"format": "proofrace-portfolio"})])
def test_another_file_is_not_overwritten(tmp_path, text):
    (out := tmp_path / "out").write_text(text)
    arguments = [write_suite(tmp_path / "s"), "--matrix", str(tmp_path / "m"), "--out", str(out)]
    assert commands.main(["invent", *arguments]) == 2
    assert out.read_text() == text


def test_the_axioms_that_a_proof_used_seed_the_search(tmp_path):
    if "eprover" not in settings.installed_provers():
        pytest.skip("needs E")
    (tmp_path / "s").mkdir()
    (tmp_path / "s/order.p").write_text(
        "tff(g,conjecture,![X:$int,Y:$int]:($lesseq(X,Y)|$lesseq(Y,X)))."
    )
    arm = Arm(Strategy("e", "eprover", ("--satauto",)), "all+axioms:257+uninterpreted")

    async def main():
        async with local_pool() as cores:
            collector = Collector(cores, matrix.Matrix(), pytest.fail)
            await collector.enrol(map(Subject, read_suite(str(tmp_path / "s"))))
            await Trials(collector).run([arm], collector.matrix.instances.values(), 5)
            return list(collector.integer_axioms.values())

    assert asyncio.run(main()) == [{256}]
    proposed = subsets.propose({0: [], 257: ["order"]}, [256], 8, np.random.default_rng(0))
    assert 256 in proposed and 257 not in proposed


@pytest.mark.parametrize("seed", range(20))
def test_the_fixed_axioms_are_the_most_that_lose_nothing(seed):
    random = np.random.default_rng(seed)
    solved = {
        int(m): set(map(str, random.integers(6, size=3))) for m in random.integers(16, size=8)
    }

    def covered(pattern):
        masks = [
            m for m in solved if all(c in ("*", str(m >> i & 1)) for i, c in enumerate(pattern))
        ]
        return set().union(*(solved[m] for m in masks))

    lossless = [p for p in product("01*", repeat=4) if covered(p) == covered("")]
    pattern = subsets.fixable(solved)
    assert covered(pattern) == covered("")
    assert pattern.count("*") == min(each.count("*") for each in lossless)


def test_a_winner_that_only_changes_the_view_keeps_its_parents_strategy(tmp_path):
    async def work(collector, instances):
        journal = Journal(str(tmp_path / "pool.json"))
        inventor = Inventor(collector, journal, {"cvc5": SPACE}, Method(2), print)
        aim = Aim(PARENT, instances, [8], [], 2, lambda _, times: 1.0 * (times < np.inf))
        tuner = Tuner(inventor.trials, journal, SPACE, aim)
        tuner.tune = lambda start, *_: asyncio.sleep(0, {**start, "view": "sine:8"})
        tuner.shrink = lambda best, *_: asyncio.sleep(0, best)
        standing = inventor.standing(next(iter(inventor.groups)))
        return await inventor._specialise(tuner, standing, np.inf, np.inf)

    winner, _ = with_collector(write_suite(tmp_path / "suite"), work)
    assert winner == Arm(PARENT.strategy, "sine:8")


def test_runs_that_lead_to_no_round_are_on_the_curve(tmp_path):
    journal = Journal(str(tmp_path / "pool.json"))

    async def work(collector, instances):
        collector.survey = lambda *_: asyncio.sleep(0)
        inventor = Inventor(collector, journal, {"cvc5": SPACE}, Method(2), print)
        inventor.loop.aim = lambda *_: inventor.trials.run([PARENT], instances, 2)
        await inventor.run(collector.pool.loop.time() + 250)
        return collector.spent

    spent = with_collector(write_suite(tmp_path / "suite"), work)
    assert journal.curve[-1][:2] == (round(spent, 1), 2)


def test_progress_is_never_measured_from_other_problems_or_provers(tmp_path):
    journal = Journal(str(tmp_path / "pool.json"))

    async def work(collector, instances):
        def points(problems):
            collector.subjects = dict.fromkeys(each.id for each in problems)
            Inventor(collector, journal, {}, Method(), print).record()
            return len(journal.progress())

        counts = [points(instances[:4]), points(instances[4:]), points(instances[3::-1])]
        collector.pool.provers = {**collector.pool.provers, "eprover": None}
        return [*counts, points(instances[:4])]

    assert with_collector(write_suite(tmp_path / "suite"), work) == [1, 1, 2, 1]
