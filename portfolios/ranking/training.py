"""Train both rankers, and measure them on proofs that they have not seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .boosting import boost
from .descent import descend
from .examples import SIZES, Example, need
from .network import Network
from .trees import Forest

MIN_EXAMPLES = 20
_EPOCHS = 2


class Rankers(NamedTuple):
    forest: Forest
    network: Network | None


class Recall(NamedTuple):
    remembers: bool
    selector: str
    proofs: int
    shares: list[float]  # of proofs with all their premises kept, at each of `SIZES`


def held_out(example: Example) -> bool:
    return example.lot % 4 == 0


def train(examples: Sequence[Example], with_network: bool, start: Network | None = None) -> Rankers:
    """A network that has learned from most of the examples needs only one more pass."""
    forest = boost(examples)
    if not with_network:
        return Rankers(forest, None)
    halves = [[each for each in examples if each.lot // 4 % 2 == half] for half in (0, 1)]
    others = [boost(half) if half else forest for half in reversed(halves)]
    scored = [(each, other) for half, other in zip(halves, others, strict=True) for each in half]
    return Rankers(forest, descend(scored, 1 if start else _EPOCHS, start))


def recall(rankers: Rankers, examples: Sequence[Example]) -> Iterator[Recall]:
    forest, network = rankers
    needs = defaultdict(list)
    for each in examples:
        found = each.needs | {"gbm": need(forest.rank(each.signals), each.used)}
        if network:
            ranking = network.rank(forest, each.signals, each.premises, each.goal)
            found["gnn"] = need(ranking, each.used)
        for selector, count in found.items():
            needs[each.remembers, selector].append(count)
    for (remembers, selector), counts in needs.items():
        shares = [sum(count <= size for count in counts) / len(counts) for size in SIZES]
        yield Recall(remembers, selector, len(counts), shares)
