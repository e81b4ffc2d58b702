"""Two research forks of E: ENIGMA, and ProofWatch with its dynamic watchlists.

They answer `--version` as any E does, so they are found by their files' names and are not run
until they are needed. `lacks` tells whether a program really is the fork.
"""

import os
import subprocess
from collections.abc import Mapping

from proofrace.features.traits import Trait

from ..programs import candidates
from ..records import Strategy, Verdict
from . import eprover
from .common import Command, Prover, is_plain


class Fork:
    """An adapter. A fork is trusted for proofs of untyped first-order problems only."""

    LANGUAGE = eprover.LANGUAGE

    def __init__(
        self, name: str, major: int, ability: str, option: str, source: str, *launcher: str
    ) -> None:
        self.major = major  # of the E that it grew from, whose spelling of options it has
        self.ability, self._option, self._launcher = ability, option, launcher
        self.HOW_TO_GET = f"build {source}, and put it on PATH as eprover-{name}"

    def version(self, banner: str) -> str | None:
        return None

    def handles(self, prover: Prover, strategy: Strategy, traits: int) -> bool:
        return is_plain(traits) and not traits & Trait.TYPED

    def finds_models(self, traits: int) -> bool:
        return False

    def command(self, prover: Prover, strategy: Strategy, memory: int) -> Command:
        command = eprover.command(prover, strategy, memory)
        return command._replace(arguments=(*self._launcher, *command.arguments))

    def verdict(self, head: str, exit_code: int) -> Verdict:
        return eprover.verdict(head, exit_code)

    def lacks(self, prover: Prover) -> str | None:
        """Why the program cannot do this fork's job; None if it can."""
        try:
            answer = subprocess.run(
                [prover.path, "--help"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"{prover.path} does not run: {error}"
        if self._option.encode() in answer.stdout:
            return None
        said = answer.stderr.decode(errors="replace").strip()[:200]
        return f"{prover.path} has no {self.ability}: {said or f'it lacks {self._option}'}"


FORKS = {
    "enigma": Fork(
        "enigma",
        3,
        "ENIGMA guidance",
        "--enigmatic-sel-features",
        "the branch `enigma` of https://github.com/cbboyan/eprover",
        *("/usr/bin/env", "ENIGMATIC_ROOT=/"),  # it looks for every model below this folder
    ),
    "proofwatch": Fork(
        "proofwatch",
        2,
        "dynamic watchlists",
        "--watchlist-dir",
        "the branch `E-proofwatch` of https://github.com/ai4reason/eprover",
    ),
}


def find_forks(paths: Mapping[str, str]) -> dict[str, Prover]:
    """At the given paths, else on PATH. The size of its file stands for a fork's version."""
    found = {}
    for name, fork in FORKS.items():
        on_path = [f"{each}/eprover-{name}" for each in os.get_exec_path() if each.startswith("/")]
        for place in [paths[name]] if name in paths else on_path:
            if programs := candidates(name, {name: place}):
                version = f"{fork.major}.fork-{os.path.getsize(programs[0])}"
                found[name] = Prover(name, programs[0], version)
                break
    return found
