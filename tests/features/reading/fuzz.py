"""Fuzz the reader, checker and printers: any input is printed or refused with `BadInput`.

Not part of the test run. Example, after `pip install atheris`:

    python tests/features/reading/fuzz.py -max_total_time=60 /tmp/corpus examples
"""

import sys

import atheris

with atheris.instrument_imports(include=["proofrace"]):
    from proofrace.features.measure import measure
    from proofrace.features.problem import read
    from proofrace.features.smtlib import printer as smtlib
    from proofrace.features.source import BadInput, Source
    from proofrace.features.theory import gather
    from proofrace.features.tptp import printer as tptp


def try_input(data):
    try:
        problem = read(Source("fuzzed.p", data, roots=()))  # with no roots, no file is included
        measure(problem)
        theory = gather(problem, problem.premises)
    except BadInput:
        return
    tptp.print_theory(theory)
    if smtlib.translatable(theory.traits):
        smtlib.print_theory(theory)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
