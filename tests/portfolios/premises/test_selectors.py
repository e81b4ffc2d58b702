import re
import subprocess
import sys

import pytest
from proofrace.features.premises.sketch import Sketch
from proofrace.features.tptp.printer import print_theory
from proofrace.portfolios.memory import import_proofs
from proofrace.portfolios.views import Context, present

RANKING = ("sine", "similar", "gbm", "gnn")
SELECTORS = (*RANKING, "first", "last")


def numbers(names):
    return [int(re.search(r"\d+", name)[0]) for name in names]


@pytest.mark.parametrize("selector", [*SELECTORS, "knn"])
@pytest.mark.parametrize("seed", range(4))
def test_names_change_nothing(kit, selector, seed):
    chosen = []
    for style in ({}, {"symbol": "other_"}, {"variables": ("Y", "Long_1")}, {"name": "fact_"}):
        lines, name = kit.library(seed, **style), style.get("name", "a")
        memory = str(kit.folder / f"memory{len(chosen)}")
        import_proofs(memory, kit.proofs("known", [(lines, [f"{name}3", f"{name}70"])]))
        used = [memory] if selector == "knn" else [memory, None]
        chosen.append([numbers(kit.select(lines, f"{selector}:30", each)) for each in used])
    assert chosen == [chosen[0]] * 4


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_larger_size_extends_a_smaller_one_even_past_the_candidates(kit, selector):
    lines = kit.library(1, 700)
    small, large = (kit.select(lines, f"{selector}:{size}") for size in (10, "99%"))
    assert len(set(large)) == len(large) == 693
    assert large[:10] == small


@pytest.mark.parametrize("selector", RANKING)
def test_a_chain_to_the_goal_is_found_among_unrelated_facts(kit, selector):
    lines = kit.library(2, 300)[:-1]
    lines.insert(40, "fof(base, axiom, man(socrates)).")
    lines.insert(150, "fof(step, axiom, ![X]: (man(X) => mortal(X))).")
    lines.append("fof(goal, conjecture, mortal(socrates)).")
    assert set(kit.select(lines, f"{selector}:2")) == {"base", "step"}


@pytest.mark.parametrize("selector", RANKING)
@pytest.mark.parametrize("goal", ["$false", "![X,Y]: X = Y", "unheard_of", "'é b'(\"c\")"])
@pytest.mark.parametrize("axiom", ["$true", "?[X]: X = X", "p"])
def test_formulas_with_nothing_in_common_are_still_ranked(kit, selector, goal, axiom):
    lines = [f"fof(a{at}, axiom, {axiom})." for at in range(3)] + [f"fof(g, conjecture, {goal})."]
    assert len(set(kit.select(lines, f"{selector}:2"))) == 2


def test_the_callers_order_and_hypotheses(kit):
    lines = ["fof(h, hypothesis, p1(c)).", *kit.library(0, 10)]
    assert kit.select(lines, "first:2") == ["h", "a0", "a1"]
    assert kit.select(lines, "last:2") == ["h", "a9", "a8"]
    assert all(kit.select(lines, f"{selector}:0") == ["h"] for selector in SELECTORS)


@pytest.mark.parametrize("view", ["sine:", "sine:-1", "sine:1.5", "sines:4", "knn:4"])
def test_a_misspelt_view_or_one_without_a_memory_does_not_apply(kit, view):
    assert kit.select(kit.library(0), view) is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("![X]: p(X, a)", "! [Other] : ( p(Other,'a') ), file('x, y', z)", True),
        ("![X,Y]: r(X,Y)", "![X,Y]: r(Y,X)", False),
        ("p => q", "p <= q", False),
    ],
)
def test_a_fingerprint_follows_the_content(one, other, same):
    assert (Sketch(one).fingerprint == Sketch(other).fingerprint) == same


def typed(language):
    for at in range(12):
        before, call = max(at - 1, 0), "{}({})" if language == "tff" else "({} @ {})"
        yield f"{language}(s{at}, type, s{at}: $tType)."
        yield f"{language}(f{at}, type, f{at}: s{at} > s{before})."
        yield f"{language}(p{at}, type, p{at}: s{at} > $o)."
        atom = call.format(f"p{before}", call.format(f"f{at}", "X"))
        yield f"{language}(a{at}, axiom, ![X: s{at}]: ({atom} => {call.format(f'p{at}', 'X')}))."
    if language == "thf":
        yield "thf(goal, conjecture, ?[P: s5 > $o]: (P = (^[X: s5]: (p5 @ X))))."
    else:
        yield "tff(goal, conjecture, ?[X: s5]: p5(X))."


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("language", ["tff", "thf"])
def test_a_typed_view_declares_what_it_uses_and_no_more(kit, language, selector):
    presented = present(Context(kit.problem(typed(language)), {}, None, None, {}), f"{selector}:2")
    again = kit.problem([print_theory(presented.theory)])
    again.check()
    assert len(again.premises) == 2
    assert not presented.exact
    used = {name for at in range(3) for name in again.formula(at).signature}
    assert used <= again.declared.keys()
    assert len(again.declared) <= 12


@pytest.mark.parametrize(("view", "status"), [("first:1", None), ("first:2", "CounterSatisfiable")])
def test_a_model_counts_only_if_no_premise_was_dropped(kit, view, status):
    text = "fof(a, axiom, p). fof(b, axiom, q). fof(goal, conjecture, r)."
    result = kit.prove(text, "--portfolio", kit.portfolio(f"models {view} 30"))
    assert result["status"] == (status or "GaveUp")


def test_the_selectors_without_a_model_import_nothing_heavy(kit):
    script = """import sys
from proofrace.portfolios.dispatch import Opening, open_session
from proofrace.features.source import Source
session = open_session(Opening(Source("p", sys.stdin.buffer.read()), {}, sys.argv[1]))
for view in ("sine:4", "similar:4", "gnn:4"):
    assert session.prepare(view, "tptp", sys.argv[2])
    print(*sorted({"numpy", "sklearn", "torch", "sqlite3"} & set(sys.modules)))"""
    command = [sys.executable, "-c", script, kit.memory, kit.folder]
    output = subprocess.check_output(command, input="\n".join(kit.library(0)), text=True)
    assert output.splitlines()[:2] == ["", ""]
    assert set(output.split()) - {"sqlite3"} == {"numpy"}
