"""TPTP's built-in symbols and forms, on top of the plain checker.

Whatever provers read differently ($ite, $let, most divisions, tuples, choice) becomes a new
symbol with a definition.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..logic import NUMERIC, Definition, Formula, Term, Type, arrow, value_traits
from ..source import Fault
from ..traits import Trait
from . import arithmetic, distinct, higher_order, names
from .checker import Typed
from .lifting import Lifter
from .parser import parse
from .types import constructor, first_token, show, tuple_sort

PAIRWISE = 200  # arguments of $distinct
_CONDITIONALS = ("$ite", "$ite_f", "$ite_t")  # the last two are TFF's older spellings
_OLDER_LETS = ("$let_tf", "$let_tt", "$let_ff", "$let_ft")  # Why3 still prints these


def check(language: str, text: str, declared: Mapping[str, Type]) -> Formula:
    try:
        return _Builtins(language, text, declared).check(parse(text))
    except Fault as fault:
        first = fault.with_traceback(None)  # which would hold every token
    if language == "thf":  # only what the grammar cannot read is read in the older way
        with suppress(Fault):
            return _Builtins(language, text, declared).check(parse(text, tight=True))
    if isinstance(first.at, int):
        raise first
    return _Builtins(language, text, declared).check(parse(text, located=True))


class _Builtins(Lifter):
    divisor_is_nonzero = False
    distincts = 0  # met so far

    def defined(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        if token in arithmetic.ARITY:
            return self.operation(token, trees)
        if token in _CONDITIONALS and len(trees) >= 3:
            condition = self.term(trees[0], "$o")
            then, type_ = self.infer(trees[1], hint if len(trees) == 3 else None)
            body = ("$ite", condition, then, self.term(trees[2], type_))
            return self.call(self.define((), body, type_), type_, trees[3:], token)
        if token == "$let" and len(trees) == 3:
            return self.let(trees[0], trees[1], trees[2], hint)
        if token in _OLDER_LETS and len(trees) == 2:
            return self.untyped_let(trees[0], trees[1], hint)
        if token == "$distinct" and trees:
            return self.distinct(trees), "$o"
        if trees or (token[0] == "$" and token not in ("$true", "$false")):
            raise Fault(f"this symbol is not supported with {len(trees)} arguments", token)
        if token[0] == "$":
            return token, "$o"
        if token[0] != '"':
            number = arithmetic.number(token)
            if self.language not in ("fof", "cnf") or hint in NUMERIC:
                self.traits.add(value_traits(number[2]))
                return number, number[2]
            token = arithmetic.spell(number[1], number[2]) or token
        name = names.distinct_object(token)
        self.signature[name] = sort = self.declared.get(name, "$i")
        return name, sort

    def distinct(self, trees: Sequence[Term]) -> Term:
        before = self.distincts
        first, type_ = self.infer(trees[0], None)
        terms = [first, *[self.term(tree, type_) for tree in trees[1:]]]
        self.traits.add(value_traits(type_))
        nested, self.distincts = self.distincts > before, self.distincts + 1
        if len(terms) == 1:
            return "$true"
        if type_ == "$o":
            return ("~", ("<=>", *terms)) if len(terms) == 2 else "$false"
        if len(terms) > PAIRWISE:
            return distinct.wide(self, terms, type_)
        # Printing repeats the arguments, which would compound.
        return self.define((), ("$distinct", *terms), "$o") if nested else ("$distinct", *terms)

    def operation(self, token: str, trees: Sequence[Term]) -> Typed:
        if len(trees) != arithmetic.ARITY[token]:
            raise Fault(f"type error: this takes {arithmetic.ARITY[token]} arguments", token)
        x, sort = self.infer(trees[0], "$int")
        if not isinstance(sort, str) or sort not in NUMERIC:
            raise Fault(f"type error: expected a number, found {show(sort)}", first_token(trees[0]))
        arguments = [x, *[self.term(tree, sort) for tree in trees[1:]]]
        if token in arithmetic.CONVERSIONS:
            target = arithmetic.CONVERSIONS[token]
            return self.conversion(x, sort, target), target
        if token in arithmetic.TESTS:
            if sort == "$int" or (token == "$is_rat" and (sort == "$rat" or x[0] == "#")):
                return "$true", "$o"
            if token == "$is_rat":
                self.traits.add(Trait.IRRATIONALS)
            return (token, x), "$o"
        if token in arithmetic.ROUNDINGS and sort == "$int":
            return x, sort
        if token == "$quotient" and sort == "$int":
            arguments, sort = [self.conversion(part, sort, "$rat") for part in arguments], "$rat"
        if token == "$uminus" and x[0] == "#":
            return ("#", -Fraction(x[1]), sort), sort
        y = arguments[-1]
        if (
            token in arithmetic.DIVISIONS
            and not (y[0] == "#" and y[1])
            and not self.divisor_is_nonzero
        ):
            return (self.define_operation(token, sort, guarded=True), *arguments), sort
        if arithmetic.expansion(token, sort):
            return (self.define_operation(token, sort, guarded=False), *arguments), sort
        if y[0] != "#" and (token in arithmetic.DIVISIONS or (token == "$product" and x[0] != "#")):
            self.traits.add(Trait.NONLINEAR)
        return (token, *arguments), "$o" if token in arithmetic.COMPARISONS else sort

    def conversion(self, x: Term, sort: str, target: str) -> Term:
        self.traits.add(value_traits(target))
        if sort == target:
            return x
        if x[0] == "#":
            return arithmetic.convert(Fraction(x[1]), target)
        if "$int" not in (sort, target):
            self.traits.add(Trait.IRRATIONALS)
        return ("$to_" + target[1:], x)

    def define_operation(self, token: str, sort: str, guarded: bool) -> str:
        """TPTP leaves division by zero open, for each operation apart; `guarded` says so."""
        name = f"zq_{token[1:]}_{sort[1:]}" + "_total" * guarded
        if name not in self.definitions:
            outer = self.scope, self.language, self.divisor_is_nonzero
            self.scope, self.language, self.divisor_is_nonzero = {}, "tff", True
            bound, _ = self.bind([(variable, sort) for variable in "XY"[: arithmetic.ARITY[token]]])
            text = f"{token}(X,Y)" if guarded else arithmetic.expansion(token, sort) or ""
            body = self.term(parse(text), sort)
            if guarded:
                self.signature[by_zero := f"{name}_by_zero"] = (">", sort, sort)
                is_zero = ("$=", bound[1][0], ("#", Fraction(0), sort))
                body = ("$ite", is_zero, (by_zero, bound[0][0]), body)
            self.scope, self.language, self.divisor_is_nonzero = outer
            self.definitions[name] = Definition(bound, sort, body)
            self.signature[name] = arrow([sort] * len(bound), sort)
        return name

    def special(self, tree: tuple[Any, ...], hint: Type | None) -> Typed:
        head = tree[0]
        if head == "[":
            terms, types = zip(*[self.infer(part, None) for part in tree[1:]], strict=True)
            sort = tuple_sort(list(types))
            self.signature[constructor(sort)] = arrow(types, sort)
            return (constructor(sort), *terms), sort
        if head not in ("^", "@+", "@-", "()") or self.language != "thf":
            token = tree[1] if head == "()" else head
            message = f"this cannot stand here in a {self.language} formula"
            raise Fault(message, token, "SyntaxError")
        if head == "()":
            return self.connective(tree[1], (), hint)
        return higher_order.abstraction(self, tree)

    def connective(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        return higher_order.connective(self, token, trees, hint)
