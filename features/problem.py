"""Read a problem: resolve its includes, and check each formula when it is first needed."""

import os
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

GOAL_ROLES = ("conjecture", "negated_conjecture")


class Problem:
    """`statements` holds every formula but the type declarations; views name them by index."""

    def __init__(self, source: Source, statements: list[Statement], digest: str) -> None:
        self.source = source
        self.digest = digest  # of the resolved content, and how conjectures are read
        self.statements = [each for each in statements if each.role != "type"]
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
        declared = {
            name: self.declared[name] for name in formula.signature if name in self.declared
        }
        undeclared = [name for name in formula.signature if name not in declared]
        _formulas.put(key, (formula, declared, undeclared), len(statement.text) + 100)
        return formula

    def formulas(self, indices: Iterable[int], signature: dict[str, Type]) -> Iterator[Formula]:
        """Check formulas against each other too, gathering their symbols in `signature`."""
        for index in indices:
            formula = self.formula(index)
            if not formula.signature.items() <= signature.items():
                for name, type_ in formula.signature.items():
                    if (earlier := signature.setdefault(name, type_)) != type_:
                        raise self.statements[index].error(
                            clash(names.restore(name), earlier, type_)
                        )
            yield formula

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

    def check(self) -> None:
        """Raise `BadInput` if any formula is bad."""
        for _ in self.formulas(range(len(self.statements)), {}):
            pass


def read(source: Source) -> Problem:
    reader = _Reader(source)
    path = os.path.join(source.folder, source.path)
    try:
        data = reader.load(path) if source.data is None else source.data
    except (OSError, ValueError) as error:
        raise BadInput("InputError", _reason(error), source.path) from None
    statements = reader.expand(source.path, data, (os.path.realpath(path),))
    for library in reversed(source.libraries):
        statements = reader.library(library) + statements
    problem = Problem(source, statements, reader.digest.hexdigest())
    if not problem.statements:
        raise BadInput("InputError", "the problem has no formula", source.path)
    return problem


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.size = self.includes = 0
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
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_BYTES:
                raise OSError(0, _TOO_LARGE)
            return file.read(size or MAX_BYTES + 1)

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
        for entry in entries:
            if isinstance(entry, Statement):
                statements.append(entry)
            else:
                statements += self.include(entry, chain)
        return statements

    def include(self, include: Include, chain: tuple[str, ...]) -> list[Statement]:
        self.includes += 1
        if len(chain) > MAX_INCLUDE_DEPTH or self.includes > MAX_INCLUDES:
            raise include.error(
                f"more than {MAX_INCLUDES:,} includes, or {MAX_INCLUDE_DEPTH} levels"
            )
        path, data = self.find(include)
        if (real := os.path.realpath(os.path.join(self.source.folder, path))) in chain:
            raise include.error("this file includes itself")
        self.included.add(real)
        statements = self.expand(path, data, (*chain, real))
        if include.selection is None:
            return statements
        statements = [each for each in statements if each.name in include.selection]
        if missing := include.selection - {each.name for each in statements}:
            raise include.error(f"the included file has no formula {names.quote(min(missing))}")
        return statements

    def find(self, include: Include) -> tuple[str, bytes]:
        folders = [os.path.dirname(include.file.path), *filter(None, [self.source.tptp])]
        reason = "it is not beside this file" + (
            " or under $TPTP" if self.source.tptp else ", and $TPTP is not set"
        )
        for folder in folders:
            path = os.path.join(folder, include.path)
            try:
                return path, self.load(os.path.join(self.source.folder, path))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValueError) as error:
                raise include.error(_reason(error)) from None
        raise include.error(f"cannot include the file: {reason}")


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
