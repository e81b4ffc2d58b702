"""TPTP's built-in symbols and forms, on top of the plain checker.

Whatever provers read differently ($ite, $let, most divisions, tuples, choice) becomes a new
symbol with a definition. That keeps the formula's size linear, as substitution would not.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ..logic import (
    BINDERS,
    NUMERIC,
    Binding,
    Definition,
    Formula,
    Term,
    Type,
    arrow,
    subterms,
    unarrow,
    value_traits,
)
from ..source import Fault
from ..traits import Trait
from . import arithmetic, names
from .checker import Checker, Typed, applied
from .parser import parse
from .types import first_token, show, tuple_sort

_QUANTIFIERS = {"!!": "!", "??": "?", "@@+": "@+", "@@-": "@-"}
_EQUALITIES = ("=", "!=", "@=")


def check(language: str, text: str, declared: Mapping[str, Type]) -> Formula:
    return _Builtins(language, text, declared).check(parse(text))


class _Builtins(Checker):
    def __init__(self, language: str, text: str, declared: Mapping[str, Type]) -> None:
        super().__init__(language, declared)
        self.text = text
        self.stem = ""
        self.divisor_is_nonzero = False

    def defined(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        if token in arithmetic.ARITY:
            return self.operation(token, trees)
        if token == "$ite" and len(trees) >= 3:
            condition = self.term(trees[0], "$o")
            then, type_ = self.infer(trees[1], hint if len(trees) == 3 else None)
            body = ("$ite", condition, then, self.term(trees[2], type_))
            return self.call(self.define((), body, type_), type_, trees[3:], token)
        if token == "$let" and len(trees) == 3:
            return self.let(*trees, hint=hint)
        if token == "$distinct" and trees:
            first, type_ = self.infer(trees[0], None)
            rest = [self.term(tree, type_) for tree in trees[1:]]
            self.traits.add(value_traits(type_))
            return (("$distinct", first, *rest) if rest else "$true"), "$o"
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
        self.signature[name := names.distinct_object(token)] = "$i"
        return name, "$i"

    def define(self, bound: Sequence[Binding], body: Term, type_: Type) -> Term:
        """Name `body`, a function of `bound`; returns the name, applied to what it captures."""
        arguments, result = unarrow(type_)
        rest = [self.variable(argument) for argument in arguments]
        extra = [name for name, _ in rest]
        if body[0] == "$ite":
            body = ("$ite", body[1], applied(body[2], extra), applied(body[3], extra))
        else:
            body = applied(body, extra)
        bound = (*bound, *rest)
        captured = self.captured(body, bound)
        head = self.lift(captured, arrow([kind for _, kind in bound], result))
        self.definitions[_symbol(head)] = Definition((*captured, *bound), result, body)
        return head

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

    def let(self, *trees: Term, hint: Type | None) -> Typed:
        """Local symbols are lifted to the top."""
        typings, equations = (tree[1:] if tree[0] == "[" else (tree,) for tree in trees[:2])
        if any(typing[0] != ":" or not isinstance(typing[1], str) for typing in typings):
            raise Fault("expected 'name: type' in $let", "$let", "SyntaxError")
        types = {names.symbol(typing[1]): self.type(typing[2]) for typing in typings}
        lifted: dict[str, Typed] = {}
        for equation in equations:
            if equation[0] != ":=":
                raise Fault("expected 'name := value' in $let", "$let", "SyntaxError")
            left = equation[1]
            token, *parameters = (left,) if isinstance(left, str) else left[left[0] == "@" :]
            if not isinstance(token, str) or (name := names.symbol(token)) not in types:
                raise Fault("this is not a symbol that the $let declares", first_token(left))
            wanted, result = unarrow(types[name])
            distinct = {p for p in parameters if isinstance(p, str) and p[0].isupper()}
            if name in lifted or not len(distinct) == len(parameters) <= len(wanted):
                raise Fault("a local symbol is defined once, on distinct variables", token)
            shadowed = {parameter: self.scope.get(parameter) for parameter in parameters}
            bound = [self.variable(type_) for type_ in wanted[: len(parameters)]]
            self.scope.update(zip(parameters, bound, strict=True))
            rest = arrow(wanted[len(parameters) :], result)
            body = self.term(equation[2], rest)
            self.unbind(shadowed)
            lifted[name] = self.define(bound, body, rest), types[name]
        if len(lifted) != len(types):
            raise Fault("a symbol that this $let declares is not defined", "$let")
        hidden = {name: self.lets[name] for name in lifted if name in self.lets}
        self.lets |= lifted
        typed = self.infer(trees[2], hint)
        for name in lifted:
            del self.lets[name]
        self.lets |= hidden
        return typed

    def captured(self, body: Term, own: Sequence[Binding]) -> list[Binding]:
        """The type variables in scope, then the other variables free in `body`."""
        parts = list(subterms(body))
        inner = {binding[0] for part in parts if part[0] in BINDERS for binding in part[1]}
        free = {_symbol(part) for part in parts} - inner - {name for name, _ in own}
        types = [binding for binding in self.scope.values() if binding[1] == "$tType"]
        return types + [
            (name, self.variables[name]) for name in sorted(free & self.variables.keys())
        ]

    def lift(self, captured: Sequence[Binding], type_: Type) -> Term:
        """A new symbol, applied to the captured variables."""
        self.stem = self.stem or names.fresh("local", (self.language, self.text))
        name = f"{self.stem}_{len(self.signature)}"
        types = tuple(variable for variable, kind in captured if kind == "$tType")
        type_ = arrow([kind for _, kind in captured[len(types) :]], type_)
        self.signature[name] = ("!>", types, type_) if types else type_
        return applied(name, [(":", v) if kind == "$tType" else v for v, kind in captured])

    def special(self, tree: tuple[Any, ...], hint: Type | None) -> Typed:
        head = tree[0]
        if head == "()":
            return self.connective(tree[1], (), hint)
        if head == "[":
            terms, types = zip(*[self.infer(part, None) for part in tree[1:]], strict=True)
            sort = tuple_sort(list(types))
            self.signature[constructor := f"zq_of_{sort}"] = arrow(types, sort)
            return (constructor, *terms), sort
        if head not in ("^", "@+", "@-") or self.language != "thf":
            raise Fault(f"'{head}' cannot stand in a {self.language} formula", head, "SyntaxError")
        bound, shadowed = self.bind(tree[1])
        body, type_ = self.infer(tree[2], None)
        self.unbind(shadowed)
        if any(kind == "$tType" for _, kind in bound):
            raise Fault("abstraction over types is not supported", head)
        self.traits.add(Trait.HIGHER_ORDER)
        if head == "^":
            return ("^", bound, body), arrow([kind for _, kind in bound], type_)
        if len(bound) != 1 or type_ != "$o":
            raise Fault("type error: a choice takes one variable and a formula", head)
        return applied(self.choice(head, bound[0][1]), [("^", bound, body)]), bound[0][1]

    def choice(self, binder: str, type_: Type) -> Term:
        """The operator that picks some (@+) or the only (@-) element with a property."""
        operator: Term = names.fresh("some" if binder == "@+" else "the", type_)
        operator_type = arrow([arrow([type_], "$o")], type_)
        if types := self.captured("$true", ()):
            operator = self.lift(types, operator_type)
        self.signature.setdefault(_symbol(operator), operator_type)
        p, x, y = self.variable(arrow([type_], "$o")), self.variable(type_), self.variable(type_)
        premise: Term = (p[0], x[0])
        if binder == "@-":
            same = ("<=>" if type_ == "$o" else "=", y[0], x[0])
            premise = ("&", premise, ("!", (y,), ("=>", (p[0], y[0]), same)))
        chosen = (p[0], applied(operator, [p[0]]))
        self.axioms[_symbol(operator)] = ("!", (*types, p, x), ("=>", premise, chosen))
        return operator

    def connective(self, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
        """Eta-expand: (&) is ^[A,B]: (A & B)."""
        domain: Type = "$o"
        if token in _QUANTIFIERS or token in _EQUALITIES:
            if trees and self.is_type(trees[0]):
                domain, trees = self.type(trees[0]), trees[1:]
            else:
                domain = self.infer(trees[0], None)[1] if trees else _first_argument(hint, token)
                if token in _QUANTIFIERS:
                    domain = _first_argument(domain, token)
        wanted = (
            [arrow([domain], "$o")] if token in _QUANTIFIERS else [domain] * (1 + (token != "~"))
        )
        bound = tuple(self.variable(type_) for type_ in wanted)
        body, result = self.expanded(token, bound, domain)
        self.traits.add(Trait.HIGHER_ORDER)
        return self.call(("^", bound, body), arrow(wanted, result), trees, token)

    def expanded(self, token: str, operands: Sequence[Binding], domain: Type) -> Typed:
        binder = _QUANTIFIERS.get(token)
        if binder in ("!", "?"):
            x = self.variable(domain)
            return (binder, (x,), (operands[0][0], x[0])), "$o"
        if binder:
            return applied(self.choice(binder, domain), [operands[0][0]]), domain
        outer, self.scope = self.scope, {operand[0]: operand for operand in operands}
        typed = self.infer((token.lstrip("@"), *self.scope), "$o")
        self.scope = outer
        return typed

    def is_type(self, tree: Term) -> bool:
        if isinstance(tree, str) and names.symbol(tree) in self.declared:
            return False
        try:
            self.type(tree)
        except Fault:
            return False
        return True


def _symbol(term: Term) -> str:
    return term if isinstance(term, str) else str(term[0])


def _first_argument(type_: Type | None, token: str) -> Type:
    if type_ is None or type_[0] != ">":
        raise Fault("type error: the type of this operator cannot be inferred", token)
    return type_[1]
