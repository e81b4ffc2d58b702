"""A graph network over formulas, their atoms and their symbols. No node has a name.

Atoms that differ only in their variables are one node, so messages pass between the formulas that
share them. The network corrects the scores of another ranker.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .signals import SIGNALS
from .sketch import Sketch

PREMISES = 192  # of the other ranker's best, that are ranked again
_WIDTH, _LAYERS = 24, 2
_MAX_GOALS, _MAX_ATOMS, _MAX_WORDS = 16, 24, 16  # atoms of a formula, and words of an atom
_INPUTS = {"formula": SIGNALS + 4, "atom": 6, "symbol": 3}
_EDGES = {
    "conclusion": ("formula", "atom"),  # a formula's last atom
    "condition": ("formula", "atom"),
    "head": ("atom", "symbol"),
    "argument": ("atom", "symbol"),
}


class Graph(NamedTuple):
    nodes: dict[str, Floats]  # a row for each node of a kind; the premises are the first formulas
    edges: dict[str, Ints]  # the upper ends, and the lower ends
    scores: Floats  # of the premises


def graph(
    premises: Sequence[Sketch], values: Floats, scores: Floats, goal: Sequence[Sketch]
) -> Graph:
    """`values` and `scores` are the premises' signals, and what the other ranker made of them."""
    formulas = [*premises, *goal[-_MAX_GOALS:]]
    atoms: dict[tuple[str, ...], int] = {}
    symbols: dict[str, int] = {}
    ends: dict[str, list[int]] = {name: [] for name in _EDGES}
    for row, formula in enumerate(formulas):
        for place, atom in enumerate(_atoms(formula)):
            ends["condition" if place else "conclusion"] += row, atoms.setdefault(atom, len(atoms))
    for atom, row in atoms.items():
        for place, word in enumerate(atom):
            if word != "_":
                ends["argument" if place else "head"] += row, symbols.setdefault(word, len(symbols))
    edges: dict[str, Ints] = {
        name: np.array(pairs, np.int32).reshape(-1, 2).T for name, pairs in ends.items()
    }

    described = np.zeros((len(formulas), _INPUTS["formula"]))
    lead = scores - scores.max()
    squashed = np.sign(values) * np.log1p(np.abs(values)) / 2
    described[: len(premises), 1:] = np.column_stack([scores / 4, lead / 4, np.exp(lead), squashed])
    described[len(premises) :, 0] = 4
    upper, lower = np.hstack([edges["conclusion"], edges["condition"]])
    atom_rows = _usage(lower, upper >= len(premises), len(atoms))
    upper, lower = np.hstack([edges["head"], edges["argument"]])
    symbol_rows = _usage(lower, atom_rows[upper, 0] > 0, len(symbols))
    forms = np.reshape([(len(a) / 8, a.count("_") / 4, "_" not in a) for a in atoms], (-1, 3))
    rows = {"formula": described, "atom": np.hstack([atom_rows, forms]), "symbol": symbol_rows}
    nodes: dict[str, Floats] = {kind: each.astype(np.float32) for kind, each in rows.items()}
    return Graph(nodes, edges, scores.astype(np.float32))


def shapes() -> dict[str, tuple[int, int]]:
    """Of the weights."""
    found = {f"{kind} in": (count, _WIDTH) for kind, count in _INPUTS.items()}
    found |= {f"{kind} bias": (1, _WIDTH) for kind in _INPUTS}
    for layer in range(_LAYERS):
        for name in _EDGES:
            found[f"{name} down {layer}"] = found[f"{name} up {layer}"] = _WIDTH, _WIDTH
    return found | {"mix": (_WIDTH, _WIDTH), "out": (_WIDTH, 1)}


def forward(
    weights: Mapping[str, Any], given: Graph, array: Callable[[Floats], Any] = np.asarray
) -> Any:
    """The premises' new scores. `array` makes the kind of array that the weights are.

    Each layer sends messages down from formulas to symbols, and up again.
    """
    state = {
        kind: (array(rows) @ weights[f"{kind} in"] + weights[f"{kind} bias"]).clip(min=0)
        for kind, rows in given.nodes.items()
    }
    steps: list[Any] = [
        (name, "down", *kinds, *given.edges[name]) for name, kinds in _EDGES.items()
    ]
    steps += [(name, "up", b, a, lower, upper) for name, _, a, b, upper, lower in steps[::-1]]
    means = [array(_mean(i, j, len(state[a]), len(state[b]))) for _, _, a, b, i, j in steps]
    for layer in range(_LAYERS):
        for (name, way, source, target, _, _), mean in zip(steps, means, strict=True):
            message = mean @ state[source] @ weights[f"{name} {way} {layer}"]
            state[target] = (state[target] + message).clip(min=0)
    mixed = (state["formula"][: len(given.scores)] @ weights["mix"]).clip(min=0)
    return array(given.scores) + (mixed @ weights["out"])[:, 0]


def _mean(sources: Ints, targets: Ints, width: int, height: int) -> Floats:
    """The matrix that gives each target about the mean of its sources."""
    matrix = np.zeros((height, width), np.float32)
    matrix[targets, sources] = 1 / (np.bincount(targets)[targets] + 0.5)
    return matrix


def _usage(nodes: Ints, by_goal: Any, count: int) -> Floats:
    """For each node: whether the goal has it, and how common it is."""
    uses, wanted = np.bincount(nodes, minlength=count), np.bincount(nodes, by_goal, count) > 0
    return np.column_stack([2.0 * wanted, np.log1p(uses) / 2, 2 / (uses + 1)])


@lru_cache(maxsize=2**12)
def _atoms(formula: Sketch) -> list[tuple[str, ...]]:
    """The last comes first."""
    return [tuple(atom[:_MAX_WORDS]) for atom in formula.atoms()[: -_MAX_ATOMS - 1 : -1]]
