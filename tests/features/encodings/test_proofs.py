"""Each encoding proves what it is for, and cites just the formulas that the proof needs."""

import os
import subprocess
import sys

import pytest
from proofrace.features.encodings import integers
from proofrace.features.smtlib.printer import translatable
from proofrace.features.tptp.printer import print_theory

FOF = """
fof('first one', axiom, ![X]: (p(X) => ?[Y]: zqf0(X,Y))).
fof(idle, axiom, ?[X]: (s(X) <=> (t(X) <=> (u(X) <=> (v(X) <=> w(X)))))).
fof(second, axiom, ![X,Y]: (zqf0(X,Y) => (q(X) <=> (esk1_1(X) <=> (a <=> (b <=> b)))))).
fof(third, axiom, a & p(f("object")) & ![X]: esk1_1(X)).
fof(goal, conjecture, ?[X]: q(X)).
"""
SORTED = """
tff(s, type, s: $tType).  tff(t, type, t: $tType).  tff(r, type, r: (s * t) > $o).
tff(some, axiom, ![X: s]: ?[Y: t, Z: t]: (Y = Z & r(X,Z))).
tff(idle, axiom, ?[X: t, Y: t]: X != Y).
tff(goal, conjecture, ![X: s]: ?[Y: t]: r(X,Y)).
"""
HIGHER = """
thf(t, type, map: ($i > $i) > $i > $i).  thf(t, type, cons: $i > $i > $i).
thf(t, type, f: $i > $i > $i).  thf(t, type, a: $i).  thf(t, type, p: $i > $o).
thf(t, type, all: ($i > $o) > $o).  thf(t, type, box: $o > $i).
thf(idle, axiom, p @ (f @ a @ a)).
thf(valid, axiom, ![P: $o, Q: $o]: (P => (Q => P))).
"""
MAP = """
thf(map, axiom, ![F: $i > $i, X: $i, L: $i]:
    ((map @ F @ (cons @ X @ L)) = (cons @ (F @ X) @ (map @ F @ L)))).
"""
LAMBDA = f"""{HIGHER}{MAP}
thf(goal, conjecture, ![X: $i, L: $i]: ((map @ (^[Y: $i]: (f @ Y @ Y)) @ (cons @ X @ L))
    = (cons @ (f @ X @ X) @ (map @ (^[Z: $i]: (f @ Z @ Z)) @ L)))).
"""
PARTIAL = f"""{HIGHER}{MAP}
thf(goal, conjecture, ?[L: $i]: ((map @ (f @ a) @ (cons @ a @ a)) = (cons @ (f @ a @ a) @ L))).
"""
PATTERN = f"""{HIGHER}
thf(split, axiom, ![P: $i > $o, Q: $i > $o]:
    ((all @ (^[X: $i]: ((P @ X) & (Q @ X)))) => (all @ Q))).
thf(goal, conjecture, (all @ (^[X: $i]: ((p @ (f @ X @ a)) & (p @ (f @ a @ X)))))
    => (all @ (^[X: $i]: (p @ (f @ a @ X))))).
"""
EXTENSIONAL = f"""{HIGHER}
thf(t, type, q: $i > $o).
thf(same, axiom, ![X: $i]: ((p @ X) <=> (q @ X))).
thf(goal, conjecture, (all @ p) => (all @ q)).
"""
MIXED = f"""{HIGHER}{MAP}
thf(step, axiom, ![X: $i]: ((^[Y: $i]: (p @ (box @ (p @ Y)))) @ X)).
thf(goal, conjecture, p @ (box @ (p @ a))).
"""
DEFINED = f"""{HIGHER}
thf(t, type, both: ($i > $o) > ($i > $o) > $i > $o).  thf(t, type, twice: ($i > $o) > $i > $o).
thf(t, type, loop: $i > $o).  thf(t, type, spare: $i > $i).
thf(both, definition, both = (^[P: $i > $o, Q: $i > $o, X: $i]: ((P @ X) & (Q @ X)))).
thf(twice, definition, twice = (^[P: $i > $o]: (both @ P @ P))).
thf(loop, definition, loop = (^[X: $i]: (loop @ (f @ X @ X)))).
thf(spare, definition, spare = (^[X: $i]: X)).
thf(goal, conjecture, ![X: $i]: ((twice @ p @ X) => (p @ X))).
"""
FOOL = """
tff(t, type, g: $o > $i).
tff(same, axiom, p <=> ![X]: q(X)).
tff(idle, axiom, r(a)).
tff(goal, conjecture, $ite(p, g(p), g($false)) = g(![X]: q(X))).
"""
POLYMORPHIC = """
tff(t, type, list: $tType > $tType).
tff(t, type, nil: !>[A: $tType]: list(A)).
tff(t, type, cons: !>[A: $tType]: ((A * list(A)) > list(A))).
tff(t, type, head: !>[A: $tType]: (list(A) > A)).
tff(head, axiom, ![A: $tType, X: A, L: list(A)]: head(A, cons(A,X,L)) = X).
tff(idle, axiom, ![A: $tType, X: A]: cons(list(A), cons(A,X,nil(A)), nil(list(A))) != nil(list(A))).
tff(goal, conjecture, ![B: $tType, X: B]:
    head(B, head(list(B), cons(list(B), cons(B,X,nil(B)), nil(list(B))))) = X).
"""
BOTH = """
thf(t, type, id: !>[A: $tType]: (A > A)).  thf(t, type, p: $i > $o).
thf(id, axiom, ![A: $tType, X: A]: ((id @ A @ X) = X)).
thf(goal, conjecture, ![X: $i]: ((id @ ($i > $o) @ p @ X) => (id @ $o @ (p @ X)))).
"""
NUMBERS = """
tff(t, type, f: $int > $int).
tff(value, axiom, f($difference(7, 2)) = 3).
tff(idle, axiom, $less(-4, 100000)).
tff(goal, conjecture, $greater(f(5), 2) & f(5) = $sum(f(5), 0)).
"""

