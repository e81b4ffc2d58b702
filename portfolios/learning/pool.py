"""The strategies and views that collection chooses from."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from proofrace.scheduler.records import Strategy

from .. import stored
from ..barred import is_barred
from ..portfolio import read_strategy

VERSION = 1
DEFAULT = os.path.join(stored.DATA, "pool.json")
INVENTED = "i-"  # begins the name of every candidate that invention tries

# Kinds of input. A problem is of kind `models` when it is known to have one.
FIRST_ORDER, HIGHER_ORDER, ARITHMETIC, MODELS = (
    "first-order",
    "higher-order",
    "arithmetic",
    "models",
)


class Candidate(NamedTuple):
    strategy: Strategy
    kinds: list[str]  # of the input that it is meant for
    prior: float  # its promise before any run; 1 is ordinary


class View(NamedTuple):
    name: str
    kinds: list[str]  # of the problems that it is meant for
    gives: str | None = None  # the kind of input that it makes, if that is another
    prior: float = 1.0
    provers: list[str] | None = None
    when: Mapping[str, float] = {}  # features, each with the least value at which it applies


class StrategyPool(NamedTuple):
    candidates: list[Candidate]
    views: list[View]
    tail: str  # the slices for problems unlike any seen


def load(path: str | None = None) -> StrategyPool:
    path = path or DEFAULT
    try:
        with open(path, "rb") as file:
            content = stored.parse_json(file.read())
        stored.require(content, "pool", VERSION, path)
        candidates = [
            Candidate(read_strategy(name, record), record["kinds"].split(), float(record["prior"]))
            for name, record in content["strategies"].items()
        ]
        views = [
            View(name, **record | {"kinds": record["kinds"].split()})
            for name, record in content["views"].items()
        ]
        tail = " ".join(content["tail"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise stored.BadFile(f"the pool {path} is damaged: {error!r}") from None
    return StrategyPool([each for each in candidates if not is_barred(each.strategy)], views, tail)


def kind_of(features: Mapping[str, float], status: str = "") -> str:
    if features["higher_order"]:
        return HIGHER_ORDER
    if features["arithmetic"]:
        return ARITHMETIC
    return MODELS if status.endswith("Satisfiable") else FIRST_ORDER
