"""One request's work on an SMT-LIB script.

A script that fits our logic is also a TPTP problem, with all its views and provers. Either way
cvc5 gets the whole of it as SMT-LIB, which keeps its patterns and definitions.
"""

import os
from collections.abc import Collection
from functools import cached_property
from hashlib import blake2b
from typing import Any

from proofrace.features.problem import load
from proofrace.features.smtlib.expressions import open_text
from proofrace.features.smtlib.script import Script, read_script
from proofrace.features.smtlib.translation import Translation, translate
from proofrace.features.source import BadInput
from proofrace.features.tptp import names
from proofrace.features.traits import Trait
from proofrace.scheduler.records import Input, Slice, Strategy, Verdict

from . import portfolio
from .records import RESPONSES, Evidence, Opening, Plan, Reading
from .session import Session

# The script was probably written for an SMT solver's defaults, so they go first.
_DEFAULTS = Slice(Strategy("cvc5-default", "cvc5", (), complete=True), "all", 0.5)
_SLICE_SECONDS = 0.25
# Our own printing, for a script that oversteps its logic or declares a name that cvc5 reserves.
_TRANSLATED = _DEFAULTS._replace(view="translated", seconds=0.1)


class ScriptSession:
    def __init__(self, opening: Opening) -> None:
        self.opening = opening

    @cached_property
    def data(self) -> bytes:
        return load(self.opening.source)

    @cached_property
    def digest(self) -> str:
        return blake2b(self.data, digest_size=16, person=b"smtlib").hexdigest()

    @cached_property
    def script(self) -> Script:
        source = self.opening.source
        if self.opening.digest not in (None, self.digest):
            raise BadInput("InputError", "the script changed while it was solved", source.path)
        if source.libraries:
            raise BadInput("InputError", "a TPTP library cannot be added to a script", source.path)
        return read_script(open_text(source.path, self.data))

    @cached_property
    def translation(self) -> Translation | None:
        return translate(self.script)

    @cached_property
    def tptp(self) -> Session | None:
        if not self.translation:
            return None
        source = self.opening.source._replace(data=self.translation.text.encode(), language="tptp")
        return Session(self.opening._replace(source=source, digest=None))

    def read(self) -> Reading:
        _ = self.script
        return Reading(self.digest, has_conjecture=False)

    def measure(self) -> dict[str, float]:
        return self.tptp.measure() if self.tptp else {"premises": len(self.script.labels)}

    def plan(self, portfolio_path: str | None) -> Plan:
        first = [_DEFAULTS] if "cvc5" in self.opening.provers else []
        if self.tptp:
            plan = self.tptp.plan(portfolio_path)
            return plan._replace(schedule=first + [_TRANSLATED] * len(first) + plan.schedule)
        if not first:
            path = self.opening.source.path
            self.check()
            raise BadInput("InputError", "of the provers, only cvc5 can take this script", path)
        features = self.measure()
        learned = portfolio.load(portfolio_path).choose(features, ["cvc5"]).schedule
        strategies = dict.fromkeys(piece.strategy for piece in learned)
        schedule = first + [Slice(strategy, "all", _SLICE_SECONDS) for strategy in strategies]
        return Plan(features, schedule, "cvc5 alone, since only it has the script's theories")

    def prepare(self, view: str, language: str, folder: str) -> Input | None:
        selection, plus, encodings = view.partition("+")
        name, _, argument = selection.partition(":")
        only = {int(i) for i in argument.split(",") if i} if name == "only" else None
        if language == "smtlib" and name in ("all", "only") and not plus:
            return self._print(only, folder)
        if not (self.tptp and self.translation):
            return None
        if selection == _TRANSLATED.view:
            view = "all"
        elif only is not None:  # cvc5's cores do not list the definitions
            premises = ",".join(map(str, sorted(only.union(self.translation.definitions))))
            view = f"only:{premises}{plus}{encodings}"
        return self.tptp.prepare(view, language, folder)

    def evidence(
        self, verdict: Verdict, language: str, output: str, verbatim: bool
    ) -> Evidence | None:
        script = self.script
        if verdict is Verdict.MODEL:
            return Evidence([], [], False, RESPONSES, script.responses(None))
        everything = set(range(len(script.labels)))
        if script.recalls_terms:  # cvc5 may then list an assertion under another name
            core = everything
        elif language == "smtlib":
            with open(output, errors="replace") as file:
                core = everything.intersection(names.formulas_in(file.read()))
        elif self.tptp and (found := self.tptp.evidence(verdict, language, output, verbatim)):
            core = everything.intersection(int(name[1:]) for name in found.used)
        else:
            return None
        premises = sorted(core - {script.goal})
        used = [name.strip("|") for name in script.names(core)]
        return Evidence(premises, used, False, RESPONSES, script.responses(core))

    def remember(self, *proof: Any) -> list[str]:
        return self.tptp.remember(*proof) if self.tptp else []

    def check(self) -> None:
        """The translation has checked every assertion; without one, cvc5 must."""
        if not self.translation:
            from proofrace.features.smtlib.checking import check  # cvc5 is slow to import

            check(self.script)

    def _print(self, premises: Collection[int] | None, folder: str) -> Input:
        data = "".join(line for _, line in self.script.lines(premises)).encode()
        digest = blake2b(data, digest_size=8, person=b"script").hexdigest()
        with open(path := os.path.join(folder, f"{digest}.{os.urandom(4).hex()}"), "wb") as file:
            file.write(data)
        higher_order = self.script.logic.parts[1].startswith("HO_")
        return Input(path, digest, int(Trait.HIGHER_ORDER) * higher_order, exact=True)
