"""Ragged arrays, held as their rows end to end with the length of each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def owners(counts: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(counts)), counts)


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges from each start, end to end."""
    shifts: Ints = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return shifts + np.arange(len(shifts))


def best(scores: Floats, count: int | np.integer[Any]) -> Ints:
    """The places of the highest scores, highest first; of equal ones, the earliest."""
    places = np.arange(len(scores))
    if 0 < count < len(scores) // 2:
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")[:count]]
