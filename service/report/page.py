"""Put the page together from whatever files it is given."""

import os
import re
from collections.abc import Sequence

from proofrace.portfolios import stored

from ..batches.store import RESULT, RESULTS
from ..bench.records import KIND
from . import results
from .markup import Markup, join, tag
from .results import Section
from .style import PAGE, PLOTS

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy"'
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def section(path: str) -> Section:
    """A file says in its first bytes what it is. A folder is a batch's."""
    if os.path.isdir(path):
        return results.batch(os.path.join(path, RESULTS))
    with open(path, "rb") as file:
        found = re.search(rb'"format":\s*"proofrace-([\w-]+)"', file.read(200))
    kind = found[1].decode() if found else "matrix" if path.endswith(".xz") else None
    if kind in (KIND, RESULT):
        return results.bench(path) if kind == KIND else results.batch(path)
    if kind not in ("matrix", "portfolio"):
        raise stored.BadFile(f"{path} holds no results of a bench or batch, matrix or portfolio")
    from . import learned  # it needs numpy, which a batch can do without

    return learned.matrix(path) if kind == "matrix" else learned.portfolio(path)


def page(paths: Sequence[str], sections: Sequence[Section]) -> str:
    body = [tag("h1", "proofrace report")]
    for path, each in zip(paths, sections, strict=True):
        name = tag("span", os.path.basename(os.path.abspath(path)), class_="faint")
        body.append(tag("section", tag("h2", each.heading, " ", name), each.body))
    head = tag("head", _HEAD, tag("title", "proofrace report"), tag("style", Markup(PLOTS + PAGE)))
    return f"<!doctype html>\n{tag('html', head, tag('body', join(body)), lang='en')}\n"


def write_page(paths: Sequence[str], out: str) -> None:
    stored.replace(out, page(paths, list(map(section, paths))).encode())
