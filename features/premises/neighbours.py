"""Nearest neighbours over earlier proofs: similar goals vote for the premises that they used.

A proved goal votes for itself as well, which counts once it comes back as an axiom.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Ints, best, owners, spans
from .library import Library, Query
from .similarity import similar

_NEIGHBOURS = 128
_SHARPNESS = 3
_SELF_VOTE = 1.5
_DEPTH, _DAMPING, _SIMILAR = 256, 6, 1.7  # of the reciprocal rank fusion with `similar`


class Proofs:
    """Earlier proofs, oldest first. Their features and premises lie end to end."""

    def __init__(self, columns: Sequence[Ints]) -> None:
        self._columns = columns
        self.goals, self.features, self.feature_counts, self.premises, self.premise_counts = columns

    def __len__(self) -> int:
        return len(self.goals)

    @classmethod
    def unpack(cls, rows: Sequence[tuple[int, bytes, bytes]]) -> Self:
        """A row is a goal's fingerprint, its features and the fingerprints of its premises."""
        columns = [np.array([row[0] for row in rows], np.int64)]
        for column, kind in ((1, np.dtype("<u4")), (2, np.dtype("<i8"))):
            blobs = [row[column] for row in rows]
            sizes = np.fromiter(map(len, blobs), np.int64, len(rows))  # type: ignore[arg-type]
            if (sizes % kind.itemsize).any():
                raise ValueError("a proof is cut short")
            joined = b"".join(blobs)  # type: ignore[arg-type]
            columns += [np.frombuffer(joined, kind), sizes // kind.itemsize]
        return cls(columns)

    def followed_by(self, later: Proofs) -> Proofs:
        pairs = zip(self._columns, later._columns, strict=True)
        return Proofs([np.concatenate(pair) for pair in pairs])

    def oldest(self, count: int) -> Proofs:
        if count >= len(self):
            return self
        features, premises = self.feature_counts[:count], self.premise_counts[:count]
        columns = self.features[: features.sum()], features, self.premises[: premises.sum()]
        return Proofs([self.goals[:count], *columns, premises])

    @cached_property
    def shares(self) -> Floats:
        """Several proofs of one goal share one vote."""
        _, which, counts = np.unique(self.goals, return_inverse=True, return_counts=True)
        shares: Floats = 1 / counts[which]
        return shares

    @cached_property
    def mentions(self) -> tuple[Ints, Ints]:
        """All fingerprints in order, and where each stands in `goals` followed by `premises`."""
        fingerprints = np.concatenate([self.goals, self.premises])
        order = np.argsort(fingerprints)
        return fingerprints[order], order

    def similarity(self, features: Sequence[int]) -> Floats:
        """Of each proof's goal to a goal with these sorted features, from 0 to 1."""
        if not features:
            return np.zeros(len(self))
        wanted = np.array(features, np.uint32)
        sieve = np.zeros(2**16, bool)
        sieve[wanted & 0xFFFF] = True
        hits = np.flatnonzero(sieve[self.features.astype(np.uint16)])
        which = np.searchsorted(wanted, self.features[hits]) % len(wanted)
        exact = wanted[which] == self.features[hits]
        proofs, which = owners(self.feature_counts)[hits[exact]], which[exact]
        frequency = np.bincount(which, self.shares[proofs], len(wanted))
        weights = np.log((self.shares.sum() + 2) / (frequency + 1)) ** 2
        recall = np.bincount(proofs, weights[which], len(self)) / weights.sum()
        precision = np.bincount(proofs, minlength=len(self)) / np.maximum(self.feature_counts, 1)
        similarity: Floats = np.sqrt(recall * precision)
        return similarity


class Links(NamedTuple):
    """Pairs of a premise, by its position in a library, and a proof."""

    premises: Ints
    proofs: Ints


class Recollection(NamedTuple):
    """What earlier proofs have to do with one query."""

    used: Links  # the proof used the premise
    proved: Links  # the proof is of the premise
    similarity: Floats  # of each proof's goal to ours
    shares: Floats
    sizes: Ints  # of each proof, in premises
    votes: Floats  # for each premise


def recollect(query: Query, proofs: Proofs) -> Recollection | None:
    """None if no proof mentions a premise of this library."""
    fingerprints, positions = _fingerprints(query.library)
    mentioned, places = proofs.mentions
    starts = np.searchsorted(mentioned, fingerprints)
    counts = np.searchsorted(mentioned, fingerprints, "right") - starts
    if not counts.any():
        return None
    premises, places = np.repeat(positions, counts), places[spans(starts, counts)]
    own = places < len(proofs)
    proved = Links(premises[own], places[own])
    used = Links(premises[~own], owners(proofs.premise_counts)[places[~own] - len(proofs)])

    similarity = proofs.similarity(query.goal.features)
    fitting = np.unique(np.concatenate([used.proofs, proved.proofs]))
    nearest = fitting[best(similarity[fitting], _NEIGHBOURS)]
    weights = np.zeros(len(proofs))
    weights[nearest] = similarity[nearest] ** _SHARPNESS * proofs.shares[nearest]
    votes = np.zeros(len(positions))
    votes += np.bincount(used.premises, weights[used.proofs], len(votes))
    votes += _SELF_VOTE * np.bincount(proved.premises, weights[proved.proofs], len(votes))
    return Recollection(used, proved, similarity, proofs.shares, proofs.premise_counts, votes)


def nearest_neighbours(query: Query, recalled: Recollection) -> Iterable[int] | None:
    """Votes know nothing of a premise that is new, so similarity to the goal has a say too."""
    if not (voted := np.count_nonzero(recalled.votes)):
        return None
    scores = np.zeros(len(query.library))
    scores[best(recalled.votes, voted)] = 1 / (_DAMPING + np.arange(voted))
    alike = list(islice(similar(query), _DEPTH))
    scores[alike] += _SIMILAR / (_DAMPING + np.arange(len(alike)))
    ranking: list[int] = best(scores, np.count_nonzero(scores)).tolist()
    return ranking


def _fingerprints(library: Library) -> tuple[Ints, Ints]:
    """The library's fingerprints in order, and their positions."""
    if "fingerprints" not in library.derived:
        fingerprints = np.array([each.fingerprint for each in library.sketches], np.int64)
        order = np.argsort(fingerprints)
        library.derived["fingerprints"] = fingerprints[order], order
    return library.derived["fingerprints"]  # type: ignore[no-any-return]
