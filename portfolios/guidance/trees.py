"""Boosted trees that tell the given clauses of a proof from the idle ones."""

import io
import re
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

MAX_TEXT = 200 * 2**20  # characters of examples in one training; of more, a sample is taken
_MAX_POSITIVE = 256  # from one proof
_NEGATIVES = 6  # for each positive one
_VECTOR = re.compile(r"^#SEL# (\+1|-0) (.*)$", re.MULTILINE)


class Shape(NamedTuple):
    trees: int
    depth: int


def examples(output: str) -> str:
    """The fork's vectors of one search's given clauses, as lines of LIBSVM's format."""
    vectors: dict[str, dict[str, None]] = {"+1": {}, "-0": {}}
    for match in _VECTOR.finditer(output):
        vectors[match[1]][match[2]] = None
    positive = list(vectors["+1"])[:_MAX_POSITIVE]
    negative = [each for each in vectors["-0"] if each not in vectors["+1"]]
    negative = Random(0).sample(negative, min(len(negative), _NEGATIVES * len(positive)))
    return "".join([*(f"1 {each}\n" for each in positive), *(f"0 {each}\n" for each in negative)])


def train(size: int, texts: Iterable[str], shape: Shape, threads: int) -> str | None:
    """From `examples` of `size` characters in all. None unless both kinds are among them."""
    import lightgbm
    import numpy as np
    from sklearn.datasets import load_svmlight_file

    random, share, sample = Random(0), MAX_TEXT / max(size, 1), io.BytesIO()
    for text in texts:
        kept = [line for line in text.splitlines(keepends=True) if random.random() < share]
        sample.write("".join(kept).encode())
    sample.seek(0)
    # The fork ends each vector with its last feature, so the width is the one that it expects.
    vectors, labels = load_svmlight_file(sample, dtype=np.float32, zero_based=True)
    sample.close()
    if len(set(labels)) < 2:
        return None
    settings = {
        "objective": "binary",
        "is_unbalance": True,
        "learning_rate": 0.2,
        "max_depth": shape.depth,
        "num_leaves": min(2**shape.depth, 8 * shape.depth),
        "min_data_in_leaf": int(np.clip(len(labels) // 100, 1, 20)),
        "max_bin": 63,
        "bin_construct_sample_cnt": 50_000,
        "force_row_wise": True,
        "num_threads": threads,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(vectors, labels), shape.trees)
    return str(booster.model_to_string())
