"""Problems solved in each round of a loop, as an SVG file."""

from collections.abc import Iterator, Sequence
from math import ceil

from proofrace.portfolios.guidance.loop import Score

from ..report.markup import Markup, tag
from ..report.style import PLOTS, colour

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM, _LINE = 440, 52, 424, 32, 246, 18

Series = dict[str, list[int]]  # the count of each round, from round 0


def plot(scores: Sequence[Score], panels: dict[str, str]) -> str:
    """`panels` has a title for each field of `Score` to be drawn."""
    series = {title: _series(scores, field) for field, title in panels.items()}
    height = _BOTTOM + 56 + _LINE * max(map(len, series.values()))
    parts = [
        tag("g", *_panel(*each), transform=f"translate({at * _WIDTH} 0)")
        for at, each in enumerate(series.items())
    ]
    paper = tag("rect", width="100%", height="100%", class_="paper")
    size = {"width": _WIDTH * len(parts), "height": height, "xmlns": "http://www.w3.org/2000/svg"}
    return tag("svg", tag("style", Markup(PLOTS)), paper, *parts, **size)


def _series(scores: Sequence[Score], field: str) -> Series:
    """Each variant's curve starts from its base strategy."""
    first = {each.stage.base: getattr(each, field) for each in scores if not each.stage.round}
    series: Series = {}
    for each in scores:
        if each.stage.round:
            name = f"{each.stage.base} {each.stage.variant}"
            series.setdefault(name, [first[each.stage.base]]).append(getattr(each, field))
    return series or {name: [count] for name, count in first.items()}


def _panel(title: str, series: Series) -> Iterator[Markup]:
    last = max(1, *(len(counts) - 1 for counts in series.values()))
    step = ceil(max(1, *map(max, series.values())) / 5)

    def x(number: int) -> float:
        return _LEFT + number / last * (_RIGHT - _LEFT)

    def y(solved: int) -> float:
        return _BOTTOM - solved / (5 * step) * (_BOTTOM - _TOP)

    yield tag("text", title, x=8, y=16, class_="title")
    for solved in range(0, 6 * step, step):
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=y(solved), y2=y(solved), class_="grid")
        yield tag("text", solved, x=_LEFT - 6, y=y(solved) + 4, text_anchor="end")
    for number in range(0, last + 1, ceil(last / 12)):
        yield tag("text", number, x=x(number), y=_BOTTOM + 15, text_anchor="middle")
    yield tag("text", "round", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 32, text_anchor="middle")
    for place, (name, counts) in enumerate(series.items()):
        points, row = [(x(i), y(n)) for i, n in enumerate(counts)], _BOTTOM + 52 + place * _LINE
        yield tag(
            "g",
            tag("polyline", points=" ".join(f"{a:.1f},{b:.1f}" for a, b in points), class_="curve"),
            *(tag("circle", cx=a, cy=b, r=3, class_="mark") for a, b in points),
            tag("circle", cx=_LEFT + 6, cy=row - 4, r=4, class_="mark"),
            tag("text", f"{name}: {counts[-1]:,}", x=_LEFT + 18, y=row, class_="name"),
            class_=colour(name, place),
        )
