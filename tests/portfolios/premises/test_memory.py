import json
import os
import random
import shutil
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from proofrace.features.premises.library import query
from proofrace.features.premises.neighbours import recollect
from proofrace.portfolios import memory
from proofrace.portfolios.memory import store
from proofrace.portfolios.memory.records import MAX_NAME, MAX_PREMISES, Proof, proof_of
from proofrace.portfolios.memory.wins import promote
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.records import Slice, Strategy
from proofrace.service.commands import run

HERE = Path(__file__).parent
THEOREM = "fof(every, axiom, ![X]: p(X)). fof(other, axiom, q). fof(goal, conjecture, p(c))."
# Stores proofs from a number on, and confirms each on its output.
WRITER = """import sys
from proofrace.portfolios.memory import store
path, start, count = sys.argv[1], *map(int, sys.argv[2:])
sys.stdin.read()
for goal in range(start, start + count):
    proof = store.Proof("p", [], goal, [1], list(range(goal, goal + 50)))
    store.opened(path, 100).record(proof, store.Win("kind", "strategy", "all"))
    print(goal, flush=True)"""


def command(*arguments):
    return run("memory", list(map(str, arguments)), "proofrace memory")


def writer(path, start, count):
    arguments = [sys.executable, "-c", WRITER, path, str(start), str(count)]
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def goals(path):
    return [proof.goal for proof in store.opened(path).proofs()]


def numbered(numbers):
    return [Proof("p", [], goal, [1], [-goal]) for goal in numbers]


def fill(kept):
    """SQLite then fails as it does on a full disk."""
    kept._db.execute("PRAGMA max_page_count = 1")


@pytest.mark.parametrize("seed", range(5))
def test_renamed_and_reordered_facts_still_match(kit, seed):
    lines = kit.library(seed)
    lines[:0] = ["fof(a90, axiom, ![X]: odd(X)).", "fof(a91, axiom, ![X,Y]: far(X,Y))."]
    memory.import_proofs(kit.memory, kit.proofs("known", [(lines, ["a90", "a91"])]))
    later = kit.library(seed, variables="UV", name="b")
    later += ["fof(one, lemma, ! [U] : (odd(U))).", "fof(two, axiom, ![B,A]: far(B,A), source)."]
    random.Random(seed).shuffle(later)
    assert {"one", "two"} <= set(kit.select(later, "knn:16", kit.memory))
    assert not {"one", "two"} & set(kit.select(later, "similar:16"))
    recalled = recollect(
        asked := query(kit.problem(later)), memory.earlier_proofs(kit.memory, None)
    )
    assert {later[asked.indices[at]][:7] for at in recalled.used.premises} == {"fof(one", "fof(two"}


def test_a_proof_is_remembered_once_and_in_private(kit):
    for _ in range(2):
        result = kit.prove(THEOREM, "--portfolio", kit.portfolio("models all 30"), umask=0)
        assert "every" in result["used"]
    assert [proof.used for proof in store.opened(kit.memory).proofs()] == [result["used"]]
    folder = Path(kit.memory).parent
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(each.stat().st_mode) for each in folder.glob("memory.*")} == {0o600}


def test_no_memory_stores_nothing(kit):
    assert kit.prove(THEOREM, "--no-memory")["status"] == "Theorem"
    assert not os.path.exists(kit.memory)


def test_clearing_leaves_no_trace(kit):
    memory.remember(kit.memory, kit.problem([THEOREM]), [0], "strategy", "all")
    files = list(Path(kit.memory).parent.iterdir())
    assert any(b"every" in each.read_bytes() for each in files)
    assert command("clear") == 0
    assert not any(b"every" in each.read_bytes() for each in files if each.exists())
    assert memory.earlier_proofs(kit.memory, None) is None


def test_two_writers_at_once_lose_nothing(kit):
    with writer(kit.memory, 0, 150) as one, writer(kit.memory, 1000, 150) as other:
        one.stdin.close()
        other.stdin.close()
        assert one.wait() == other.wait() == 0
    assert sorted(goals(kit.memory)) == [*range(150), *range(1000, 1150)]
    assert store.opened(kit.memory).wins("kind") == {("strategy", "all"): 300}


