"""A graph network over formulas, their atoms and their symbols. Nodes have no names.

Equal atoms are one node, so messages pass between the formulas that share them. The network
corrects the scores of another ranker. `forward` runs on numpy's arrays and on torch's tensors.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats
from .sketch import Sketch

PREMISES = 128  # how many are ranked again
WIDTH, LAYERS = 16, 3
_MAX_GOALS, _MAX_ATOMS, _MAX_WORDS = 16, 16, 16  # atoms of a formula, and words of an atom
_INPUTS = {"formula": 5, "atom": 3, "symbol": 1}
_EDGES = {
    "conclusion": ("formula", "atom"),
    "condition": ("formula", "atom"),
    "head": ("atom", "symbol"),
    "argument": ("atom", "symbol"),
}


class Graph(NamedTuple):
    nodes: dict[str, Any]  # a row for each node of a kind; the premises are the first formulas
    edges: dict[str, Any]  # a dense incidence matrix for each kind
    scores: Any


def graph(premises: Sequence[Sketch], scores: Floats, goal: Sequence[Sketch]) -> Graph:
    formulas = [*premises, *goal[-_MAX_GOALS:]]
    atoms: dict[tuple[str, ...], int] = {}
    symbols: dict[str, int] = {}
    pairs: dict[str, list[tuple[int, int]]] = {name: [] for name in _EDGES}
    for row, formula in enumerate(formulas):
        for place, words in enumerate(formula.atoms()[: -_MAX_ATOMS - 1 : -1]):
            number = atoms.setdefault(tuple(words[:_MAX_WORDS]), len(atoms))
            pairs["condition" if place else "conclusion"].append((row, number))
    for atom, row in atoms.items():
        for place, word in enumerate(atom):
            if word != "_":
                number = symbols.setdefault(word, len(symbols))
                pairs["argument" if place else "head"].append((row, number))
    chances = (1 / (1 + np.exp(-scores))).tolist()
    rows = {
        "formula": [
            [0, score / 4, chance, np.log1p(each.size) / 4, "=" in each.symbols]
            for each, score, chance in zip(premises, scores.tolist(), chances, strict=True)
        ]
        + [[3, 1, 3, np.log1p(each.size) / 4, "=" in each.symbols] for each in goal[-_MAX_GOALS:]],
        "atom": [[len(atom) / 8, atom.count("_") / 4, "_" not in atom] for atom in atoms],
        "symbol": [[1]] * len(symbols),
    }
    nodes = {kind: np.array(rows[kind], np.float32).reshape(-1, n) for kind, n in _INPUTS.items()}
    edges = {}
    for name, (upper, lower) in _EDGES.items():
        edges[name] = np.zeros((len(nodes[upper]), len(nodes[lower])), np.float32)
        edges[name][tuple(np.array(pairs[name], np.intp).reshape(-1, 2).T)] = 1
    return Graph(nodes, edges, scores.astype(np.float32))


def shapes() -> dict[str, tuple[int, int]]:
    """Of the weights."""
    found = {f"{kind} in": (count, WIDTH) for kind, count in _INPUTS.items()}
    for layer in range(LAYERS):
        for name in _EDGES:
            found[f"{name} down {layer}"] = found[f"{name} up {layer}"] = WIDTH, WIDTH
    found |= {f"{kind} bias": (1, WIDTH) for kind in _INPUTS}
    return found | {"out": (WIDTH, 1)}


def forward(weights: Mapping[str, Any], given: Graph) -> Any:
    """Each layer sends messages down from formulas to symbols, and up again."""
    state = {
        kind: (rows @ weights[f"{kind} in"] + weights[f"{kind} bias"]).clip(min=0)
        for kind, rows in given.nodes.items()
    }
    steps = []
    for name, (upper, lower) in _EDGES.items():
        steps.append((f"{name} down", upper, lower, given.edges[name].T))
    for name, (upper, lower) in reversed(_EDGES.items()):
        steps.append((f"{name} up", lower, upper, given.edges[name]))
    means = [edges / (edges.sum(1)[:, None] + 0.5) for *_, edges in steps]
    for layer in range(LAYERS):
        for (name, source, target, _), mean in zip(steps, means, strict=True):
            message = mean @ state[source] @ weights[f"{name} {layer}"]
            state[target] = (state[target] + message).clip(min=0)
    return given.scores + (state["formula"][: len(given.scores)] @ weights["out"])[:, 0]
