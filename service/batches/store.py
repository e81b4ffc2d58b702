"""A batch's output folder. Nothing is written outside it.

results.jsonl           one line for each problem that is finished
report.html
.state/attempts.jsonl   each try in vain: its result, and the slices that need not run again
.state/memory.sqlite    the batch's own proof memory
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from math import inf
from typing import cast

from proofrace.features.source import MAX_BYTES, Source
from proofrace.features.tptp.names import unquote
from proofrace.features.tptp.parser import QUOTED
from proofrace.portfolios import stored
from proofrace.portfolios.portfolio import read_strategy, strategy_record
from proofrace.scheduler.records import Strategy

from ..local import UsageError
from ..records import DECIDED, Result
from ..rendering import render
from .journal import Journal, Record
from .records import Task

RESULT = "batch-result"
RESULTS, REPORT, STATE = "results.jsonl", "report.html", ".state"
Tried = dict[tuple[Strategy, str], float]


@dataclass
class Attempts:
    """What has been done for a problem that is still open."""

    stamp: str
    charged: float = 0.0  # against its budget
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    count: int = 0
    result: Result | None = None
    tried: dict[str, Tried] = field(default_factory=dict)  # by variant


class Store:
    def __init__(self, folder: str, tasks: list[Task]) -> None:
        """Only answers to unchanged problems are kept of `tasks`; the others are open again."""
        self.folder = os.path.realpath(folder)
        self.state = os.path.join(self.folder, STATE)
        self._check_outputs(tasks)
        os.makedirs(self.state, exist_ok=True)
        self._attempts = Journal(os.path.join(self.state, "attempts.jsonl"), "batch-attempt")
        self.results = Journal(os.path.join(self.folder, RESULTS), RESULT)
        self.decided: set[tuple[str, str | None]] = set()
        self._latest: dict[tuple[str, str | None], int] = {}
        self._strategies: list[Strategy] = []
        self._numbers: dict[Strategy, int] = {}
        try:
            self._resume({task.key: task for task in tasks})
        except (LookupError, TypeError, ValueError) as error:
            raise stored.BadFile(f"the batch in {folder} is damaged: {error!r}") from None

    def _resume(self, tasks: dict[tuple[str, str | None], Task]) -> None:
        def holds(record: Record) -> bool:
            if not (task := tasks.get(_key(record))):
                return True
            if record["status"] not in DECIDED or record["stamp"] != stamp(task):
                return False
            self.decided.add(task.key)
            if task.output and not os.path.exists(self._path(task.output)):
                self.answer(task, cast(Result, record))
            return True

        self.results.keep(holds)
        for offset, record in self._attempts:
            if "strategy" in record:
                self._define(read_strategy(record["strategy"], record))
            else:
                self._latest[_key(record)] = offset

    def attempts(self, task: Task) -> Attempts:
        now = stamp(task)
        if task.key not in self._latest:
            return Attempts(now)
        record = self._attempts.at(self._latest[task.key])
        if record["stamp"] != now:
            return Attempts(now)
        tried = {
            variant: {
                (self._strategies[n], digest): inf if t is None else t for n, digest, t in ran
            }
            for variant, ran in record["tried"].items()
        }
        counts = (record[name] for name in ("charged", "seconds", "cpu_seconds", "count", "result"))
        attempts = Attempts(now, *counts)
        attempts.tried = tried
        return attempts

    def postpone(self, task: Task, attempts: Attempts) -> None:
        tried = {
            variant: [
                (self._number(strategy), digest, None if seconds == inf else seconds)
                for (strategy, digest), seconds in ran.items()
            ]
            for variant, ran in attempts.tried.items()
        }
        record = {"file": task.file, "output": task.output, **vars(attempts), "tried": tried}
        self._latest[task.key] = self._attempts.add(record)

    def answer(self, task: Task, result: Result) -> None:
        if task.output:
            os.makedirs(os.path.dirname(path := self._path(task.output)), exist_ok=True)
            stored.replace(path, render(result).encode(errors="backslashreplace"))

    def finish(self, task: Task, attempts: Attempts, result: Result) -> None:
        """The times in its line are those of all its tries."""
        self.results.add(
            {
                "problem": task.name,
                **result,
                "seconds": round(attempts.seconds, 4),
                "cpu_seconds": round(attempts.cpu_seconds, 4),
                "attempts": attempts.count,
                "file": task.file,
                "output": task.output,
                "stamp": attempts.stamp,
            }
        )

    def close(self) -> None:
        self.results.close()
        self._attempts.close()

    def _path(self, output: str) -> str:
        return os.path.join(self.folder, output)

    def _check_outputs(self, tasks: list[Task]) -> None:
        if not (outputs := [task.output for task in tasks if task.output]):
            return
        taken = {os.path.realpath(path) for task in tasks for path in _files(task.variants)}
        for output in outputs:
            path = os.path.realpath(self._path(output))
            if os.path.commonpath([path, self.folder]) != self.folder:
                raise UsageError(f"the output file {output} would lie outside {self.folder}")
            if path in taken or os.path.isdir(path) or output.split("/")[0] in _OURS:
                raise UsageError(f"the output file {output} would replace another file")
            taken.add(path)

    def _number(self, strategy: Strategy) -> int:
        if strategy not in self._numbers:
            self._attempts.add({"strategy": strategy.name, **strategy_record(strategy)})
            self._define(strategy)
        return self._numbers[strategy]

    def _define(self, strategy: Strategy) -> None:
        self._numbers[strategy] = len(self._strategies)
        self._strategies.append(strategy)


_OURS = (RESULTS, REPORT, STATE)


def stamp(task: Task) -> str:
    """It changes when a file of the problem is edited, an included one too. Nothing is parsed."""
    digests = b"".join(_scan(path)[0] for path in _files(task.variants))
    return blake2b(digests, digest_size=12).hexdigest()


def _files(sources: Iterable[Source]) -> list[str]:
    """Each file that the problems may read."""
    found: dict[str, None] = {}
    for source in sources:
        tptp = [os.path.join(source.folder, source.tptp)] if source.tptp else []
        waiting = [os.path.join(source.folder, source.path), *source.libraries]
        while waiting:
            if os.path.isfile(path := waiting.pop()) and os.path.realpath(path) not in found:
                found[os.path.realpath(path)] = None
                folders = [os.path.dirname(path), *tptp]
                waiting += [os.path.join(each, name) for name in _scan(path)[1] for each in folders]
    return list(found)


def _scan(path: str) -> tuple[bytes, list[str]]:
    """A file's digest, and whatever in it looks like an include."""
    try:
        status = os.stat(path)
        return _scanned(os.path.realpath(path), status.st_mtime_ns, status.st_size)
    except OSError:
        return b"", []


@lru_cache(maxsize=1024)
def _scanned(path: str, _changed: int, size: int) -> tuple[bytes, list[str]]:
    with open(path, "rb") as file:
        data = file.read(size if size <= MAX_BYTES else 0)
    gap = r"(?:\s|%[^\n]*+|/\*.*?\*/)*+"
    names = re.findall(rf"include{gap}\({gap}({QUOTED})".encode(), data, re.DOTALL)
    return blake2b(data, digest_size=16).digest(), [unquote(os.fsdecode(n)) for n in names]


def _key(record: Record) -> tuple[str, str | None]:
    return record["file"], record["output"]
