"""The command line that cvc5's wheel lacks."""

from collections.abc import Iterable

import cvc5


def run(options: Iterable[str], path: str, keep: list[object] | None = None) -> str:
    """Solve the SMT-LIB file: a line with the result, then the unsatisfiable core or the model.

    The solver is put in `keep`, so that a process about to exit need not take it apart.
    """
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    for option in options:
        name, _, value = option.removeprefix("--").partition("=")
        solver.setOption(name.removeprefix("no-"), value or str(not name.startswith("no-")).lower())
    parser = cvc5.InputParser(solver, symbols)
    if keep is not None:
        keep += [terms, solver, symbols, parser]

    def execute() -> str:
        replies = []
        while not (command := parser.nextCommand()).isNull():
            replies.append(command.invoke(solver, symbols))
            if replies[-1].startswith("(error"):  # else the command would just be left out
                raise RuntimeError(replies[-1])
        return "".join(replies)

    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, path)
    execute()
    result = solver.checkSat()
    if result.isUnsat():
        answer, request = "unsat", "(get-unsat-core)"
    elif result.isSat() and solver.getOption("produce-models") == "true":
        answer, request = "sat", "(get-model)"
    else:
        return "unknown\n"
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, request, "request")
    return f"{answer}\n{execute()}"
