"""The callers, and the programs that each one runs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from . import dialects, flags
from .dialects import Reply, always_quoted


class StandIn(NamedTuple):
    read: Callable[[Sequence[str]], flags.Call]
    write: Callable[[Reply], str]
    banner: str  # the release whose dialect it speaks
    any_conjecture: bool = False


class Caller(NamedTuple):
    programs: dict[str, StandIn]
    advice: str  # how to point it at the folder
    parallel: bool = True  # it starts a prover for each core
    cites_goal: bool = False  # it takes a proof without the goal for a contradiction


_E = StandIn(flags.eprover, dialects.eprover, "E 2.6")
_VAMPIRE = StandIn(flags.vampire, dialects.vampire, "Vampire 4.8")
# Sledgehammer gives E the goal's premises as further conjectures, negated.
_ISABELLE_E = _E._replace(any_conjecture=True)

CALLERS = {
    "sledgehammer": Caller(
        {"eprover": _ISABELLE_E, "eprover-ho": _ISABELLE_E, "vampire": _VAMPIRE},
        "Add to $ISABELLE_HOME_USER/etc/settings:\n  E_HOME={folder}\n  VAMPIRE_HOME={folder}",
        cites_goal=True,
    ),
    "coqhammer": Caller(
        {
            "eprover": _E._replace(write=partial(dialects.eprover, spell=always_quoted)),
            "vampire": _VAMPIRE._replace(write=partial(dialects.vampire, spell=always_quoted)),
        },
        'Start Coq with the folder first on PATH:\n  export PATH={folder}:"$PATH"',
    ),
    "holyhammer": Caller(
        {"eprover": _E, "vampire": _VAMPIRE},
        "HolyHammer's shell scripts run them from src/holyhammer/provers. For its newer driver:\n"
        "  export HOL4_EPROVER_EXECUTABLE={folder}/eprover\n"
        "  export HOL4_VAMPIRE_EXECUTABLE={folder}/vampire",
    ),
    "lean-auto": Caller(
        {
            "eprover-ho": _E._replace(write=dialects.lean_eprover),
            "vampire": _VAMPIRE._replace(write=dialects.lean_vampire),
        },
        "Set auto.tptp.solver.name to eprover-ho or vampire, and start Lean with:\n"
        '  export PATH={folder}:"$PATH"',
        parallel=False,
    ),
}
