"""A portfolio: for each set of provers, a tree that tests features and ends in schedules."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from proofrace.scheduler.provers import ADAPTERS
from proofrace.scheduler.records import Slice, Strategy

from . import stored
from .barred import is_barred

VERSION = 1
TAIL_AFTER = 2.5  # CPU seconds of the learned slices
DEFAULT = os.path.join(stored.DATA, "portfolio.json")

Node = dict[str, Any]  # {feature, threshold, below, above} or {problems, schedule}


class Choice(NamedTuple):
    schedule: list[Slice]
    reason: str


class Portfolio(NamedTuple):
    strategies: dict[str, Strategy]
    trees: dict[str, Node]  # by the provers that they use, sorted and joined with commas
    tail: str  # joins every schedule, for problems unlike any seen

    def choose(self, features: Mapping[str, float], provers: Collection[str]) -> Choice:
        """Use the tree that fits the provers best, without the slices of those that are missing."""
        name = max(self.trees, key=lambda each: _fit(set(each.split(",")), set(provers)))
        node, tests = self.trees[name], []
        while "feature" in node:
            value, threshold = features.get(node["feature"], 0), node["threshold"]
            below = value <= threshold
            tests.append(f"{node['feature']} = {value:g} {'<=' if below else '>'} {threshold:g}")
            node = node["below" if below else "above"]
        slices = [s for s in self.slices(node["schedule"]) if s.strategy.prover in provers]
        at = count_within(slices, TAIL_AFTER)
        slices[at:at] = [s for s in self.slices(self.tail) if s.strategy.prover in provers]
        if features.get("polymorphic"):
            slices = list(map(_monomorphic, slices))
        reason = f"learned for {name} on {node['problems']} problems" + " with " * bool(tests)
        return Choice(slices, reason + ", ".join(tests))

    def slices(self, schedule: str) -> list[Slice]:
        """A schedule is stored as `strategy view seconds`, over and over."""
        words = schedule.split()
        return [
            Slice(self.strategies[name], view, float(seconds))
            for name, view, seconds in zip(words[::3], words[1::3], words[2::3], strict=True)
            if name in self.strategies
        ]

    def save(self, path: str) -> None:
        strategies = {name: strategy_record(each) for name, each in sorted(self.strategies.items())}
        content = {"strategies": strategies, "trees": self.trees, "tail": self.tail}
        text = json.dumps(stored.header("portfolio", VERSION) | content, indent=1)
        stored.replace(path, (text + "\n").encode())


def _monomorphic(piece: Slice) -> Slice:
    """Only Vampire reads polymorphic types, and no other encoding does."""
    selection, *encodings = piece.view.split("+")
    if "+mono" in piece.view or (piece.strategy.prover == "vampire" and not encodings):
        return piece
    return piece._replace(view="+".join([selection, "mono", *encodings]))


def count_within(schedule: Sequence[Slice], seconds: float) -> int:
    """How many slices start within `seconds` on one core."""
    held: dict[tuple[str, str], float] = {}
    for count, (strategy, view, until) in enumerate(schedule):
        if seconds <= 0:
            return count
        seconds -= until - held.get((strategy.name, view), 0)
        held[strategy.name, view] = until
    return len(schedule)


def spell(schedule: list[Slice]) -> str:
    return " ".join(f"{piece.strategy.name} {piece.view} {piece.seconds:.3g}" for piece in schedule)


def strategy_record(strategy: Strategy) -> dict[str, Any]:
    return {
        "prover": strategy.prover,
        "options": " ".join(strategy.options),
        "complete": strategy.complete,
    }


def read_strategy(name: str, record: Mapping[str, Any]) -> Strategy:
    if record["prover"] not in ADAPTERS:
        raise ValueError(f"there is no prover {record['prover']!r}")
    return Strategy(
        name, record["prover"], tuple(record["options"].split()), record["complete"] is True
    )


def load(path: str | None = None) -> Portfolio:
    """The portfolio in a file, or the shipped one. A file is read again when it changes."""
    path = path or DEFAULT
    try:
        status = os.stat(path)
        return _load(path, (status.st_ino, status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise stored.BadFile(f"cannot read the portfolio {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise stored.BadFile(f"the portfolio {path} is damaged: {error!r}") from None


@lru_cache(maxsize=8)
def _load(path: str, _stamp: object) -> Portfolio:
    with open(path, "rb") as file:
        content = stored.parse_json(file.read())
    stored.require(content, "portfolio", VERSION, path)
    strategies = [read_strategy(name, record) for name, record in content["strategies"].items()]
    portfolio = Portfolio(
        {each.name: each for each in strategies if not is_barred(each)},
        content["trees"],
        content["tail"],
    )
    if path != DEFAULT:  # ours is checked by the tests, not on the way to each answer
        validate(portfolio, content["strategies"].keys())
    return portfolio


def validate(portfolio: Portfolio, names: Collection[str]) -> None:
    nodes = [{"problems": 0, "schedule": portfolio.tail}, *portfolio.trees.values()]
    if len(nodes) == 1:
        raise ValueError("it has no tree")
    while nodes:
        if "feature" in (node := nodes.pop()):
            if not isinstance(node["feature"], str) or not isinstance(
                node["threshold"], int | float
            ):
                raise ValueError("a test needs a feature and a number")
            nodes += [node["below"], node["above"]]
        elif unknown := set(node["schedule"].split()[::3]) - set(names):
            raise ValueError(f"there is no strategy {min(unknown)}")
        elif node["problems"] < 0 or not all(
            s.seconds > 0 for s in portfolio.slices(node["schedule"])
        ):
            raise ValueError("counts and times must be positive")


def _fit(used: set[str], installed: set[str]) -> tuple[int, int]:
    return len(used & installed), -len(used - installed)
