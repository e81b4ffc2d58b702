"""Subsets of the integer axioms, as masks: which to try next, and what those tried have shown."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np
from proofrace.features.encodings.integers import ALL, AXIOMS

from ..learning.cover import greedy_cover

Solved = Mapping[int, Collection[str]]  # the problems that each subset is known to solve

_BITS = range(len(AXIOMS))


def propose(
    solved: Solved, used: Sequence[int], count: int, random: np.random.Generator
) -> list[int]:
    """New subsets. Some join the axioms of a few proofs, with no needless one to slow the search.

    The others are drawn axiom by axiom, as often as each is in the subsets that solve the most;
    a problem counts the less, the more subsets solve it.
    """
    solvers = Counter(problem for problems in solved.values() for problem in problems)
    worth = np.array([sum(1 / solvers[each] for each in problems) for problems in solved.values()])
    bits = np.array([[mask >> bit & 1 for bit in _BITS] for mask in solved])
    chances = 0.1 + 0.8 * np.average(bits, axis=0, weights=worth**2 + 1e-9)
    masks: set[int] = set()
    for _ in range(50 * count):
        if used and random.random() < 0.5:
            mask = int(reduce(or_, random.choice(used, random.integers(2, 8))))
        else:
            mask = sum(1 << bit for bit in _BITS if random.random() < chances[bit])
        if mask not in solved and len(masks) < count:
            masks.add(mask)
    return sorted(masks)


def cover(solved: Solved) -> list[tuple[int, int]]:
    """The greedy cover: each subset, with the number of problems that it adds."""
    rows = greedy_cover({str(mask): problems for mask, problems in solved.items()})
    return [(int(row.name), row.addon) for row in rows]


def fixable(solved: Solved) -> str:
    """The most axioms that can be fixed in or out (1, 0; else *) with no problem lost.

    Reger and Suda's search, over the subsets tried: those that agree with the pattern solve all
    that any does.
    """
    numbers = {problem: n for n, problem in enumerate(set().union(*solved.values()))}
    sets = {mask: sum(1 << numbers[each] for each in problems) for mask, problems in solved.items()}
    everything, best = (1 << len(numbers)) - 1, "*" * len(AXIOMS)

    def extend(pattern: str, masks: list[int]) -> None:
        nonlocal best
        if pattern.count("*") >= best.count("*"):
            return
        if (bit := len(pattern)) == len(AXIOMS):
            best = pattern
            return
        for value in (0, 1):
            agreeing = [mask for mask in masks if mask >> bit & 1 == value]
            if agreeing and reduce(or_, map(sets.__getitem__, agreeing)) == everything:
                extend(f"{pattern}{value}", agreeing)
        if len({mask >> bit & 1 for mask in masks}) > 1:
            extend(pattern + "*", masks)

    extend("", list(sets))
    return best


def summary(solved: Solved) -> str:
    def spelt(mask: int) -> str:
        return f"axioms:{mask:<6} " + "".join(str(mask >> bit & 1) for bit in _BITS)

    rows = cover(solved)
    lines = [f"{len(solved)} subsets tried, on problems that are not solved without axioms"]
    lines.append(f"all axioms   {spelt(ALL)} {len(solved.get(ALL, ())):5}")
    for at, (mask, addon) in enumerate(rows):
        lines.append(
            f"{'then' if at else 'best subset':<12} {spelt(mask)} {addon:{'+' * bool(at)}5}"
        )
    lines.append(f"{'cover':<42} {sum(addon for _, addon in rows):5}")
    return "\n".join([*lines, f"{'no loss with':<26} {fixable(solved)}"])
