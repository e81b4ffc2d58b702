"""Put definitions `f = ^[X]: t` in place of their symbols.

So that proofs still cite it, a definition is replaced by a new atom, and each formula that it was
unfolded in depends on that atom. Reading the atom as the definition shows that this is sound.
"""

from graphlib import CycleError, TopologicalSorter

from ..logic import Term, Type, subterms
from ..theory import Theory
from ..traits import Trait
from .rewriting import Stated, conjunction, parts_of, rebuild, support
from .terms import Terms

MAX_STEPS = 200_000


def unfold(theory: Theory) -> Theory | None:
    if theory.traits & (Trait.HIGHER_ORDER | Trait.POLYMORPHIC) != Trait.HIGHER_ORDER:
        return None
    axioms = support(theory)
    fixed = {parts_of(part)[0] for axiom in axioms.values() for part in subterms(axiom)}
    terms = Terms(theory.symbols, MAX_STEPS)
    defines: dict[str, str] = {}
    for name, role, formula, _ in theory.entries:
        term = formula.term
        if role.endswith("conjecture") or term[0] != "=" or not isinstance(symbol := term[1], str):
            continue
        if theory.symbols[symbol][0] == ">" and not (
            symbol in fixed or symbol in terms.definitions
        ):
            defines[name], terms.definitions[symbol] = symbol, term[2]
    _break_cycles(terms.definitions)
    if not terms.definitions:
        return None
    stated: list[Stated] = []
    for name, role, formula, _ in theory.entries:
        if defines.get(name) in terms.definitions:
            stated.append((name, role, _atom(defines[name])))
            continue
        terms.unfolded.clear()
        term = terms.normal(formula.term)
        if atoms := [_atom(symbol) for symbol in terms.unfolded]:
            term = ("&" if role == "conjecture" else "=>", conjunction(atoms), term)
        stated.append((name, role, term))
    symbols: dict[str, Type] = {
        name: type_ for name, type_ in theory.symbols.items() if name not in terms.definitions
    }
    symbols |= {_atom(symbol): "$o" for symbol in terms.definitions}
    return rebuild(theory, stated, axioms, symbols, theory.traits)


def _atom(symbol: str) -> str:
    return f"zq_defined_{symbol}"


def _break_cycles(definitions: dict[str, Term]) -> None:
    """Remove definitions until none is recursive."""
    uses = {
        symbol: [head for part in subterms(body) if (head := parts_of(part)[0]) in definitions]
        for symbol, body in definitions.items()
    }
    while True:
        try:
            return TopologicalSorter({symbol: uses[symbol] for symbol in definitions}).prepare()
        except CycleError as error:
            for symbol in set(error.args[1]):
                del definitions[symbol]
