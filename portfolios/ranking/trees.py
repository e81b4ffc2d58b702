"""The gradient-boosted ranker. Its trees are complete, so numpy walks them all level by level."""

import json
import os
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from proofrace.features.premises.arrays import Floats, Ints, best
from proofrace.features.premises.signals import Signals

from .. import stored

VERSION = 1
DEFAULT = os.path.join(stored.DATA, "ranker.json")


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

    def save(self, path: str) -> None:
        arrays = {name: np.round(getattr(self, name), 5).tolist() for name in self._fields}
        text = json.dumps(stored.header("ranker", VERSION) | arrays, separators=(",", ":"))
        stored.replace(path, f"{text}\n".encode())


@lru_cache(maxsize=1)
def load(path: str = DEFAULT) -> Forest:
    with open(path, "rb") as file:
        content = json.load(file)
    stored.require(content, "ranker", VERSION, path)
    kinds = zip(Forest._fields, (np.int32, np.float32, np.float32), strict=True)
    return Forest(*(np.array(content[name], kind) for name, kind in kinds))
