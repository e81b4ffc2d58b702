"""The applicative encoding: higher-order logic and Boolean terms in many-sorted first-order logic.

Each function type is a sort with an `apply` symbol, and $o as a value is a sort with `holds`. A
symbol is called directly; its partial applications are symbols of their own, linked by `apply`.
All added axioms hold in the intended model, where those sorts are the function spaces.
"""

from collections.abc import Iterable, Mapping, Sequence

from ..logic import Term, Type, arrow, equal, unarrow
from ..theory import Theory
from ..traits import Trait
from .lifting import Lifter
from .preparing import prepare
from .rewriting import Stated, bound_by, call, forall, parts_of, rebuild, support
from .terms import CONNECTIVES, Terms

BEYOND = Trait.HIGHER_ORDER | Trait.BOOLEAN_TERMS
_BOOL, _HOLDS, _TRUE, _FALSE = "zq_bool", "zq_holds", "zq_true", "zq_false"


def applies(theory: Theory) -> bool:
    return bool(theory.traits & BEYOND) and not theory.traits & Trait.POLYMORPHIC


def applicative(theory: Theory, pointwise: bool, extensional: bool) -> Theory | None:
    if not applies(theory):
        return None
    terms = Terms(theory.symbols)
    stated, axioms = prepared(theory, terms)
    return flatten(theory, terms, stated, axioms, pointwise, extensional)


def prepared(theory: Theory, terms: Terms) -> tuple[list[Stated], dict[str, Term]]:
    """The entries and the supporting axioms in normal form, less those that are plainly true."""
    stated = [
        (name, role, term)
        for name, role, formula, _ in theory.entries
        if (term := prepare(terms, formula.term, role)) != "$true" or role == "conjecture"
    ]
    return stated, {name: prepare(terms, term, "axiom") for name, term in support(theory).items()}


def flatten(
    theory: Theory,
    terms: Terms,
    stated: Iterable[Stated],
    axioms: Mapping[str, Term],
    pointwise: bool = False,
    extensional: bool = False,
) -> Theory:
    lifter = Lifter(terms, pointwise)
    encoder = _Encoder(terms, lifter.arities)
    stated = [(name, role, encoder.formula(lifter.formula(term))) for name, role, term in stated]
    axioms = {name: lifter.formula(term) for name, term in axioms.items()} | lifter.axioms
    encoder.axioms |= {name: encoder.formula(term) for name, term in axioms.items()}
    # Higher-order goals seldom need "there are only two Booleans", and it slows E's search.
    encoder.close(extensional, extensional or not theory.traits & Trait.HIGHER_ORDER)
    traits = theory.traits & ~BEYOND | Trait.TYPED | Trait.QUANTIFIED
    sorts = theory.sorts | dict.fromkeys(encoder.sorts.values(), 0)
    return rebuild(theory, stated, encoder.axioms, encoder.symbols, traits, sorts)


