"""The graph network as a ranker: it reorders the best premises of the boosted trees."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from proofrace.features.premises import graph
from proofrace.features.premises.arrays import Floats, Ints, best
from proofrace.features.premises.signals import Signals
from proofrace.features.premises.sketch import Sketch

from .trees import Forest


class Network(NamedTuple):
    weights: dict[str, Floats]

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> Self:
        sizes = graph.shapes().items()
        return cls({name: np.array(content[name], np.float32).reshape(n) for name, n in sizes})

    def content(self) -> dict[str, Any]:
        return {name: each.astype(float).round(4).tolist() for name, each in self.weights.items()}

    def rank(
        self, forest: Forest, found: Signals, premises: Sequence[Sketch], goal: Sequence[Sketch]
    ) -> list[int]:
        order, given = graph_of(forest, found, premises, goal)
        count = len(given.scores)
        order[:count] = order[best(graph.forward(self.weights, given), count)]
        ranking: list[int] = order.tolist()
        return ranking


def graph_of(
    forest: Forest, found: Signals, premises: Sequence[Sketch], goal: Sequence[Sketch]
) -> tuple[Ints, graph.Graph]:
    """The trees' ranking, and the graph of its first premises."""
    scores = forest.scores(found.values)
    order = best(scores, len(scores))
    top = order[: graph.PREMISES]
    sketches = [premises[at] for at in found.candidates[top].tolist()]
    return found.candidates[order], graph.graph(sketches, found.values[top], scores[top], goal)
