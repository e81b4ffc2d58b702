"""Turn a proofs file into examples. A proof is seen with no memory, and with the earlier ones."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from proofrace.features.premises.library import query
from proofrace.features.premises.neighbours import Proofs, nearest_neighbours, recollect
from proofrace.features.premises.signals import Signals, signals
from proofrace.features.premises.similarity import similar
from proofrace.features.premises.sine import sine
from proofrace.features.premises.sketch import Sketch

from ..memory.exchange import read_lines, solved_problem
from ..memory.records import proof_of
from ..memory.store import packed
from ..suite import lot_of

MIN_PREMISES = 12  # with fewer there is little to choose
SIZES = (16, 32, 64, 128, 256)  # at which recall is measured


class Example(NamedTuple):
    signals: Signals
    used: list[int]  # positions in the library
    premises: list[Sketch]
    goal: list[Sketch]
    remembers: bool
    lot: int  # a random number that the forms of one theorem share
    needs: dict[str, int]  # of the selectors that are not trained


def read_examples(path: str, errors: list[str]) -> Iterator[Example]:
    """Bad lines are described in `errors`."""
    earlier, seen = Proofs.unpack([]), set()
    for problem, indices in read_lines(path, solved_problem, errors):
        if (key := (problem.digest, *indices)) in seen:
            continue
        seen.add(key)
        asked, wanted = query(problem), set(indices)
        used = [at for at, index in enumerate(asked.indices) if index in wanted]
        library, goal = asked.library, asked.goal.sketches
        if goal and 0 < len(used) < len(library) >= MIN_PREMISES:
            lot = lot_of(problem.source.path, asked.goal.fingerprint)
            rankings = {"sine": sine(asked), "similar": similar(asked)}
            needs = {name: need(library.fill(r, SIZES[-1]), used) for name, r in rankings.items()}
            yield Example(signals(asked, None), used, library.sketches, goal, False, lot, needs)
            if recalled := recollect(asked, earlier):
                voted = library.fill(nearest_neighbours(asked, recalled) or (), SIZES[-1])
                found, needs = signals(asked, recalled), {"knn": need(voted, used)}
                yield Example(found, used, library.sketches, goal, True, lot, needs)
        earlier = earlier.followed_by(Proofs.unpack([packed(proof_of(problem, indices))]))


def need(ranking: Iterable[int], used: list[int]) -> int:
    """How many premises must be kept for the whole proof, or one past the largest size."""
    places = {at: place for place, at in enumerate(islice(ranking, SIZES[-1]))}
    return 1 + max(places.get(at, SIZES[-1]) for at in used)
