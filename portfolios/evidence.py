"""Turn what a prover printed into a proof, core or model under the user's own names."""

import re

from proofrace.features.problem import Problem
from proofrace.features.smtlib.printer import strip_prefixes
from proofrace.features.tptp import names
from proofrace.scheduler.provers.common import szs_block

from .records import CORE, Evidence

_INPUT = re.compile(r"file\('[^'\n]*',( ?'?zq\w+)'?\)")  # where a prover says a formula came from


def proof(problem: Problem, language: str, output: str, verbatim: bool) -> Evidence | None:
    """None if the output holds no whole proof. Only `verbatim` input gives a derivation."""
    block = szs_block(output) if language == "tptp" else (CORE, output)
    if not block:
        return None
    cited = set(names.formulas_in(block[1]))
    statements = problem.statements
    conjectures = {i for i in problem.goals if statements[i].role == "conjecture"}
    premises = sorted(cited.difference(problem.goals))
    used = list(dict.fromkeys(statements[i].name for i in sorted(cited - conjectures)))
    contradictory = bool(conjectures) and cited.isdisjoint(conjectures)
    if language == "tptp" and verbatim:
        return Evidence(premises, used, contradictory, block[0], _restore(problem, block[1]))
    core = sorted(cited if contradictory else cited | conjectures)
    return Evidence(premises, used, contradictory, CORE, _core(problem, core))


def model(problem: Problem, language: str, output: str) -> Evidence:
    if language == "tptp":
        form, text = szs_block(output) or ("Assurance", "")
        return Evidence([], [], False, form, _restore(problem, text))
    lines = names.restore(strip_prefixes(output)).splitlines()[1:]
    return Evidence([], [], False, "Model", "".join(f"% {line}\n" for line in lines))


def _restore(problem: Problem, text: str) -> str:
    """Each piece is rewritten once, so that a user's text is never taken for one of our names."""

    def name(index: int) -> str:
        return names.quote(problem.statements[index].name)

    def origin(ours: str) -> str:
        for index in names.formulas_in(ours):
            path, gap = problem.statements[index].file.path, " " * ours.startswith(" ")
            return f"file({names.quote(path)},{gap}{name(index)})"
        return "introduced(definition,[],[])"

    pieces = _INPUT.split(text)  # the odd ones are the names that origins cite
    return "".join(
        origin(piece) if i % 2 else names.restore(piece, name) for i, piece in enumerate(pieces)
    )


def _core(problem: Problem, indices: list[int]) -> str:
    """The formulas as the user wrote them, after the declarations that they need."""
    chosen = [problem.statements[i] for i in indices]
    needed = problem.declarations_for(indices)
    return "".join(
        f"{each.language}({names.quote(each.name)},{each.role},{each.text.strip()}).\n"
        for each in needed + chosen
    )
