"""HTML and SVG in which text stays text: whatever is not `Markup` is escaped."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    __slots__ = ()


def join(parts: Iterable[object]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else _text(part) for part in parts))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`class_` stands for class, and `text_anchor` for text-anchor."""
    spelt = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_text(value)}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{spelt}>{join(children)}</{name}>")


def table(rows: Sequence[Sequence[object]], words: int = 1) -> Markup:
    """The first row is the heading. Columns after the first `words` hold numbers."""

    def line(cell: str, row: Sequence[object]) -> Markup:
        number = {"class_": "number"}
        return tag(
            "tr", *(tag(cell, v, **(number if at >= words else {})) for at, v in enumerate(row))
        )

    body = tag("table", line("th", rows[0]), *(line("td", row) for row in rows[1:]))
    return tag("div", body, class_="scroll")


def folded(summary: object, *children: object) -> Markup:
    return tag("details", tag("summary", summary), *children)


def _text(value: object) -> str:
    text = f"{value:.1f}" if isinstance(value, float) else str(value)
    return escape(
        text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
    )
