"""Lambda lifting: each lambda becomes a defined symbol, applied to parameters.

Whole       ^[X]: f(g(a), h(X))  becomes  l(g(a)),         where l(P)(X) = f(P, h(X))
Pointwise   ^[X]: f(g(a), h(X))  becomes  f'(k(g(a)), h),  where f'(P, Q)(X) = f(P(X), Q(X))
                                                           and k(P)(X) = P

Lambdas that differ only in their parameters and bound names share a symbol. Pointwise symbols keep
a lambda's structure, so that first-order unification matches it against a pattern with function
variables.
"""

from collections.abc import Sequence

from ..logic import BINDERS, Binding, Term, Type, arrow, equal
from .rewriting import bound_by, call, forall, parts_of
from .terms import CONNECTIVES, Terms, ends_in


class Lifter:
    def __init__(self, terms: Terms, pointwise: bool) -> None:
        self.terms, self.pointwise = terms, pointwise
        self.axioms: dict[str, Term] = {}
        self.arities: dict[str, int] = {}  # of the new symbols: how many parameters each has
        self._known: dict[object, str] = {}

    def formula(self, term: Term) -> Term:
        """A normal formula, without lambdas and without quantifiers inside its atoms."""
        if term[0] in ("!", "?"):
            return (term[0], term[1], self.formula(term[2]))
        if term[0] in CONNECTIVES:
            return (term[0], *[self.formula(part) for part in term[1:]])
        return self.term(term)

    def term(self, term: Term) -> Term:
        if isinstance(term, str) or term[0] == "#":
            return term
        self.terms.spend()
        if term[0] == "^":
            if self.pointwise:
                return self.abstract(term[1][0], self.term(term[2]))
            return self.lift(term)
        if term[0] in BINDERS:
            return self.quantifier(term)
        return (term[0], *[self.term(part) for part in term[1:]])

    def quantifier(self, term: Term) -> Term:
        """![X]: F is all(^[X]: F)."""
        (name, type_), *rest = bound_by(term)
        body = (term[0], tuple(rest), term[2]) if rest else term[2]
        predicate = self.term(self.shortened(name, body) or ("^", ((name, type_),), body))
        meaning = (term[0], (("Y", type_),), ("P0", "Y"))
        return (self.define([arrow([type_], "$o")], meaning), predicate)

    def shortened(self, variable: str, body: Term) -> Term | None:
        """The eta-reduct of ^[variable]: body, if it has one."""
        if ends_in(body, variable):
            function = call(body[0], body[1:-1])
            if variable not in self.terms.free(function):
                return function
        return None

    def lift(self, term: Term) -> Term:
        """Abstract over the maximal subterms that the lambda does not bind."""
        arguments: list[Term] = []
        local: dict[str, str] = {}

        def skeleton(part: Term) -> Term:
            self.terms.spend()
            if part is not term and self.terms.free(part).isdisjoint(local):
                arguments.append(part)
                return f"P{len(arguments) - 1}"
            if part[0] in BINDERS:
                bound = [(local.setdefault(v, f"Y{len(local)}"), t) for v, t in bound_by(part)]
                body = skeleton(part[2])
                for name, _ in bound_by(part):
                    del local[name]
                return (part[0], tuple(bound), body)
            head, rest = parts_of(part)
            if head[0].isupper() and head not in local:
                fixed = next(i for i, a in enumerate(rest) if self.terms.free(a) & local.keys())
                head, rest = str(skeleton(call(head, rest[:fixed]))), rest[fixed:]
            return call(local.get(head, head), [skeleton(each) for each in rest])

        meaning = skeleton(term)
        name = self.define([self.terms.type_of(each) for each in arguments], meaning)
        return call(name, [self.term(each) for each in arguments])

    def abstract(self, binding: Binding, body: Term) -> Term:
        """^[binding]: body, where the body is lifted already."""
        self.terms.spend()
        variable, own = binding[0], (("Y", binding[1]),)
        if variable not in self.terms.free(body):
            return (self.define([self.terms.type_of(body)], ("^", own, "P0")), body)
        if body == variable:
            return self.define([], ("^", own, "Y"))
        if function := self.shortened(variable, body):
            return function
        head, parts = parts_of(body)
        if head[0].isupper():
            parts = call(head, parts[:-1]), parts[-1]
            meaning: Term = ("P0", "Y", ("P1", "Y"))
        else:
            meaning = (head, *[(f"P{i}", "Y") for i in range(len(parts))])
        types = [self.terms.type_of(part) for part in parts]
        name = self.define([arrow([binding[1]], each) for each in types], ("^", own, meaning))
        return (name, *[self.abstract(binding, part) for part in parts])

    def define(self, parameters: Sequence[Type], meaning: Term) -> str:
        """The symbol for `meaning`, whose free variables are P0, P1... of these types."""
        key = *parameters, meaning
        if key not in self._known:
            name = self._known[key] = f"zq_lambda{len(self._known)}"
            closed: Term = (
                "!",
                tuple((f"P{i}", t) for i, t in enumerate(parameters)),
                ("~", meaning),
            )
            closed = self.terms.normal(closed)
            bound, meaning = bound_by(closed), closed[2][1]
            type_ = self.terms.type_of(meaning)
            self.terms.types[name] = arrow(parameters, type_)
            self.arities[name] = len(parameters)
            if meaning[0] == "^":
                bound, meaning = (*bound, *bound_by(meaning)), meaning[2]
            left = call(name, [variable for variable, _ in bound])
            equation = equal(left, meaning, self.terms.type_of(meaning))
            self.axioms[name] = self.formula(forall(bound, equation))
        return self._known[key]
