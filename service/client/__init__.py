"""Typed clients of the daemon.

with Client() as client:
    print(client.prove("fof(goal, conjecture, p | ~p).", budget=10)["status"])
"""

from typing import TYPE_CHECKING

from ..protocol import CallError, Code, DaemonStatus, Options
from ..records import Progress, Result
from .blocking import Client

if TYPE_CHECKING:
    from .asynchronous import AsyncClient
else:

    def __getattr__(name: str) -> type:
        """Importing asyncio takes longer than most proofs, so only its users do."""
        if name != "AsyncClient":
            raise AttributeError(name)
        from .asynchronous import AsyncClient

        return AsyncClient


__all__ = [
    "AsyncClient",
    "CallError",
    "Client",
    "Code",
    "DaemonStatus",
    "Options",
    "Progress",
    "Result",
]
