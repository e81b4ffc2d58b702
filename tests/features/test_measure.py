from proofrace.features.measure import measure
from proofrace.features.problem import read
from proofrace.features.source import Source


def features(text, name="problem.p"):
    return measure(read(Source(name, text.encode())))


def test_shares_follow_polarity():
    found = features("""
        fof(horn, axiom, ![X]: ((p(X) & q(X)) => r(f(f(X))))).
        fof(split, axiom, ![X]: (p(X) => (q(X) | r(X)))).
        fof(fact, axiom, a = b).
        fof(goal, conjecture, ![X]: ~ ![Y]: s(X,Y)).""")
    expected = {
        "premises": 3,
        "horn_share": 0.75,
        "unit_share": 0.5,
        "ground_share": 0.25,
        "equality_share": 0.125,
        "depth": 3,
        "goal_alternations": 2,
        "goal_mean_existentials": 1,
        "predicates": 4,
        "constants": 2,
        "related_share": 0,
    }
    assert {name: found[name] for name in expected} == expected


def test_arithmetic_is_counted_overall_and_in_the_goal():
    found = features("""
        tff(a, axiom, ![X:$int]: $less(X, $sum(X,1))).
        tff(g, conjecture, ?[X:$int, Y:$int]: $sum($product(X,Y),0) = 7).""")
    expected = {
        "sums": 2,
        "goal_sums": 1,
        "ones": 1,
        "goal_ones": 0,
        "goal_zeros": 1,
        "nonlinear": 1,
    }
    expected |= {"number_variables": 3, "goal_number_equalities": 1, "strict_comparisons": 1}
    assert {name: found[name] for name in expected} == expected


def test_names_comments_and_layout_do_not_count():
    plain = features("fof(a,axiom,![X]:(p(X)=>q(X))). fof(g,conjecture,q(c)).")
    dressed = """% Status : Theorem
        fof('first one', axiom, ! [Who] : ( man(Who) /* all */ => mortal(Who) ), file('x.p', y)).
        fof(aim, conjecture, mortal(socrates))."""
    assert features(dressed, "SET001+1.p") == plain
