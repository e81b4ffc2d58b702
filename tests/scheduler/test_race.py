import random
from math import inf

from proofrace.scheduler.race import Preparation, Race, Stretch
from proofrace.scheduler.records import Input, Slice, Strategy, Verdict

E, V = Strategy("e", "eprover", ()), Strategy("v", "vampire", ())
C = Strategy("c", "cvc5", ())


def given(digest):
    return Input("", digest, 0, exact=True)


def ready(schedule, handles=lambda *_: True, **options):
    """A race whose views are all prepared, each to an input of its own."""
    race = Race(schedule, handles, **options)
    for piece in schedule:
        for language in ("tptp", "smtlib"):
            race.prepared(Preparation(piece.view, language), given(piece.view + language))
    return race


def brief(tasks):
    return [(t.run.strategy.name, t.seconds) if isinstance(t, Stretch) else t for t in tasks]


def finish(race, verdict=None):
    (task,) = race.tasks(1)
    race.advanced(task.run, task.seconds, verdict)
    return task.run.strategy.name, task.seconds


def test_views_are_prepared_one_at_a_time_while_ready_slices_run():
    race = Race([Slice(C, "all", 1), Slice(V, "few", 1), Slice(E, "all", 1)], lambda *_: True)
    assert race.tasks(3) == [Preparation("all", "smtlib")]
    race.prepared(Preparation("all", "tptp"), given("a"))
    assert brief(race.tasks(3)) == [Preparation("all", "smtlib"), ("e", 1)]
    assert brief(race.tasks(3, can_prepare=False)) == [("e", 1)]


def test_a_later_slice_extends_its_run_and_takes_no_second_core():
    race = ready([Slice(E, "all", 1), Slice(E, "all", 3), Slice(V, "all", 2)], endless=False)
    assert brief(race.tasks(3)) == [("e", 1), ("v", 2)]
    assert [finish(race) for _ in range(3)] == [("e", 1), ("e", 3), ("v", 2)]
    assert race.tasks(1) == []


def test_views_that_print_alike_share_a_run():
    race = ready([Slice(E, "all", 1), Slice(E, "few", 1)], endless=False)
    race.prepared(Preparation("few", "tptp"), given("alltptp"))
    finish(race)
    assert race.tasks(2) == []


def test_slices_that_do_not_apply_are_passed_over():
    schedule = [Slice(E, "all", 1), Slice(V, "few", 1), Slice(C, "all", 1)]
    race = ready(schedule, lambda strategy, _: strategy != E)
    race.prepared(Preparation("few", "tptp"), None)
    assert brief(race.tasks(3)) == [("c", 1)]


def test_the_schedule_repeats_doubled_until_every_run_has_ended():
    race = ready([Slice(E, "all", 1), Slice(V, "all", 2)])
    assert [finish(race) for _ in range(3)] == [("e", 1), ("v", 2), ("e", 2)]
    assert finish(race, Verdict.FAILED) == ("v", 4)
    assert finish(race, Verdict.GAVE_UP) == ("e", 4)
    assert race.tasks(1) == []


def test_doubling_comes_to_an_end():
    race = ready([Slice(E, "all", 1e8)])
    assert [finish(race)[1] for _ in range(5)] == [1e8, 2e8, 4e8, 8e8, 1e9]
    assert race.tasks(1) == []


def test_an_evicted_run_starts_again():
    race = ready([Slice(E, "all", 1), Slice(E, "all", 3)], endless=False)
    finish(race)
    race.advanced(race.tasks(1)[0].run, 0.0)
    assert brief(race.tasks(1)) == [("e", 3)]


def test_steering_puts_new_slices_first_and_drops_the_rest():
    race = ready([Slice(C, "all", 1), Slice(E, "all", 1), Slice(V, "core", 9)])
    race.steer([Slice(V, "core", 2)], keep=lambda piece: piece.strategy == E)
    assert [finish(race) for _ in range(4)] == [("v", 2), ("e", 1), ("v", 4), ("e", 2)]


def test_a_second_race_skips_what_was_tried_in_vain_but_not_the_winner():
    schedule = [Slice(E, "all", 1), Slice(V, "all", 1), Slice(C, "all", 1)]
    race = ready(schedule)
    for verdict in (None, Verdict.GAVE_UP, Verdict.PROOF):
        finish(race, verdict)
    assert race.history() == {(E, "alltptp"): 1, (V, "alltptp"): inf}
    assert brief(ready(schedule, tried=race.history()).tasks(3)) == [("c", 1), ("e", 2)]


def test_no_core_idles_while_a_run_could_go_on():
    rng = random.Random(0)
    for _ in range(200):
        schedule = [
            Slice(rng.choice([E, V, C]), rng.choice("ab"), rng.choice([0.1, 1, 5]))
            for _ in range(rng.randint(1, 8))
        ]
        race, cores = ready(schedule), rng.randint(1, 5)
        live = {piece[:2] for piece in schedule}
        while tasks := race.tasks(cores):
            assert len({task.run for task in tasks}) == len(tasks) == min(cores, len(live))
            run, seconds = rng.choice(tasks)
            assert seconds > run.seconds
            ends = seconds > 1000 or rng.random() < 0.2
            race.advanced(run, seconds, Verdict.GAVE_UP if ends else None)
            live -= {(run.strategy, run.view)} if run.verdict else set()
        assert not live
