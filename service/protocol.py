"""What the daemon and its typed clients share. docs/protocol.md is the reference."""

from enum import StrEnum, auto
from typing import Literal, TypedDict

VERSION = 1
CALL, REPLY, NOTIFICATION = 0, 1, 2
MAX_MESSAGE = 64 * 2**20  # bytes


class Code(StrEnum):
    MALFORMED = auto()
    UNKNOWN_METHOD = auto()
    BAD_PARAMETER = auto()
    LIMIT = auto()
    CANCELLED = auto()
    DRAINING = auto()
    DECLINED = auto()  # a local run would do something else
    FAILED = auto()


class CallError(Exception):
    """The daemon refused a call. A bad problem is a result, not this.

    On the wire it is the string `code: message`, which every stock client can show.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Options(TypedDict, total=False):
    """The parameters of `prove`, beside the problem's text."""

    path: str
    folder: str
    tptp: str | None
    language: str
    any_conjecture: bool
    roots: list[str] | None
    libraries: list[str]
    library_files: list[str]
    budget: float
    cores: int | None
    provers: list[str] | None
    priority: Literal["interactive", "batch"]
    derivation: bool
    check: bool
    minimize: bool
    explain: bool
    memory: bool | str
    cache: bool


class RequestStatus(TypedDict):
    name: str
    priority: str
    cpu_seconds: float
    cores: int


class DaemonStatus(TypedDict):
    protocol: int
    version: str
    pid: int
    uptime: float
    draining: bool
    provers: dict[str, str]
    cores: int
    busy_cores: int
    clients: int
    running: int
    queued: int
    paused_searches: int
    paused_bytes: int
    requests: list[RequestStatus]  # the caller's own that are running
    outcomes: dict[str, int]
    cached: int
    wins: dict[str, int]
