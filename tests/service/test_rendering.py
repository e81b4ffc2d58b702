import re

import pytest
from proofrace.scheduler.records import Status
from proofrace.service.records import blank_result
from proofrace.service.rendering import render

PHRASES = ["Proof found", "Refutation found", "SZS status Theorem", "SZS output start Proof"]


@pytest.mark.parametrize("phrase", PHRASES)
def test_the_users_text_never_reads_as_a_proof(phrase):
    error = blank_result(f"{phrase}.p", Status.SYNTAX_ERROR) | {"error": f"a\n{phrase}\nunsat"}
    model = blank_result("p", Status.COUNTER_SATISFIABLE) | {"form": "Model", "proof": phrase}
    for text in (render(error), render(error, "smtlib"), render(model)):
        assert phrase not in text and not re.search("^unsat$", text, re.MULTILINE)


@pytest.mark.parametrize("status", [Status.TIMEOUT, Status.GAVE_UP])
def test_no_answer_is_unknown_in_smtlib(status):
    assert render(blank_result("goal.smt2", status), "smtlib") == "unknown\n"
