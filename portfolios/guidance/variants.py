"""The ways to put guidance into a strategy of E.

E picks given clauses from several queues in turn. `-H(2*Weight(Priority,...),...)` lists them.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from proofrace.scheduler.records import Strategy

LEARNED = "learned"  # the weight function that a view defines

# Clause weight and FIFO, without literal selection.
BARE = Strategy(
    "e-bare",
    "eprover",
    ("-tKBO6", "-WNoSelection", "-H(5*Clauseweight(ConstPrio,1,1,1),1*FIFOWeight(ConstPrio))"),
)

Queues = list[tuple[int, str]]  # turns, and the evaluation function
_QUEUE = re.compile(r"(\d+)[*.](\w+\([^()]*\))")
# The queues of E's own UseWatchlistEvo.
_EVO: Queues = [
    (1, "ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1)"),
    (4, "ConjectureRelativeSymbolWeight(PreferWatchlist,0.1,100,100,100,100,1.5,1.5,1.5)"),
    (1, "FIFOWeight(PreferProcessed)"),
    (1, "ConjectureRelativeSymbolWeight(PreferWatchlist,0.5,100,100,100,100,1.5,1.5,1)"),
    (4, "Refinedweight(SimulateSOS,3,2,2,1.5,2)"),
]


def _preferring(priority: str, queues: Queues) -> Queues:
    return [(turns, re.sub(r"\(\w+", f"({priority}", each, count=1)) for turns, each in queues]


def _halved(queues: Queues) -> Queues:
    return [(sum(turns for turns, _ in queues), LEARNED), *queues]


class Variant(NamedTuple):
    prover: str
    guide: str  # the last part of the views that it runs on
    queues: Callable[[Queues], Queues]
    options: tuple[str, ...] = ()


VARIANTS = {
    "pref": Variant("eprover", "hints", lambda q: _preferring("PreferWatchlist", q)),
    # A queue has one priority function, so each gets a twin that takes the hints first.
    "uwl": Variant("eprover", "hints", lambda q: _preferring("PreferWatchlist", q) + q),
    "evo": Variant("eprover", "hints", lambda _: _EVO),
    "mix": Variant("eprover", "hints", lambda q: q + _EVO),
    "weights": Variant("eprover", "weights", _halved),
    "dyn": Variant("proofwatch", "watch", lambda q: _preferring("PreferProofWatch", q) + q),
    "dyndec": Variant(
        "proofwatch",
        "watch",
        lambda q: _preferring("PreferProofWatch", q) + q,
        ("--proofwatch-inherit-relevance", "--proofwatch-decay=0.1"),
    ),
    "solo": Variant("enigma", "enigma", lambda _: [(1, LEARNED)]),
    "coop": Variant("enigma", "enigma", _halved),
}


def guidable(base: Strategy) -> bool:
    """E's automatic modes choose their own queues."""
    automatic = any(re.match("--(sat)?auto", option) for option in base.options)
    return base.prover == "eprover" and not automatic and bool(_queues(base))


def variant(base: Strategy, name: str) -> Strategy:
    """Of a `guidable` strategy. SInE is dropped, as it changes the numbers of Skolem symbols."""
    prover, _, queues, added = VARIANTS[name]
    heuristic = ",".join(f"{turns}*{function}" for turns, function in queues(_queues(base)))
    kept = [option for option in base.options if not option.startswith(("-H", "--sine"))]
    return Strategy(f"{base.name}-{name}", prover, (*kept, *added, f"-H({heuristic})"))


def _queues(base: Strategy) -> Queues:
    heuristics = "".join(option for option in base.options if option.startswith("-H"))
    return [(int(turns), function) for turns, function in _QUEUE.findall(heuristics)]


def listing(strategy: Strategy, *options: str) -> Strategy:
    """The same search; after a proof, E lists the given clauses."""
    return strategy._replace(options=(*strategy.options, "--training-examples=3", *options))
