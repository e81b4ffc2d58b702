"""The proofs and wins in one memory file. Every failure is a `BadFile`."""

import json
import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from . import database
from .database import explained, value, writing
from .records import Proof

if TYPE_CHECKING:
    from proofrace.features.premises.neighbours import Proofs

MAX_PROOFS = 100_000
MAX_BYTES = 256 * 2**20
_MAX_WINS = 1000  # of one slice; then all of its kind are halved, so that old wins fade
_PATIENCE = 2.0


class Win(NamedTuple):
    kind: str  # of problem
    strategy: str
    view: str


class Summary(NamedTuple):
    proofs: int
    goals: int
    facts: int
    bytes: int
    wins: list[tuple[str, str, int]]  # strategy, view and count, most first


class Store:
    def __init__(self, path: str, patience: float) -> None:
        self.path = path
        self._db = database.connect(path, patience)
        self._loaded: tuple[int, int, Proofs] | None = None  # with their first and last id

    def add(self, proofs: Iterable[Proof]) -> None:
        """Store all or none, in order."""
        with explained(self.path), writing(self._db, self.path):
            for proof in proofs:
                self._insert(proof)
            self._trim()

    def record(self, proof: Proof, win: Win) -> None:
        """Count a win, and store its proof unless it is here already."""
        same = "SELECT 1 FROM proofs WHERE goal = ? AND premises = ? LIMIT 1"
        with explained(self.path), writing(self._db, self.path):
            if not value(self._db, same, proof.goal, _pack("q", proof.premises)):
                self._insert(proof)
                self._trim()
            self._db.execute(
                "INSERT INTO wins VALUES (?, ?, ?, 1)"
                " ON CONFLICT (kind, strategy, view) DO UPDATE SET count = count + 1",
                win,
            )
            if value(self._db, "SELECT max(count) FROM wins WHERE kind = ?", win.kind) > _MAX_WINS:
                self._db.execute("UPDATE wins SET count = count / 2 WHERE kind = ?", (win.kind,))
                self._db.execute("DELETE FROM wins WHERE count = 0")

    def wins(self, kind: str) -> dict[tuple[str, str], int]:
        with explained(self.path):
            rows = self._db.execute("SELECT * FROM wins WHERE kind = ?", (kind,)).fetchall()
            return {(strategy, view): int(count) for _, strategy, view, count in rows}

    def familiar(self, fingerprints: Sequence[int], known: int | None) -> int:
        """How many of these formulas were used or proved, by the `known` oldest proofs."""
        query = "SELECT count(*) FROM json_each(?) JOIN facts ON fingerprint = value AND first < ?"
        with explained(self.path):
            end = 2**63 - 1 if known is None else self._ids()[0] + known
            return value(self._db, query, json.dumps(fingerprints), end)

    def arrays(self, known: int | None) -> Proofs | None:
        """The `known` oldest proofs. Only those added since the last call are read."""
        with explained(self.path):
            first, last = self._ids()
            if not last or known == 0:
                return None
            from proofrace.features.premises.neighbours import Proofs

            if not self._loaded or self._loaded[0] != first:
                self._loaded = first, first - 1, Proofs.unpack([])
            _, read, proofs = self._loaded
            if read < last:
                query = "SELECT goal, features, premises FROM proofs WHERE id > ? AND id <= ?"
                rows = self._db.execute(f"{query} ORDER BY id", (read, last)).fetchall()
                proofs = proofs.followed_by(Proofs.unpack(rows))
                self._loaded = first, last, proofs
            return proofs if known is None else proofs.oldest(known)

    def proofs(self) -> Iterator[Proof]:
        with explained(self.path):
            for _, goal, features, premises, labels in self._db.execute(
                "SELECT * FROM proofs ORDER BY id"
            ):
                problem, used = json.loads(labels)
                yield Proof(problem, used, goal, _unpack("I", features), _unpack("q", premises))

    def summary(self) -> Summary:
        counts = ("count(*) FROM proofs", "count(DISTINCT goal) FROM proofs", "count(*) FROM facts")
        wins = "SELECT strategy, view, sum(count) FROM wins GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"
        with explained(self.path):
            proofs, goals, facts = [value(self._db, f"SELECT {count}") for count in counts]
            return Summary(proofs, goals, facts, self._bytes(), self._db.execute(wins).fetchall())

    def erase(self) -> None:
        with explained(self.path):
            with writing(self._db, self.path):
                for table in ("proofs", "facts", "wins"):
                    self._db.execute(f"DELETE FROM {table}")
                self._db.execute("DROP TABLE IF EXISTS lessons")
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def sync(self) -> None:
        """Put all that is committed on the disk."""
        with explained(self.path):
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def _ids(self) -> tuple[int, int]:
        """Of the oldest and newest proof; 0 for none. Ids have no gaps, and are never reused."""
        query = "SELECT (SELECT min(id) FROM proofs), (SELECT max(id) FROM proofs)"
        [(first, last)] = self._db.execute(query).fetchall()
        return first or 0, last or 0

    def _bytes(self) -> int:
        pages = value(self._db, "PRAGMA page_count") - value(self._db, "PRAGMA freelist_count")
        return pages * value(self._db, "PRAGMA page_size")

    def _insert(self, proof: Proof) -> None:
        labels = json.dumps([proof.problem, proof.used], separators=(",", ":"))
        row = *packed(proof), labels
        number = self._db.execute("INSERT INTO proofs VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        self._db.executemany(
            "INSERT INTO facts VALUES (?, ?, ?)"
            " ON CONFLICT (fingerprint) DO UPDATE SET last = excluded.last",
            [(fingerprint, number, number) for fingerprint in (proof.goal, *proof.premises)],
        )

    def _trim(self) -> None:
        """Past a limit, forget the oldest twentieth."""
        while True:
            first, last = self._ids()
            if first == last or (last - first < MAX_PROOFS and self._bytes() <= MAX_BYTES):
                return
            end = first + (last - first) // 20
            self._db.execute("DELETE FROM proofs WHERE id <= ?", (end,))
            self._db.execute("DELETE FROM facts WHERE last <= ?", (end,))


def existing(path: str, patience: float = _PATIENCE) -> Store | None:
    """The memory in a file, if there is one. It stays open until the file is replaced."""
    with explained(path):
        try:
            status = os.stat(path)
        except FileNotFoundError:
            return None
        return _open(path, patience, (status.st_dev, status.st_ino, os.getpid()))


def opened(path: str, patience: float = _PATIENCE) -> Store:
    """The memory in a file, which is made if need be."""
    with explained(path):
        if not (store := existing(path, patience)):
            database.create(path)
            store = existing(path, patience)
        if not store:
            raise FileNotFoundError(0, "it is a link to a file that does not exist")
        return store


def clear(path: str, patience: float) -> None:
    """Forget everything. A damaged file is removed."""
    from ..guidance.model import installed

    with suppress(FileNotFoundError):
        os.unlink(installed(path))
    try:
        if store := existing(path, patience):
            store.erase()
    except database.Damaged:
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.unlink(path + suffix)


def packed(proof: Proof) -> tuple[int, bytes, bytes]:
    return proof.goal, _pack("I", proof.features), _pack("q", proof.premises)


@lru_cache(maxsize=4)
def _open(path: str, patience: float, _identity: object) -> Store:
    return Store(path, patience)


def _pack(code: str, numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}{code}", *numbers)


def _unpack(code: str, data: bytes) -> list[int]:
    size = struct.calcsize(f"<{code}")
    return list(struct.unpack_from(f"<{len(data) // size}{code}", data))
