"""A result as the text that `prove` prints."""

import re

from proofrace.features.tptp.names import quote
from proofrace.portfolios.records import CORE

from .records import Explanation, Result

PROVED = ("Theorem", "Unsatisfiable")
_SMTLIB_ANSWERS = {"Unsatisfiable": "unsat", "Satisfiable": "sat"}


def render(result: Result, language: str = "tptp") -> str:
    """`language` is that of the problem."""
    return _smtlib(result) if language == "smtlib" else _szs(result)


def inert(text: str) -> str:
    """Break the phrases that callers take for a verdict wherever they stand in the output."""
    return re.sub(r"(SZS|Proof|Refutation|Completion) (?=status|output|found|=)", r"\1_", text)


def one_line(text: str) -> str:
    return inert("".join(c if c.isprintable() else " " for c in text))


def _szs(result: Result) -> str:
    name, proved = result["name"], result["status"] in PROVED
    notes = [result["error"]] if "error" in result else []
    if result["prover"]:
        winner = f"{result['prover']}, strategy {result['strategy']}, view {result['view']}"
        notes.append(f"Found by {winner}, in {result['seconds']:.2f} s")
    if proved:
        notes.append("Axioms used: " + (", ".join(map(quote, result["used"])) or "none"))
    if result["contradictory_axioms"]:
        notes.append("The axioms are contradictory: the proof does not use the conjecture")
    text = f"% SZS status {result['status']} for {inert(name)}\n"
    text += _comments("%", notes + _remarks(result))
    if result["form"]:
        label = f"{result['form']} for {inert(name)}"
        remark = " : the core, the input formulas that the proof uses" * (result["form"] == CORE)
        block = result["proof"] if proved else inert(result["proof"] or "")
        text += f"% SZS output start {label}{remark}\n{block}% SZS output end {label}\n"
    return text


def _smtlib(result: Result) -> str:
    if "error" in result:
        message = one_line(result["error"]).replace('"', '""')
        return f'(error "{message}")\n'
    answer = _SMTLIB_ANSWERS.get(result["status"], "unknown")
    return f"{answer}\n{result['proof'] or ''}{_comments(';', _remarks(result))}"


def _comments(mark: str, notes: list[str]) -> str:
    return "".join(f"{mark} {inert(line)}\n" for note in notes for line in note.splitlines())


def _remarks(result: Result) -> list[str]:
    checker = result.get("checked_by")
    notes = [f"Checked: {checker} confirms the proof from these axioms"] if checker else []
    notes += result["notes"]
    return notes + (_explanation(result["explanation"]) if "explanation" in result else [])


def _explanation(explanation: Explanation) -> list[str]:
    from textwrap import wrap  # only this option needs it

    features = " ".join(
        f"{name}={value:g}" for name, value in explanation["features"].items() if value
    )
    row = "  {:<8} {:<20} {:<18} {:>7} {:>7}  {}".format
    return [
        *wrap(f"Features (those not zero): {features}", 96, subsequent_indent="  "),
        f"Schedule: {explanation['reason']}",
        row("prover", "strategy", "view", "limit", "ran", "outcome"),
        *[
            row(
                s["prover"],
                s["strategy"],
                s["view"],
                f"{s['limit']:.2f}",
                f"{s['seconds']:.3f}",
                s["outcome"],
            )
            for s in explanation["slices"]
        ],
        *[
            f"Prepared {view} in {seconds:.3f} s"
            for view, seconds in explanation["preparations"].items()
        ],
    ]
