"""Which files the daemon reads for a caller, whose proofs it uses, and when it declines."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from proofrace.features.source import Source
from proofrace.scheduler.programs import PROGRAMS, candidates
from proofrace.scheduler.provers import Prover

from .. import settings
from ..address import file_view
from ..protocol import CallError, Code
from ..records import Request
from .users import User


class Policy(NamedTuple):
    shared: bool = False  # other users may call
    roots: tuple[str, ...] | None = None  # real paths; None if any file may be read
    portfolio: str | None = None
    cache: bool = True
    memory: bool = True

    def roots_for(self, given: Mapping[str, Any]) -> tuple[str, ...] | None:
        return () if not self.shared and _sees_other_files(given) else self.roots

    def confine(self, request: Request, given: Mapping[str, Any], user: User) -> Request:
        """The request, with the roots and the proof memory that its caller may use."""
        source, roots = request.source, self.roots_for(given)
        if roots is not None:
            if not all(_within(path, roots) for path in source.libraries):
                raise CallError(Code.DECLINED, "a library file lies outside the include roots")
            if source.roots is not None:
                both = [*source.roots, *roots]
                roots = tuple(r for r in both if _within(r, roots) and _within(r, source.roots))
            source = source._replace(roots=roots)
            if "surroundings" not in given:  # else the caller can do the job itself, and exactly
                source = _beside_tptp(source, roots)
        wanted = given.get("memory", True)
        memory = None
        if wanted and self.memory:
            own = isinstance(wanted, str) and not self.shared and not _sees_other_files(given)
            memory = wanted if own else user.memory
        return request._replace(source=source, memory=memory)


def _sees_other_files(given: Mapping[str, Any]) -> bool:
    """In a container, say, where the same path is another file."""
    return "surroundings" in given and given["surroundings"].get("files") != file_view()


def _beside_tptp(source: Source, roots: tuple[str, ...]) -> Source:
    """A text whose own folder we may not look in has its includes sought under its $TPTP."""
    folder, name = os.path.split(os.path.join(source.folder, source.path))
    if source.data is None or not source.tptp or _within(folder, roots):
        return source
    tptp = os.path.join(source.folder, source.tptp)
    return source._replace(path=name, folder=tptp, tptp=tptp)


def _within(path: str, roots: tuple[str, ...]) -> bool:
    real = os.path.realpath(path)
    return any(os.path.commonpath([root, real]) == root for root in roots)


def known_programs(provers: Mapping[str, Prover]) -> dict[str, set[str]]:
    """For each prover, the first choices of a caller that would end up with the same as we have."""
    paths, known = settings.prover_paths(), {}
    for name in PROGRAMS:
        ours = candidates(name, paths)[:1] + ([provers[name].path] if name in provers else [])
        known[name] = {*ours, *map(os.path.realpath, ours)}
    return known


def require_same_provers(
    surroundings: Mapping[str, str], request: Request, known: Mapping[str, set[str]]
) -> None:
    """Decline a caller that has a prover which we lack. We never run a program that it names."""
    try:
        named = dict(
            tomllib.loads(surroundings.get("settings", "").lstrip("\ufeff")).get("provers", {})
        )
    except ValueError, TypeError, RecursionError:
        raise CallError(Code.DECLINED, "the caller's settings cannot be read") from None
    for name in request.provers or PROGRAMS:
        theirs = str(named[name]) if name in named else surroundings.get(name)
        if theirs and theirs.startswith("~/"):
            theirs = surroundings.get("home", "") + theirs[1:]
        if theirs and theirs not in known.get(name, {theirs}):
            raise CallError(Code.DECLINED, f"the caller has another {name} than the daemon")
