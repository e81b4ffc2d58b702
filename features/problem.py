"""Read a problem: resolve its includes, and check each formula when it is first needed."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import blake2b

from .cache import Cache
from .logic import Formula, Type, sorts_in
from .source import MAX_BYTES, MAX_INCLUDE_DEPTH, MAX_INCLUDES, BadInput, Fault, Source
from .tptp import builtins, names, types
from .tptp.checker import clash
from .tptp.parser import parse
from .tptp.statements import Include, Statement, split

# Both are keyed on content, and weighed in characters of TPTP.
_files: Cache[tuple[str, bytes], list[Statement | Include]] = Cache(32 * 2**20)
_formulas: Cache[tuple[str, str], tuple[Formula, dict[str, Type], list[str]]] = Cache(12 * 2**20)

_MAX_INCLUDED = 20_000_000  # formulas, counted at each include that leads to them

GOAL_ROLES = ("conjecture", "negated_conjecture")


class Problem:
    """`statements` holds every formula but the type declarations; views name them by index."""

    def __init__(self, source: Source, statements: list[Statement], digest: str) -> None:
        self.source = source
        self.digest = digest  # of the resolved content, and how conjectures are read
        self.statements = [each for each in statements if each.role != "type"]
        self._checked: dict[int, Formula] = {}
        self._signature: dict[str, Type] | None = None
        self.declared, self._declarations = _declare([s for s in statements if s.role == "type"])

    @cached_property
    def goals(self) -> list[int]:
        return [i for i, each in enumerate(self.statements) if each.role in GOAL_ROLES]

    @cached_property
    def premises(self) -> list[int]:
        return [i for i, each in enumerate(self.statements) if each.role not in GOAL_ROLES]

    @cached_property
    def has_conjecture(self) -> bool:
        return any(self.statements[i].role == "conjecture" for i in self.goals)

    def formula(self, index: int) -> Formula:
        if (formula := self._checked.get(index)) is None:
            formula = self._checked[index] = self._check(index)
        return formula

    def _check(self, index: int) -> Formula:
        statement = self.statements[index]
        key = statement.language, statement.text
        if known := _formulas.get(key):
            formula, declared, undeclared = known
            if not (declared or self.declared) or (
                declared.items() <= self.declared.items()
                and self.declared.keys().isdisjoint(undeclared)
            ):
                return formula
        try:
            formula = builtins.check(*key, self.declared)
        except Fault as fault:
            raise statement.error(fault) from None
        declared = {n: self.declared[n] for n in formula.signature if n in self.declared}
        undeclared = [name for name in formula.signature if name not in declared]
        _formulas.put(key, (formula, declared, undeclared), len(statement.text) + 100)
        return formula

    def formulas(self, indices: Iterable[int], signature: dict[str, Type]) -> Iterator[Formula]:
        """Check formulas against each other too, gathering their symbols in `signature`."""
        for index in indices:
            yield self._agreeing(index, self.formula(index), signature)

    def _agreeing(self, index: int, formula: Formula, signature: dict[str, Type]) -> Formula:
        if not formula.signature.items() <= signature.items():
            for name, type_ in formula.signature.items():
                if (earlier := signature.setdefault(name, type_)) != type_:
                    raise self.statements[index].error(clash(names.restore(name), earlier, type_))
        return formula

    def declarations_for(self, indices: Iterable[int]) -> list[Statement]:
        """The declarations that these formulas need, sorts first."""
        signature = {
            name: type_ for i in indices for name, type_ in self.formula(i).signature.items()
        }
        needed = {
            *signature,
            *(sort for type_ in signature.values() for sort, _ in sorts_in(type_)),
        }
        return [each for name, each in self._declarations.items() if name in needed]

    def check(self) -> dict[str, Type]:
        """The whole signature; `BadInput` if any formula is bad. No further formula is kept."""
        if self._signature is None:
            signature: dict[str, Type] = {}
            for index in range(len(self.statements)):
                self._agreeing(index, self._checked.get(index) or self._check(index), signature)
            self._signature = signature
        return self._signature


def load(source: Source) -> bytes:
    """The content of the problem's own file."""
    try:
        path = os.path.join(source.folder, source.path)
        data = _Reader(source).load(path) if source.data is None else source.data
    except (OSError, ValueError) as error:
        raise BadInput("InputError", _reason(error), source.path) from None
    if len(data) > MAX_BYTES:
        raise BadInput("InputError", _TOO_LARGE, source.path)
    return data


def read(source: Source, opened: list[str] | None = None) -> Problem:
    """The paths of the includes and libraries that it reads are added to `opened`."""
    reader = _Reader(source, opened)
    path = os.path.realpath(os.path.join(source.folder, source.path))
    statements = reader.expand(source.path, load(source), (path,))
    for library in reversed(source.libraries):
        statements = reader.library(library) + statements
    problem = Problem(source, statements, reader.digest.hexdigest())
    if not problem.statements:
        raise BadInput("InputError", "the problem has no formula", source.path)
    return problem