class _Encoder:
    """Takes normal terms that have no lambda."""

    def __init__(self, terms: Terms, arities: Mapping[str, int]) -> None:
        self.terms = terms
        self.arities = arities  # symbols that are called with just so many arguments
        self.symbols: dict[str, Type] = {}
        self.axioms: dict[str, Term] = {}
        self.sorts: dict[Type, str] = {}
        self.called: dict[str, dict[int, str]] = {}  # a symbol's versions, by number of arguments
        self.proxies: dict[object, str] = {}

    def sort(self, type_: Type) -> Type:
        if type_ != "$o" and isinstance(type_, str):
            return type_
        if type_ not in self.sorts:
            self.sorts[type_] = _BOOL if type_ == "$o" else f"zq_fun{len(self.sorts)}"
        return self.sorts[type_]

    def declare(self, name: str, domain: Sequence[Type], result: Type) -> None:
        self.symbols[name] = arrow(
            map(self.sort, domain), result if result == "$o" else self.sort(result)
        )

    def formula(self, term: Term) -> Term:
        head = term[0]
        if head in ("!", "?"):
            bound = tuple((name, self.sort(type_)) for name, type_ in bound_by(term))
            return (head, bound, self.formula(term[2]))
        if head in CONNECTIVES:
            return (head, *[self.formula(part) for part in term[1:]])
        if isinstance(term, str) and head.isupper():
            return (_HOLDS, term)
        return self.application(term)

    def term(self, term: Term) -> Term:
        if isinstance(term, str) and term[0].isupper():
            return term
        return self.value(term) if self.terms.type_of(term) == "$o" else self.application(term)

    def application(self, term: Term) -> Term:
        head, parts = parts_of(term)
        if head == "#":
            return term
        arguments = [self.term(part) for part in parts]
        if not head[0].isalpha():
            return call(head, arguments)
        direct = 0
        result: Term = head
        if head[0].islower():
            direct = min(len(parts), self.arities.get(head, len(parts)))
            result = call(self.version(head, direct), arguments[:direct])
        type_ = self.terms.types[head]
        for i in range(direct, len(parts)):
            result = (self.apply((">", *type_[i + 1 :])), result, arguments[i])
        return result

    def version(self, symbol: str, count: int) -> str:
        versions = self.called.setdefault(symbol, {})
        if count not in versions:
            domain, result = unarrow(self.terms.types[symbol])
            whole = count == self.arities.get(symbol, len(domain))
            versions[count] = symbol if whole else f"zq_part{count}_{symbol}"
            self.declare(versions[count], domain[:count], arrow(domain[count:], result))
        return versions[count]

    def apply(self, type_: Type) -> str:
        if (name := f"{self.sort(type_)}_apply") not in self.symbols:
            self.declare(name, (type_, type_[1]), arrow(type_[2:-1], type_[-1]))
        return name

    def value(self, formula: Term) -> Term:
        """A formula as an argument: each connective and predicate has a function as its proxy."""
        self.sort("$o")
        if formula in ("$true", "$false"):
            return _TRUE if formula == "$true" else _FALSE
        head, parts = parts_of(formula)
        if is_variable := head[0].isupper():
            parts = call(head, parts[:-1]), parts[-1]
        domain = [self.terms.type_of(part) for part in parts]
        if (key := ("@" if is_variable else head, *domain)) not in self.proxies:
            name = self.proxies[key] = f"zq_proxy{len(self.proxies)}"
            self.symbols[name] = arrow(map(self.sort, domain), _BOOL)
            bound = [self.terms.variable(type_) for type_ in domain]
            own = [variable for variable, _ in bound]
            meaning = self.formula(tuple(own) if is_variable else call(head, own))
            self.state(name, bound, ("<=>", (_HOLDS, call(name, own)), meaning))
        return call(self.proxies[key], [self.term(part) for part in parts])

    def state(self, name: str, bound: Sequence[tuple[str, Type]], body: Term) -> None:
        self.axioms[name] = forall([(each, self.sort(type_)) for each, type_ in bound], body)

    def close(self, extensional: bool, two_valued: bool) -> None:
        """Add the axioms of partial applications, function sorts and Booleans."""
        for symbol, versions in self.called.items():
            for count in range(min(versions), max(versions)):
                self.link(symbol, count)
        if extensional:
            for type_ in [each for each in self.sorts if each != "$o"]:
                self.extensionality(type_)
        if "$o" in self.sorts:
            self.symbols |= {_HOLDS: (">", _BOOL, "$o"), _TRUE: _BOOL, _FALSE: _BOOL}
            self.axioms["zq_truth"] = ("&", (_HOLDS, _TRUE), ("~", (_HOLDS, _FALSE)))
            if two_valued:
                self.state(_TRUE, [("X", "$o")], ("=>", (_HOLDS, "X"), ("=", "X", _TRUE)))
                self.state(_FALSE, [("X", "$o")], ("|", (_HOLDS, "X"), ("=", "X", _FALSE)))

    def link(self, symbol: str, count: int) -> None:
        """apply(f1(X0), X1) = f2(X0, X1)."""
        domain, result = unarrow(self.terms.types[symbol])
        bound = [(f"X{i}", type_) for i, type_ in enumerate(domain[: count + 1])]
        own = [variable for variable, _ in bound]
        name = self.version(symbol, count)
        left = (self.apply(arrow(domain[count:], result)), call(name, own[:-1]), own[-1])
        right = call(self.version(symbol, count + 1), own)
        self.state(name, bound, equal(left, right, arrow(domain[count + 1 :], result)))

    def extensionality(self, type_: Type) -> None:
        domain, result = unarrow(type_)
        f, g, *bound = [self.terms.variable(each) for each in (type_, type_, *domain)]
        own = [variable for variable, _ in bound]
        agree = forall(bound, equal((f[0], *own), (g[0], *own), result))
        axiom = forall((f, g), ("=>", agree, ("=", f[0], g[0])))
        self.axioms[f"{self.sort(type_)}_extensional"] = self.formula(axiom)
