"""Where a problem comes from, and how it can be refused."""

from typing import NamedTuple

MAX_BYTES = 256 * 2**20  # a problem with all its includes
MAX_DEPTH = 50_000  # nested terms, connectives and binders
MAX_INCLUDE_DEPTH = 64
MAX_INCLUDES = 100_000
MAX_DIGITS = 4000  # in a number, its exponent written out


class Source(NamedTuple):
    """A problem's text or file, and where its includes are."""

    path: str  # names the problem in answers; read unless `data` is given
    data: bytes | None = None
    folder: str = "."  # the caller's working folder
    tptp: str | None = None  # the caller's $TPTP
    roots: tuple[str, ...] | None = None  # if given, no file outside these folders is read
    any_conjecture: bool = False  # E's reading: one of several conjectures is enough
    libraries: tuple[str, ...] = ()  # files of axioms to add, unless the problem includes them
    language: str = "tptp"  # or "smtlib"


class BadInput(Exception):
    """The caller's fault. `status` is `SyntaxError` or `InputError`."""

    def __init__(
        self, status: str, message: str, file: str, line: int = 1, column: int = 1, text: str = ""
    ) -> None:
        super().__init__(status, message, file, line, column, text)
        self.status, self.message = status, message
        self.file, self.line, self.column, self.text = file, line, column, text

    def __str__(self) -> str:
        near = f": {self.text}" if self.text else ""
        return f"{self.file}:{self.line}:{self.column}: {self.message}{near}"


class Fault(Exception):
    """Bad input inside one formula, which does not know its file.

    `at` is an offset into the formula, or the token at fault.
    """

    def __init__(self, message: str, at: int | str = 0, status: str = "InputError") -> None:
        super().__init__(message)
        self.message, self.at, self.status = message, at, status
