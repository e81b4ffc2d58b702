"""Write the scripts that a caller takes for E and Vampire."""

import os
import shlex
import sys

from proofrace.portfolios import stored
from proofrace.scheduler.programs import PROGRAMS, STAND_IN_MARK, candidates

from ..local import UsageError
from .callers import CALLERS

ORIGINALS = "proofrace-originals"  # in the folder: links, by their own names, to what was replaced
_HOMES = ("E_HOME", "VAMPIRE_HOME")
# Debian's CoqHammer keeps it here, yet looks for it on PATH when it runs Vampire.
_HTIMEOUT = "/usr/libexec/coq-hammer/htimeout"


def command(caller: str, program: str) -> list[str]:
    """-P keeps the caller's working folder off the import path."""
    return [sys.executable, "-Pm", f"{__package__}.answering", caller, program]


def write(caller: str, folder: str, replace: bool) -> list[str]:
    """Returns the paths of the programs that were renamed to make room."""
    paths = {program: os.path.join(folder, program) for program in CALLERS[caller].programs}
    taken = [path for path in paths.values() if os.path.lexists(path) and not _is_stand_in(path)]
    for path in taken:
        if not replace:
            raise UsageError(f"{path} exists; choose another folder, or rename it with --replace")
        if os.path.lexists(f"{path}.original"):
            raise UsageError(f"{path} cannot be renamed, since {path}.original exists")
    os.makedirs(folder, exist_ok=True)
    for path in taken:
        _set_aside(path)
    # The caller may hide the real provers, so their folders go at the end of its PATH.
    search = shlex.quote(os.pathsep.join(_real_folders(folder)))
    for program, path in paths.items():
        script = (
            f"#!/bin/sh\n# {STAND_IN_MARK.decode()} for {program}, as {caller} calls it\n"
            f'export PATH="$PATH":{search}\nexec {shlex.join(command(caller, program))} "$@"\n'
        )
        stored.replace(path, os.fsencode(script))
        os.chmod(path, 0o755)
    link = os.path.join(folder, "htimeout")
    if caller == "coqhammer" and os.path.exists(_HTIMEOUT) and not os.path.lexists(link):
        os.symlink(_HTIMEOUT, link)
    return [f"{path}.original" for path in taken]


def _is_stand_in(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return STAND_IN_MARK in file.read(256)


def _set_aside(path: str) -> None:
    """It stays in its folder, where its relative links and neighbours are."""
    folder, program = os.path.split(path)
    os.makedirs(os.path.join(folder, ORIGINALS), exist_ok=True)
    if not os.path.lexists(link := os.path.join(folder, ORIGINALS, program)):
        os.symlink(f"../{program}.original", link)
    os.rename(path, f"{path}.original")


def _real_folders(folder: str) -> list[str]:
    found = [os.path.dirname(path) for name in PROGRAMS for path in candidates(name, {})]
    homes = [os.path.abspath(home) for home in map(os.environ.get, _HOMES) if home]
    return list(dict.fromkeys([*found, os.path.join(folder, ORIGINALS), *homes]))
