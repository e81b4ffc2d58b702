"""Bad input is refused with its place; ordinary files read alike however they were saved."""

import os
import random

import pytest
from proofrace.features.problem import read
from proofrace.features.source import BadInput, Source
from proofrace.features.tptp.printer import print_theory

# The offending text starts at »
SYNTAX_ERRORS = [
    "fof(a,axiom,p & », q).",
    "fof(a,axiom,p & q »| r).",
    "fof(a,axiom,p => q »=> r).",
    "fof(a,axiom,well»-known).",
    "fof(a,axiom,p(»é)).",
    "fof(a,axiom,! [»x] : p(x)).",
    "fof(a,axiom,p(a»]).",
    "fof(a,axiom,p»)\nfof(b,axiom,q).",
    "fof(a,axiom,p).\n»fof(b,axiom,q(",
    "fof(a,axiom,p(»'a)).\n",
    "fof(a,axiom,p(»'')).",
    "fof(a,axiom,p).\n  »/* open",
    "fof(a »axiom,p).",
    "»formula(a,axiom,p).",
    "»include('a.ax'",
    "fof(a,axiom,p(»^ [X] : X)).",
    "fof(a,axiom,p & (»&)).",
    "tff(a,axiom,$less(1/2,»1/0)).",
    "tff(a,axiom,! [X: $int] : $let(»X: $int, X := 1, X = 1)).",
]
INPUT_ERRORS = [
    "fof(a,»guess,p).",
    "fof(a,axiom,! [X] : p(X) & q(»X)).",
    "fof(a,axiom,p(a) & »p(a,a)).",
    "fof(a,axiom,p(a)).\r\nfof(b,axiom,q(»p(a))).",
    "fof(a,axiom,p & (»p = q)).",
    "tff(t,type,c: »nosort).",
    "tff(t,type,c: $int). tff(t,type,»c: $real).",
    "tff(t,type,c: $int).\ntff(a,axiom, /* c */ c = 1\n & $less(1.5,»c)).",
    "tff(a,axiom,»$sum(1) = 1).",
    "tff(a,axiom,»$sqrt(4) = 2).",
    "tff(a,axiom,$let_tf(»f(a) = b, p)).",
    "tff(a,axiom,! [A: $tType] : »A = A).",
    "tff(a,axiom,»1E9999 = 1.0).",
    "thf(a,axiom,»p @ $true).",
    "thf(t,type,f: $i > $i). thf(a,axiom,»!! @ f).",
    "fof(a,axiom,p).\n»include('absent.ax').",
    "»% nothing but a comment",
]


@pytest.mark.parametrize("marked", SYNTAX_ERRORS + INPUT_ERRORS)
def test_a_fault_is_placed(marked, theory):
    with pytest.raises(BadInput) as caught:
        theory(marked.replace("»", ""))
    before, after = marked.split("»")
    error = caught.value
    assert error.status == ("SyntaxError" if marked in SYNTAX_ERRORS else "InputError")
    assert (error.file, error.line) == ("problem.p", before.count("\n") + 1)
    assert error.column == len(before.rpartition("\n")[2]) + 1
    assert after.startswith(error.text)


CLEAN = "% a note\nfof('né',axiom,\n  p('é')). % more\nfof(b,conjecture,p('é')).\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" ", "\t\N{NO-BREAK SPACE}").rstrip().encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode().replace(b"note", b"caf\xe9"),
    ],
)
def test_files_as_people_save_them(saved, theory):
    assert print_theory(theory(saved)) == print_theory(theory(CLEAN))


def test_utf16_is_named_as_the_cause(theory):
    with pytest.raises(BadInput, match="UTF-8"):
        theory(CLEAN.encode("utf-16"))


def test_mangled_input_is_read_or_refused(theory):
    rng = random.Random(0)
    texts = [each.replace("»", "") for each in SYNTAX_ERRORS + INPUT_ERRORS]
    refused = 0
    for _ in range(3000):
        text, other = rng.sample(texts, 2)
        at, start = rng.randrange(len(text)), rng.randrange(len(other))
        spliced = (
            text[:at] + other[start : start + rng.randrange(9)] + text[at + rng.randrange(3) :]
        )
        try:
            print_theory(theory(spliced))
        except BadInput:
            refused += 1
    assert 0 < refused < 3000


@pytest.fixture
def names_in(tmp_path):
    """The formulas of `main`, in a folder with the other files."""

    def load(main, tptp=None, **files):
        folder = tmp_path / "with space"
        for name, text in {"main.p": main, **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        source = Source("with space/main.p", folder=str(tmp_path), tptp=tptp)
        return [statement.name for statement in read(source).statements]

    return load


THREE = "fof(a,axiom,p). fof('b c',axiom,q). fof(3,axiom,r)."


def test_a_selection_takes_only_its_formulas(names_in):
    assert names_in("include('x',['a', /* 'b c', */ 3]).", x=THREE) == ["a", "3"]
    assert names_in("include('x',['b c']). include('x',[a]).", x=THREE) == ["b c", "a"]
    assert names_in("include('y',[a]).", x=THREE, y="include('x'). fof(d,axiom,s).") == ["a"]


def test_a_selection_cannot_name_what_an_inner_one_left_out(names_in):
    with pytest.raises(BadInput, match="no formula 3"):
        names_in("include('y',[3]).", x=THREE, y="include('x',[a]).")


def test_includes_are_found_beside_the_file_then_under_tptp_then_beside_the_problem(names_in):
    files = {
        "sub/x": "include('y'). include('z'). include('sub/w').",
        "sub/y": "fof(beside,axiom,p).",
        "library/y": "fof(hidden,axiom,p).",
        "library/z": "fof(library,axiom,p).",
        "sub/w": "fof(root,axiom,p).",
    }
    found = names_in("include('sub/x').", tptp="with space/library", **files)
    assert found == ["beside", "library", "root"]


def test_a_cycle_is_refused(names_in):
    with pytest.raises(BadInput, match="includes itself"):
        names_in("include('x').", x="include('y').", y="include('./x').")


def test_doubling_includes_give_each_formula_once(names_in):
    files = {f"f{i}": f"include('f{i + 1}'). include('./f{i + 1}')." for i in range(50)}
    assert names_in("include('f0').", **files, f50=THREE) == ["a", "b c", "3"]


def test_a_pipe_is_not_included(names_in, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInput, match="not a plain file"):
        names_in("include('../pipe').")
