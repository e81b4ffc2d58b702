"""One request's work on its problem. It runs in a worker, which keeps parsed libraries."""

import os
from functools import cached_property
from hashlib import blake2b

from proofrace.features.measure import measure
from proofrace.features.problem import Problem, read
from proofrace.features.smtlib import printer as smtlib
from proofrace.features.source import BadInput
from proofrace.features.tptp import printer as tptp
from proofrace.scheduler.records import Input, Verdict

from . import evidence, portfolio
from .guidance import GUIDES
from .records import Evidence, Opening, Plan, Reading
from .views import Context, Presented, present


class Session:
    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self._views: dict[str, Presented | None] = {}
        self._refutation: str | None = None  # the output of the last proof by E

    @cached_property
    def problem(self) -> Problem:
        problem = read(self.opening.source)
        if self.opening.digest not in (None, problem.digest):
            raise BadInput(
                "InputError", "the problem changed while it was proved", problem.source.path
            )
        return problem

    @cached_property
    def context(self) -> Context:
        opening = self.opening
        return Context(self.problem, opening.provers, opening.memory, opening.known, {})

    def read(self) -> Reading:
        return Reading(self.problem.digest, self.problem.has_conjecture)

    def measure(self) -> dict[str, float]:
        known = 0
        if path := self._stored_memory():
            from .memory import remembered

            known = remembered(path, self.opening.known, self.problem)
        return measure(self.problem) | {"remembered": known}

    def plan(self, portfolio_path: str | None) -> Plan:
        features = self.measure()
        schedule, reason = portfolio.load(portfolio_path).choose(features, self.opening.provers)
        if path := self._stored_memory():
            from .memory import reorder

            if (reordered := reorder(path, self.problem, schedule)) != schedule:
                schedule, reason = reordered, f"{reason}; slices that have won for you come sooner"
        return Plan(features, schedule, reason)

    def prepare(self, view: str, language: str, folder: str) -> Input | None:
        """Print a view into `folder`; None if the language cannot hold it."""
        shown, _, guide = view.rpartition("+")
        if guide.partition(":")[0] in GUIDES:
            from .guidance.views import guided

            given = self.prepare(shown, language, folder) if language == "tptp" else None
            base = self._views.get(shown)
            return given and base and guided(self.context, base.theory, given, guide)
        if view not in self._views:
            self._views[view] = present(self.context, view)
        if not (presented := self._views[view]):
            return None
        theory = presented.theory
        if language == "smtlib" and not smtlib.translatable(theory.traits):
            return None
        data = (smtlib if language == "smtlib" else tptp).print_theory(theory).encode()
        # The same text is a different input where its models mean something else.
        flags = bytes([presented.exact, presented.verbatim])
        digest = blake2b(data, digest_size=8, salt=flags).hexdigest()
        if not os.path.exists(path := os.path.join(folder, digest)):
            with open(partial := f"{path}.{os.getpid()}", "wb") as file:
                file.write(data)
            os.rename(partial, path)
        return Input(path, digest, int(theory.traits), presented.exact, presented.verbatim)

    def evidence(
        self, verdict: Verdict, language: str, output: str, verbatim: bool
    ) -> Evidence | None:
        with open(output, errors="replace") as file:
            if verdict is Verdict.MODEL:
                return evidence.model(self.problem, language, file.read())
            found = evidence.proof(self.problem, language, file.read(), verbatim)
        if found and found.form == "CNFRefutation":
            self._refutation = output
        return found

    def remember(self, premises: list[int], strategy: str, view: str) -> list[str]:
        """Store a proof in the user's memory; returns notes for the user."""
        if not self.opening.memory:
            return []
        from .memory import remember

        notes = remember(self.opening.memory, self.problem, premises, strategy, view)
        if self._refutation and not notes:
            from .guidance.lessons import learn

            learn(self.opening.memory, self.problem, self._refutation)
        return notes

    def check(self) -> None:
        """Find bad input in the formulas that no view has needed."""
        self.problem.check()

    def _stored_memory(self) -> str | None:
        """SQLite is imported only if there is a memory to read."""
        path = self.opening.memory
        return path if path and os.path.exists(path) else None
