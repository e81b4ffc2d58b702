"""How cores are shared: by priority, then evenly between clients, then by turns.

Half the cores go first to requests that have hardly run, so those start at once; the other half
sees to it that a stream of them starves nobody. There is no clock here.
"""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import IntEnum
from heapq import heapify, heappop, heapreplace
from itertools import count
from typing import Protocol

QUANTUM = 0.05  # seconds; the length of a turn
FRESH = 2 * QUANTUM  # a request is fresh until it has had this


class Priority(IntEnum):
    INTERACTIVE = 0
    BATCH = 1


class Claim(Protocol):
    """A request that wants cores."""

    client: Hashable
    priority: Priority
    served: float  # core-seconds so far

    def can_use(self, cores: int) -> bool: ...


class _Queue[C: Claim]:
    """One client's claims of one priority, in the order that they are due.

    A new claim is due at once, and one that has had its turn two rounds later. So new ones go
    first, yet a stream of them leaves each of the others about half of an even share.
    """

    def __init__(self, serial: int) -> None:
        self.entries: list[tuple[float, int, C]] = []
        self.clock = 0.0  # core-seconds had, per claim
        self.serial = serial  # its place in the line of clients
        self.turn = 0.0  # core-seconds had since it took that place
        self.rush = 0.0  # core-seconds that its fresh claims have lately had, beyond an even share

    def offers(self, granted: Mapping[C, int]) -> Iterator[C]:
        """The claim to get each next core: all get a first before any gets a second."""
        claims: Iterable[C] = (claim for _, _, claim in self.entries)
        for cores in count(1):
            hungry = []
            for claim in claims:
                if granted[claim] >= cores:
                    hungry.append(claim)
                elif claim.can_use(cores):
                    hungry.append(claim)
                    yield claim
            if not (claims := hungry):
                return


class Shares[C: Claim]:
    """Its work grows with the clients and the cores, not with the claims that wait."""

    def __init__(self) -> None:
        self._queues: dict[tuple[Priority, Hashable], _Queue[C]] = {}
        self._places: dict[C, tuple[float, int]] = {}
        self._serials = count()
        self._elapsed = 0.0

    def add(self, claim: C) -> None:
        if (key := (claim.priority, claim.client)) not in self._queues:
            self._queues[key] = _Queue(next(self._serials))
        self._list(claim, self._queues[key], 0)

    def remove(self, claim: C) -> None:
        if not self._unlist(claim).entries:
            del self._queues[claim.priority, claim.client]

    def charge(self, granted: Mapping[C, int], seconds: float) -> None:
        """The claims have had their cores for this long."""
        self._elapsed += seconds
        used = dict.fromkeys(Priority, 0.0)
        for claim, cores in granted.items():
            queue, turn = self._queues[claim.priority, claim.client], claim.served // QUANTUM
            claim.served += (had := cores * seconds)
            used[claim.priority] += had
            queue.rush += had if turn * QUANTUM < FRESH else 0
            queue.turn += had
            queue.clock += had / len(queue.entries)
            if claim.served >= FRESH and claim.served // QUANTUM != turn:
                self._list(claim, self._unlist(claim), 2 * QUANTUM)
        clients = Counter(priority for priority, _ in self._queues)
        for (priority, _), queue in self._queues.items():
            queue.rush = min(max(queue.rush - used[priority] / clients[priority], 0), 2 * FRESH)
        done = (queue for queue in self._queues.values() if queue.turn >= QUANTUM)
        for queue in sorted(done, key=lambda each: each.serial):
            queue.serial, queue.turn = next(self._serials), queue.turn % QUANTUM

    def share(self, cores: int, held: Iterable[C] = ()) -> Counter[C]:
        """Hand out cores one at a time. Claims in `held` keep one."""
        granted = Counter(held)
        had = Counter(self._queues[claim.priority, claim.client] for claim in granted)
        express = cores // 2 or int(self._elapsed / QUANTUM % 4 < 3)  # one core: split in time
        express -= sum(claim.served < FRESH for claim in granted)
        offers: dict[_Queue[C], Iterator[C]] = {}

        def rank(priority: Priority, queue: _Queue[C]) -> tuple[float, ...]:
            first = queue.entries[0][2]
            fresh = express > 0 and first.served < FRESH and queue.rush < FRESH and not had[queue]
            return priority, not fresh, had[queue], queue.serial

        heap = [(rank(key[0], q), i, key[0], q) for i, (key, q) in enumerate(self._queues.items())]
        heapify(heap)
        free = cores - granted.total()
        while free > 0 and heap:
            ranked, order, priority, queue = heap[0]
            if ranked == rank(priority, queue):  # else the express cores have gone since
                if not (claim := next(offers.setdefault(queue, queue.offers(granted)), None)):
                    heappop(heap)
                    continue
                granted[claim] += 1
                had[queue] += 1
                free -= 1
                express -= not ranked[1]
            heapreplace(heap, (rank(priority, queue), order, priority, queue))
        return granted

    def _list(self, claim: C, queue: _Queue[C], delay: float) -> None:
        place = self._places[claim] = queue.clock + delay, next(self._serials)
        insort(queue.entries, (*place, claim))

    def _unlist(self, claim: C) -> _Queue[C]:
        queue = self._queues[claim.priority, claim.client]
        del queue.entries[bisect_left(queue.entries, self._places.pop(claim))]
        return queue
