"""Stored answers and libraries."""

import asyncio
import shutil
from pathlib import Path

import pytest
from proofrace.portfolios import answers
from proofrace.portfolios.answers import Answers, Kept
from proofrace.scheduler.race import Run
from proofrace.scheduler.records import Input, Strategy
from proofrace.service.client import CallError, Client
from proofrace.service.daemon import users

SAMPLE = Path(__file__).with_name("answer-1.sample")
AUTO = Strategy("e-auto", "eprover", ("--auto",))


def test_the_sample_of_version_1_is_read_and_written(tmp_path):
    kept = answers.load(SAMPLE, tmp_path / "out")
    assert kept == Kept(AUTO, "all", True, "cvc5")
    assert (tmp_path / "out").read_text() == "# SZS status Theorem"
    answers.save(str(tmp_path / "again"), kept, tmp_path / "out")
    assert (tmp_path / "again").read_bytes() == SAMPLE.read_bytes()


def test_a_cut_barred_or_later_file_is_a_miss(tmp_path):
    data = SAMPLE.read_bytes()
    changed = [data.replace(b"--auto", b"--no-generation"), data.replace(b'n": 1', b'n": 2')]
    for each in [*changed, *(data[:end] for end in range(len(data)))]:
        (tmp_path / "answer").write_bytes(each)
        assert answers.load(tmp_path / "answer", tmp_path / "out") is None


def test_the_store_is_bounded_and_bound_to_our_translation(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "MAX_ANSWERS", 2)
    (output := tmp_path / "out").write_text("proof")
    run, folder = Run(AUTO, "all", Input("", "", 0, True)), tmp_path / "answers"

    async def scenario():
        store = Answers(str(folder))
        for question in "abc":
            await store.put(question, run, None, output)
            await store.get("a", output)
        reopened = Answers(str(folder))
        assert [bool(await reopened.get(question, output)) for question in "abc"] == [1, 0, 1]
        assert len(list(folder.iterdir())) == 2
        monkeypatch.setattr(answers, "translation", lambda: b"changed")
        assert not await reopened.get("a", output)

    asyncio.run(scenario())


def test_a_library_in_use_is_never_evicted(tmp_path, monkeypatch):
    monkeypatch.setattr(users, "MAX_LIBRARIES", 1)

    async def scenario():
        libraries = users.Libraries(str(tmp_path))
        with libraries.using([await libraries.add(b"first")]) as [path]:
            with pytest.raises(CallError, match="no room"):
                await libraries.add(b"second")
            assert Path(path).read_bytes() == b"first"
        await libraries.add(b"second")
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"second"]

    asyncio.run(scenario())


def test_a_proof_is_reused_only_for_the_same_question(daemon, kit):
    problem = kit.theorem()
    with Client() as client:
        first, again = client.prove(problem), client.prove(problem)
        assert "cached" not in first and again["cached"]
        assert [first[key] for key in ("proof", "used")] == [
            again[key] for key in ("proof", "used")
        ]
        for change in ({"cache": False}, {"memory": False}, {"minimize": True}, {"explain": True}):
            assert "cached" not in client.prove(problem, **change)
        two = "fof(a, axiom, p). fof(g, conjecture, p). fof(h, conjecture, q)."
        assert client.prove(two, any_conjecture=True)["status"] == "Theorem"
        assert client.prove(two)["status"] == "CounterSatisfiable"


@pytest.mark.skipif(not shutil.which("eprover"), reason="needs E")
def test_a_reused_proof_cites_the_askers_file(daemon, kit):
    problem = kit.theorem()
    with Client() as client:
        client.prove(problem, path="first.p", derivation=True, check=True)
        result = client.prove(problem, path="second.p", derivation=True, check=True)
    assert result["cached"] and result["checked_by"] and result["name"] == "second"
    assert "file('second.p'," in result["proof"] and "first.p" not in result["proof"]


def test_an_smtlib_answer_is_reused_and_printed_as_smtlib(daemon, kit):
    script = "(set-logic QF_LIA)(declare-const x Int)(assert (< x x))(check-sat)"
    before = daemon.status()["cached"]
    said = [kit.prove("-", "--language", "smtlib", input=script).stdout for _ in range(2)]
    assert (said, daemon.status()["cached"]) == (["unsat\n"] * 2, before + 1)
