"""A result as the text that `prove` prints."""

from proofrace.features.tptp.names import quote
from proofrace.portfolios.records import CORE

from .records import Explanation, Result


def render(result: Result) -> str:
    name = result["name"]
    notes = [result["error"]] if "error" in result else []
    if result["prover"]:
        winner = f"{result['prover']}, strategy {result['strategy']}, view {result['view']}"
        notes.append(f"Found by {winner}, in {result['seconds']:.2f} s")
    if result["status"] in ("Theorem", "Unsatisfiable"):
        notes.append("Axioms used: " + (", ".join(map(quote, result["used"])) or "none"))
    if result["contradictory_axioms"]:
        notes.append("The axioms are contradictory: the proof does not use the conjecture")
    if checker := result.get("checked_by"):
        notes.append(f"Checked: {checker} confirms the proof from these axioms")
    notes += result["notes"]
    if "explanation" in result:
        notes += _explanation(result["explanation"])
    text = f"% SZS status {result['status']} for {name}\n"
    text += "".join(f"% {line}\n" for note in notes for line in note.splitlines())
    if result["form"]:
        label = f"{result['form']} for {name}"
        remark = " : the core, the input formulas that the proof uses" * (result["form"] == CORE)
        text += f"% SZS output start {label}{remark}\n{result['proof']}% SZS output end {label}\n"
    return text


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
