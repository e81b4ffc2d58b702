"""Adapters and evidence on recorded output, named PROVER-VERSION.OUTCOME.EXIT_CODE.txt."""

from pathlib import Path

import pytest
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.features.traits import Trait
from proofrace.portfolios import evidence
from proofrace.scheduler.provers import ADAPTERS, Prover, judge
from proofrace.scheduler.records import Input, Strategy, Verdict

RECORDED = sorted((Path(__file__).parent / "recorded").iterdir())
PROVED = b"""fof('first fact',axiom,p('A b')). fof(spare,axiom,r).
fof(7,axiom,! [X] : (p(X) => q(X))). fof(goal,conjecture,q('A b'))."""


def recorded(outcome):
    chosen = [path for path in RECORDED if f".{outcome}." in path.name]
    assert len(chosen) == 3
    return pytest.mark.parametrize("path", chosen, ids=lambda path: path.name)


def verdict(path, complete=True, exact=True, traits=0, code=None, extra=""):
    strategy = Strategy("s", path.name.split("-")[0], (), complete)
    code = int(path.suffixes[-2][1:]) if code is None else code
    return judge(strategy, Input("", "", traits, exact), path.read_text() + extra, code)


@recorded("proof")
def test_a_proof_needs_a_clean_exit_and_one_status(path):
    assert verdict(path, complete=False, exact=False) is Verdict.PROOF
    assert verdict(path, code=-11) is Verdict.FAILED
    assert verdict(path, extra="% SZS status CounterSatisfiable\n") is Verdict.FAILED


@recorded("model")
def test_a_model_needs_a_complete_strategy_on_an_exact_plain_view(path):
    assert verdict(path) is Verdict.MODEL
    assert verdict(path, complete=False) is Verdict.GAVE_UP
    assert verdict(path, exact=False) is Verdict.GAVE_UP
    for trait in (Trait.INTEGERS, Trait.HIGHER_ORDER, Trait.POLYMORPHIC):
        assert verdict(path, traits=trait) is Verdict.GAVE_UP


@recorded("limit")
def test_a_search_cut_short_decides_nothing(path):
    assert not verdict(path).decides


@recorded("refusal")
def test_refused_input_is_a_failure(path):
    assert verdict(path) is Verdict.FAILED


@recorded("proof")
def test_a_derivation_comes_back_in_the_users_names(path):
    problem = read(Source("my zqf1.p", PROVED))
    found = evidence.proof(problem, "tptp", path.read_text(), verbatim=True)
    assert (found.used, found.contradictory, found.is_derivation) == (
        ["first fact", "7"],
        False,
        True,
    )
    assert "file('my zqf1.p','first fact')" in found.text.replace(", '", ",'")
    assert "q('A b')" in found.text
    assert "zq" not in found.text.replace("my zqf1.p", "")


@recorded("proof")
def test_a_proof_cut_short_is_no_evidence(path):
    text = path.read_text().partition("SZS output end")[0]
    assert evidence.proof(read(Source("p", PROVED)), "tptp", text, verbatim=True) is None


def test_a_core_is_a_problem_of_the_formulas_used():
    found = evidence.proof(read(Source("p", PROVED)), "smtlib", "unsat\n(zqf3 zqf0 zqf2)", True)
    core = read(Source("core", found.text.encode()))
    assert [each.name for each in core.statements] == ["first fact", "7", "goal"]


@pytest.mark.parametrize(
    ("name", "banner", "version"),
    [
        ("eprover", "E 2.6 Floral Guranse (1a2b)", "2.6"),
        ("eprover", "E 3.5.1-ho Countess Grey (1a2b)", "3.5.1-ho"),
        ("eprover", "E 2.5 Avongrove", None),
        ("vampire", "Vampire 5.1.0 (Release build)", "5.1.0"),
        ("vampire", "Vampire 4.9", None),
    ],
)
def test_versions(name, banner, version):
    assert ADAPTERS[name].version(banner) == version


@pytest.mark.parametrize(
    ("name", "version", "options", "traits", "handled"),
    [
        ("eprover", "2.6", (), Trait.TYPED, True),
        ("eprover", "2.6", (), Trait.HIGHER_ORDER, False),
        ("eprover", "3.5.1-ho", (), Trait.HIGHER_ORDER, True),
        ("eprover", "3.5.1-ho", (), Trait.INTEGERS, False),
        ("eprover", "3.5.1-ho", (), Trait.POLYMORPHIC, False),
        ("vampire", "5.1.0", (), Trait.REALS, True),
        ("vampire", "5.1.0", ("--mode", "casc"), Trait.REALS, False),
    ],
)
def test_each_prover_gets_only_its_dialects(name, version, options, traits, handled):
    strategy = Strategy("s", name, options)
    assert ADAPTERS[name].handles(Prover(name, "", version), strategy, traits) is handled


def test_satauto_is_respelt_for_the_e_that_lacks_it():
    def arguments(version):
        strategy = Strategy("s", "eprover", ("--satauto",))
        return ADAPTERS["eprover"].command(Prover("eprover", "e", version), strategy, 0).arguments

    assert "--satauto" in arguments("2.6")
    assert "--auto" in arguments("3.5.1-ho") and "--satauto" not in arguments("3.5.1-ho")
