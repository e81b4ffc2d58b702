"""The sections for a run matrix and a portfolio."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from proofrace.portfolios import portfolio as portfolios
from proofrace.portfolios.learning import matrix as matrices
from proofrace.portfolios.learning.cover import greedy_cover
from proofrace.portfolios.learning.table import solutions
from proofrace.portfolios.portfolio import Node, Portfolio

from .markup import Markup, folded, join, table, tag
from .plots import Cactus, cactus, spans, strip, timeline
from .results import Section
from .style import colour

_SHOWN, _DRAWN = 12, 4  # rows of the cover in sight, and those with a curve


def matrix(path: str) -> Section:
    runs = matrices.load(path)
    suites = defaultdict(list)
    for instance in runs.instances.values():
        suites[instance.suite].append(instance)
    parts, plots = [], []
    for suite, instances in suites.items():
        found = solutions(runs, instances)
        names = list(map(str, found.arms))
        solved: dict[str, dict[str, float]] = defaultdict(dict)
        best: dict[str, float] = {}
        for arm, column, seconds in zip(*(each.tolist() for each in found[1:]), strict=True):
            solved[names[arm]][problem := instances[column].id] = seconds
            best[problem] = min(seconds, best.get(problem, inf))
        cover = greedy_cover(solved)
        times = {"virtual best": list(best.values())}
        times |= {row.name: list(solved[row.name].values()) for row in cover[:_DRAWN]}
        plots.append(plot := Cactus(f"{suite}: {len(instances):,} problems, CPU time", times))
        heading = ("strategy and view", "addon", "percent", "total", "alone")
        rows = [
            (name, f"+{addon}", "-" if percent is None else f"+{percent:.2f}%", total, alone)
            for name, addon, percent, total, alone in cover
        ]
        tables = [table([heading, *rows[:_SHOWN]])]
        if rest := rows[_SHOWN:]:
            tables.append(folded(f"{len(rest)} more", table([heading, *rest])))
        parts.append(tag("div", cactus(plot), tag("div", *tables), class_="beside suite"))
    legend = (
        "The greedy cover of each suite. A strategy counts only the problems that it was run on."
    )
    return Section("Run matrix", join([tag("p", legend, class_="faint"), *parts]), plots)


def portfolio(path: str) -> Section:
    learned = portfolios.load(path)
    tail = {"problems": 0, "schedule": learned.tail}
    leaves = [leaf for tree in [*learned.trees.values(), tail] for leaf in _leaves(tree)]
    longest = max(
        (end for leaf in leaves for *_, end in spans(learned.slices(leaf["schedule"]))), default=0
    )
    provers = sorted({strategy.prover for strategy in learned.strategies.values()})
    keys = [tag("span", name, class_=f"key {colour(name)}") for name in provers]
    legend = (
        f"Each bar is a schedule on one core, from 0.01 s to {longest:.3g} s on a logarithmic"
        " scale. Open it to see its strategies."
    )
    parts = [tag("p", legend, *keys, class_="faint")]
    # The tree for the most provers is in sight.
    for place, name in enumerate(sorted(learned.trees, key=lambda each: -each.count(","))):
        count = len(list(_leaves(learned.trees[name])))
        title = f"With {name.replace(',', ', ')}: {count} schedule{'s' * (count > 1)}"
        tree = tag("ul", *_branches(learned, learned.trees[name], longest), class_="tree")
        parts.append(folded(title, tree) if place else join([tag("h3", title), tree]))
    ending = _leaf(learned, f"In every schedule, after {portfolios.TAIL_AFTER:g} s", tail, longest)
    return Section("Portfolio", join([*parts, tag("ul", ending, class_="tree")]), [])


def _leaves(node: Node) -> Iterator[Node]:
    if "feature" in node:
        yield from _leaves(node["below"])
        yield from _leaves(node["above"])
    else:
        yield node


def _branches(learned: Portfolio, node: Node, longest: float) -> Iterator[Markup]:
    if "feature" not in node:
        yield _leaf(learned, "Every problem", node, longest)
        return
    for side, sign in (("below", "≤"), ("above", ">")):
        test = f"{node['feature']} {sign} {node['threshold']:g}"
        if "feature" in node[side]:
            yield tag("li", test, tag("ul", *_branches(learned, node[side], longest)))
        else:
            yield _leaf(learned, test, node[side], longest)


def _leaf(learned: Portfolio, test: str, node: Node, longest: float) -> Markup:
    schedule = learned.slices(node["schedule"])
    counts = f"{node['problems']:,} problems, " * bool(node["problems"])
    counts += f"{len(schedule)} slice{'s' * (len(schedule) != 1)}"
    summary = [tag("span", test), tag("span", counts, class_="faint"), strip(schedule, longest)]
    return tag("li", folded(join(summary), timeline(schedule, longest)))
