from proofrace.portfolios.suite import lot_of


def test_only_the_tptps_forms_of_a_theorem_are_held_out_together():
    def lots(*paths):
        return len({lot_of(path, path) for path in paths})

    assert lots("Problems/SET001+2.p", "SET001^2.p", "SET001-1.005.p") == 1
    assert lots("HL402626+2.p", "HL402626_2.p") == 1
    assert lots("SET001+2.p", "SET002+2.p") == 2
    assert lots("goal_1.p", "goal_2.p", "a/goal.p", "b/goal.p") == 4
