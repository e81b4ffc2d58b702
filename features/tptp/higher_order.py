"""THF's own forms: lambdas, choice and description, and connectives used as terms."""

from collections.abc import Sequence
from typing import Any

from ..logic import Binding, Term, Type, applied, arrow, equal
from ..source import Fault
from ..traits import Trait
from . import names
from .checker import Typed
from .lifting import Lifter, symbol_of
from .types import function_type

_QUANTIFIERS = {"!!": "!", "??": "?", "@@+": "@+", "@@-": "@-"}
_EQUALITIES = ("=", "!=", "@=")


def abstraction(checker: Lifter, tree: tuple[Any, ...]) -> Typed:
    """A formula under ^, @+ or @-."""
    head = tree[0]
    bound, shadowed = checker.bind(tree[1])
    body, type_ = checker.infer(tree[2], None)
    checker.unbind(bound, shadowed)
    if any(kind == "$tType" for _, kind in bound):
        raise Fault("abstraction over types is not supported", head)
    checker.traits.add(Trait.HIGHER_ORDER)
    if head == "^":
        return ("^", bound, body), function_type([kind for _, kind in bound], type_, head)
    if len(bound) != 1 or type_ != "$o":
        raise Fault("type error: a choice takes one variable and a formula", head)
    return applied(_choice(checker, head, bound[0][1]), [("^", bound, body)]), bound[0][1]


def connective(checker: Lifter, token: str, trees: Sequence[Term], hint: Type | None) -> Typed:
    """Short of operands it is eta-expanded: (&) is ^[A,B]: (A & B)."""
    arity = 1 if token == "~" or token in _QUANTIFIERS else 2
    polymorphic = token in _QUANTIFIERS or token in _EQUALITIES
    domain: Type | None = None if polymorphic else "$o"
    if polymorphic and trees and _is_type(checker, trees[0]):
        domain, trees = checker.type(trees[0]), trees[1:]
    elif len(trees) == arity and token not in _QUANTIFIERS:
        return checker.infer((token.lstrip("@"), *trees), "$o")
    first: list[Term] = []
    if domain is None:
        if trees:
            term, domain = checker.infer(trees[0], None)
            first, trees = [term], trees[1:]
        else:
            domain = _first_argument(hint, token)
        if token in _QUANTIFIERS:
            predicate, domain = domain, _first_argument(domain, token)
            if predicate != arrow([domain], "$o"):
                raise Fault("type error: this operator takes a predicate", token)
    wanted = [arrow([domain], "$o")] if token in _QUANTIFIERS else [domain] * arity
    bound = tuple(checker.variable(type_) for type_ in wanted)
    body, result = _expanded(checker, token, bound, domain)
    checker.traits.add(Trait.HIGHER_ORDER)
    head = applied(("^", bound, body), first)
    return checker.call(head, arrow(wanted[len(first) :], result), trees, token)


def _expanded(checker: Lifter, token: str, operands: Sequence[Binding], domain: Type) -> Typed:
    binder = _QUANTIFIERS.get(token)
    if binder in ("!", "?"):
        x = checker.variable(domain)
        return (binder, (x,), (operands[0][0], x[0])), "$o"
    if binder:
        return applied(_choice(checker, binder, domain), [operands[0][0]]), domain
    outer, checker.scope = checker.scope, {operand[0]: operand for operand in operands}
    typed = checker.infer((token.lstrip("@"), *checker.scope), "$o")
    checker.scope = outer
    return typed


def _choice(checker: Lifter, binder: str, type_: Type) -> Term:
    """The operator that picks some (@+) or the only (@-) element with a property."""
    operator: Term = names.fresh("some" if binder == "@+" else "the", type_)
    predicate = arrow([type_], "$o")
    if types := checker.type_variables:
        operator = checker.lift(types, arrow([predicate], type_))
    checker.signature.setdefault(symbol_of(operator), arrow([predicate], type_))
    p, x, y = checker.variable(predicate), checker.variable(type_), checker.variable(type_)
    premise: Term = (p[0], x[0])
    if binder == "@-":
        premise = ("&", premise, ("!", (y,), ("=>", (p[0], y[0]), equal(y[0], x[0], type_))))
    chosen = (p[0], applied(operator, [p[0]]))
    checker.axioms[symbol_of(operator)] = ("!", (*types, p, x), ("=>", premise, chosen))
    return operator


def _is_type(checker: Lifter, tree: Term) -> bool:
    if isinstance(tree, str) and names.symbol(tree) in checker.declared:
        return False
    try:
        checker.type(tree)
    except Fault:
        return False
    return True


def _first_argument(type_: Type | None, token: str) -> Type:
    if type_ is None or type_[0] != ">":
        raise Fault("type error: the type of this operator cannot be inferred", token)
    return type_[1]
