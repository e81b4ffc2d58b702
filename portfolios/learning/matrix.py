"""The run matrix: an append-only file of JSON lines, packed with xz if its name ends so.

    {"format": "proofrace-matrix", "version": 1}
    ["machine", seconds]                                  the calibration of the rows below
    ["strategy", name, {prover, options, complete}]
    ["problem", id, suite, name, status, features]
    ["input", problem, view, language, digest, traits, seconds]      no digest: does not apply
    ["run", strategy, prover version, input digest, seconds, verdict]    no verdict: stopped

A run holds for the exact text that its prover read, so a changed printer or ranker outdates only
its own rows. A later row replaces an earlier one for the same thing.
"""

import fcntl
import json
import lzma
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from proofrace.scheduler.race import Preparation
from proofrace.scheduler.records import Input, Strategy, Verdict

from .. import stored
from ..portfolio import read_strategy, strategy_record

VERSION = 1


class Instance(NamedTuple):
    """A problem as the learner knows it. With a proof memory it is another instance."""

    id: str
    suite: str
    name: str
    status: str
    features: dict[str, float]


class Prepared(NamedTuple):
    input: Input | None
    seconds: float


class Outcome(NamedTuple):
    version: str
    seconds: float  # CPU time, at the speed of the matrix's first machine
    verdict: Verdict | None


class Matrix:
    def __init__(self) -> None:
        self.strategies: dict[str, Strategy] = {}
        self.instances: dict[str, Instance] = {}
        self.inputs: dict[str, dict[Preparation, Prepared]] = {}  # by instance
        self.runs: dict[str, dict[str, Outcome]] = {}  # by input digest, then strategy
        self.calibration: float | None = None  # of the first machine
        self.speed = 1.0  # of the latest, relative to the first
        self._log: IO[bytes] | None = None

    def add(self, *row: Any) -> None:
        """Take in a row, and append it to the file if that is open."""
        kind, *fields = row
        if kind == "run":
            strategy, version, digest, seconds, verdict = fields
            outcome = Outcome(version, seconds * self.speed, verdict and Verdict(verdict))
            self.runs.setdefault(digest, {})[self.strategies[strategy].name] = outcome
        elif kind == "input":
            instance, view, language, digest, traits, seconds = fields
            # The simulator needs no file, and `exact` was heeded when the verdict was judged.
            given = Input("", digest, int(traits), exact=False) if digest else None
            self.inputs[instance][Preparation(view, language)] = Prepared(
                given, seconds * self.speed
            )
        elif kind == "problem":
            instance, suite, name, status, features = fields
            self.instances[instance] = Instance(instance, suite, name, status, dict(features))
            self.inputs.setdefault(instance, {})
        elif kind == "strategy":
            self._define(read_strategy(*fields))
        elif kind == "machine":
            self.calibration = self.calibration or float(fields[0])
            self.speed = self.calibration / fields[0]
        else:
            raise ValueError(f"there is no row {kind!r}")
        if self._log:
            self._log.write(_line(row))

    def outcomes(self, instance: str) -> Iterator[tuple[str, str, Outcome]]:
        """The view, strategy and outcome of each run that holds for an instance."""
        for (view, _), (given, _) in self.inputs[instance].items():
            for strategy, outcome in self.runs.get(given.digest, {}).items() if given else ():
                yield view, strategy, outcome

    def use(self, strategy: Strategy) -> None:
        if self.strategies.get(strategy.name) != strategy:
            self.add("strategy", strategy.name, strategy_record(strategy))

    def _define(self, strategy: Strategy) -> None:
        if self.strategies.setdefault(strategy.name, strategy) != strategy:
            self.strategies[strategy.name] = strategy
            for outcomes in self.runs.values():
                outcomes.pop(strategy.name, None)

    def save(self, path: str) -> None:
        """Write a compact copy: no replaced row, and no run on an outdated input."""
        rows: list[Any] = [stored.header("matrix", VERSION), ("machine", self.calibration or 1)]
        rows += [("strategy", name, strategy_record(s)) for name, s in self.strategies.items()]
        written = set()
        for instance in self.instances.values():
            rows.append(("problem", *instance))
            for preparation, (given, seconds) in sorted(self.inputs[instance.id].items()):
                digest, traits = (given.digest, given.traits) if given else ("", 0)
                rows.append(("input", instance.id, *preparation, digest, traits, round(seconds, 3)))
                if digest not in written:
                    written.add(digest)
                    for name, (version, seconds, verdict) in self.runs.get(digest, {}).items():
                        said = verdict and verdict.value
                        rows.append(("run", name, version, digest, round(seconds, 3), said))
        data = b"".join(map(_line, rows))
        stored.replace(path, lzma.compress(data) if path.endswith(".xz") else data)


def load(path: str) -> Matrix:
    """A last line that a kill cut short is left out."""
    matrix, number = Matrix(), 1
    try:
        with (lzma.open if path.endswith(".xz") else open)(path, "rb") as file:
            stored.require(stored.parse_json(file.readline(1000)), "matrix", VERSION, path)
            for line in file:
                number += 1
                if line.endswith(b"\n"):
                    matrix.add(*stored.parse_json(line))
    except OSError as error:
        raise stored.BadFile(f"cannot read the matrix {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, ArithmeticError, EOFError, lzma.LZMAError) as error:
        raise stored.BadFile(f"the matrix {path} is damaged at line {number}: {error!r}") from None
    return matrix


@contextmanager
def appending(path: str) -> Iterator[Matrix]:
    """The matrix in a file, or a new one. Each row that is added goes to the file at once."""
    if path.endswith(".xz"):
        raise stored.BadFile(f"{path} is packed; unpack it with xz to add to it")
    with open(path, "a+b", buffering=0) as log:
        try:
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise stored.BadFile(f"another process is adding to {path}") from None
        if not os.path.getsize(path):
            log.write(_line(stored.header("matrix", VERSION)))
        matrix = load(path)
        log.seek(0)
        log.truncate(log.readall().rindex(b"\n") + 1)
        matrix._log = log
        try:
            yield matrix
        finally:
            matrix._log = None


def _line(row: object) -> bytes:
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
