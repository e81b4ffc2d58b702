"""Our side: the whole `prove` command, against a daemon that only the bench knows of."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from proofrace.features.source import Source
from proofrace.portfolios import portfolio

from .. import entry, settings
from ..client import Client
from ..local import UsageError, usable
from .timing import started, text_of, timed

_START_SECONDS = 60


class Side(NamedTuple):
    """How we are run."""

    budget: float
    cores: int
    provers: tuple[str, ...] | None = None
    portfolio: str | None = None
    memory: bool = False
    known_proofs: str | None = None
    label: str | None = None
    brief: float = inf  # our seconds for a problem that no peer decides

    def setup(self) -> str:
        portfolio.load(self.portfolio)
        provers = usable(settings.installed_provers(), self.provers).values()
        parts = [
            entry.VERSION,
            *filter(None, [self.label]),
            " + ".join(f"{prover.name} {prover.version}" for prover in provers),
            f"portfolio {_digest(self.portfolio or portfolio.DEFAULT)}",
            "memory " + ("on" if self.memory else "off"),
        ]
        return ", ".join(parts) + (
            f", known proofs {_digest(self.known_proofs)}" if self.known_proofs else ""
        )


class Answer(NamedTuple):
    status: str
    seconds: float
    note: str
    used: list[str]
    suspect: bool = False


class Ours:
    def __init__(self, side: Side, folder: str) -> None:
        self.side, self.folder = side, folder
        self.socket = os.path.join(folder, "socket")
        self.memory = os.path.join(folder, "proofrace", os.path.basename(settings.memory_path()))
        self.variables = {"PROOFRACE_SOCKET": self.socket, "XDG_STATE_HOME": folder}

    def prove(self, source: Source, budget: float) -> Answer:
        command = [_script("prove"), source.path, "--json", "--budget", str(budget)]
        command += ["--cores", str(self.side.cores)]
        command += ["--provers", ",".join(self.side.provers)] if self.side.provers else []
        command += [] if self.side.memory else ["--no-memory"]
        before = self.answered()
        run = timed(command, self.variables | {"TPTP": source.tptp or ""}, budget, self.folder)
        try:
            result = json.loads(run.output)
        except ValueError:
            return Answer("Unknown", run.seconds, run.errors.strip()[-200:], [])
        if result["prover"] and self.answered() == before:
            raise UsageError(f"the daemon did not take {source.path}, so its time would mislead")
        note = f"{result['strategy']} on {result['view']}" if result["prover"] else ""
        return Answer(result["status"], run.seconds, result.get("error", note), result["used"])

    def answered(self) -> int:
        """Raises `OSError` if the daemon has gone."""
        with Client(self.socket) as client:
            return sum(client.status()["outcomes"].values())


@contextmanager
def serving(side: Side, within: str) -> Iterator[Ours]:
    """A fresh daemon that reuses no answer. Its memory, if it has one, starts empty."""
    with TemporaryDirectory(dir=within, ignore_cleanup_errors=True) as folder:
        ours = Ours(side, folder)
        os.mkdir(os.path.dirname(ours.memory))
        command = [_script("proofrace"), "serve", "--cores", str(side.cores)]
        command.append("--no-cache" if side.memory else "--no-memory")
        command += ["--portfolio", side.portfolio] if side.portfolio else []
        with TemporaryFile(dir=folder) as log, started(command, ours.variables, log, log) as daemon:
            deadline = time.monotonic() + _START_SECONDS
            while not _listens(ours):
                if daemon.poll() is not None or time.monotonic() > deadline:
                    raise UsageError(f"the daemon did not start: {text_of(log)[-500:]}")
                time.sleep(0.05)
            # A daemon in use has answered before. This goal has no axiom for it to remember.
            (goal := Path(folder, "warm-up.p")).write_text(
                "fof(goal,conjecture,?[X]:(p(X)|~p(a)))."
            )
            ours.prove(Source(str(goal)), _START_SECONDS)
            yield ours
            daemon.terminate()
            with suppress(subprocess.TimeoutExpired):
                daemon.wait(5)


def _listens(ours: Ours) -> bool:
    try:
        return ours.answered() >= 0
    except OSError:
        return False


def _script(name: str) -> str:
    """Ours, not Perl's `prove`."""
    folders: Sequence[str] = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0])]
    if not (path := shutil.which(name, path=os.pathsep.join(folders))):
        raise UsageError(f"the command {name} is not installed beside proofrace")
    return os.path.abspath(path)


def _digest(path: str) -> str:
    return blake2b(Path(path).read_bytes(), digest_size=4).hexdigest()
