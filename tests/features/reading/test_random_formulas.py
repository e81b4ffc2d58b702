"""Random formulas about a small structure, which the axioms pin down, against their true values."""

import itertools
import operator
import os
import random

import pytest
from proofrace.features.tptp.printer import print_theory

ROUNDS = int(os.environ.get("PROOFRACE_ROUNDS", "8"))
CONNECTIVES = {
    "&": operator.and_,
    "|": operator.or_,
    "=>": operator.le,
    "<=": operator.ge,
    "<=>": operator.eq,
    "<~>": operator.ne,
    "~|": lambda a, b: not (a or b),
    "~&": lambda a, b: not (a and b),
}
VALUES = {"$i": (0, 1), "$o": (False, True)}
SYMBOLS = {
    "a": ((), "$i"),
    "'zqf0'": ((), "$i"),
    "f": (("$i",), "$i"),
    "'it\\'s'": ((), "$o"),
    "p": (("$i",), "$o"),
    "and": (("$i", "$i"), "$o"),
}


class Generator:
    """Each expression is its text, and its value as a function of the names in scope."""

    def __init__(self, language, seed, extended=True):
        self.language, self.random = language, random.Random(seed)
        self.extended = extended and language != "fof"
        self.tables = {
            name: {
                point: self.random.choice(VALUES[result])
                for point in itertools.product(*[VALUES[sort] for sort in arguments])
            }
            for name, (arguments, result) in SYMBOLS.items()
        }

    def apply(self, head, arguments):
        if not arguments:
            return head
        if self.language == "thf":
            return f"({' @ '.join([head, *arguments])})"
        return f"{head}({','.join(arguments)})"

    def type(self, arguments, result):
        if self.language == "thf" or len(arguments) < 2:
            return " > ".join([*arguments, result])
        return f"({' * '.join(arguments)}) > {result}"

    def bind(self, variable, sort):
        return f"[{variable}]" if self.language == "fof" else f"[{variable}: {sort}]"

    def problem(self):
        """The text, and whether its conjecture follows."""
        lines = []
        if self.language != "fof":
            typed = {"e0": ((), "$i"), "e1": ((), "$i"), **SYMBOLS}
            lines += [("type", f"{name}: {self.type(*shape)}") for name, shape in typed.items()]
        closure = f"! {self.bind('X', '$i')} : ((X = e0) | (X = e1))"
        lines += [("axiom", "e0 != e1"), ("axiom", closure)]
        for name, table in self.tables.items():
            for point, value in table.items():
                term = self.apply(name, [f"e{each}" for each in point])
                is_atom = isinstance(value, bool)
                lines.append(
                    ("axiom", "~ " * (not value) + term if is_atom else f"{term} = e{value}")
                )
        text, value = self.expression("$o", 4, dict(SYMBOLS))
        lines.append(("conjecture", text))
        scope = {name: table.__getitem__ for name, table in self.tables.items()}
        statements = [f"{self.language}(n{i},{r},{t}).\n" for i, (r, t) in enumerate(lines)]
        return "".join(statements), value(scope)

    def expression(self, sort, depth, known):
        forms = [self.symbol]
        if depth > 0 and sort == "$o":
            forms += [self.binary, self.binary, self.negation, self.quantified, self.equation]
        if depth > 0 and self.extended:
            forms += [self.conditional, self.let, *[self.distinct] * (sort == "$o")]
            forms += [self.redex] * (self.language == "thf")
        return self.random.choice(forms)(sort, depth - 1, known)

    def sort(self):
        return self.random.choice(["$i", "$i", "$o"]) if self.extended else "$i"

    def symbol(self, sort, depth, known):
        names = [
            n for n, (args, result) in known.items() if result == sort and (depth > -2 or not args)
        ]
        name = self.random.choice(names + [n for n in names if n.isupper()] * 2)
        parts = [self.expression(each, depth, known) for each in known[name][0]]
        text = self.apply(name, [text for text, _ in parts])
        return text, lambda scope: scope[name](tuple(value(scope) for _, value in parts))

    def binary(self, sort, depth, known):
        token = self.random.choice(list(CONNECTIVES))
        (a, x), (b, y) = (self.expression(sort, depth, known) for _ in "ab")
        prefix = self.language == "thf" and self.extended and self.random.random() < 0.2
        text = f"(({token}) @ {a} @ {b})" if prefix else f"({a} {token} {b})"
        return text, lambda scope: CONNECTIVES[token](x(scope), y(scope))

    def negation(self, sort, depth, known):
        text, value = self.expression(sort, depth, known)
        return f"(~ {text})", lambda scope: not value(scope)

    def equation(self, _, depth, known):
        sort, token = self.sort(), self.random.choice(["=", "!="])
        (a, x), (b, y) = (self.expression(sort, depth, known) for _ in "ab")
        return f"({a} {token} {b})", lambda scope: (x(scope) == y(scope)) == (token == "=")

    def distinct(self, _, depth, known):
        sort = self.sort()
        parts = [self.expression(sort, depth, known) for _ in range(self.random.choice([2, 2, 3]))]
        text = self.apply("$distinct", [text for text, _ in parts])
        return text, lambda scope: len({value(scope) for _, value in parts}) == len(parts)

    def abstraction(self, sort, depth, known):
        variable, kind = self.random.choice("XY"), self.sort()
        text, body = self.expression(sort, depth, known | {variable: ((), kind)})
        return variable, kind, text, lambda scope, x: body(scope | {variable: lambda _: x})

    def quantified(self, sort, depth, known):
        variable, kind, body, value = self.abstraction(sort, depth, known)
        token, fold = self.random.choice([("!", all), ("?", any)])
        text = f"({token} {self.bind(variable, kind)} : {body})"
        if self.language == "thf" and self.extended and self.random.random() < 0.3:
            text = f"({token * 2} @ (^ {self.bind(variable, kind)} : {body}))"
        return text, lambda scope: fold(value(scope, each) for each in VALUES[kind])

    def redex(self, sort, depth, known):
        variable, kind, body, value = self.abstraction(sort, depth, known)
        argument, x = self.expression(kind, depth, known)
        text = f"((^ {self.bind(variable, kind)} : {body}) @ {argument})"
        return text, lambda scope: value(scope, x(scope))

    def conditional(self, sort, depth, known):
        (c, z), (a, x), (b, y) = (self.expression(s, depth, known) for s in ("$o", sort, sort))
        return f"$ite({c},{a},{b})", lambda scope: x(scope) if z(scope) else y(scope)

    def let(self, sort, depth, known):
        """It hides a global symbol, which its own definition may still use."""
        name = self.random.choice(list(SYMBOLS))
        kinds, result = SYMBOLS[name]
        variables = "XY"[: len(kinds)]
        inner = known | dict.fromkeys(variables, ((), "$i"))
        definition, defined = self.expression(result, depth, inner)
        body, value = self.expression(sort, depth, known)

        def evaluate(scope):
            def local(point):
                bound = {v: lambda _, x=x: x for v, x in zip(variables, point, strict=True)}
                return defined(scope | bound)

            return value(scope | {name: local})

        left = self.apply(name, list(variables))
        return f"$let({name}: {self.type(kinds, result)}, {left} := {definition}, {body})", evaluate


