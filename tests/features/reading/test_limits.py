"""Deep and wide input costs what its size does, through every stage."""

import subprocess
import sys

import pytest
from proofrace.features.measure import measure
from proofrace.features.problem import read
from proofrace.features.smtlib import printer as smtlib
from proofrace.features.source import MAX_DEPTH, BadInput, Source
from proofrace.features.theory import gather
from proofrace.features.tptp import printer as tptp
from proofrace.features.tptp.lifting import LONG

DECLARED = "thf(t,type,q: $o). thf(t,type,h: $o > $o). tff(t,type,n: $int). tff(t,type,b: $o > $i)."
# The language, then what opens each level, the centre, and what closes each level.
NESTED = {
    "terms": ("fof", "p(", "f(", "c", ")", ")"),
    "right chain": ("fof", "", "(p => ", "p", ")", ""),
    "left chain": ("fof", "", "(", "p", " ~| p)", ""),
    "flat chain": ("cnf", "", "p(X) | ", "r", "", ""),
    "negations": ("fof", "", "~ (", "p", ")", ""),
    "quantifiers": ("fof", "", "! [X] : (p(X) & ", "r", ")", ""),
    "sums": ("tff", "n = ", "$sum(1,", "n", ")", ""),
    "divisions": ("tff", "n = ", "$remainder_t(", "n", ",n)", ""),
    "conditionals": ("tff", "! [X: $int] : n = ", "$ite(q,X,", "n", ")", ""),
    "conditions": ("tff", "", "$ite(", "q", ",q,q)", ""),
    "lets": ("tff", "", "$let(n: $int, n := $sum(n,n), ", "n = 0", ")", ""),
    "distincts": ("tff", "", "$distinct(c,d,b(", "q", "))", ""),
    "applications": ("thf", "", "(h @ ", "q", ")", ""),
    "connective terms": ("thf", "", "((=) @ ", "q", " @ q)", ""),
    "quantifier terms": ("thf", "", "(!! @ ^ [X: $i] : ", "q", ")", ""),
    "choices": ("thf", "", "(@+ [X: $o] : ", "q", ")", ""),
}


def nested(name, levels):
    language, before, opening, centre, closing, after = NESTED[name]
    formula = before + opening * levels + centre + closing * levels + after
    return f"{DECLARED} {language}(a,conjecture,{formula})."


def printed_size(text):
    problem = read(Source("problem.p", text.encode()))
    measure(problem)
    theory = gather(problem, problem.premises)
    return len(tptp.print_theory(theory)) + len(smtlib.print_theory(theory))


def work(text):
    """Calls made and characters printed: unlike time, both are the same on every run."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        size = printed_size(text)
    finally:
        sys.setprofile(None)
    return calls, size


@pytest.mark.parametrize("name", NESTED)
def test_work_is_linear_in_depth(name):
    small, large = work(nested(name, 100)), work(nested(name, 400))
    assert large[0] < 4.5 * small[0]
    assert large[1] < 4.5 * small[1]


@pytest.mark.parametrize("name", ["terms", "left chain", "quantifiers"])
def test_the_stated_depth_is_read(name):
    assert printed_size(nested(name, MAX_DEPTH - 2)) > MAX_DEPTH


@pytest.mark.parametrize(
    ("chain", "flat"),
    [
        ("(a & (b & c)) & (d | (e | f))", "a & b & c & (d | e | f)"),
        ("(a => b) => (c => (d => e))", "((a => b) & c & d) => e"),
    ],
)
def test_the_chains_of_a_long_formula_are_flattened(chain, flat, theory):
    long = theory(f"fof(a,axiom,({chain}{' ' * LONG})).")
    assert tptp.print_theory(long) == tptp.print_theory(theory(f"fof(a,axiom,{flat})."))


def test_wide_distinct_is_not_quadratic():
    def wide(count):
        return f"fof(a,axiom,$distinct({','.join(f'c{i}' for i in range(count))}))."

    assert printed_size(wide(2000)) < 6 * printed_size(wide(500))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (nested("terms", MAX_DEPTH + 1), "deeper than 50,000"),
        ("fof(a,axiom," + "~" * 10**5 + "p).", "deeper than 50,000"),
        ("thf(t,type,f: " + "(" * 300 + "$i" + " > $i)" * 300 + ").", "deeper than 200"),
        ("thf(t,type,f: " + "$i > " * 10_001 + "$i).", "more than 10,000 arguments"),
        ("tff(a,axiom,p(" + "[" * 40 + "c" + "]" * 40 + ")).", "nested too deeply"),
    ],
    ids=["terms", "negations", "types", "arity", "tuples"],
)
def test_input_past_a_limit_is_refused(text, limit, theory):
    with pytest.raises(BadInput, match=limit):
        theory(text)


def test_a_formula_far_too_deep_is_refused_in_little_memory():
    script = """import resource, sys
from proofrace.features.problem import Source, read
resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
read(Source("deep.p", sys.stdin.buffer.read())).check()"""
    text = nested("terms", 20 * MAX_DEPTH)
    done = subprocess.run(
        [sys.executable, "-c", script], input=text, capture_output=True, text=True
    )
    assert "deeper than 50,000" in done.stderr.splitlines()[-1]
