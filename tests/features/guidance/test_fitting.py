from random import Random

import pytest
from proofrace.features.guidance.lessons import Lesson, Origin, origins, steps
from proofrace.features.guidance.skolems import Skolems
from proofrace.features.guidance.watchlists import hints, print_watchlist
from proofrace.features.guidance.weights import BASE, symbol_weights
from proofrace.features.tptp.parser import parse

KNOWN = {"p": (1, True), "r": (2, True), "f": (1, False), "c": (0, False)}
NONE = Skolems([])


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("(p(X7)|~r(X7,f(c)))", ["p(X0) | ~r(X0,f(c))"]),
        ("(p(c)|~foreign(c))", ["p(c)"]),
        ("(r(g(c),g(c))|p(g(X1)))", ["r(X0,X0) | p(X1)"]),
        ("(f(X1)!=c|X1=c)", ["f(X0) != c | X0 = c"]),
        ("(p(c,c)|f(c)|r(p(c),f(c,c)))", ["r(X0,X1)"]),  # other arities and kinds are foreign
        ("(foreign(c))", []),
        ("p(c)). cnf(evil,axiom,$false", []),
        ("![X]:p(X)", []),
        ("", []),
    ],
)
def test_a_hint_holds_only_the_problems_symbols(clause, expected):
    assert hints(Lesson([clause], [], {}), KNOWN, NONE) == expected


def test_any_stored_text_gives_well_formed_hints():
    random, found = Random(1), 0
    pieces = ["p(c)", "r(X,", "f(", "c", ")", ")", "|", "~", "=", "!=", "'q.'", "$true", "[", "X"]
    for _ in range(4000):
        text = "".join(random.choices(pieces, k=random.randint(1, 6)))
        for hint in hints(Lesson([text], [], {}), KNOWN, NONE):
            found += 1
            assert parse(hint) and not set(hint) & set("'$.[")
    assert found > 50


def test_an_empty_list_still_holds_the_empty_clause():
    assert print_watchlist([]) == "cnf(zq_hint,plain,$false).\n"


def test_skolems_of_one_formula_match_whatever_their_numbers():
    old = [Origin(["esk1_1", "esk2_1"], "![X1]:(r(esk1_1(X1),esk2_1(X1)))", False)]
    new = [
        Origin(["esk1_1"], "![X3]:p(esk1_1(X3))", False),
        Origin(["esk8_1", "esk9_1"], "![X5]:r(esk8_1(X5),esk9_1(X5))", False),
    ]
    assert Skolems(new).matching(old) == {"esk1_1": "esk8_1", "esk2_1": "esk9_1"}


def test_skolems_of_goals_match_by_their_places():
    old = [Origin(["esk1_0", "esk2_0"], "(space(esk1_0)&point(esk2_0,esk1_0))", True)]
    new = [Origin(["esk1_0", "esk2_0"], "(point(esk1_0,esk2_0)&space(esk2_0)&~p(esk1_0))", True)]
    assert Skolems(new).matching(old) == {"esk1_0": "esk2_0", "esk2_0": "esk1_0"}


def test_an_equal_number_is_no_match():
    skolems = Skolems([Origin(["esk1_0"], "r(esk1_0,c)", False)])
    lesson = Lesson(["p(esk1_0)"], [Origin(["esk1_0"], "p(esk1_0)", False)], {})
    assert hints(lesson, KNOWN | {"esk1_0": (0, False)}, skolems) == ["p(X0)"]


def test_a_users_symbol_is_no_skolem():
    derivation = (
        "fof(a, axiom, ?[X1]:r(esk1_0,X1), file('<stdin>', a)).\n"
        "fof(c_0_1, plain, r(esk1_0,esk2_0), inference(skolemize,[status(esa)],[a])).\n"
    )
    assert [each.symbols for each in origins(list(steps(derivation)))] == [["esk2_0"]]


def test_useful_symbols_are_light_and_idle_ones_heavy():
    lesson = Lesson([], [], {"p": (0.8, 0.1), "r": (0.0, 0.7), "f": (0.5, 0.5), "gone": (1, 0)})
    weights = symbol_weights([(0.5, lesson)], KNOWN, ["c"], NONE)
    assert weights.keys() == KNOWN.keys()
    assert 0 < weights["p"] < weights["f"] == BASE < weights["r"] and weights["c"] < BASE


@pytest.mark.parametrize("data", [None, [1, 2, 3], [[], [[1]], {}], [[], [], {"p": [-1, 0]}]])
def test_a_damaged_lesson_is_refused(data):
    with pytest.raises(ValueError):
        Lesson.unpack(data)
