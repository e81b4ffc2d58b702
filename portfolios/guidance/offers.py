"""Guided strategies and their views as entries of a pool, to compete in the run matrix."""

from collections.abc import Sequence
from typing import Any

from proofrace.scheduler.records import Strategy

from .. import stored
from ..learning import pool
from ..portfolio import strategy_record
from .enigma import view_of
from .variants import VARIANTS, variant

_SIZES = {"hints": (4, 16, 64), "weights": (32,), "watch": (16,)}


def extended_pool(path: str | None, bases: Sequence[Strategy], model: str | None) -> dict[str, Any]:
    """Each guide gives a kind of input of its own, so only its variants are paired with it."""
    with open(path or pool.DEFAULT, "rb") as file:
        content: dict[str, Any] = stored.parse_json(file.read())
    views = {f"all+{guide}:{size}": guide for guide, sizes in _SIZES.items() for size in sizes}
    views[view_of(model) if model else "all+enigma"] = "enigma"
    for view, guide in views.items():
        content["views"][view] = {"kinds": pool.FIRST_ORDER, "gives": guide, "prior": 1}
    for base in bases:
        for name, each in VARIANTS.items():
            guided, entry = variant(base, name), {"kinds": each.guide, "prior": 1.5}
            content["strategies"][guided.name] = strategy_record(guided) | entry
    return content
