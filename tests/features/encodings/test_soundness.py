"""No encoding proves a non-theorem.

Each random problem is made from a model: its axioms are true there, and its conjecture is false.
It has many axioms, so that a wrong translation soon contradicts one.
"""

import operator
from functools import cache, reduce
from itertools import count, product
from random import Random

import pytest
from proofrace.features.encodings.lifting import Lifter
from proofrace.features.encodings.terms import Terms
from proofrace.features.theory import gather

I, O = "$i", "$o"  # noqa: E741
CONNECTIVES = {"&": operator.and_, "|": operator.or_, "=>": operator.le, "<=>": operator.eq}
FIRST_ORDER = {"a": I, "b": I, "c": O, "f": (I, I), "p": (I, O), "r": (I, (I, O))}
HIGHER_ORDER = FIRST_ORDER | {"g": (O, I), "h": ((I, I), I), "q": ((I, O), O), "k": (O, (I, O))}


def spell(type_):
    return type_ if isinstance(type_, str) else f"({spell(type_[0])} > {spell(type_[1])})"


@cache
def domain(type_, size):
    """A function is the tuple of its pairs."""
    if isinstance(type_, str):
        return (False, True) if type_ == O else tuple(range(size))
    sources, targets = domain(type_[0], size), domain(type_[1], size)
    return tuple(
        tuple(zip(sources, values, strict=True)) for values in product(targets, repeat=len(sources))
    )


class Model:
    """A standard model. It makes random terms, each with the function that evaluates it."""

    def __init__(self, seed, symbols):
        self.random, self.symbols, self.names = Random(seed), symbols, count()
        self.size = self.random.choice([1, 2, 2, 2])
        self.values = {s: self.random.choice(domain(t, self.size)) for s, t in symbols.items()}
        self.bindable = [I, I, O, (I, O), (I, I)] if symbols is HIGHER_ORDER else [I]

    def term(self, type_, scope, depth):
        random = self.random
        if type_ == O and depth > 0 and random.random() < 0.7:
            return self.compound(scope, depth - 1)
        if isinstance(type_, tuple) and random.random() < 0.5:
            return self.binder("^", type_[0], type_[1], scope, depth - 1)
        if depth > 0 and O in self.bindable and random.random() < 0.1:
            argument = random.choice([I, O, (I, O)])
            function = self.binder("^", argument, type_, scope, depth - 1)
            return self.apply(function, self.term(argument, scope, depth - 1))
        heads = []
        for name, rest in [*self.symbols.items(), *scope.items(), *scope.items()]:
            arguments = []
            while rest != type_ and isinstance(rest, tuple):
                arguments, rest = [*arguments, rest[0]], rest[1]
            if rest == type_ and (depth > -1 or not arguments):
                heads.append((name, arguments))
        if not heads:
            return self.binder("^", type_[0], type_[1], scope, depth - 1)
        name, arguments = random.choice(heads)
        term = name, lambda values: values[name]
        for argument in arguments:
            term = self.apply(term, self.term(argument, scope, depth - 1))
        return term

    def apply(self, function, argument):
        return f"({function[0]} @ {argument[0]})", lambda v: dict(function[1](v))[argument[1](v)]

    def binder(self, binder, bound, result, scope, depth):
        name = f"X{next(self.names)}"
        text, body = self.term(result, scope | {name: bound}, depth)

        def value(values):
            pairs = tuple((x, body(values | {name: x})) for x in domain(bound, self.size))
            return pairs if binder == "^" else {"!": all, "?": any}[binder](y for _, y in pairs)

        return f"({binder}[{name}: {spell(bound)}]: {text})", value

    def compound(self, scope, depth):
        kind = self.random.choice([*CONNECTIVES, "~", "=", "=", "!", "!", "?", "?"])
        type_ = self.random.choice(self.bindable)
        if kind in "!?":
            return self.binder(kind, type_, O, scope, depth)
        left, right = (self.term(type_ if kind == "=" else O, scope, depth) for _ in "lr")
        if kind == "~":
            return f"(~ {left[0]})", lambda v: not left[1](v)
        meaning = CONNECTIVES.get(kind, operator.eq)
        return f"({left[0]} {kind} {right[0]})", lambda v: meaning(left[1](v), right[1](v))

    def problem(self, axioms):
        lines = [f"thf(t, type, {name}: {spell(t)})." for name, t in self.symbols.items()]
        if self.symbols is HIGHER_ORDER:
            others = {name: t for name, t in self.symbols.items() if name != "k"}
            self.symbols, whole = others, self.symbols
            text, value = self.binder("^", O, (I, O), {}, 2)
            self.symbols, self.values["k"] = whole, value(self.values)
            lines.append(f"thf(k, definition, k = {text}).")
        for i in range(axioms + 1):
            text, value = self.term(O, {}, 3)
            text = text if value(self.values) == (i < axioms) else f"~ {text}"
            lines.append(f"thf(f{i}, {'axiom' if i < axioms else 'conjecture'}, {text}).")
        return "\n".join(lines)


