"""What a learned ranker knows of a premise: how it relates to the goal and to earlier proofs.

No signal depends on what a symbol or formula is called, so a model carries over to any library.
"""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np

from .arrays import Floats, Ints, best, owners
from .library import Library, Query
from .neighbours import Recollection
from .sine import sine
from .sketch import Sketch

CANDIDATES = 640  # premises that a model is asked about
SIGNALS = 40  # of each
_SLOTS = 2**18
_SINE_DEPTH = 192
_FEEDBACK = (8, 48)  # how many leading premises lend their words to the goal
_RECENT = 40  # proofs
_MEMORY_SIGNALS = 10


class Signals(NamedTuple):
    candidates: Ints  # positions in the library, the most promising first
    values: Floats  # a row for each


class _Words:
    """The symbols, or the patterns, of every premise: hashed, and weighed by rarity."""

    def __init__(self, packed: list[bytes]) -> None:
        self.counts = np.fromiter(map(len, packed), np.intp, len(packed)) // 4
        self.starts = np.cumsum(self.counts) - self.counts
        self.words = np.frombuffer(b"".join(packed), np.uint32).astype(np.intp)
        self.owners = owners(self.counts)
        self.frequency = np.bincount(self.words, minlength=_SLOTS)
        self.weights = self.rarity(self.words)
        self.totals = self.sums(self.weights) + 0.2

    def rarity(self, words: Ints) -> Floats:
        return np.log((len(self.counts) + 1) / np.maximum(self.frequency[words], 1))

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def maxima(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def relevance(self, goal: Ints, lenders: Ints | None = None) -> Floats:
        """Of each word of each premise: 1 in the goal, less if only in the lending premises."""
        table = np.zeros(_SLOTS, np.float32)
        if lenders is not None:
            lends = np.zeros(len(self.counts), bool)
            lends[lenders] = True
            lent, times = np.unique(self.words[lends[self.owners]], return_counts=True)
            table[lent] = times / (times + 1)
        table[goal] = 1
        return table[self.words]


def signals(query: Query, recalled: Recollection | None) -> Signals:
    library, size = query.library, len(query.library)
    goals = [_hashed(query.goal.symbols), _hashed(query.goal.patterns)]
    kinds = list(
        zip(_words(library), [np.frombuffer(each, np.uint32)[1:] for each in goals], strict=True)
    )
    columns: list[Floats | Ints] = []
    promise = np.zeros(size)
    for words, goal in kinds:
        inside = words.relevance(goal)
        matched = words.weights * inside
        shared, outside = words.sums(matched), words.weights - matched
        precision, recall = shared / words.totals, shared / (words.rarity(goal).sum() + 0.2)
        promise += precision + np.sqrt(precision * recall)
        top = np.log(size + 1)
        columns += [precision, recall, words.sums(outside) / top, words.counts - words.sums(inside)]
        columns += [words.maxima(matched) / top, words.maxima(outside) / top, words.counts]
    columns.append(_ranks(promise))
    remembered = _from_memory(recalled, size) if recalled else [np.zeros(size)] * _MEMORY_SIGNALS
    promise += 2 * np.sqrt(remembered[0])
    for count in _FEEDBACK:
        lenders = best(promise, count)
        near = [w.sums(w.weights * w.relevance(goal, lenders)) / w.totals for w, goal in kinds]
        columns += near
        promise += (near[0] + near[1]) / 2
    triggered = np.full(size, 2.0 * _SINE_DEPTH)
    order = list(islice(sine(query), _SINE_DEPTH))
    triggered[order] = np.arange(len(order))
    promise += 8 / (8 + triggered) + 0.1 * np.log1p(remembered[2])
    columns += [triggered, _ranks(promise), np.arange(size, 0, -1.0), np.full(size, size)]
    candidates = best(promise, CANDIDATES)
    shapes = np.array([_summary(library.sketches[at])[2] for at in candidates.tolist()])
    values = np.column_stack([*(column[candidates] for column in columns + remembered), shapes])
    return Signals(candidates, values.astype(np.float32))


def _from_memory(recalled: Recollection, size: int) -> list[Floats]:
    (premises, proofs), proved, similarity, shares, sizes, votes = recalled

    def used(weights: Floats) -> Floats:
        return np.bincount(premises, (weights * shares)[proofs], size).astype(float, copy=False)

    nearest, own = np.zeros(size), np.full(size, -1.0)
    np.maximum.at(nearest, premises, similarity[proofs])
    own[proved.premises] = similarity[proved.proofs]
    scaled = votes / (votes.max() or 1)
    uses = used(np.ones(len(shares)))
    # Proofs that used the favourites vote for the rest of their premises.
    company = used((np.bincount(proofs, scaled[premises], len(shares)) / (sizes + 1)) ** 2)
    return [
        scaled,
        _ranks(votes),
        uses,
        used(similarity) / (uses + 1),
        nearest,
        own,
        company / (company.max() or 1),
        used(np.exp((np.arange(len(shares)) - len(shares)) / _RECENT)),
        np.full(size, similarity.max()),
        np.full(size, np.count_nonzero(uses) / size),
    ]


def _ranks(scores: Floats) -> Floats:
    ranks = np.full(len(scores), float(CANDIDATES))
    leaders = best(scores, min(CANDIDATES, int(np.count_nonzero(scores))))
    ranks[leaders] = np.arange(len(leaders))
    return ranks


def _words(library: Library) -> list[_Words]:
    if "words" not in library.derived:
        summaries = list(map(_summary, library.sketches))
        library.derived["words"] = [
            _Words([s[0] for s in summaries]),
            _Words([s[1] for s in summaries]),
        ]
    return library.derived["words"]  # type: ignore[no-any-return]


@lru_cache(maxsize=2**18)
def _summary(sketch: Sketch) -> tuple[bytes, bytes, tuple[int, ...]]:
    words = sketch.words
    shape = sketch.size, *map(words.count, ("=", "<=>", "=>", "&", "~", "?"))
    return _hashed(sketch.symbols), _hashed(sketch.patterns), shape


def _hashed(words: Iterable[str]) -> bytes:
    """Slot 0 comes first. Every premise has it, so it weighs nothing, and no row is empty."""
    return array("I", [0, *[crc32(word.encode()) % _SLOTS for word in words]]).tobytes()
