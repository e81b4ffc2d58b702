"""The lessons of E's proofs, in a table of the proof memory: one for each goal, the newest."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any

from proofrace.features.guidance.lessons import Lesson, read_lesson
from proofrace.features.premises.library import Goal, goal_of
from proofrace.features.problem import Problem

from .. import stored
from ..memory import database, earlier_proofs

VERSION = 1
MAX_BYTES = 96 * 2**20  # past this the oldest are forgotten
_PATIENCE = 2.0
_MAX_OUTPUT = 2**20  # characters read of a winner's proof
_SEARCHED = 2048  # nearest proofs, among which those with a lesson are sought
# `offset` counts the bytes of all lessons stored up to this one.
_TABLE = """CREATE TABLE IF NOT EXISTS lessons (offset INTEGER PRIMARY KEY,
    goal INTEGER NOT NULL UNIQUE, version INTEGER NOT NULL, lesson BLOB NOT NULL)"""


def keep(path: str, taught: Iterable[tuple[int, Lesson]], patience: float = _PATIENCE) -> None:
    """By their goals. A lesson that knows no given clauses does not replace one that does."""
    with _opened(path, patience) as db, database.writing(db, path):
        db.execute(_TABLE)
        offset = database.value(db, "SELECT max(offset) FROM lessons")
        for goal, lesson in taught:
            if lesson.shares or not ((old := _read(db, goal)) and old.shares):
                data = zlib.compress(json.dumps(lesson, separators=(",", ":")).encode())
                offset += len(data)
                db.execute(
                    "REPLACE INTO lessons VALUES (?, ?, ?, ?)", (offset, goal, VERSION, data)
                )
        db.execute("DELETE FROM lessons WHERE offset <= ?", (offset - MAX_BYTES,))


def learn(path: str, problem: Problem, output: str) -> None:
    """Keep what the output of a race's winner teaches. Hints are not worth an error."""
    with suppress(stored.BadFile, OSError), open(output, errors="replace") as file:
        if lesson := read_lesson(file.read(_MAX_OUTPUT)):
            keep(path, [(goal_of(problem).fingerprint, lesson)])


def record(lesson: Lesson) -> dict[str, Any]:
    """What a lesson adds to a line of a proofs file."""
    return {"lesson": stored.header("lesson", VERSION) | {"content": lesson}}


def from_record(found: Any) -> Lesson:
    stored.require(found, "lesson", VERSION, "its lesson")
    return Lesson.unpack(found.get("content"))


@contextmanager
def lessons_in(path: str) -> Iterator[Lessons]:
    with _opened(path) as db:
        yield Lessons(db)


class Lessons:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.any = bool(database.value(db, "SELECT 1 FROM sqlite_master WHERE name = 'lessons'"))

    def of(self, goal: int) -> Lesson | None:
        return _read(self._db, goal) if self.any else None

    def record_of(self, goal: int) -> dict[str, Any]:
        return record(lesson) if (lesson := self.of(goal)) else {}


def nearest(path: str, known: int | None, goal: Goal, count: int) -> list[tuple[float, Lesson]]:
    """The lessons of the most similar goals among the `known` oldest proofs, with similarities."""
    if not os.path.exists(path):
        return []
    with lessons_in(path) as lessons:
        if not (lessons.any and (proofs := earlier_proofs(path, known))):
            return []
        from proofrace.features.premises.arrays import best

        similarity = proofs.similarity(goal.features)
        order = best(similarity, _SEARCHED)
        scores = dict(zip(proofs.goals[order].tolist(), similarity[order].tolist(), strict=True))
        found = ((s, lesson) for each, s in scores.items() if s and (lesson := lessons.of(each)))
        return list(islice(found, count))


@contextmanager
def _opened(path: str, patience: float = _PATIENCE) -> Iterator[sqlite3.Connection]:
    with database.explained(path):
        database.create(path)
        with closing(database.connect(path, patience)) as db:
            yield db


def _read(db: sqlite3.Connection, goal: int) -> Lesson | None:
    """None if it is damaged or of another version: the goal's next proof replaces it."""
    query = "SELECT lesson FROM lessons WHERE goal = ? AND version = ?"
    rows = db.execute(query, (goal, VERSION)).fetchall()
    try:
        return Lesson.unpack(stored.parse_json(zlib.decompress(rows[0][0]))) if rows else None
    except zlib.error, ValueError, TypeError:
        return None
