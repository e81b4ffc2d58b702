"""The greedy cover: again and again, the strategy that adds the most problems."""

import heapq
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ..stored import BadFile
from . import matrix
from .table import solutions


class CoverRow(NamedTuple):
    name: str
    addon: int
    percent: float | None  # the addon, against the total before it
    total: int
    alone: int


def greedy_cover(sets: Mapping[str, Collection[str]]) -> list[CoverRow]:
    """An addon can only shrink, so just the leader of the queue is counted again."""
    queue = [(-len(solved), -len(solved), name, solved) for name, solved in sets.items()]
    heapq.heapify(queue)
    covered: set[str] = set()
    rows = []
    while queue and queue[0][0]:
        bound, alone, name, solved = heapq.heappop(queue)
        if len(solved := [each for each in solved if each not in covered]) < -bound:
            heapq.heappush(queue, (-len(solved), alone, name, solved))
            continue
        percent = 100 * len(solved) / len(covered) if covered else None
        covered.update(solved)
        rows.append(CoverRow(name, len(solved), percent, len(covered), -alone))
    return rows


def solved_sets(
    path: str, suite: str | None = None, seconds: float = float("inf")
) -> dict[str, list[str]]:
    """What each arm of a matrix solves within `seconds`, or what each file of a folder lists."""
    if Path(path).is_dir():
        names: dict[str, str] = {}  # one copy of each
        sets = {
            file.name: [names.setdefault(name, name) for name in _listed(file)]
            for file in sorted(Path(path).iterdir())
            if file.is_file() and not file.name.startswith(".")
        }
        if not sets:
            raise BadFile(f"{path} holds no lists of solved problems")
        return sets
    runs = matrix.load(path)
    instances = [each for each in runs.instances.values() if suite in (None, each.suite)]
    found = solutions(runs, instances)
    found = found.where(found.seconds <= seconds)
    sets = {}
    for arm, problem in zip(found.arm.tolist(), found.problem.tolist(), strict=True):
        sets.setdefault(str(found.arms[arm]), []).append(instances[problem].id)
    return sets


def _listed(file: Path) -> set[str]:
    lines = file.read_text("utf-8-sig", "backslashreplace").splitlines()
    return {line.strip() for line in lines} - {""}
