"""The translation is exact: cvc5 gives a script the same answer before and after it."""

import random

import pytest
from proofrace.features.problem import read
from proofrace.features.smtlib.expressions import open_text
from proofrace.features.smtlib.printer import print_theory
from proofrace.features.smtlib.script import read_script
from proofrace.features.smtlib.translation import translate
from proofrace.features.source import Source
from proofrace.features.theory import gather
from proofrace.scheduler.provers import cvc5_run

PRELUDE = """(set-logic ALL)(declare-const x Int)(declare-const y Int)(declare-const r Real)
(declare-const p Bool)(declare-fun f (Bool Int) Int)
(define-fun twice ((x Int) (p Bool)) Int (ite p (+ x x) y))
(assert (and (= x (- 7)) (= y 2) (= r 2.5) p))"""
# Capitals are holes for terms of that sort.
GRAMMAR = {
    "B": "p true false|(not B);(and B B B);(or B B);(=> B B B);(xor B B B);(= B B);(= I I I);"
    "(distinct I I I);(distinct B B);(distinct B B B);(< I I I);(>= R R);(is_int R);(ite B B B);"
    "(let ((p B) (x I)) B);(<= I I)",
    "I": "x y 0 3|(- I);(- I I I);(+ I I I);(* 2 I);(div I I);(mod I I);(div I 2 (- 3));(abs I);"
    "(to_int R);(ite B I I);(f B I);(twice I B);(let ((x y) (y x)) I)",
    "R": "r 0.0 1.5|(- R R);(/ R R);(to_real I);(* R 0.5);(ite B R R)",
}


def term(chance, sort, depth):
    leaves, forms = GRAMMAR[sort].split("|")
    if not depth:
        return chance.choice(leaves.split())
    form = chance.choice(forms.split(";"))
    return "".join(term(chance, c, chance.randrange(depth)) if c in GRAMMAR else c for c in form)


def translation(text):
    return translate(read_script(open_text("goal.smt2", f"{text}(check-sat)".encode())))


@pytest.fixture
def solve(tmp_path):
    def solve(text):
        (tmp_path / "input").write_text(text)
        options = ["--produce-models", "--produce-unsat-cores", "--full-saturate-quant"]
        return cvc5_run.run([*options, "--rlimit-per=50000"], str(tmp_path / "input")).split()[0]

    return solve


def through_tptp(text):
    problem = read(Source("goal.p", translation(text).text.encode()))
    problem.check()
    return print_theory(gather(problem, problem.premises))


def test_random_scripts_keep_their_answers(solve):
    chance, agreed = random.Random(2), []
    for _ in range(100):
        text = f"{PRELUDE}(assert {term(chance, 'B', 4)})"
        # A definition becomes a quantified axiom, which can leave `sat` unknown.
        before, after = solve(text), solve(through_tptp(text).replace("UFLIRA", "UFNIRA"))
        assert "unknown" in (before, after) or before == after, text
        agreed += [before] * (before == after)
    assert agreed.count("sat") > 25 and agreed.count("unsat") > 25


@pytest.mark.parametrize(
    ("claim", "valid"),
    [
        ("(and (= (div (- 7) 2) (- 4)) (= (mod (- 7) 2) 1))", True),
        ("(and (= (div 7 (- 2)) (- 3)) (= (mod (- 7) (- 2)) 1))", True),
        ("(= (to_int (- 1.5)) (- 2))", True),
        ("(=> (= x y) (= (div x 0) (div y 0)))", True),
        ("(= (div x 0) (div y 0))", False),
        ("(= (mod x 0) x)", False),
        ("(= (/ 1.0 0.0) 0.0)", False),
        ("(= (/ 1 2) 0.5)", True),
        ("(forall ((p Bool)) (or (= (f p) (f true)) (= (f p) (f (< 1 0)))))", True),
        ("(let ((z x)) (exists ((x Int)) (distinct x z)))", True),
        ("(= |x| x)", True),
    ],
)
def test_the_meaning_of_claims(solve, claim, valid):
    text = "(declare-const x Int)(declare-const y Int)(declare-fun f (Bool) Int)"
    assert solve(through_tptp(f"{text}(assert (not {claim}))")) == ("unsat" if valid else "sat")


def test_instances_of_a_sort_are_different_sorts(solve):
    text = """(declare-sort S 1)(define-sort A () (S Int))(declare-const a (S Int))
    (declare-const b (S Bool))(declare-const c (S Bool))(assert (forall ((x A)) (= x a)))"""
    assert solve(through_tptp(f"{text}(assert (distinct b c))")) != "unsat"
    assert solve(through_tptp(f"{text}(assert (exists ((x A)) (distinct x a)))")) == "unsat"


@pytest.mark.parametrize(
    "text",
    [
        "(declare-const a (Array Int Int))(assert (= (select a 0) 1))",
        "(assert (= #b01 #b10))",
        '(assert (= "a" "b"))',
        "(define-fun-rec f ((x Int)) Int (+ 1 (f x)))(assert true)",
        "(declare-datatype D ((abs (of Int))))(assert (= (abs 1) (abs (- 1))))",
        "(declare-fun f (Int) Int)(declare-fun f (Real) Int)(assert (= (f 1) 1))",
        "(define-fun f () Int (+ f 1))(assert (= f 0))",
    ],
)
def test_other_theories_are_not_translated(text):
    assert translation(text) is None


def test_unused_declarations_do_not_count():
    prelude = "(declare-datatypes ((T 0)) (((mk))))(define-fun b () (_ BitVec 1) #b1)"
    assert translation(f"{prelude}(assert false)") == translation("(assert false)")


def test_sharing_keeps_the_text_linear():
    lets = "(let ((x (+ x x))) " * 300 + "(> x 0)" + ")" * 300
    chains = "(= true " * 300 + "true" + " true)" * 300
    text = f"(declare-const x Int)(assert {lets})(assert {chains})"
    assert len(through_tptp(text)) < 40 * len(text)
