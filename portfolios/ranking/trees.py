"""The gradient-boosted ranker. Its trees are complete, so numpy walks them all level by level."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from proofrace.features.premises.arrays import Floats, Ints, best
from proofrace.features.premises.signals import SIGNALS, Signals


class Forest(NamedTuple):
    """A row per tree. The children of node n are 2n + 1 and, above its threshold, 2n + 2."""

    signal: Ints
    threshold: Floats
    leaf: Floats

    def scores(self, values: Floats) -> Floats:
        """The log odds, less a constant, that each premise is used."""
        trees, inner = self.signal.shape
        roots = np.arange(trees, dtype=np.int32) * inner
        rows = np.arange(len(values), dtype=np.int32)[:, None] * values.shape[1]
        node = np.zeros((len(values), trees), np.int32)
        for _ in range(inner.bit_length()):
            at = roots + node
            node = (
                2 * node + 1 + (values.take(rows + self.signal.take(at)) > self.threshold.take(at))
            )
        scores: Floats = self.leaf.take(node - inner + roots + np.arange(trees)).sum(axis=1)
        return scores

    def rank(self, found: Signals) -> list[int]:
        ranking: list[int] = found.candidates[
            best(self.scores(found.values), len(found.values))
        ].tolist()
        return ranking

    def content(self) -> dict[str, Any]:
        """Thresholds are written in the fewest digits that keep them exact."""
        threshold = self.threshold.astype(np.float32).astype(str).astype(float)
        arrays = self.signal, threshold, self.leaf.astype(float).round(5)
        return {name: each.tolist() for name, each in zip(self._fields, arrays, strict=True)}

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> Self:
        signal = np.array(content["signal"], np.int32)
        trees, inner = signal.shape
        if inner & (inner + 1) or signal.min() < 0 or signal.max() >= SIGNALS:
            raise ValueError("its trees are damaged")
        threshold = np.array(content["threshold"], np.float32).reshape(trees, inner)
        return cls(
            signal, threshold, np.array(content["leaf"], np.float32).reshape(trees, inner + 1)
        )
