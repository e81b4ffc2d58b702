import json
from pathlib import Path

import pytest
from proofrace.portfolios import portfolio
from proofrace.portfolios.barred import is_barred
from proofrace.portfolios.learning import matrix, soundness
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.records import Strategy

SAMPLE = Path(__file__).with_name("portfolio-1.json")
MATRIX = Path(__file__).parents[2] / "matrix" / "runs.jsonl.xz"


def names(choice):
    return [piece.strategy.name for piece in choice.schedule]


def test_version_1_opens_and_chooses_by_features_and_provers():
    loaded = portfolio.load(str(SAMPLE))
    assert names(loaded.choose({"premises": 5}, ["cvc5", "eprover"])) == ["auto", "models"]
    large = loaded.choose({"premises": 500}, ["cvc5", "eprover", "vampire"])
    assert names(large) == ["saturate", "models", "auto"]  # the tail comes after 2.5 s
    assert "premises = 500 > 100" in large.reason
    assert names(loaded.choose({}, ["cvc5"])) == ["saturate", "models"]
    assert names(loaded.choose({"premises": 5}, ["eprover"])) == ["auto"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 7', "version 7"),
        ("auto all 1", "absent all 1", "no strategy absent"),
        ("auto all 1", "auto all", "damaged"),
        ("auto all 1", "auto all nan", "positive"),
        ('"prover": "eprover"', '"prover": "/bin/sh"', "no prover"),
        ('"threshold": 100', '"threshold": "many"', "a number"),
        ('"tail"', "tail", "damaged"),
        pytest.param('"tail":', '"tail":' + "[" * 10**6, "nested", id="deep"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "mine.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(BadFile, match=message):
        portfolio.load(str(path))


def test_a_barred_option_is_dropped_from_any_portfolio(tmp_path):
    (path := tmp_path / "mine.json").write_text(
        SAMPLE.read_text().replace("--auto", "--no-generation")
    )
    assert names(portfolio.load(str(path)).choose({}, ["cvc5", "eprover"])) == ["models"]


def test_the_shipped_portfolio_is_valid():
    listed = json.loads(Path(portfolio.DEFAULT).read_text())["strategies"]
    shipped = portfolio.load()
    portfolio.validate(shipped, listed)
    assert listed.keys() == shipped.strategies.keys()
    assert not any(map(is_barred, shipped.strategies.values()))


def test_no_shipped_strategy_makes_cores_hold_every_axiom():
    assert "macros-quant" not in Path(portfolio.DEFAULT).read_text()


def test_every_shipped_strategy_was_tried_on_non_theorems_and_never_wrong():
    runs = matrix.load(str(MATRIX))
    screened = {
        strategy
        for instance in runs.instances.values()
        if instance.suite == soundness.SCREEN
        for _, strategy, _ in runs.outcomes(instance.id)
    }
    sound = screened - {each.strategy for each in soundness.contradictions(runs)}
    assert {runs.strategies[name] for name in sound} >= set(portfolio.load().strategies.values())


def test_a_polymorphic_problem_is_made_monomorphic_for_each_slice_that_needs_it():
    strategies = {name: Strategy(name, name, ()) for name in ("cvc5", "vampire")}
    schedule = "cvc5 gbm:8 1 vampire all 1 vampire all+app 1 cvc5 all+mono:9 1"
    mine = portfolio.Portfolio(strategies, {"cvc5": {"problems": 1, "schedule": schedule}}, "")
    views = [piece.view for piece in mine.choose({"polymorphic": 1}, strategies).schedule]
    assert views == ["gbm:8+mono", "all", "all+mono+app", "all+mono:9"]
