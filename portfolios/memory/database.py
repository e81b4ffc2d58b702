"""The memory's SQLite file: making it, opening it, and saying what went wrong with it.

It has a write-ahead log, so readers never wait, and a commit survives a kill without an fsync.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .. import stored

VERSION = 1
_APPLICATION = int.from_bytes(b"PRme")
_MAX_LOG = 2**20  # bytes; whoever opens the file first reads the whole log
_SCHEMA = (
    """CREATE TABLE proofs (id INTEGER PRIMARY KEY AUTOINCREMENT, goal INTEGER NOT NULL,
       features BLOB NOT NULL, premises BLOB NOT NULL, labels TEXT NOT NULL)""",
    "CREATE INDEX proofs_by_goal ON proofs (goal)",
    # The first and last proof that used or proved each formula.
    "CREATE TABLE facts (fingerprint INTEGER PRIMARY KEY, first INTEGER, last INTEGER)",
    """CREATE TABLE wins (kind TEXT, strategy TEXT, view TEXT, count INTEGER NOT NULL,
       PRIMARY KEY (kind, strategy, view)) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


class Damaged(stored.BadFile):
    """The file is no sound database; only clearing it helps."""


@contextmanager
def explained(path: str) -> Iterator[None]:
    """Turn every failure of the file into a `BadFile` that says what to do."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        raise stored.BadFile(f"cannot use the proof memory {path}: {reason}") from None
    except (sqlite3.DatabaseError, ValueError, TypeError) as error:
        raise Damaged(
            f"the proof memory {path} is damaged ({error}); `proofrace memory clear` starts anew"
        ) from None


def create(path: str) -> None:
    """An empty file that only its owner can read. SQLite gives its side files the same mode."""
    os.makedirs(os.path.dirname(path) or ".", 0o700, exist_ok=True)
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def connect(path: str, patience: float) -> sqlite3.Connection:
    """`patience` is how many seconds to wait for another writer."""
    connection = sqlite3.connect(os.path.abspath(path), timeout=patience, isolation_level=None)
    connection.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0; PRAGMA secure_delete = ON"
    )
    if _is_blank(connection):
        _start_log(connection, patience)
        with writing(connection, path):
            for statement in _SCHEMA if _is_blank(connection) else ():
                connection.execute(statement)
    ours = value(connection, "PRAGMA application_id") == _APPLICATION
    found = stored.header("proof memory", value(connection, "PRAGMA user_version"))
    stored.require(ours and found, "proof memory", VERSION, path)
    return connection


def value(connection: sqlite3.Connection, query: str, *arguments: object) -> int:
    """The number that a query gives; 0 for none."""
    rows = connection.execute(query, arguments).fetchall()
    return int(rows[0][0] or 0) if rows else 0


@contextmanager
def writing(connection: sqlite3.Connection, path: str) -> Iterator[None]:
    """One transaction. Workers die with the file open, so the log is emptied before a write."""
    if os.path.exists(log := f"{path}-wal") and os.path.getsize(log) > _MAX_LOG:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    connection.rollback()  # in case an interruption left one open
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def _is_blank(connection: sqlite3.Connection) -> bool:
    return not value(connection, "SELECT count(*) FROM sqlite_master")


def _start_log(connection: sqlite3.Connection, patience: float) -> None:
    """SQLite does not wait its turn for this."""
    deadline = time.monotonic() + patience
    while True:
        try:
            connection.executescript("PRAGMA page_size = 1024; PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
