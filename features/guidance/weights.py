"""Symbol weights for a goal, from the given clauses of proofs of similar goals.

    weight(s) = BASE * sqrt((idle(s) + e) / (used(s) + e))

used(s) is the share of a proof's given clauses that hold s, idle(s) that of the search's other
given clauses. Both are averaged over the proofs, by the similarity of their goals.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from .lessons import Lesson
from .skolems import Skolems

BASE = 100
_SMOOTHING = 0.03
_OF_GOAL = 0.3  # the goal's own symbols are lighter
_MAX_WEIGHTS = 256
_MAX_NAME = 100  # characters; the weights must fit in one argument of a command


def symbol_weights(
    lessons: Iterable[tuple[float, Lesson]],
    known: Collection[str],
    goal: Iterable[str],
    skolems: Skolems,
) -> dict[str, int]:
    """Of the `known` symbols that differ most from `BASE`."""
    used: defaultdict[str, float] = defaultdict(float)
    idle: defaultdict[str, float] = defaultdict(float)
    total = 0.0
    for similarity, lesson in lessons:
        renamed = dict.fromkeys(skolems.names, "") | skolems.matching(lesson.origins)
        total += similarity * bool(lesson.shares)
        for name, shares in lesson.shares.items():
            used[renamed.get(name, name)] += similarity * shares[0]
            idle[renamed.get(name, name)] += similarity * shares[1]
    slack = _SMOOTHING * total or 1
    factors = {name: ((idle[name] + slack) / (used[name] + slack)) ** 0.5 for name in used}
    for name in {*goal, *skolems.of_goal}:
        factors[name] = factors.get(name, 1) * _OF_GOAL
    names = sorted(name for name in factors if name in known and len(name) <= _MAX_NAME)
    names.sort(key=lambda name: -max(factors[name], 1 / factors[name]))
    return {name: max(1, round(BASE * factors[name])) for name in names[:_MAX_WEIGHTS]}


def weight_function(weights: dict[str, int]) -> str:
    """In E's strategy language."""
    listed = "".join(f",{name}:{weight}" for name, weight in weights.items())
    return f"FunWeight(ConstPrio,{BASE},{BASE // 2},1.5,1.5,1.5{listed})"
