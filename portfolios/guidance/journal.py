"""A loop's record of its runs. Each is committed as it ends, so a killed loop can go on."""

import fcntl
import json
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from .. import stored

KIND, VERSION = "guide-journal", 1
FILE = "journal.sqlite"
_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS settings (json TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (base TEXT, round INTEGER, variant TEXT, problem TEXT,
        seconds REAL NOT NULL, proved INTEGER NOT NULL, size INTEGER NOT NULL, taught BLOB,
        PRIMARY KEY (base, round, variant, problem))"""


class Stage(NamedTuple):
    """One pass over the problems."""

    base: str
    round: int
    variant: str  # empty for the base strategy itself


class Journal:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, stage: Stage, problem: str, seconds: float, proved: bool, taught: str) -> None:
        """`taught` is the text that later rounds learn from."""
        data = zlib.compress(taught.encode(), 1) if taught else None
        row = *stage, problem, seconds, proved, len(taught), data
        self._db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def outcomes(self, stage: Stage) -> dict[str, bool]:
        query = "SELECT problem, proved FROM runs WHERE (base, round, variant) = (?, ?, ?)"
        return {problem: bool(proved) for problem, proved in self._db.execute(query, stage)}

    def proved(self) -> set[str]:
        return {problem for (problem,) in self._db.execute("SELECT problem FROM runs WHERE proved")}

    def taught(self, bases: Collection[str], before: int) -> tuple[int, Iterator[str]]:
        """The texts of these strategies' earlier rounds, and their length in all."""
        rows = "FROM runs WHERE size AND round < ? AND base IN (SELECT value FROM json_each(?))"
        arguments = before, json.dumps(list(bases))
        [(size,)] = self._db.execute(f"SELECT total(size) {rows}", arguments)
        found = self._db.execute(f"SELECT taught {rows} ORDER BY rowid", arguments)
        return int(size), (zlib.decompress(data).decode() for (data,) in found)


@contextmanager
def opened(folder: str, settings: Mapping[str, object]) -> Iterator[Journal]:
    """A journal is continued only with the `settings` that it began with."""
    os.makedirs(folder, 0o700, exist_ok=True)
    path = os.path.join(folder, FILE)
    ours = json.loads(json.dumps(stored.header(KIND, VERSION) | dict(settings)))
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.executescript(_SCHEMA)
            if not (rows := db.execute("SELECT json FROM settings").fetchall()):
                db.execute("INSERT INTO settings VALUES (?)", (json.dumps(ours),))
            stored.require(theirs := json.loads(rows[0][0]) if rows else ours, KIND, VERSION, path)
            if changed := [name for name in ours if ours[name] != theirs.get(name)]:
                raise stored.BadFile(
                    f"{folder} was begun with other settings ({', '.join(changed)});"
                    " repeat those, or use another folder"
                )
            yield Journal(db)
    except BlockingIOError:
        raise stored.BadFile(f"another process is working in {folder}") from None
    except (sqlite3.Error, zlib.error, json.JSONDecodeError) as error:
        raise stored.BadFile(f"cannot use the journal {path}: {error}") from None
    finally:
        os.close(lock)