CASES = [
    (FOF, "cnf:24", ["first one", "second", "third"]),
    (FOF, "cnf:4", ["first one", "second", "third"]),
    (SORTED, "cnf:24", ["some"]),
    (LAMBDA, "app", ["map"]),
    (LAMBDA, "app:point", ["map"]),
    (LAMBDA, "app+cnf:24", ["map"]),
    (PARTIAL, "app", ["map"]),
    (PATTERN, "app:point", ["split"]),
    (EXTENSIONAL, "app:ext", ["same"]),
    (MIXED, "fo", ["step"]),
    (DEFINED, "unfold+app", ["both", "twice"]),
    (DEFINED, "unfold+fo", ["both", "twice"]),
    (FOOL, "app", ["same"]),
    (POLYMORPHIC, "mono", ["head"]),
    (POLYMORPHIC, "mono+cnf:24", ["head"]),
    (BOTH, "mono+app", ["id"]),
    (NUMBERS, "axioms:1+uninterpreted", ["value"]),
]
each_case = pytest.mark.parametrize(("text", "view", "used"), CASES, ids=[c[1] for c in CASES])


@each_case
@pytest.mark.parametrize("prover", ["cvc5", "eprover"])
def test_proof_cites_the_users_names(viewer, prover, text, view, used):
    if "cnf" in view:
        viewer.need("eprover")
    found = viewer.prove(text, f"all+{view}", prover, effort=200)
    assert found.used == used
    assert not found.contradictory


@pytest.mark.parametrize("view", ["app", "unfold+fo", "app+cnf:4", "unfold+app"])
def test_contradictory_axioms_do_not_cite_the_conjecture(viewer, view):
    viewer.need("eprover")
    text = DEFINED + "thf(wrong, axiom, ~ (p @ (f @ a @ a)))."
    text = text.replace("=> (p @ X)))", "=> (p @ a)))")
    found = viewer.prove(text, f"all+{view}", "cvc5")
    assert (found.used, found.contradictory) == (["idle", "wrong"], True)