def assert_unproved(viewer, problems, view, prover="cvc5"):
    applicable = [text for text in problems if viewer.theory(text, view)]
    assert len(applicable) >= len(problems) / 4
    for text in applicable:
        assert not viewer.prove(text, view, prover, effort=20 if prover == "cvc5" else 2), text


@pytest.mark.parametrize("prover", ["cvc5", "eprover"])
@pytest.mark.parametrize("view", ["app", "app:ext", "app:point,ext", "fo", "unfold+app"])
def test_higher_order(viewer, view, prover):
    problems = [Model(f"{view}{prover}{i}", HIGHER_ORDER).problem(20) for i in range(12)]
    assert_unproved(viewer, problems, f"all+{view}", prover)


@pytest.mark.parametrize("view", ["cnf:24", "cnf:4"])
def test_clauses(viewer, view):
    viewer.need("eprover")
    problems = [Model(f"{view}{i}", FIRST_ORDER).problem(25) for i in range(20)]
    assert_unproved(viewer, problems, f"all+{view}")


@pytest.mark.parametrize("view", ["app", "app:point"])
def test_the_models_truths_are_not_lost(viewer, view):
    """The harness can tell: a conjecture that repeats an axiom is proved."""
    for seed in range(15):
        *rest, axiom, _ = Model(seed, HIGHER_ORDER).problem(1).split("\n")
        text = "\n".join([*rest, axiom, axiom.replace("axiom", "conjecture")])
        assert viewer.prove(text, f"all+{view}", "eprover"), text


def polymorphic_problem(seed):
    """`one` has one element, $i two, and box(A) one more than A; `small` means at most two."""
    random = Random(seed)
    types = {"one": 1, "$i": 2, "box(one)": 2, "box($i)": 3, "box(box(one))": 3}
    at_most_two = "![X: {0}, Y: {0}, Z: {0}]: (X = Y | Y = Z | X = Z)"
    claims = [("![X: {0}, Y: {0}]: X = Y", 1), (at_most_two, 2), ("small({0})", 2)]
    facts = [(f"({c.format(t)})", size <= most) for t, size in types.items() for c, most in claims]
    for claim, _ in claims:
        facts += [(f"(![A: $tType]: {claim.format('A')})", False)]
        facts += [(f"(?[A: $tType]: {claim.format('A')})", True)]
    facts += [(f"(![A: $tType]: (small(A) <=> {at_most_two.format('A')}))", True)]
    facts += [("(![A: $tType]: ?[X: box(A), Y: box(A)]: X != Y)", True)]
    facts += [("(![A: $tType]: ?[B: $tType]: (small(A) <=> ~ small(B)))", True)]
    lines = ["tff(t, type, one: $tType). tff(t, type, box: $tType > $tType)."]
    lines += ["tff(t, type, small: !>[A: $tType]: $o)."]
    for i in range(16):
        (left, x), (right, y) = random.sample(facts, 2)
        connective = random.choice(list(CONNECTIVES))
        text, value = f"({left} {connective} {right})", CONNECTIVES[connective](x, y)
        text, value = random.choice([(text, value), (left, x)])
        text = text if value == (i > 0) else f"~ {text}"
        lines.append(f"tff(f{i}, {'axiom' if i else 'conjecture'}, {text}).")
    return "\n".join(lines)