@pytest.mark.parametrize("language", ["fof", "tff", "thf"])
def test_no_prover_contradicts_the_true_value(language, provable):
    decided = 0
    for seed in range(ROUNDS):
        text, truth = Generator(language, seed).problem()
        answers = provable(text)
        assert set(answers.values()) <= {truth}, (seed, answers, text)
        decided += bool(answers)
    assert decided >= ROUNDS / 2


def test_an_independent_reader_agrees_with_our_translation(provable, old_cvc5):
    for seed in range(ROUNDS):
        whole = Generator("fof", seed).problem()[0].splitlines()
        # With half the axioms gone, neither answer is a matter of evaluation.
        text = "\n".join(whole[:-1:2] + whole[-1:]).replace("'it\\'s'", "q").replace("and(", "r(")
        answers = provable(text, only=("cvc5", "eprover"))
        assert set(answers.values()) == {old_cvc5(text)}, text


@pytest.mark.parametrize("language", ["fof", "tff", "thf"])
def test_what_we_print_reads_back_the_same(language, theory):
    for seed in range(100):
        text, _ = Generator(language, seed, extended=False).problem()
        printed = print_theory(theory(text.replace("'zqf0'", "b").replace("'it\\'s'", "q")))
        assert print_theory(theory(printed)) == printed
