"""Find the provers on this machine."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from importlib.util import find_spec

from . import ADAPTERS, Prover

STAND_IN_MARK = b"proofrace stand-in"  # near the top of our scripts that pose as a prover
_PROGRAMS = {"eprover": ("eprover-ho", "eprover"), "vampire": ("vampire",)}


def find_provers(paths: Mapping[str, str] = {}) -> dict[str, Prover]:
    """The provers that we can drive: at the given paths, else on PATH."""
    found = {"cvc5": _embedded()}
    for name in _PROGRAMS:
        usable = (_probe(name, path) for path in candidates(name, paths))
        found[name] = next(filter(None, usable), None)
    return {name: prover for name, prover in found.items() if prover}


def candidates(name: str, paths: Mapping[str, str]) -> Iterator[str]:
    # A relative folder on PATH would run whatever lies beside the user's problems.
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    on_path = [os.path.join(folder, program) for folder in folders for program in _PROGRAMS[name]]
    for path in [os.path.abspath(os.path.expanduser(paths[name]))] if name in paths else on_path:
        if os.path.isfile(path) and os.access(path, os.R_OK | os.X_OK):
            with open(path, "rb") as program:
                if STAND_IN_MARK not in program.read(256):
                    yield path


def _probe(name: str, path: str) -> Prover | None:
    try:
        answer = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=2
        )
    except (OSError, subprocess.TimeoutExpired):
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
