"""Constructs that provers misread. No prover may be wrong, and cvc5 alone decides most."""

import pytest
from proofrace.features.tptp import builtins

INT = "tff(t,type,n: $int). tff(t,type,p: $int > $o). "
RAT = "tff(t,type,r: $rat). tff(t,type,g: $rat > $rat). "
THF = "thf(t,type,a: $i). thf(t,type,b: $i). thf(t,type,f: $i > $i). thf(t,type,p: $i > $o). "
BOOL = "thf(t,type,q: $o). thf(t,type,r: $o). thf(t,type,h: $o > $o). "
WIDE = ",".join(f"c{i}" for i in range(9))
OBJECTS = ",".join(f'"{i}"' for i in range(32))
# Words that some prover keeps for itself, or makes up.
RESERVED = (
    "equal true false fof cnf tff thf include type axiom esk1_0 epred1_0 sK0 sP0 sF0 vAND vNOT"
    " bG0 db0 ans0 fmb_1 not ite let exists forall lambda distinct div zqf0 zqo2261 zq_bit0 zqt_a"
)


def goal(text, language="fof"):
    return f"{language}(goal,conjecture,{text})."


def typed(text):
    return goal(text, "tff")


def higher(text):
    return THF + BOOL + goal(text, "thf")


THEOREMS = {
    "quotes round a plain word": "fof(a,axiom,'p'('c'))." + goal("p(c)"),
    "escapes": r"fof(a,axiom,p('it\'s','\\'))." + goal(r"p('it\'s','\\')"),
    "comment signs in quotes": "fof(a,axiom,p('%', \"/*\", ').')). fof(b,axiom,q('*/'))."
    + goal("q('*/') & ? [X] : p('%',X,').')"),
    "comments between tokens": "fof/**/(a%'\n,axiom,p/* ). **/(c)/***/)%\n." + goal("p(c)"),
    "accents": "% é\nfof('é',axiom,'über'(\"ñ\"))." + goal("'über'(\"ñ\")"),
    "annotations": "fof(a,axiom,p,file('x.p',a),[f([1.5,X]),$fof(~ p)])." + goal("p"),
    "all conjectures": "fof(a,axiom,p & q)." + goal("p") + goal("q"),
    "a question": "fof(a,axiom,p(c)). fof(q,question,? [X] : p(X)).",
    "a clause as conjecture": "cnf(a,axiom,p(X))." + goal("p(Y) | q", "cnf"),
    "a negated equation in a clause": "cnf(a,axiom,~ a = b). cnf(b,axiom,b = c)." + goal("a != c"),
    "shadowed variables": "fof(a,axiom,! [X] : ? [X] : p(X))." + goal("? [X,X] : p(X)"),
    "a quantifier's reach": "fof(a,axiom,p(c))." + goal("~ ! [X] : ~ p(X) & p(c)"),
    "objects and numerals": goal('"1" != 1 & 1 != 2 & +1 = 1 & 2/4 = 1/2 & 1.50 = 15E-1'),
    "many objects": f"fof(a,axiom,p({OBJECTS}))." + goal('"0" != "16" & "31" != "30"'),
    "declared objects": 'tff(t,type,s: $tType). tff(t,type,"a": s). tff(t,type,"b": s).'
    + typed('? [X: s] : (X = "a" & X != "b")'),
    "wide $distinct": f"fof(a,axiom,$distinct({WIDE}))." + goal("c0 != c8 & c5 != c7"),
    "wide $distinct, denied": "fof(a,axiom,c0 = c8)." + goal(f"~ $distinct({WIDE})"),
    "wide $distinct, shown": typed("! [X: $int] : ($less(X,0) => $distinct(X,0,1,2,3,4))"),
    "$distinct on formulas": typed("~ $distinct(p & p,q & q,r & r) & $distinct($true,$false)"),
    "sorts are not empty": "tff(t,type,s: $tType)." + typed("? [X: s] : X = X"),
    "simultaneous $let": INT
    + typed(
        "$let([a: $int, b: $int], [a := 1, b := 2],"
        " $let([a: $int, b: $int], [a := b, b := a], $difference(a,b))) = 1"
    ),
    "$let is not recursive": INT + typed("$let(n: $int, n := $sum(n,1), n) = $sum(n,1)"),
    "$let captures no variable": typed("! [X: $int] : $let(c: $int, c := X, ? [X: $int] : X != c)"),
    "$let hides a symbol already met": INT
    + typed("p(n) => $let(p: $int > $o, p(X) := $false, ~ p(n))"),
    "$let on a tuple": typed("$let([a: $int, b: $int], [a,b] := [1,2], $less(a,b))"),
    "tuples": typed("! [X: $i, Y: $i] : ([X,Y] = [Y,X] => X = Y)"),
    "a tuple type on a variable only": typed("! [X: [$i,$i]] : X = X"),
    "the older conditional": typed("$ite_f($false,$false,$ite_t($true,1,2) = 1)"),
    "the older let": typed("! [X: $int] : $let_tf(a = $sum(X,1), $less(X,$let_tt(b = a, b)))"),
    "the older let is not recursive": INT + typed("$let_tt(n = $sum(n,1), n) = $sum(n,1)"),
    "the older let of a formula": typed("$let_ff(a <=> $less(2,1), ~ a)"),
    "a space after the sign": typed("$sum((- 1),1) = 0 & $less(- 1.5,-1.4) & - 1/2 = -2/4"),
    "dense rationals": typed("! [X: $rat] : ? [Y: $rat] : $sum(Y,Y) = X"),
    "rational symbols": RAT + typed("r = 1/2 => g($product(r,r)) = g(1/4)"),
    "huge numbers": typed("$less(1.0E400,$sum(1.0E400,1.0E-400)) & 18446744073709551616 != 0"),
    "connectives as terms": higher("((|) @ q @ (~ @ q)) & ((<=) @ q @ $false) & ((!=) @ q @ ~ q)"),
    "quantifiers as terms": higher("(!! @ p) => (?? @ (^ [X: $i] : (p @ (f @ X))))"),
    "Boolean extensionality": higher("(q <=> r) => ((h @ q) = (h @ r))"),
    "@ before =, as older releases write": higher("(a = b) => (f @ a = f @ b)"),
    "= before @, as the grammar has it": higher("(h @ q = q) <=> (h @ $true)"),
    "a conditional function": higher("($ite(q,f,f) @ a) = (f @ a)"),
}
# These need a prover that may not be installed, or luck.
HARD_THEOREMS = {
    "choice": higher("(p @ a) => (p @ (@+ [X: $i] : (p @ X)))"),
    "description": higher("(@- [X: $i] : (X = a)) = a"),
    "a connective unapplied": higher("(~) = (^ [X: $o] : ~ X)"),
    "a type constructor": "thf(t,type,m: $tType > $tType > $tType)."
    + goal("! [A: $tType, X: m @ A @ A] : (X = X)", "thf"),
    "a hidden type variable": typed("! [A: $tType, X: A] : ! [A: $tType] : $ite(p,X,X) = X"),
}
NON_THEOREMS = {
    "a block comment": "/* fof(a,axiom,p). * / **/ /*/ fof(b,axiom,p). */" + goal("p"),
    "a line comment": "% fof(a,axiom,p).\r" + goal("p"),
    "quoted variables": "fof(a,axiom,p('X'))." + goal("p(c)"),
    "quoted numerals": goal("'1' != '2' | '1' = 1"),
    "quoted defined words": goal("'$true' | ~ '$false' | '='(a,a)"),
    "an object and a word": goal('"a" = a | "b" != \'c d\''),
    "escapes tell names apart": r"fof(a,axiom,p('a\'b') & p('a\\b'))."
    + goal(r"p(ab) | p('a\\\'b')"),
    "spaces and case in quotes": "fof(a,axiom,p('a b'))." + goal("p('a  b') | p('A b') | p(a_b)"),
    "one conjecture of two": "fof(a,axiom,p)." + goal("p") + goal("q"),
    "each clause has its own variables": "cnf(a,axiom,p(c))." + goal("p(X)", "cnf"),
    "a repeated formula name": "fof(goal,axiom,q)." + goal("p"),
    "our spelling of a quoted name": "fof(a,axiom,p('A'))." + goal("p(zqx274127)"),
    "reserved constants": "fof(a,axiom,? [X] : p(X))."
    + goal(" | ".join(f"p({word})" for word in RESERVED.split())),
    "reserved propositions": goal(" | ".join(RESERVED.split())),
    "reserved predicates": goal(" | ".join(f"{word}(a,a)" for word in RESERVED.split())),
    "reserved negations": goal(" | ".join(f"~ {word}(a,b)" for word in RESERVED.split())),
    "a sort and a symbol of one name": "tff(t,type,s: $tType). tff(t,type,s: s)."
    + typed("! [X: s] : X = s"),
    "a small sort beside a larger": "tff(t,type,s: $tType). tff(a,axiom,! [X: s, Y: s] : X = Y)."
    + typed("! [X: $i, Y: $i] : X = Y"),
    "wide $distinct as a goal": "fof(a,axiom,c0 != c1)." + goal(f"$distinct({WIDE})"),
    "wide $distinct says no more": f"fof(a,axiom,$distinct({WIDE}))." + goal("c0 != d"),
    "$let ends with its body": INT + typed("$let(n: $int, n := 1, $true) & n = 1"),
    "the older let ends with its body": INT + typed("$let_tf(n = 1, $true) & n = 1"),
    "the older let assumes nothing": INT + typed("$let_tf(n = $sum(n,1), $false)"),
    "$ite under a quantifier": typed("? [Y: $int] : ! [X: $int] : $ite($less(X,0),0,1) = Y"),
    "sparse integers": typed("! [X: $int] : ? [Y: $int] : $sum(Y,Y) = X"),
    "each division has its own value at zero": typed("$quotient_e(1,0) = $quotient_t(1,0)"),
    "zero over zero": typed("$quotient(0.0,0.0) = 0.0 | $quotient(0.0,0.0) = 1.0"),
    "rationals from numerals": typed("$round(5/2) = 3/1"),
}
HARD_NON_THEOREMS = {
    "no rational root of two": typed("? [X: $rat] : $product(X,X) = 2/1"),
    "no rational root of two, by axiom": "tff(a,axiom,! [X: $rat] : $product(X,X) != 2/1)."
    + goal("p"),
    "no rational root of two, in a tuple": RAT
    + typed("? [T: [$rat,$i]] : $let([x: $rat, y: $i], [x,y] := T, $product(x,x) = 2/1)"),
    "irrational reals": typed("! [X: $real] : $is_rat(X)"),
    "irrational reals, by conversion": typed("! [X: $real] : $to_real($to_rat(X)) = X"),
    "irrational reals, by image": typed("! [X: $real] : ? [Y: $rat] : $to_real(Y) = X"),
    "fractional reals": typed("! [X: $real] : ($is_int(X) | $floor(X) = X)"),
    "dividing by a variable": typed("! [X: $real] : $quotient(X,X) = 1.0"),
    "dividing zero": typed("! [X: $int] : ($quotient_e(0,X) = 0 | $remainder_e(X,X) = 0)"),
    "cancelling a factor": typed("! [X: $real, Y: $real] : ($product(X,Y) = X => Y = 1.0)"),
    "true laws of division": "tff(a,axiom,! [X: $int] : ($quotient_e(X,-1) = $uminus(X)"
    " & $remainder_e(X,-1) = 0 & $remainder_e($product(-2,X),-2) = 0"
    " & $lesseq(0,$remainder_e(X,-3)) & $quotient_t($product(X,-3),3) = $uminus(X)))." + goal("p"),
    "true laws of rounding": "tff(a,axiom,! [X: $real] : ($lesseq($floor(X),X) & $is_int($round(X))"
    " & $to_real($to_int(X)) = $floor(X) & $lesseq($abs($truncate(X)),$abs(X))))." + goal("p"),
    "description of many": higher("(p @ a) => (p @ (@- [X: $i] : (p @ X)))"),
    "choice from nothing": higher("p @ (@+ [X: $i] : (p @ X))"),
    "Vampire's own connectives": "thf(t,type,vOR: $o > $o > $o)." + higher("vOR @ q @ $true"),
    "functions differ": higher("! [F: $i > $i] : (F = f)"),
}
# Its models in the reals are not models in the rationals.
HARD_THEOREMS["no rational constant is a root of two"] = RAT + typed("$product(r,r) != 2/1")


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    """WIDE counts as wide, and is still quick to decide."""
    monkeypatch.setattr(builtins, "PAIRWISE", 4)


@pytest.mark.parametrize("name", [*THEOREMS, *HARD_THEOREMS])
def test_theorems(name, provable):
    answers = provable((THEOREMS | HARD_THEOREMS)[name])
    assert all(answers.values()), answers
    assert "cvc5" in answers or name in HARD_THEOREMS


@pytest.mark.parametrize("name", [*NON_THEOREMS, *HARD_NON_THEOREMS])
def test_non_theorems(name, provable):
    hard = name in HARD_NON_THEOREMS
    answers = provable((NON_THEOREMS | HARD_NON_THEOREMS)[name])
    assert not any(answers.values()), answers
    assert "cvc5" in answers or hard
