"""Have cvc5's parser find the fault in a script whose theories we do not know."""

import re

import cvc5

from .script import Script


def check(script: Script) -> None:
    """Raise `BadInput` at the first command that cvc5 refuses."""
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("incremental", "false")
    parser = cvc5.InputParser(solver, symbols)
    for command, line in script.lines():
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, line, "script")
        try:
            reply = parser.nextCommand().invoke(solver, symbols)
        except RuntimeError as error:
            reply = f'(error "{error}")'
        if refusal := re.fullmatch(r'\(error "(.*)"\)\s*', reply, re.DOTALL):
            reason = " ".join(refusal[1][:300].split())
            raise script.file.error("InputError", f"cvc5 refuses this ({reason})", command.offset)
