"""SInE (Hoder and Voronkov), as a ranking.

A symbol triggers the premises in which it is the rarest, and their symbols trigger more. In
place of a tolerance and a depth limit, each step has a cost, which grows with how much commoner
the trigger is than the premise's rarest symbol. Premises come in order of their cheapest path.
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush

from .library import Library, Query

_TOLERANCE = 2.0  # the cost of a trigger that is e times too common, in steps


def sine(query: Query) -> Iterator[int]:
    library = query.library
    reached: set[str] = set()
    taken: set[int] = set()
    # Each symbol has one entry: its cheapest premise that has not come yet.
    queue: list[tuple[float, int, int, float, Iterator[tuple[float, int]]]] = []

    def advance(order: int, start: float, triggered: Iterator[tuple[float, int]]) -> None:
        for step, position in triggered:
            if position not in taken:
                heappush(queue, (start + step, position, order, start, triggered))
                break

    def reach(symbols: Iterable[str], cost: float) -> None:
        for symbol in symbols:
            if symbol not in reached and symbol in library.postings:
                reached.add(symbol)
                advance(len(reached), cost, iter(_triggered(library, symbol)))

    reach(query.goal.symbols, 0.0)
    while queue:
        cost, position, order, start, triggered = heappop(queue)
        if position not in taken:
            taken.add(position)
            yield position
            reach(library.sketches[position].symbols, cost)
        advance(order, start, triggered)


def _triggered(library: Library, symbol: str) -> list[tuple[float, int]]:
    """The premises of a symbol with the cost of the step to each, cheapest first."""
    if "sine" not in library.derived:
        rarity = library.rarity.__getitem__
        costs = [
            1 + _TOLERANCE * max(map(rarity, each.symbols), default=0) for each in library.sketches
        ]
        library.derived["sine"] = costs, {}
    costs, steps = library.derived["sine"]
    if symbol not in steps:
        credit = _TOLERANCE * library.rarity[symbol]
        positions = sorted(library.postings[symbol], key=costs.__getitem__)
        steps[symbol] = [(costs[position] - credit, position) for position in positions]
    return steps[symbol]  # type: ignore[no-any-return]