class _Reader:
    def __init__(self, source: Source, opened: list[str] | None = None) -> None:
        self.source, self.opened = source, [] if opened is None else opened
        self.size = self.includes = self.copied = 0
        self.expanded: dict[tuple[str, str], list[Statement]] = {}  # by real path and folder
        self.places: dict[tuple[str, str], int] = {}  # stand for them in the digest
        self.included: set[str] = set()
        self.digest = blake2b(bytes([source.any_conjecture]), digest_size=16)

    def library(self, path: str) -> list[Statement]:
        """The service names libraries, not its clients, so they may lie outside the roots."""
        if (real := os.path.realpath(path)) in self.included:
            return []
        try:
            return self.expand(path, self.load(path, trusted=True), ("", real))
        except OSError as error:
            raise BadInput("InputError", _reason(error), path) from None

    def load(self, path: str, trusted: bool = False) -> bytes:
        if (roots := self.source.roots) is not None and not trusted:
            path = os.path.realpath(path)
            if not any(os.path.commonpath([root, path]) == root for root in roots):
                raise PermissionError(0, "it is outside the folders that this service may read")
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # a pipe would block, and a device never end
            raise OSError(0, "it is a folder" if os.path.isdir(path) else "it is not a plain file")
        if status.st_size > MAX_BYTES:
            raise OSError(0, _TOO_LARGE)
        with open(path, "rb") as file:
            self.opened.append(path)
            return file.read(status.st_size or MAX_BYTES + 1)

    def expand(self, path: str, data: bytes, chain: tuple[str, ...]) -> list[Statement]:
        """The statements of one file; `chain` holds it and the files that include it."""
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise BadInput("InputError", _TOO_LARGE, path)
        key = path, blake2b(data, digest_size=16).digest()
        self.digest.update(key[1])
        if (entries := _files.get(key)) is None:
            entries = split(path, data)
            if len(chain) > 1:
                _files.put(key, entries, len(data))
        statements: list[Statement] = []
        present: set[int] = set()  # a formula that several includes lead to stands once
        for entry in entries:
            if isinstance(entry, Statement):
                statements.append(entry)
            else:
                added = [each for each in self.include(entry, chain) if id(each) not in present]
                present.update(map(id, added))
                statements += added
        return statements

    def include(self, include: Include, chain: tuple[str, ...]) -> list[Statement]:
        self.includes += 1
        if len(chain) > MAX_INCLUDE_DEPTH or self.includes > MAX_INCLUDES:
            raise include.error(
                f"more than {MAX_INCLUDES:,} includes, or {MAX_INCLUDE_DEPTH} levels"
            )
        statements = self.find(include, chain)
        self.copied += len(statements)
        if self.copied > _MAX_INCLUDED:
            raise include.error(f"the includes reach more than {_MAX_INCLUDED:,} formulas")
        if include.selection is None:
            return statements
        statements = [each for each in statements if each.name in include.selection]
        if missing := include.selection - {each.name for each in statements}:
            raise include.error(f"the included file has no formula {names.quote(min(missing))}")
        return statements

    def find(self, include: Include, chain: tuple[str, ...]) -> list[Statement]:
        """Look beside the including file, under $TPTP, then beside the problem."""
        source = self.source
        folders = [os.path.dirname(include.file.path), source.tptp, os.path.dirname(source.path)]
        for folder in dict.fromkeys(each for each in folders if each is not None):
            try:
                return self.follow(include, os.path.join(folder, include.path), chain)
            except FileNotFoundError, NotADirectoryError:
                continue
            except (OSError, ValueError) as error:
                raise include.error(_reason(error)) from None
        reason = " or under $TPTP" if source.tptp else ", and $TPTP is not set"
        raise include.error(f"cannot include the file: it is not beside this file{reason}")

    def follow(self, include: Include, path: str, chain: tuple[str, ...]) -> list[Statement]:
        """Each file is read once, however often it is included."""
        full = os.path.join(self.source.folder, path)
        real, _ = key = os.path.realpath(full), os.path.realpath(os.path.dirname(full))
        if real in chain and os.path.exists(real):
            raise include.error("this file includes itself")
        if key in self.expanded:
            self.digest.update(self.places[key].to_bytes(8))
        else:
            self.expanded[key] = self.expand(path, self.load(full), (*chain, real))
            self.places[key] = len(self.places)
            self.included.add(real)
        return self.expanded[key]


_TOO_LARGE = f"the problem is larger than {MAX_BYTES >> 20} MiB"


def _reason(error: Exception) -> str:
    return f"cannot read the file: {getattr(error, 'strerror', error)}"


def _declare(declarations: list[Statement]) -> tuple[dict[str, Type], dict[str, Statement]]:
    """Sorts are read first, so the order of declarations does not matter."""
    declared: dict[str, Type] = {}
    where: dict[str, Statement] = {}
    for sorts in (True, False):
        for statement in declarations:
            try:
                if types.declares_sort(tree := _parse_declaration(statement.text)) != sorts:
                    continue
                name, type_ = types.read_declaration(tree, declared.get)
                if (earlier := declared.setdefault(name, type_)) != type_:
                    raise Fault(f"type error: this was declared as {types.show(earlier)}", tree[1])
            except Fault as fault:
                raise statement.error(fault) from None
            where.setdefault(name, statement)
    return declared, where


_parse_declaration = lru_cache(maxsize=2**15)(parse)
