"""Find the provers on this machine."""

import os
import subprocess
from collections.abc import Mapping
from importlib.util import find_spec

from ..programs import PROGRAMS, STAND_IN_MARK, candidates
from . import ADAPTERS, Prover
from .forks import find_forks

__all__ = ["STAND_IN_MARK", "candidates", "find_provers"]


def find_provers(paths: Mapping[str, str] = {}) -> dict[str, Prover]:
    """The provers that we can drive: at the given paths, else on PATH."""
    found = {"cvc5": _embedded()}
    for name in PROGRAMS:
        usable = (_probe(name, path) for path in candidates(name, dict(paths)))
        found[name] = next(filter(None, usable), None)
    return {name: prover for name, prover in found.items() if prover} | find_forks(paths)


def _probe(name: str, path: str) -> Prover | None:
    try:
        answer = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=2
        )
    except OSError, subprocess.TimeoutExpired:
        return None
    version = ADAPTERS[name].version(answer.stdout.decode(errors="replace"))
    return Prover(name, path, version) if version else None


def _embedded() -> Prover | None:
    """Importing cvc5 or `importlib.metadata` is slow, so its version is read off the wheel."""
    if not (spec := find_spec("cvc5")) or not spec.origin:
        return None
    package = os.path.dirname(spec.origin)
    wheels = [name for name in os.listdir(os.path.dirname(package)) if name.startswith("cvc5-")]
    return Prover("cvc5", package, max(wheels, default="cvc5-?")[5:].removesuffix(".dist-info"))
