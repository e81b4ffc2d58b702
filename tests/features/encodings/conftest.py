import subprocess

import pytest
from proofrace.features.problem import read
from proofrace.features.smtlib import printer as smtlib
from proofrace.features.source import Source
from proofrace.features.tptp import printer as tptp
from proofrace.portfolios import evidence
from proofrace.portfolios.views import Context, present
from proofrace.scheduler.provers import cvc5_run
from proofrace.scheduler.provers.common import is_plain
from proofrace.scheduler.provers.installed import find_provers


class Viewer:
    """Presents a problem's text in a view, and runs real provers on that."""

    def __init__(self, provers, folder):
        self.provers, self.folder = provers, folder

    def context(self, text):
        return Context(read(Source("given.p", text.encode())), self.provers, None, None, {})

    def theory(self, text, view):
        presented = present(self.context(text), view)
        assert presented is None or not (presented.exact or presented.verbatim)
        return presented and presented.theory

    def need(self, prover):
        if prover not in self.provers:
            pytest.skip(f"{prover} is not installed")

    def prove(self, text, view, prover, effort=20):
        """The evidence of a proof, or None. `effort` bounds the search, but not by the clock."""
        self.need(prover)
        theory = self.theory(text, view)
        assert theory, "the view does not apply"
        if prover == "cvc5":
            (path := self.folder / "input.smt2").write_text(smtlib.print_theory(theory))
            options = ["--produce-unsat-cores", "--full-saturate-quant", f"--rlimit={effort}000"]
            language, output = "smtlib", cvc5_run.run(options, str(path))
            proved = output.startswith("unsat")
        else:
            assert is_plain(theory.traits)
            command = [self.provers[prover].path, "--auto", "-s", "-p", "-C", f"{effort}00"]
            given = tptp.print_theory(theory)
            run = subprocess.run(command, input=given, capture_output=True, text=True)
            assert "SZS status" in run.stdout, run.stderr
            language, output, proved = "tptp", run.stdout, run.returncode == 0
        problem = self.context(text).problem
        return evidence.proof(problem, language, output, False) if proved else None


@pytest.fixture(scope="session")
def viewer(tmp_path_factory):
    return Viewer(find_provers(), tmp_path_factory.mktemp("views"))
