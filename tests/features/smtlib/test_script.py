import random

import pytest
from proofrace.features.smtlib.checking import check
from proofrace.features.smtlib.expressions import open_text
from proofrace.features.smtlib.script import read_script
from proofrace.features.smtlib.translation import translate
from proofrace.features.source import MAX_DEPTH, BadInput

SAMPLE = b"""(set-logic UFLIA) ; a comment
(declare-fun |f x| (Int) Int)
(define-fun g ((x Int)) Bool (let ((y (|f x| x))) (< 0 y 9)))
(assert (! (forall ((x Int)) (! (g x) :pattern ((|f x| x)))) :named |all of them|))
(assert (not (> (|f x| 1) 0)))
(check-sat)
"""


def script(data):
    return read_script(open_text("goal.smt2", data if isinstance(data, bytes) else data.encode()))


def printed(data):
    return "".join(line for _, line in script(data).lines())


@pytest.mark.parametrize(
    ("text", "line", "column", "reason"),
    [
        ("(assert true)\n  (push 1)(check-sat)", 2, 3, "incremental"),
        ("(check-sat)\n(check-sat)", 2, 1, "incremental"),
        ("(check-sat)(assert false)", 1, 12, "incremental"),
        ("(reset)(check-sat)", 1, 1, "incremental"),
        ("(assert true)\n", 2, 1, "no (check-sat)"),
        ("", 1, 1, "no (check-sat)"),
        ("(check-sat)\n(assert (and true", 2, 1, "ends before"),
        ("(assert true))", 1, 14, "expected '('"),
        ("(assert (= 1x 2))", 1, 12, "not an SMT-LIB token"),
        ("(assert |a\\b|)", 1, 9, "backslash"),
        ('(echo "abc)', 1, 7, "not closed"),
        ("(declare-fun f Int)(check-sat)", 1, 1, "arguments of declare-fun"),
        ('(include "other.smt2")(check-sat)', 1, 1, "not supported"),
        ("(declare-oracle-fun f (Int) Int program)(check-sat)", 1, 1, "not supported"),
        ("()", 1, 1, "name of a command"),
        ("(get-model)(check-sat)", 1, 1, "must follow"),
        ("(check-sat)".encode("utf-16"), 1, 1, "UTF-8"),
        ("(assert |caf\xe9|)".encode("latin-1"), 1, 9, "UTF-8"),
        pytest.param("(" * (MAX_DEPTH + 1), 1, MAX_DEPTH + 1, "deeper", id="deep"),
    ],
)
def test_bad_input_is_placed(text, line, column, reason):
    with pytest.raises(BadInput) as raised:
        script(text)
    error = raised.value
    assert (error.file, error.line, error.column) == ("goal.smt2", line, column)
    assert reason in error.message


@pytest.mark.parametrize("term", ["(> y 0)", "(and x true)", "x", "(select x 1)"])
def test_an_ill_typed_assertion_is_placed(term):
    read = script(f"(declare-const x Int)\n (assert {term})\n(check-sat)")
    assert translate(read) is None
    with pytest.raises(BadInput) as raised:
        check(read)
    assert (raised.value.line, raised.value.column) == (2, 2)


def test_only_the_problem_reaches_a_prover():
    text = printed(
        '(set-option :regular-output-channel "out")(set-info :status unsat)(echo "unsat")'
        "(assert (forall ((x Int)) (! (> x x) :fun-def :qid q)))(check-sat)(get-proof)(exit)(push)"
    )
    assert text.split() == printed("(assert (forall ((x Int)) (> x x)))(check-sat)").split()
    assert ":pattern" in printed(SAMPLE)


def test_a_file_as_windows_saves_it_reads_alike():
    saved = b"\xef\xbb\xbf; caf\xe9\r\n" + SAMPLE.replace(b"\n", b"\r\n")
    assert printed(saved) == printed(SAMPLE)


def test_the_goal_is_the_last_denial():
    assert script("(assert true)(assert (! (not true) :named g))(assert true)(check-sat)").goal == 1


def test_damaged_scripts_are_read_or_refused():
    chance, outcomes = random.Random(6), set()
    words = SAMPLE.replace(b"(", b" ( ").replace(b")", b" ) ").split(b" ")
    for _ in range(1500):
        damaged = list(words)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(words))] = chance.choice([*words, b"()", b"(())"])
        try:
            outcomes.add(translate(read := script(b" ".join(damaged))) is None)
            assert list(read.lines())
        except BadInput:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}
