"""The premises of a problem, indexed by their symbols, and the goal that they are ranked for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from math import log
from typing import Any, NamedTuple
from zlib import crc32

from ..problem import Problem
from .sketch import Sketch, sketch

FEW_HYPOTHESES = 32
_MAX_FEATURES = 512


class Library:
    """Premises are named by their position here. Each index is built when first needed."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.sketches = list(map(sketch, texts))
        self.derived: dict[str, Any] = {}  # the indices of other modules

    def __len__(self) -> int:
        return len(self.sketches)

    @cached_property
    def postings(self) -> dict[str, list[int]]:
        """The premises in which each symbol occurs."""
        postings = defaultdict(list)
        for position, each in enumerate(self.sketches):
            for symbol in each.symbols:
                postings[symbol].append(position)
        return dict(postings)

    @cached_property
    def rarity(self) -> dict[str, float]:
        """The inverse document frequency of each symbol."""
        return {name: log((len(self) + 1) / len(found)) for name, found in self.postings.items()}

    @cached_property
    def weights(self) -> list[float]:
        """The summed rarity of each premise's symbols."""
        rarity = self.rarity.__getitem__
        return [sum(map(rarity, each.symbols)) for each in self.sketches]

    def fill(self, ranking: Iterable[int], count: int) -> list[int]:
        """The best `count` premises. Those that a ranking leaves out follow in their own order."""
        best = dict.fromkeys(islice(ranking, count))
        rest = (position for position in range(len(self)) if position not in best)
        return [*best, *islice(rest, count - len(best))]


_library = lru_cache(maxsize=4)(Library)


class Goal(NamedTuple):
    """What is to be proved: the conjectures, with the hypotheses if these are few."""

    sketches: list[Sketch]

    @property
    def symbols(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(each.symbols for each in self.sketches)))

    @property
    def patterns(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(each.patterns for each in self.sketches)))

    @property
    def fingerprint(self) -> int:
        """That of a lone conjecture is that of the same formula as an axiom."""
        return (sum(each.fingerprint for each in self.sketches) + 2**63) % 2**64 - 2**63

    @property
    def features(self) -> list[int]:
        """Hashes by which the goals of stored proofs are compared."""
        words = (self.symbols + self.patterns)[:_MAX_FEATURES]
        return sorted({crc32(word.encode()) for word in words})


class Query(NamedTuple):
    library: Library
    indices: list[int]  # of the library's premises, among the problem's statements
    goal: Goal


def few_hypotheses(problem: Problem) -> list[int]:
    """A few hypotheses belong to the goal; many are a library by another name."""
    found = [i for i, each in enumerate(problem.statements) if each.role == "hypothesis"]
    return found if len(found) <= FEW_HYPOTHESES else []


def goal_of(problem: Problem) -> Goal:
    indices = few_hypotheses(problem) + problem.goals
    return Goal([sketch(problem.statements[i].text) for i in indices])


def query(problem: Problem) -> Query:
    statements, indices = problem.statements, problem.premises
    if few_hypotheses(problem):
        indices = [i for i in indices if statements[i].role != "hypothesis"]
    return Query(_library(tuple([statements[i].text for i in indices])), indices, goal_of(problem))
