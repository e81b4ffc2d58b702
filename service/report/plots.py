"""Cactus plots and timelines. Time runs to the right, on a logarithmic scale."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from math import ceil, floor, log10
from typing import NamedTuple

from proofrace.scheduler.records import Slice

from .markup import Markup, join, tag
from .style import PLOTS, colour

WIDTH, _PLOT_HEIGHT, _LINE = 440, 290, 18
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, WIDTH - 16, 32, _PLOT_HEIGHT - 44
_QUICKEST = 0.001  # seconds

Span = tuple[Slice, float, float]  # a slice, with its start and its end


class Cactus(NamedTuple):
    title: str
    times: Mapping[str, Sequence[float]]  # for each series, the seconds of each problem solved
    limit: float = 0.0  # where the curves end; by default at the slowest


class Scale(NamedTuple):
    """From seconds to pixels."""

    low: float
    high: float
    left: float
    right: float

    def __call__(self, seconds: float) -> float:
        part = log10(max(seconds, self.low) / self.low) / log10(self.high / self.low)
        return self.left + part * (self.right - self.left)

    def grid(self, top: float, bottom: float) -> Iterator[Markup]:
        powers = range(floor(log10(self.low)), ceil(log10(self.high)) + 1)
        steps = (1, 2, 5) if len(powers) < 5 else (1,)
        for seconds in (step * 10.0**power for power in powers for step in steps):
            if self.low * 0.999 <= seconds <= self.high * 1.001:
                x = self(seconds)
                yield tag("line", x1=x, x2=x, y1=top, y2=bottom, class_="grid")
                yield tag("text", f"{seconds:g}", x=x, y=bottom + 15, text_anchor="middle")


def cactus(plot: Cactus) -> Markup:
    return _svg(WIDTH, _height(plot), plot.title, *_cactus(plot))


def sheet(plots: Sequence[Cactus]) -> str:
    """The plots as one SVG file, two abreast, on a background of their own."""
    height, columns = max(map(_height, plots)) + 12, min(2, len(plots))
    size = columns * WIDTH, ceil(len(plots) / columns) * height + 8
    panels = [
        tag("g", *_cactus(plot), transform=f"translate({at % 2 * WIDTH} {at // 2 * height + 8})")
        for at, plot in enumerate(plots)
    ]
    paper = tag("rect", width="100%", height="100%", class_="paper")
    parts = tag("style", Markup(PLOTS)), paper, *panels
    return _svg(*size, "Problems solved over time", *parts, xmlns="http://www.w3.org/2000/svg")


def _height(plot: Cactus) -> int:
    return _PLOT_HEIGHT + _LINE * _legend_rows(plot)


def _legend_rows(plot: Cactus) -> int:
    return ceil(len(plot.times) / 2) if all(len(n) < 19 for n in plot.times) else len(plot.times)


def _cactus(plot: Cactus) -> Iterator[Markup]:
    every = [max(seconds, _QUICKEST) for times in plot.times.values() for seconds in times]
    high = max(plot.limit, _QUICKEST, *every)
    x = Scale(10.0 ** floor(log10(min([high / 2, *every]))), high, _LEFT, _RIGHT)
    most = max([1, *map(len, plot.times.values())])
    step = next(s for p in count() for n in (1, 2, 5) if most <= 6 * (s := n * 10**p))
    top = ceil(most / step) * step

    def y(solved: int) -> float:
        return float(_BOTTOM - solved / top * (_BOTTOM - _TOP))

    yield tag("text", _short(plot.title, 54), x=8, y=16, class_="title")
    yield from x.grid(_TOP, _BOTTOM)
    for solved in range(0, top + 1, step):
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=y(solved), y2=y(solved), class_="grid")
        yield tag("text", solved, x=_LEFT - 6, y=y(solved) + 4, text_anchor="end")
    yield tag("text", "seconds", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 32, text_anchor="middle")
    upright = f"translate(13 {(_TOP + _BOTTOM) / 2}) rotate(-90)"
    yield tag("text", "solved", transform=upright, text_anchor="middle")
    columns = 1 if _legend_rows(plot) == len(plot.times) else 2
    for place, (name, times) in reversed(list(enumerate(plot.times.items()))):
        steps = {round(x(seconds)): n for n, seconds in enumerate(sorted(times), 1)}
        path = "".join(f"H{at}V{y(solved):.1f}" for at, solved in steps.items())
        left, row = _LEFT + place % columns * 190, _PLOT_HEIGHT + place // columns * _LINE + 8
        yield tag(
            "g",
            tag("path", d=f"M{_LEFT} {_BOTTOM}{path}H{_RIGHT}", class_="curve"),
            tag("rect", x=left, y=row - 6, width=16, height=4, class_="mark"),
            tag("text", f"{_short(name, 46)}: {len(times):,}", x=left + 22, y=row, class_="name"),
            class_=colour(name, place),
        )


def spans(schedule: Sequence[Slice]) -> list[Span]:
    """When each slice starts and ends on one core. An extension takes only its extra time."""
    had: dict[object, float] = {}
    found, now = [], 0.0
    for piece in schedule:
        if (extra := piece.seconds - had.get(piece[:2], 0)) > 0:
            had[piece[:2]] = piece.seconds
            found.append((piece, now, now := now + extra))
    return found


def strip(schedule: Sequence[Slice], longest: float) -> Markup:
    """A timeline in one row, coloured by prover."""
    bars = _by_prover(spans(schedule), _schedule_scale(longest, 0, 420), 0, 14)
    return _svg(420, 14, "The schedule, by prover", *bars)


def timeline(schedule: Sequence[Slice], longest: float, rows: int = 25) -> Markup:
    """A row for each of the first strategies on their views, and one for all the later ones."""
    x = _schedule_scale(longest, 290, 860)
    names = list(dict.fromkeys(map(_name, schedule)))
    places = {name: at for at, name in enumerate(names[:rows])}
    labels = names[:rows] + [f"{len(names) - rows} more"] * (len(names) > rows)
    bottom = 16 * len(labels) + 4
    parts = [*x.grid(0, bottom), tag("text", "seconds", x=250, y=bottom + 15, text_anchor="end")]
    for at, label in enumerate(labels):
        parts.append(tag("text", _short(label, 42), x=282, y=16 * at + 13, text_anchor="end"))
    for named, run in groupby(spans(schedule), lambda span: _name(span[0]) in places):
        if not named:
            parts += _by_prover(run, x, 16 * rows + 3, 12)
            continue
        for piece, start, end in run:
            hint = tag("title", f"{_name(piece)}, until it has had {piece.seconds:g} s")
            parts.append(_bar(piece, x(start), x(end), 16 * places[_name(piece)] + 3, 12, hint))
    return _svg(880, bottom + 24, "The schedule on one core", *parts)


def _by_prover(run: Iterable[Span], x: Scale, y: int, height: int) -> Iterator[Markup]:
    """One bar for slices of the same prover that follow each other."""
    for _, group in groupby(run, lambda span: span[0].strategy.prover):
        alike = list(group)
        yield _bar(alike[0][0], x(alike[0][1]), x(alike[-1][2]), y, height)


def _schedule_scale(longest: float, left: float, right: float) -> Scale:
    return Scale(0.01, max(longest, 0.1), left, right)


def _bar(piece: Slice, left: float, right: float, y: int, height: int, *hint: Markup) -> Markup:
    style = f"mark {colour(piece.strategy.prover)}"
    width = max(right - left, 1.5)
    return tag("rect", *hint, x=left, y=y, width=width, height=height, class_=style)


def _name(piece: Slice) -> str:
    return f"{piece.strategy.name} on {piece.view}"


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _svg(width: int, height: int, label: str, *parts: Markup, **more: str) -> Markup:
    size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    return tag("svg", join(parts), **size, role="img", aria_label=label, **more)