def test_a_kill_loses_nothing_confirmed(kit):
    confirmed = set()
    for turn, count in enumerate((1, 20, 90)):
        with writer(kit.memory, turn * 10**6, 10**6) as process:
            process.stdin.close()
            confirmed |= {int(process.stdout.readline()) for _ in range(count)}
            process.kill()
            confirmed |= {int(line) for line in process.stdout if line.endswith(b"\n")}
    assert confirmed <= set(goals(kit.memory))
    assert {len(proof.premises) for proof in store.opened(kit.memory).proofs()} == {50}
    assert sqlite3.connect(kit.memory).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_gives_a_note_and_keeps_what_was_stored(kit):
    (kept := store.opened(kit.memory)).add(numbered([7]))
    fill(kept)
    problem = kit.problem(kit.library(0, 500))
    [note] = memory.remember(kit.memory, problem, problem.premises, "strategy", "all")
    assert "not remembered" in note
    assert "disk is full" in note
    assert goals(kit.memory) == [7]


def test_an_import_onto_a_full_disk_says_how_far_it_came(kit, capsys):
    fill(store.opened(kit.memory, memory.exchange.PATIENCE))
    solved = [(kit.library(0, 500), [f"a{at}" for at in range(500)])]
    assert command("import", kit.proofs("known", solved)) == 2
    assert "disk is full; 0 of 1 proofs were stored" in capsys.readouterr().err


def test_proving_goes_on_with_a_damaged_memory_and_clearing_mends_it(kit, capsys):
    os.makedirs(os.path.dirname(kit.memory))
    Path(kit.memory).write_bytes(b"no database " * 500)
    result = kit.prove(THEOREM, "--portfolio", kit.portfolio("models knn:1 30 models gbm:1 30"))
    assert result["status"] == "Theorem"
    assert "is damaged" in result["notes"][0]
    assert command("show") == 2
    assert "proofrace memory clear" in capsys.readouterr().err
    assert command("clear") == 0
    assert memory.remember(kit.memory, kit.problem([THEOREM]), [0], "strategy", "all") == []


@pytest.mark.parametrize("seed", range(12))
def test_damage_anywhere_in_the_file_never_stops_a_request(kit, seed):
    data, chance = bytearray((HERE / "memory-1.sqlite").read_bytes()), random.Random(seed)
    for _ in range(60):
        data[chance.randrange(100, len(data))] = chance.randrange(256)
    (path := kit.folder / "damaged").write_bytes(data)
    problem, schedule = kit.problem([THEOREM]), [piece("a", 1)]
    assert memory.remembered(str(path), None, problem) <= 2
    assert memory.reorder(str(path), problem, schedule) == schedule
    assert len(kit.select([THEOREM], "gnn:1", str(path))) == 1
    assert len(memory.remember(str(path), problem, [1], "strategy", "all")) <= 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"problem": 1, "used": []}', "expected"),
        (b'{"problem": "gone.p", "used": []}', "cannot read"),
        (b'{"problem": "a\\u0000", "used": []}', "null"),
        (b'{"problem": "known0x.p", "used": ["nobody"]}', "has no formula nobody"),
        (b'{"problem": "", "used": [], "content": {"format": "proofrace-proof"}}', "version"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_and_the_others_are_imported(kit, capsys, line, message):
    path = Path(kit.proofs("known", [([THEOREM], ["every"])]))
    good = path.read_bytes().strip()
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([good, line, b"", good]))
    assert command("import", path) == 2
    error = capsys.readouterr().err
    assert "known.jsonl:2: " in error
    assert message in error
    assert len(goals(kit.memory)) == 2


def test_an_export_is_imported_without_its_problems(kit):
    known = kit.proofs("known", [(kit.library(seed), ["a1", "a9"]) for seed in range(3)])
    assert command("import", known) == command("export", copy := kit.folder / "copy") == 0
    before = list(store.opened(kit.memory).proofs())
    for problem in kit.folder.glob("*.p"):
        problem.unlink()
    assert command("clear") == command("import", copy) == 0
    assert list(store.opened(kit.memory).proofs()) == before
    assert len(before) == 3


