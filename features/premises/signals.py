"""The likeliest premises of a query, each described by numbers that no name affects."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, best, owners
from .library import Query
from .neighbours import Links, Recollection

CANDIDATES = 640
MEMORY_COLUMNS = 9  # the last ones; all -1 without a memory
_ROUNDS = (8, 32, 96)  # premises that lend relevance to their symbols
_RECENT = 48


class Candidates(NamedTuple):
    positions: Ints
    signals: Floats  # a row for each


class _Incidence:
    """Which words occur in which premises. Words are numbered as they first appear."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        words = list(chain.from_iterable(rows))
        self.numbers = {word: i for i, word in enumerate(dict.fromkeys(words))}
        self.words = np.fromiter(map(self.numbers.__getitem__, words), np.intp, len(words))
        self.counts = np.fromiter(map(len, rows), np.intp, len(rows))
        self.rows = owners(self.counts)
        self.frequency = np.bincount(self.words)
        self.rarity = np.log((len(rows) + 1) / self.frequency)
        self.weights, self.rarest = self.sums(self.rarity), self.maxima(self.rarity)

    def marks(self, words: Sequence[str]) -> Floats:
        marked = np.zeros(len(self.numbers))
        marked[[self.numbers[word] for word in words if word in self.numbers]] = 1
        return marked

    def sums(self, of_words: Floats) -> Floats:
        return _totals(self.rows, of_words[self.words], len(self.counts))

    def maxima(self, of_words: Floats) -> Floats:
        return _maxima(self.rows, of_words[self.words], len(self.counts))

    def lend(self, of_rows: Floats) -> Floats:
        """For each word, the highest value of a premise that has it."""
        return _maxima(self.words, of_rows[self.rows], len(self.numbers))

    def cover(self, relevance: Floats) -> Floats:
        return self.sums(relevance * self.rarity) / (self.weights + 0.2)


def candidates(query: Query, recalled: Recollection | None) -> Candidates:
    library, size = query.library, len(query.library)
    if "symbols" not in library.derived:
        library.derived["symbols"] = _Incidence([each.symbols for each in library.sketches])
    whole: _Incidence = library.derived["symbols"]
    goal = query.goal.symbols
    relevance = whole.marks(goal)
    covers = [whole.cover(relevance)]
    for count in _ROUNDS:
        lent, top = np.zeros(size), best(covers[-1], count)
        lent[top] = 0.8 * covers[-1][top]
        relevance = np.maximum(relevance, whole.lend(lent))
        covers.append(whole.cover(relevance))
    trigger = whole.maxima(whole.marks(goal) * whole.rarity) / (whole.rarest + 0.01)
    promise = covers[0] + covers[-1] + 0.5 * trigger
    promise[-_RECENT:] += 0.5
    if recalled:
        promise += 1.0 * (recalled.votes > 0)
    chosen = best(promise, CANDIDATES)

    sketches = [library.sketches[position] for position in chosen.tolist()]
    near = _Incidence([each.symbols for each in sketches])
    numbers = np.array([whole.numbers[word] for word in near.numbers], np.intp)
    rarity, wanted = whole.rarity[numbers], near.marks(goal)
    shared, weights = near.sums(wanted * rarity), whole.weights[chosen]
    cosine = shared / np.sqrt((weights + 0.2) * ((wanted * rarity).sum() + 0.2))
    # A symbol's first premise is often its definition.
    births = size - _maxima(whole.words, size - whole.rows.astype(float), len(whole.numbers))
    births = births[numbers]
    defining = (near.maxima(births) == chosen) * (trigger[chosen] > 0.9)
    unfolded = np.maximum(wanted, near.lend(defining.astype(float)))
    triggered = np.maximum(wanted, near.lend((trigger[chosen] > 0.9) / (1 + near.counts / 4)))
    patterns = _Incidence([each.patterns for each in sketches])
    sought = patterns.marks(query.goal.patterns)
    matched = patterns.sums(sought * patterns.rarity)
    likeness = matched / np.sqrt((patterns.weights + 1) * ((sought * patterns.rarity).sum() + 1))
    lent = np.zeros(len(chosen))
    lent[best(likeness + cosine, 12)] = 0.6
    ranked = [cosine, likeness, covers[0][chosen], covers[2][chosen], patterns.cover(sought)]
    ranked += [patterns.cover(np.maximum(sought, patterns.lend(lent)))]
    columns = [
        *ranked,
        *(np.searchsorted(np.sort(-each), -each) for each in ranked),
        covers[1][chosen],
        covers[3][chosen],
        trigger[chosen],
        near.maxima(relevance[numbers] * rarity) / (whole.rarest[chosen] + 0.01),
        near.maxima(1 - relevance[numbers]),
        near.sums(1 - wanted),
        near.sums((1 - unfolded) * rarity),
        near.sums(triggered * rarity) / (weights + 0.2),
        near.maxima((1 - wanted) * rarity),
        near.maxima(wanted / whole.frequency[numbers]),
        near.maxima(wanted / near.frequency),
        near.sums(wanted * rarity**2) / ((wanted * rarity**2).sum() + 0.1),
        patterns.maxima(sought / patterns.frequency),
        patterns.sums(1 - sought),
        chosen - near.maxima(births),
        near.maxima(births) - (wanted * births).max(initial=0),
        whole.rarest[chosen],
        near.counts,
        np.array([each.size for each in sketches]),
        np.array(["=" in each.symbols for each in sketches]),
        size - chosen,
        chosen / size,
        np.full(len(chosen), size),
        np.full(len(chosen), len(goal)),
    ]
    if recalled:
        columns += _from_memory(recalled, chosen, likeness + cosine)
    else:
        columns += [np.full(len(chosen), -1.0)] * MEMORY_COLUMNS
    return Candidates(chosen, np.array(columns, np.float32).T)


def _from_memory(recalled: Recollection, chosen: Ints, alike: Floats) -> list[Floats]:
    count, proofs = len(chosen), len(recalled.sizes)
    places = np.full(len(recalled.votes), -1)
    places[chosen] = np.arange(count)

    def among(links: Links) -> Links:
        kept = places[links.premises] >= 0
        return Links(places[links.premises[kept]], links.proofs[kept])

    used, proved = among(recalled.used), among(recalled.proved)
    similarity, votes = recalled.similarity[used.proofs], recalled.votes[chosen]
    uses = _totals(used.premises, recalled.shares[used.proofs], count)
    # Proofs whose premises resemble the goal speak for their other premises.
    company = _totals(used.proofs, alike[used.premises] ** 2, proofs) / (recalled.sizes + 1)
    return [
        votes,
        votes / (votes.max() + 1e-9),
        np.searchsorted(np.sort(-votes), -votes).astype(float),
        uses,
        _maxima(used.premises, similarity, count),
        _totals(used.premises, similarity, count) / (uses + 1),
        _totals(used.premises, company[used.proofs], count),
        _maxima(used.premises, used.proofs + 1.0, count) / proofs,
        np.full(count, np.mean(uses > 0)),
    ]


def _totals(groups: Ints, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(float)


def _maxima(groups: Ints, values: Floats, count: int) -> Floats:
    highest = np.zeros(count)
    np.maximum.at(highest, groups, values)
    return highest
