"""Views that keep some of the premises: a selector, and a count or a share such as `50%`."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from proofrace.features.premises.library import Query, few_hypotheses, query
from proofrace.features.premises.similarity import similar
from proofrace.features.premises.sine import sine

from .context import Context

if TYPE_CHECKING:
    from proofrace.features.premises.neighbours import Recollection
    from proofrace.features.premises.signals import Signals

    from ..ranking.trees import Forest


def _recollection(context: Context, asked: Query) -> Recollection | None:
    """numpy is imported only once a memory has proofs."""
    if context.memory and "recollection" not in context.shared:
        from ..memory import earlier_proofs

        if proofs := earlier_proofs(context.memory, context.known):
            from proofrace.features.premises.neighbours import recollect

            context.shared["recollection"] = recollect(asked, proofs)
    return context.shared.get("recollection")


def _knn(context: Context, asked: Query) -> Iterable[int] | None:
    if not (recalled := _recollection(context, asked)):
        return None
    from proofrace.features.premises.neighbours import nearest_neighbours

    return nearest_neighbours(asked, recalled)


def _signals(context: Context, asked: Query) -> Signals:
    if "signals" not in context.shared:
        from proofrace.features.premises.signals import signals

        context.shared["signals"] = signals(asked, _recollection(context, asked))
    found: Signals = context.shared["signals"]
    return found


def _forest(context: Context) -> Forest:
    from ..ranking import models, trees

    return models.load("ranker", trees.Forest.of, context.memory)


def _gnn(context: Context, asked: Query) -> Iterable[int]:
    from ..ranking import models, network

    model = models.load("network", network.Network.of, context.memory)
    found = _signals(context, asked)
    return model.rank(_forest(context), found, asked.library.sketches, asked.goal.sketches)


# Each gives positions in the query's library, best first; None if it has nothing to go on.
_RANKINGS: dict[str, Callable[[Context, Query], Iterable[int] | None]] = {
    "sine": lambda _, asked: sine(asked),
    "similar": lambda _, asked: similar(asked),
    "knn": _knn,
    "gbm": lambda context, asked: _forest(context).rank(_signals(context, asked)),
    "gnn": _gnn,
}


def select(context: Context, selector: str, size: str) -> list[int] | None:
    """The indices of the premises to keep; None if the selector has nothing to go on.

    A few hypotheses are always kept, on top of the size.
    """
    problem = context.problem
    if not (match := re.fullmatch(r"([0-9]{1,9})(%?)", size)):
        return None
    count = -(-int(match[1]) * len(problem.premises) // 100) if match[2] else int(match[1])
    kept = few_hypotheses(problem)
    if selector in ("first", "last"):
        others = sorted(set(problem.premises).difference(kept), reverse=selector == "last")
        return kept + others[:count]
    if selector not in _RANKINGS:
        return None
    if count >= len(problem.premises) and selector != "knn":
        return problem.premises
    if "query" not in context.shared:
        context.shared["query"] = query(problem)
    asked: Query = context.shared["query"]
    if not (asked.goal.sketches and len(asked.library)):
        return None
    if (ranking := context.shared.get(selector)) is None:
        ranking = _RANKINGS[selector](context, asked)
    if ranking is None:
        return None
    if isinstance(ranking, list):  # a whole ranking serves every size
        context.shared[selector] = ranking
    return kept + [asked.indices[at] for at in asked.library.fill(ranking, count)]
