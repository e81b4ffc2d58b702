"""Views: the ways to present a problem to a prover.

A view is a selection of premises, then any encodings, joined by `+`:

    all             every premise
    sine:64         a selector, and how many premises it keeps
    only:3,17       these premises, taken as the whole problem
    all+cnf:24      every premise, clausified by E

docs/views.md lists the encodings.
"""

from typing import NamedTuple

from proofrace.features.theory import Theory, gather

from .context import Context
from .encodings import encode
from .selection import select


class Presented(NamedTuple):
    theory: Theory
    exact: bool  # drops and approximates nothing
    verbatim: bool  # holds the user's own formulas


def present(context: Context, view: str) -> Presented | None:
    """None if the view does not apply to this problem, or on this machine."""
    problem = context.problem
    selection, *encodings = view.split("+")
    name, _, argument = selection.partition(":")
    premises: list[int] | None = problem.premises
    if name == "only":
        premises = _listed(argument, len(problem.statements))
    elif name != "all":
        premises = select(context, name, argument)
    if premises is None:
        return None
    whole = name == "only" or len(set(premises)) == len(problem.premises)
    theory: Theory | None
    theory = gathered = gather(problem, premises, all_objects=name == "only")
    for encoding in encodings:
        name, _, argument = encoding.partition(":")
        theory = theory and encode(context, theory, name, argument)
    verbatim = theory is gathered
    return theory and Presented(theory, whole and verbatim, verbatim)


def _listed(argument: str, count: int) -> list[int] | None:
    words = [word for word in argument.split(",") if word]
    valid = all(word.isdecimal() and len(word) < 10 and int(word) < count for word in words)
    return [int(word) for word in words] if valid else None


__all__ = ["Context", "Presented", "present"]
