import pytest

PARITY = """
tff(f, type, f: $int > $int).
tff(zero, axiom, f(0) = 0).
tff(one, axiom, f(1) = {one}).
tff(step, axiom, ![X:$int]: ($less(1,X) => f(X) = $sum(f($difference(X,2)),2))).
tff(goal, conjecture, {goal}).
"""
FROM_ZERO = "![N:$int]: ($lesseq(0,N) => f(N) = N)"


@pytest.mark.parametrize("goal", [FROM_ZERO, "~ ?[N:$int]: ($lesseq(0,N) & f(N) != N)"])
def test_a_goal_that_needs_two_earlier_values_is_proved(viewer, goal):
    found = viewer.prove(PARITY.format(one=1, goal=goal), "all+induction:2", "cvc5", 200)
    assert (found.used, found.contradictory) == (["zero", "one", "step"], False)


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize(("one", "goal"), [(5, FROM_ZERO), (1, "![N:$int]: f(N) = N")])
def test_a_false_base_case_or_the_negative_numbers_stop_it(viewer, k, one, goal):
    assert not viewer.prove(PARITY.format(one=one, goal=goal), f"all+induction:{k}", "cvc5")


@pytest.mark.parametrize("goal", ["f(2) = 2", "?[N:$int]: f(N) = 2", "![R:$real]: R = R"])
def test_it_applies_only_to_goals_about_all_integers(viewer, goal):
    assert viewer.theory(PARITY.format(one=1, goal=goal), "all+induction:2") is None
