"""How cores are shared: by priority, then evenly between clients, then to the least served."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from enum import IntEnum
from typing import Protocol, TypeVar

QUANTUM = 0.05  # seconds; differences in service below this cause no switch


class Priority(IntEnum):
    INTERACTIVE = 0
    BATCH = 1


class Claim(Protocol):
    """A request that wants cores."""

    client: Hashable
    priority: Priority
    served: float  # core-seconds so far

    def can_use(self, cores: int) -> bool: ...


C = TypeVar("C", bound=Claim)


def share(
    cores: int, claims: Iterable[C], served: Mapping[Hashable, float], held: Iterable[C] = ()
) -> Counter[C]:
    """Hand out cores one at a time. Claims come oldest first; those in `held` keep one."""
    granted = Counter(held)
    by_client = Counter(claim.client for claim in granted)
    hungry = list(claims)

    def rank(claim: C) -> tuple[float, ...]:
        client = by_client[claim.client], served[claim.client] // QUANTUM
        return claim.priority, *client, granted[claim], claim.served // QUANTUM

    for _ in range(cores - granted.total()):
        hungry.sort(key=rank)
        while hungry and not hungry[0].can_use(granted[hungry[0]] + 1):
            del hungry[0]
        if not hungry:
            break
        granted[hungry[0]] += 1
        by_client[hungry[0].client] += 1
    return granted
