"""Who may call, and what each user holds in the daemon. No user's limits touch another's."""

import asyncio
import os
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b

from proofrace.portfolios.answers import Answers, write_whole

from .. import settings
from ..protocol import CallError, Code

MAX_CONNECTIONS, MAX_CALLS, MAX_BYTES = 1024, 16384, 2**30  # for each user
MAX_LIBRARIES, MAX_LIBRARY_BYTES = 1024, 256 * 2**20


class Load:
    """Pending calls and their bytes."""

    def __init__(self, most_calls: int, most_bytes: int, holder: str) -> None:
        self._most_calls, self._most_bytes, self._holder = most_calls, most_bytes, holder
        self._calls = self._bytes = 0

    def require(self, calls: int, size: int) -> None:
        if self._calls + calls > self._most_calls or self._bytes + size > self._most_bytes:
            raise CallError(
                Code.LIMIT,
                f"{self._holder} may have at most {self._most_calls:,} calls pending,"
                f" of {self._most_bytes >> 20} MiB in all",
            )

    def add(self, calls: int, size: int) -> None:
        self._calls += calls
        self._bytes += size


class Libraries:
    """Axioms sent once, named by their content. Those unused for longest make room."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._in_use: Counter[str] = Counter()

    async def add(self, text: bytes) -> str:
        name = await asyncio.to_thread(_name, text)
        await asyncio.to_thread(write_whole, self._path(name), text)
        sizes = self._sizes
        sizes[name] = len(text)
        sizes.move_to_end(name)
        while len(sizes) > MAX_LIBRARIES or sum(sizes.values()) > MAX_LIBRARY_BYTES:
            oldest = next(each for each in sizes if each == name or each not in self._in_use)
            del sizes[oldest]
            os.unlink(self._path(oldest))  # not in a thread, where it could hit a new copy
            if oldest == name:
                raise CallError(Code.LIMIT, "the libraries in use leave no room for this one")
        return name

    @contextmanager
    def using(self, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Their files."""
        for name in names:
            if name not in self._sizes:
                raise CallError(Code.BAD_PARAMETER, f"no library {name[:40]!r}; send it again")
            self._sizes.move_to_end(name)
        self._in_use.update(names)
        try:
            yield tuple(map(self._path, names))
        finally:
            self._in_use -= Counter(names)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, f"{name}.ax")


def _name(text: bytes) -> str:
    return blake2b(text, digest_size=16).hexdigest()


class User:
    def __init__(self, uid: int, state: str, scratch: str) -> None:
        self.uid = uid
        self.connections = 0
        self.load = Load(MAX_CALLS, MAX_BYTES, "a user")
        self.memory = os.path.join(state, os.path.basename(settings.memory_path()))
        self.answers = Answers(os.path.join(state, "answers"))
        self.libraries = Libraries(os.path.join(scratch, f"libraries-{uid}"))


class Users:
    def __init__(self, shared: bool, scratch: str) -> None:
        self._shared, self._scratch = shared, scratch
        self._known: dict[int, User] = {}

    def admit(self, uid: int) -> User:
        """Count a new connection."""
        if not self._shared and uid != os.geteuid():
            raise CallError(Code.DECLINED, "this daemon serves only its owner")
        if uid not in self._known:
            state = settings.state_folder()
            state = os.path.join(state, "users", str(uid)) if self._shared else state
            self._known[uid] = User(uid, state, self._scratch)
        user = self._known[uid]
        if user.connections >= MAX_CONNECTIONS:
            raise CallError(Code.LIMIT, f"a user may have at most {MAX_CONNECTIONS:,} connections")
        user.connections += 1
        return user
