"""Match the symbols that E introduced in one problem with those that it introduces in another.

E numbers them as it goes, so their names mean nothing. Those of the same formula are the same.
Those of different goals are paired by the places in which they stand.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..premises.sketch import Sketch
from .lessons import SYMBOL, Origin

_MAX_PAIRED = 64  # symbols of a goal


class Skolems:
    """The symbols that E introduces in the problem to be proved."""

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._by_content = dict(_by_content(origins))
        self.of_goal = _places(origins)
        self.names = [name for origin in origins for name in origin.symbols]

    def matching(self, origins: Sequence[Origin]) -> dict[str, str]:
        """For the symbols of an earlier proof, ours. No two get the same."""
        ours = self._by_content
        taken = {ours[key]: name for key, name in _by_content(origins) if key in ours}
        pairs = [
            (-len(there & here) / len(there | here), i, j, old, new)
            for i, (old, there) in enumerate(_places(origins).items())
            for j, (new, here) in enumerate(self.of_goal.items())
            if there & here and arity(old) == arity(new)
        ]
        for *_, old, new in sorted(pairs):
            if new not in taken and old not in taken.values():
                taken[new] = old
        return {old: new for new, old in taken.items()}


def arity(name: str) -> str:
    return name.rpartition("_")[2]


def _by_content(origins: Sequence[Origin]) -> Iterator[tuple[tuple[int, int], str]]:
    for origin in origins:
        numbers: dict[str, str] = {name: f"zq{i}" for i, name in enumerate(origin.symbols)}
        text = SYMBOL.sub(lambda m, n=numbers: n.get(m[0], m[0]), origin.formula)  # type: ignore[misc]
        fingerprint = Sketch(text).fingerprint
        for place, name in enumerate(origin.symbols):
            yield (fingerprint, place), name


def _places(origins: Sequence[Origin]) -> dict[str, set[tuple[str, int]]]:
    """For each symbol of the goal: the symbols before it in an atom, each with its distance."""
    places: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for origin in origins:
        new = set(origin.symbols[:_MAX_PAIRED])
        for atom in Sketch(origin.formula).atoms() if origin.is_goal else ():
            for at, word in enumerate(atom):
                if word in new:
                    before = {0, max(at - 1, 0), max(at - 2, 0)}
                    places[word] |= {("_" if atom[i] in new else atom[i], at - i) for i in before}
    return dict(list(places.items())[:_MAX_PAIRED])
