"""Typed clients of the daemon.

with Client() as client:
    print(client.prove("fof(goal, conjecture, p | ~p).", budget=10)["status"])
"""

from ..protocol import CallError, Code, DaemonStatus, Options
from ..records import Progress, Result
from .asynchronous import AsyncClient
from .blocking import Client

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
