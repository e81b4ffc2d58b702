import os
import shutil
import signal
import subprocess
from functools import cache

import pytest
from proofrace.features.problem import read
from proofrace.features.smtlib import printer as smtlib
from proofrace.features.source import Source
from proofrace.features.theory import gather
from proofrace.features.tptp import printer as tptp
from proofrace.scheduler.provers import ADAPTERS, cvc5_run, judge
from proofrace.scheduler.provers.installed import find_provers
from proofrace.scheduler.records import Input, Strategy, Verdict

CPU_SECONDS = 0.5  # for each try
STRATEGIES = {
    "cvc5": ("--finite-model-find --rlimit-per=50000", "--full-saturate-quant --rlimit-per=50000"),
    "eprover": ("--satauto --processed-clauses-limit=1000",),
    "vampire": ("--decode dis+10_1_0 --activation_limit 60",),
}
installed = cache(find_provers)


def _theory(text, **source):
    data = text.encode() if isinstance(text, str) else text
    problem = read(Source("problem.p", data, **source))
    problem.check()
    return gather(problem, problem.premises)


def _run(command, text, folder):
    """The output and exit code, from a child that a timer on its CPU time ends."""
    given, output = folder / "input", folder / "output"
    given.write_text(text)
    with given.open() as source, output.open("w") as sink:
        if not (child := os.fork()):
            try:
                for target, file in enumerate([source, sink, sink]):
                    os.dup2(file.fileno(), target)
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                if not command.embedded:
                    os.execv(command.arguments[0], command.arguments)
                os.write(1, cvc5_run.run(command.arguments, str(given)).encode())
                os._exit(0)
            except Exception as error:
                os.write(1, repr(error).encode())
            finally:
                os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return output.read_text(), code


def _verdict(prover, theory, folder):
    """What one prover makes of our printing; None if it is not given the problem."""
    adapter, traits = ADAPTERS[prover.name], int(theory.traits)
    embedded = adapter.LANGUAGE == "smtlib"
    if embedded and not smtlib.translatable(theory.traits):
        return None
    text = (smtlib if embedded else tptp).print_theory(theory)
    for options in STRATEGIES[prover.name]:
        strategy = Strategy("test", prover.name, tuple(options.split()), complete=True)
        if not adapter.handles(prover, strategy, traits):
            return None
        output, code = _run(adapter.command(prover, strategy, 2**31), text, folder)
        assert "rror" not in output, f"{prover.name} refused:\n{text}\n{output}"
        verdict = judge(strategy, Input("", "", traits, exact=True), output, code)
        if verdict.decides:
            return verdict
    return Verdict.GAVE_UP


@pytest.fixture
def theory():
    """TPTP text, read, checked and gathered whole."""
    return _theory


@pytest.fixture
def provable(tmp_path):
    """What each installed prover, on its own, decides: True for a proof, False for a model."""

    def decide(text, only=tuple(STRATEGIES), **source):
        whole = _theory(text, **source)
        verdicts = {n: _verdict(p, whole, tmp_path) for n, p in installed().items() if n in only}
        return {n: v is Verdict.PROOF for n, v in verdicts.items() if v and v.decides}

    return decide


@pytest.fixture
def old_cvc5():
    """The verdict of a cvc5 that still reads TPTP, on the text itself."""
    program = shutil.which("cvc5")
    if not program or "tptp" not in subprocess.getoutput(f"'{program}' --lang=help"):
        pytest.skip("no cvc5 that reads TPTP")

    def decide(text):
        arguments = [program, "--lang=tptp", "--finite-model-find", "--tlimit-per=20000"]
        words = subprocess.run(arguments, input=text, capture_output=True, text=True).stdout.split()
        return {"Unsatisfiable": True, "Theorem": True, "Satisfiable": False}.get(words[3])

    return decide