@pytest.mark.parametrize(
    ("text", "view"),
    [
        *[(FOF, view) for view in ("app", "fo", "unfold", "axioms:7", "uninterpreted")],
        *[(text, "cnf:24") for text in (LAMBDA, NUMBERS, POLYMORPHIC, "cnf(a, axiom, p(X)).")],
        (LAMBDA, "fo"),
        (LAMBDA, "unfold"),
        (BOTH, "app"),
        ("tff(a, conjecture, ![X]: ~ ![Y]: ~ ![A: $tType, Z: A]: Z = Z).", "mono"),
    ],
)
def test_encoding_does_not_apply(viewer, text, view):
    assert viewer.theory(text, f"all+{view}") is None


@pytest.mark.parametrize(
    "view", ["all+ap", "all+app:x", "all+fo:1", "all+cnf:-1", "all+", "only:x+app", "only:99+app"]
)
def test_misspelt_view_does_not_apply(viewer, view):
    assert viewer.theory(MIXED, view) is None


@pytest.mark.parametrize("view", ["app", "app:point"])
def test_deep_lambda_is_encoded(viewer, view):
    body = "(f @ a @ " * 3000 + "X" + ")" * 3000
    text = f"{HIGHER} thf(goal, conjecture, all @ (^[X: $i]: (p @ {body})))."
    assert (
        print_theory(viewer.theory(text, f"all+{view}")).count("(a)" if "point" in view else "a,")
        >= 2999
    )


def test_clausifying_needs_a_working_e(viewer, monkeypatch):
    viewer.need("eprover")
    broken = viewer.provers["eprover"]._replace(path="/bin/false")
    for provers in ({}, {"eprover": broken}, {"eprover": broken._replace(path="/no/such/file")}):
        monkeypatch.setattr(viewer, "provers", provers)
        assert viewer.theory(FOF, "all+cnf:24") is None


def test_exponential_normal_form_is_given_up(viewer):
    term = "a"
    for _ in range(60):
        term = f"((^[X: $i]: (f @ X @ X)) @ {term})"
    assert viewer.theory(f"{HIGHER} thf(goal, conjecture, p @ {term}).", "all+app") is None


def test_instances_are_bounded(viewer):
    def instances(view):
        return print_theory(viewer.theory(POLYMORPHIC, view)).count("(! [") - 1

    assert instances("all+mono:3") == 3 < instances("all+mono") <= 104


@pytest.mark.parametrize(
    ("text", "view"),
    [
        (
            "tff(t, type, p: !>[A: $tType]: (A > $o)). tff(a, axiom, ![A: $tType, X: A]: p(A,X))."
            "tff(goal, conjecture, p($rat, 1/2)).",
            "mono",
        ),
        ("thf(t, type, p: ($rat > $rat) > $o). thf(goal, conjecture, p @ (^[X: $rat]: X)).", "app"),
    ],
)
def test_new_rational_variables_are_not_read_as_reals(viewer, text, view):
    assert not translatable(viewer.theory(text, f"all+{view}").traits)


@pytest.mark.parametrize("axiom", integers.AXIOMS)
def test_integer_axiom_is_valid(viewer, axiom):
    goal = f"tff(goal, conjecture, ![X: $int, Y: $int, Z: $int]: ({axiom}))."
    assert viewer.prove(goal, "all+axioms:0", "cvc5")


def test_mask_chooses_axioms(viewer):
    chosen = viewer.theory(NUMBERS, f"all+axioms:{2**14 + 5}").axioms
    assert list(chosen) == ["zq_integer1", "zq_integer3", "zq_integer15"]
    assert not viewer.prove(NUMBERS, "all+axioms:128+uninterpreted", "cvc5")


def test_output_is_the_same_in_every_process(viewer):
    viewer.need("eprover")
    script = f"""
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.features.tptp.printer import print_theory
from proofrace.portfolios.views import Context, present
from proofrace.scheduler.provers import Prover
for text, view, _ in {CASES!r}:
    context = Context(read(Source("p", text.encode())), {viewer.provers!r}, None, None, {{}})
    print(print_theory(present(context, "all+" + view).theory))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1
