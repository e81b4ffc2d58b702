import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from proofrace.features.guidance.lessons import Lesson, read_lesson
from proofrace.features.premises.library import goal_of
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.portfolios.guidance import GUIDES, lessons
from proofrace.portfolios.guidance.variants import BARE, VARIANTS, guidable, variant
from proofrace.portfolios.learning import pool
from proofrace.portfolios.memory import import_proofs
from proofrace.portfolios.records import Opening
from proofrace.portfolios.session import Session
from proofrace.scheduler.provers.installed import find_provers
from proofrace.scheduler.records import Strategy

LEARN = "guide hints suite --out loop --strategies e-bare --seconds 20 --cores 1"
PREF = variant(BARE, "pref")


def prepared(library, view, language="tptp", problem="new.p", known=None):
    source = Source(str(library.folder / problem))
    session = Session(Opening(source, find_provers(), library.memory, known=known))
    return session.prepare(view, language, str(library.folder))


def watchlist(given):
    return Path(given.options[-1].partition("=")[2]).read_text()


def stored_lessons(library):
    with lessons.lessons_in(library.memory) as found:
        problems = [read(Source(str(path))) for path in sorted(library.folder.rglob("*.p"))]
        return [lesson for each in problems if (lesson := found.of(goal_of(each).fingerprint))]


@pytest.fixture
def taught(library, recorded):
    """With the lesson of one theorem."""
    library.need("eprover")
    sample = library.folder / "proofs.jsonl"
    sample.write_bytes((recorded / "proofs-1.jsonl").read_bytes())
    assert import_proofs(library.memory, str(sample)) == (1, [])
    return library


@pytest.mark.parametrize("name", ["e-2.6", "e-3.5", "enigma", "proofwatch"])
def test_each_edition_of_e_teaches(recorded, name):
    lesson = read_lesson((recorded / f"{name}.out").read_text())
    assert any("part(esk" in clause for clause in lesson.clauses)
    assert sorted(origin.is_goal for origin in lesson.origins) == [False, True]
    assert lesson.shares["mixed"][0] > 0 and lesson.shares["noise0"][0] == 0
    assert Lesson.unpack(json.loads(json.dumps(lesson))) == lesson


def test_hints_use_the_skolem_symbols_that_e_makes_and_steer_the_search(taught):
    given = prepared(taught, "all+hints:4")

    def search(*options):
        command = ["eprover", "-l1", "-p", "--tstp-format", *PREF.options, *options]
        out = subprocess.check_output([*command, given.path], text=True)
        return read_lesson(out), out.index("part(esk") < out.index("noise")

    lesson, hint_comes_first = search(*given.options)
    assert hint_comes_first and not search()[1]
    for origin in lesson.origins:
        assert origin.symbols[0] in watchlist(given)
    assert "esk1_" not in watchlist(given)  # that of the new axiom


def test_hints_are_in_no_provers_input(taught):
    plain, guided = prepared(taught, "all"), prepared(taught, "all+hints:4")
    assert guided.path == plain.path and guided.digest != plain.digest
    assert guided.prover == "eprover" and not guided.exact
    assert prepared(taught, "all+hints:4", "smtlib") is None


def test_a_problem_knows_only_the_proofs_before_it(taught):
    assert watchlist(prepared(taught, "all+hints:4", known=0)).count("\n") == 1
    assert watchlist(prepared(taught, "all+hints:4", known=1)).count("\n") > 5


@pytest.mark.parametrize(
    "name", [name for name, each in VARIANTS.items() if each.guide != "enigma"]
)
def test_each_variant_proves_and_takes_no_hint_for_an_axiom(taught, name):
    if VARIANTS[name].prover == "proofwatch":
        taught.need("eprover-proofwatch")
    piece = variant(BARE, name), f"all+{VARIANTS[name].guide}:4"
    result = taught.prove("new.p", piece)
    assert (result["status"], result["form"]) == ("Theorem", "CNFRefutation")
    text = (taught.folder / "new.p").read_text()
    (taught.folder / "false.p").write_text(text.replace("&small(Y))=>", "&tiny(Y))=>"))
    assert taught.prove("false.p", piece)["status"] == "GaveUp"