def test_the_files_of_version_1_are_read(kit):
    shutil.copy(HERE / "memory-1.sqlite", copy := str(kit.folder / "copy"))
    assert memory.import_proofs(kit.memory, str(HERE / "proofs-1.jsonl")) == (1, [])
    for path in (copy, kit.memory):
        assert list(store.opened(path).proofs()) == [proof_of(kit.problem([THEOREM]), [0])]
    assert store.opened(copy).summary().wins == [("strategy", "all", 1)]


@pytest.mark.parametrize("pragma", ["user_version = 99", "application_id = 1"])
def test_a_newer_or_foreign_database_is_left_alone(kit, pragma):
    shutil.copy(HERE / "memory-1.sqlite", copy := str(kit.folder / "copy"))
    sqlite3.connect(copy).execute(f"PRAGMA {pragma}").connection.close()
    with pytest.raises(BadFile, match=r"upgrade proofrace|is not a proofrace"):
        store.clear(copy, 1)
    assert sqlite3.connect(copy).execute("SELECT count(*) FROM proofs").fetchall() == [(1,)]


@pytest.mark.parametrize(("limit", "value"), [("MAX_PROOFS", 100), ("MAX_BYTES", 30_000)])
def test_past_a_limit_the_oldest_are_forgotten(kit, monkeypatch, limit, value):
    monkeypatch.setattr(store, limit, value)
    kept = store.opened(kit.memory)
    for start in range(1, 1000, 50):
        kept.add(numbered(range(start, start + 50)))
        assert kept.arrays(None).goals.tolist() == goals(kit.memory)
    summary = kept.summary()
    assert 50 < summary.proofs <= store.MAX_PROOFS
    assert summary.bytes <= store.MAX_BYTES
    assert summary.facts == 2 * summary.proofs < 2000
    assert goals(kit.memory) == list(range(1001 - summary.proofs, 1001))


def test_one_proof_is_bounded_too(kit):
    problem = kit.problem(kit.library(0, 1100, name="a" * 300))
    proof = proof_of(problem, problem.premises)
    assert len(proof.premises) <= len(proof.used) == MAX_PREMISES
    assert len(proof.used[0]) == MAX_NAME


def test_a_request_may_see_only_the_oldest_proofs(kit):
    store.opened(kit.memory).add(numbered([1, 2, 3]))
    assert memory.earlier_proofs(kit.memory, 2).premises.tolist() == [-1, -2]
    assert memory.earlier_proofs(kit.memory, 0) is None


def piece(name, seconds):
    return Slice(Strategy(name, "cvc5", ()), "all", seconds)


def test_wins_move_a_slice_forward_on_problems_of_their_kind(kit):
    schedule, problem = [piece(name, 1) for name in "abc"], kit.problem([THEOREM])
    orders = []
    for _ in range(20):
        memory.remember(kit.memory, problem, [0], "c", "all")
        orders.append(
            "".join(s.strategy.name for s in memory.reorder(kit.memory, problem, schedule))
        )
    assert orders[:3] == ["abc"] * 3
    assert list(dict.fromkeys(orders)) == ["abc", "acb", "cab"]
    assert memory.reorder(kit.memory, kit.problem(kit.library(0)), schedule) == schedule


@pytest.mark.parametrize("seed", range(20))
def test_promotion_keeps_every_slice_and_each_runs_order(seed):
    chance = random.Random(seed)
    schedule = [piece("a", 0)]
    schedule += [piece(chance.choice("abcd"), chance.choice((0, 0.1, 2, 9))) for _ in range(12)]
    promoted = promote(schedule, {(name, "all"): chance.randrange(4, 900) for name in "abc"})
    assert sorted(promoted, key=lambda s: s.strategy) == sorted(schedule, key=lambda s: s.strategy)


def test_show_counts_what_is_stored(kit, capsys):
    store.opened(kit.memory).add(numbered([1, 1, 2]))
    assert command("show", "--json") == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["proofs"], shown["goals"], shown["facts"]) == (3, 2, 4)
