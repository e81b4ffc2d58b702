"""A cache bounded by the weight of its entries."""

from collections import OrderedDict


class Cache[K, V]:
    """Drops the least recently used entries past `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def get(self, key: K) -> V | None:
        if (entry := self._entries.get(key)) is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: K, value: V, weight: int) -> None:
        replaced = self._entries.pop(key, None)
        self._entries[key] = value, weight
        self._room += (replaced[1] if replaced else 0) - weight
        while self._room < 0 and self._entries:
            self._room += self._entries.popitem(last=False)[1][1]
