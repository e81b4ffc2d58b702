"""Similarity to the goal, in rounds as in MePo (Meng and Paulson).

A premise scores by the share of its symbols that are relevant, each weighed by its rarity. At
first only the goal's symbols are; each round's best premises lend theirs some relevance.
"""

from collections.abc import Iterator
from heapq import nlargest
from operator import truediv

from .library import Query

_FIRST_ROUND = 8
_GROWTH = 2
_LENT = 0.8  # of its own score, by a premise to its symbols
_PADDING = 0.2  # added to each premise's weight, so that matching more counts for more


def similar(query: Query) -> Iterator[int]:
    library = query.library
    weights = [weight + _PADDING for weight in library.weights]
    matched = [0.0] * len(library)
    relevance: dict[str, float] = {}
    gained = dict.fromkeys(query.goal.symbols, 1.0)
    size = _FIRST_ROUND
    while True:
        for symbol, value in gained.items():
            gain = (value - relevance.get(symbol, 0)) * library.rarity.get(symbol, 0)
            for position in library.postings.get(symbol, ()):
                matched[position] += gain
        relevance |= gained
        scores = list(map(truediv, matched, weights, strict=True))
        best = nlargest(size, range(len(scores)), key=scores.__getitem__)
        if not (best := [position for position in best if scores[position] > 0]):
            return
        yield from best
        gained = {}
        for position in best:
            matched[position] = float("-inf")
            for symbol in library.sketches[position].symbols:
                if symbol not in relevance:
                    gained.setdefault(symbol, _LENT * scores[position])
        size *= _GROWTH
