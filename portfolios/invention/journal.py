"""What invention has found. It is stored in the pool that it writes, so one file resumes it."""

import json
import os
from collections import Counter
from typing import Any, NamedTuple

from proofrace.scheduler.records import Strategy

from .. import stored
from ..barred import is_barred
from ..learning import pool
from ..learning.table import Arm
from ..portfolio import strategy_record
from .dialects import DIALECTS, Settings

_PRIOR = 3.0  # of a winner, when `collect` chooses its runs


class Round(NamedTuple):
    suite: str
    kind: str
    parent: str  # a strategy and its view
    candidates: int
    result: str
    winner: str | None = None


class Point(NamedTuple):
    """How the portfolio stood after so many CPU seconds of runs."""

    seconds: float
    solved: int
    scheduled: int  # by the greedy schedules, within one CPU second
    scope: int = 0  # tells apart the problems and provers of different commands


class Journal:
    def __init__(self, path: str, start: str | None = None) -> None:
        """Go on with the pool at `path`; if there is none, begin with a copy of `start`."""
        self.path = path
        source = path if os.path.exists(path) else start or pool.DEFAULT
        self.pool = pool.load(source)
        with open(source, "rb") as file:
            self._content: dict[str, Any] = stored.parse_json(file.read())
        past = self._content.get("invention", {})
        try:
            self.rounds = [Round(**each) for each in past.get("rounds", [])]
            self.curve = [Point(*each) for each in past.get("curve", [])]
            self.barred: dict[str, dict[str, Any]] = {
                name: dict(record) for name, record in past.get("barred", {}).items()
            }
        except (ValueError, TypeError, AttributeError) as error:
            raise stored.BadFile(f"the pool {source} is damaged: {error!r}") from None
        self.turns = Counter((each.suite, each.parent) for each in self.rounds)

    def progress(self) -> list[Point]:
        """The part of the curve that is about the latest problems and provers."""
        return [each for each in self.curve if each.scope == self.curve[-1].scope]

    def holds(self, strategy: Strategy) -> bool:
        return strategy.name in self._content["strategies"]

    def keep(self, arm: Arm, kind: str) -> None:
        """`kind` is that of the input, as the arm's view makes it."""
        record = strategy_record(arm.strategy) | {"kinds": kind, "prior": _PRIOR}
        known = self._content["strategies"].setdefault(arm.strategy.name, record)
        known["kinds"] = " ".join(dict.fromkeys([*known["kinds"].split(), kind]))

    def keep_view(self, name: str, record: dict[str, Any]) -> None:
        self._content["views"].setdefault(name, record)

    def bar(self, strategy: Strategy, reason: str, fault: Settings | None = None) -> None:
        """With `fault`, every strategy that has all those options is barred too."""
        record = strategy_record(strategy) | {"reason": reason, "fault": dict(fault or {})}
        self.barred[strategy.name] = record
        strategies = self._content["strategies"]
        for name, each in list(strategies.items()):
            if self.bars(Strategy(name, each["prover"], tuple(each["options"].split()))):
                self.barred.setdefault(name, record | {"options": strategies[name]["options"]})
                del strategies[name]
        self.save()

    def bars(self, strategy: Strategy) -> bool:
        if strategy.name in self.barred or is_barred(strategy):
            return True
        return any(
            each["fault"].items()
            <= (DIALECTS[strategy.prover].read(strategy.options) or {}).items()
            for each in self.barred.values()
            if each["fault"] and each["prover"] == strategy.prover
        )

    def save(self) -> None:
        rounds = [each._asdict() for each in self.rounds]
        self._content["invention"] = {"rounds": rounds, "curve": self.curve, "barred": self.barred}
        stored.replace(self.path, (json.dumps(self._content, indent=1) + "\n").encode())
