"""A folder of problems to learn or measure on."""

import csv
import os
import re
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, Protocol
from zlib import crc32

from proofrace.features.source import Source

from .stored import BadFile

INDEX = "INDEX.tsv"  # optional; columns path, split and status

_TPTP_NAME = re.compile(r"([A-Z][A-Z0-9]{2}\d{3,})[-+_^=][\d.]+p$")  # SET001+2.p, SET001^2.p


class Case(NamedTuple):
    suite: str
    name: str  # its path within the folder
    source: Source
    status: str  # the SZS status, if it is known


class _Named(Protocol):
    @property
    def name(self) -> str: ...


def read_suite(folder: str, split: str | None = None) -> list[Case]:
    """The problems in index order. Without an index: every .p and .tptp file, by name."""
    root = Path(folder).absolute()
    if (root / INDEX).exists():
        with open(root / INDEX, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        if not all(row.get("path") for row in rows):
            raise BadFile(f"{root / INDEX} needs a `path` in every row, with tabs between columns")
        rows = [row for row in rows if split is None or row.get("split", split) == split]
    else:
        files = sorted(path for path in root.rglob("*") if path.suffix in (".p", ".tptp"))
        rows = [{"path": str(path.relative_to(root))} for path in files]
    if not rows:
        raise BadFile(f"{folder} holds no problems" + (f" in the split {split}" if split else ""))
    tptp = str(root) if (root / "Axioms").is_dir() else os.environ.get("TPTP") or str(root)
    sources = [Source(str(root / row["path"]), None, str(root), tptp) for row in rows]
    return [
        Case(root.resolve().name, row["path"], source, row.get("status") or "")
        for row, source in zip(rows, sources, strict=True)
    ]


def sample[N: _Named](cases: Sequence[N], count: int | None) -> list[N]:
    """A fixed random sample, in random order; a larger one extends a smaller one."""
    return sorted(cases, key=lambda case: blake2b(os.fsencode(case.name)).digest())[:count]


def lot_of(path: str, identity: object) -> int:
    """A random number that the forms of one theorem share, so that they are held out together.

    The TPTP names its forms alike. Of any other problem the caller gives an `identity`.
    """
    named = _TPTP_NAME.search(path)
    return crc32(os.fsencode(named[1] if named else str(identity)))
