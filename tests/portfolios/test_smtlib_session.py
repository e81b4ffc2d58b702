"""SMT-LIB scripts, raced by the real provers."""

import subprocess
import sys

import pytest
from proofrace.features.source import Source
from proofrace.service import settings
from proofrace.service.asking import ask
from proofrace.service.records import Request
from proofrace.service.rendering import render

SYLLOGISM = """(declare-sort U 0)(declare-fun man (U) Bool)(declare-fun mortal (U) Bool)
(declare-const zqf0 U)(declare-const idle Bool)
(define-fun dies ((x U)) Bool (=> (man x) (mortal x)))
(assert (! idle :named unused))
(assert (! (forall ((x U)) (dies x)) :named |all men|))
(assert (man zqf0))
(assert (! (not (mortal zqf0)) :named goal))
(check-sat)(get-unsat-core)"""


def solve(text, **options):
    source = Source("goal.smt2", text.encode(), language="smtlib")
    return ask(Request(source, 60, **options))


def answer(text, **options):
    return render(solve(text, **options), "smtlib")


@pytest.mark.parametrize("prover", ["cvc5", "eprover", "vampire"])
def test_each_prover_gives_the_core(prover):
    if prover not in settings.installed_provers():
        pytest.skip(f"{prover} is not installed")
    assert answer(SYLLOGISM, provers=(prover,)) == "unsat\n(|all men| goal)\n"


def test_a_second_prover_confirms_a_core_that_needs_a_definition():
    if len(settings.installed_provers()) < 2:
        pytest.skip("only cvc5 is installed")
    result = solve(SYLLOGISM, check=True, minimize=True)
    assert result["status"] == "Unsatisfiable" and result["checked_by"]
    assert result["used"] == ["all men", "goal"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(declare-const x Int)(assert (> x 2))(check-sat)", "sat\n"),
        ("(declare-fun exp (Int) Int)(assert (> (exp 1) 2))(check-sat)", "sat\n"),
        ("(check-sat)(get-model)", "sat\nunsupported\n"),
        ("(set-logic QF_LRA)(declare-const x Real)(assert (< 0 x 1))(check-sat)", "sat\n"),
        ("(declare-const p Bool)(assert p)(check-sat-assuming ((not p)))", "unsat\n"),
        ("(declare-const b (_ BitVec 4))(assert (= (bvadd b b) #x1))(check-sat)", "unsat\n"),
        ('(declare-const s String)(assert (= (str.++ s "b""") "ab"""))(check-sat)', "sat\n"),
        (
            "(declare-datatype C ((red) (green)))(declare-const c C)(assert (! true :named t))"
            "(assert (! (distinct c red) :named a))(assert (! (distinct c green) :named b))"
            "(check-sat)(get-unsat-core)",
            "unsat\n(a b)\n",
        ),
        (
            "(declare-const p Bool)(assert (! p :named a))(assert (! (not a) :named b))"
            "(check-sat)(get-unsat-core)",
            "unsat\n(a b)\n",
        ),
    ],
)
def test_answers(text, expected):
    assert answer(text) == expected


def test_an_error_is_one_line_with_its_place():
    text = answer('(declare-const x Int)\n(assert (= "a" |\nunsat\n|))(check-sat)')
    assert text.startswith('(error "goal.smt2:2:1: ') and text.count("\n") == 1


def test_options_have_no_effect(tmp_path):
    options = f'(set-option :regular-output-channel "{tmp_path}/out")(set-option :rlimit 1)'
    assert answer(f"{options}(assert (= #b0 #b1))(check-sat)") == "unsat\n"
    assert not list(tmp_path.iterdir())


def test_the_roots_confine_a_script(tmp_path):
    (tmp_path / "goal.smt2").write_text("(check-sat)")
    source = Source(str(tmp_path / "goal.smt2"), roots=(str(tmp_path / "in"),), language="smtlib")
    assert "outside the folders" in ask(Request(source, 60))["error"]


def test_workers_do_not_load_the_reader_for_tptp():
    code = "import sys, proofrace.portfolios.dispatch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-Pc", code], text=True).split()
    assert "proofrace.portfolios.session" in loaded
    assert "proofrace.features.smtlib.expressions" not in loaded


def test_prove_answers_a_script_in_its_own_language(tmp_path):
    (path := tmp_path / "goal.smt2").write_text(SYLLOGISM)
    command = [sys.executable, "-Pc", "from proofrace.service.entry import prove; prove()", path]
    assert subprocess.check_output(command, text=True) == "unsat\n(|all men| goal)\n"
    path.write_text("(push 1)")
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 2 and refused.stdout.startswith(f'(error "{path}:1:1: incremental')