def test_monomorphisation(viewer):
    assert_unproved(viewer, [polymorphic_problem(seed) for seed in range(40)], "all+mono")


def arithmetic_problem(seed):
    random = Random(seed)
    constants = {name: random.randint(-3, 3) for name in "ab"}
    operations = {"$sum": operator.add, "$difference": operator.sub, "$product": operator.mul}
    relations = {"$less": operator.lt, "$lesseq": operator.le, "$greater": operator.gt}
    relations |= {"$greatereq": operator.ge, "$distinct": operator.ne}

    def term(depth):
        if not depth or random.random() < 0.4:
            number = random.choice([*range(-3, 8), 2000])
            return random.choice([(str(number), number), *constants.items()])
        return compound(operations, depth - 1)

    def compound(table, depth):
        (left, x), (right, y), head = term(depth), term(depth), random.choice(list(table))
        return f"{head}({left},{right})", table[head](x, y)

    lines = [f"tff(t, type, {name}: $int)." for name in constants]
    for i in range(25):
        text, value = compound(relations, 2)
        lines.append(
            f"tff(f{i}, {'axiom' if i else 'conjecture'}, {'~' * (value != (i > 0))}{text})."
        )
    return "\n".join(lines)


@pytest.mark.parametrize("view", ["uninterpreted", "axioms+uninterpreted"])
def test_arithmetic(viewer, view):
    assert_unproved(viewer, [arithmetic_problem(seed) for seed in range(20)], f"all+{view}")


class Lifted:
    """Evaluates lifted formulas in a model. Each new symbol means what its axiom says."""

    def __init__(self, model, lifter):
        self.model, self.axioms = model, lifter.axioms

    def value(self, term, scope):
        head, *parts = (term,) if isinstance(term, str) else term
        if head in ("!", "?"):
            names = [name for name, _ in parts[0]]
            rows = product(*(self.domain(type_) for _, type_ in parts[0]))
            scopes = (scope | dict(zip(names, row, strict=True)) for row in rows)
            return {"!": all, "?": any}[head](self.value(parts[1], each) for each in scopes)
        arguments = [self.value(part, scope) for part in parts]
        if head in CONNECTIVES or head == "=":
            return reduce(CONNECTIVES.get(head, operator.eq), arguments)
        if head in ("~", "$true", "$false"):
            return head == "$true" or (head == "~" and not arguments[0])
        if head in self.axioms:
            return self.defined(head, arguments)
        return reduce(lambda f, x: dict(f)[x], arguments, (self.model.values | scope)[head])

    def defined(self, symbol, arguments):
        _, bound, (_, _, meaning) = self.axioms[symbol]
        if len(arguments) < len(bound):
            rest = self.domain(bound[len(arguments)][1])
            return tuple((x, self.defined(symbol, [*arguments, x])) for x in rest)
        scope = {name: x for (name, _), x in zip(bound, arguments, strict=False)}
        return reduce(lambda f, x: dict(f)[x], arguments[len(bound) :], self.value(meaning, scope))

    def domain(self, type_):
        def curried(t):
            return t if isinstance(t, str) else reduce(lambda r, a: (a, r), map(curried, t[:0:-1]))

        return domain(curried(type_), self.model.size)


@pytest.mark.parametrize("pointwise", [False, True])
def test_lambda_lifting_keeps_every_formulas_truth_value(viewer, pointwise):
    lifted = 0
    for seed in range(25):
        model = Model(seed, HIGHER_ORDER)
        problem = viewer.context(model.problem(12)).problem
        theory = gather(problem, problem.premises)
        lifter = Lifter(Terms(theory.symbols), pointwise)
        for _, role, formula, _ in theory.entries:
            term = lifter.formula(lifter.terms.normal(formula.term))
            assert Lifted(model, lifter).value(term, {}) == (role != "conjecture"), seed
        lifted += len(lifter.axioms)
    assert lifted > 100
