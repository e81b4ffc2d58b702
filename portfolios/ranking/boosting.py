"""Train the gradient-boosted ranker on known proofs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from .examples import Example
from .trees import Forest

_TREES, _DEPTH = 140, 6
_LEADERS, _THINNING = 96, 4  # past the leaders, one unused premise in so many is learned from


def boost(examples: Iterable[Example]) -> Forest:
    return export(fit(examples))


def fit(examples: Iterable[Example]) -> Any:
    rows, labels, weights = [], [], []
    for (candidates, values), used, *_ in examples:
        places, label = np.arange(len(candidates)), np.isin(candidates, used)
        certain = label | (places < _LEADERS)
        kept = certain | (places % _THINNING == 0)
        rows.append(values[kept])
        labels.append(label[kept])
        # Short proofs are the ones that a slice can find, so they count for more.
        weights.append(np.where(certain, 1, _THINNING)[kept] / np.sqrt(len(used) + 2))
    return HistGradientBoostingClassifier(
        max_iter=_TREES,
        max_depth=_DEPTH,
        max_leaf_nodes=40,
        min_samples_leaf=60,
        l2_regularization=3,
        learning_rate=0.09,
        max_features=0.5,
        early_stopping=False,
        random_state=0,
    ).fit(np.concatenate(rows), np.concatenate(labels), np.concatenate(weights))


def export(model: Any) -> Forest:
    """A leaf above the last level is repeated below itself."""
    inner = 2**_DEPTH - 1
    levels = []
    for [tree] in model._predictors:
        nodes, order = tree.nodes, [0]
        for at in range(inner):
            node = nodes[order[at]]
            order += [order[at]] * 2 if node["is_leaf"] else [node["left"], node["right"]]
        levels.append(nodes[order])
    full = np.stack(levels)
    tests = full[:, :inner]
    # Signals are single floats, so a threshold rounded down to one decides as the exact one does.
    single = tests["num_threshold"].astype(np.float32)
    single = np.where(single > tests["num_threshold"], np.nextafter(single, -np.inf), single)
    return Forest(tests["feature_idx"], single, full[:, inner:]["value"])