def test_vampire_gets_none_of_the_options(taught):
    taught.need("vampire")
    piece = Strategy("v", "vampire", ("--decode", "dis+10_1_0")), "all+hints:4"
    assert taught.prove("new.p", piece)["status"] == "Theorem"


def test_neither_an_empty_nor_a_matched_list_ends_a_search(library):
    library.need("eprover")
    assert library.prove("new.p", (PREF, "all+hints:4"))["status"] == "Theorem"
    assert len(stored_lessons(library)) == 1  # a race's own proof is kept
    goal = goal_of(read(Source(str(library.folder / "new.p")))).fingerprint
    lessons.keep(library.memory, [(goal, Lesson(["noise0(n0)"], [], {}))])
    assert watchlist(prepared(library, "all+hints:4")).count("\n") == 2
    assert library.prove("new.p", (PREF, "all+hints:4"))["status"] == "Theorem"


def test_typed_problems_and_bad_sizes_have_no_guided_view(taught):
    (taught.folder / "typed.p").write_text("tff(t,type,s:$tType). tff(g,conjecture,![X:s]:X=X).")
    assert prepared(taught, "all+hints:4", problem="typed.p") is None
    assert prepared(taught, "all+hints:many") is None


def test_the_loop_fills_the_memory_which_exports_and_clears(library):
    library.need("eprover")
    out = library.run(f"{LEARN} --hold-out 0.25 --variants pref,weights")
    assert "round 0, e-bare: solved 3 of 3; held out, 1 of 1" in out
    assert "round 1, e-bare weights: solved 0 more; held out, 1 of 1" in out
    assert len(before := stored_lessons(library)) == 3 and all(each.shares for each in before)
    assert os.stat(library.memory).st_mode & 0o077 == 0
    library.run("memory export all.jsonl")
    for copy in ("all.jsonl", "loop/proofs.jsonl"):
        library.run("memory clear")
        assert not stored_lessons(library)
        library.run(f"memory import {copy}")
        assert stored_lessons(library) == before


def test_a_killed_loop_goes_on_and_repeats_no_run(library):
    library.need("eprover")
    for number in range(4, 24):
        (library.folder / "suite" / f"{number}.p").write_text(f"fof(g,conjecture,p{number}).")
    (library.folder / "suite" / "bad.p").write_text("fof(")

    def runs():
        with closing(sqlite3.connect(library.folder / "loop" / "journal.sqlite")) as db:
            return db.execute("SELECT * FROM runs").fetchall()

    assert "The time is up" in library.run(f"{LEARN} --time 0.000001")
    with library.start(LEARN) as process:
        while not (before := runs()):
            assert process.poll() is None
        process.kill()
    assert "solved 4 of 25" in library.run(LEARN)
    assert runs()[: len(before)] == before and len(runs()) == 25 + 21
    assert "other settings (seconds)" in library.run(f"{LEARN} --seconds 3", code=2)


def test_the_oldest_lessons_go_and_a_damaged_one_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "MAX_BYTES", 300)
    path, lesson = str(tmp_path / "memory"), Lesson(["p(c)"], [], {"p": (1.0, 0.0)})
    lessons.keep(path, [(goal, lesson) for goal in range(100)])
    lessons.keep(path, [(99, Lesson(["q"], [], {}))])
    with closing(sqlite3.connect(path)) as db, db:
        assert db.execute("SELECT sum(length(lesson)) FROM lessons").fetchone()[0] < 350
        db.execute("UPDATE lessons SET lesson = 'junk' WHERE goal = 98")
    with lessons.lessons_in(path) as found:
        assert [found.of(goal) for goal in (0, 98, 99)] == [None, None, lesson]


def test_the_pool_pairs_each_variant_with_its_views(library):
    library.run("guide pool --out pool.json")
    offered = pool.load(str(library.folder / "pool.json"))
    kinds = {each.strategy.name: each.kinds for each in offered.candidates}
    assert kinds["e-mizar1-coop"] == ["enigma"] and kinds["e-mizar2-pref"] == ["hints"]
    assert {view.gives for view in offered.views} >= set(GUIDES)
    assert set(GUIDES) == {each.guide for each in VARIANTS.values()}
    assert not guidable(Strategy("auto", "eprover", ("--auto", *BARE.options)))
    assert "no strategy of E" in library.run("guide pool --out x --strategies v-fmb", code=2)
