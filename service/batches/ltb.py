"""Read a batch file of CASC's Large Theory Batch division."""

import glob
import os
import re
from collections import defaultdict
from math import inf
from typing import NamedTuple

from proofrace.features.source import BadInput, Source
from proofrace.features.tptp.statements import Include, split

from .records import Batch, Task

MARK = re.compile(r"^[ \t]*%\s*SZS\s+(start|end)\s+Batch(Configuration|Includes|Problems)\b", re.M)
_TRAINING = ("division.category.training_data", "division.category.training_directory")


class _Line(NamedTuple):
    file: str
    number: int
    text: str

    def error(self, message: str) -> BadInput:
        return BadInput("InputError", message, self.file, self.number, 1, self.text[:60])


def read_batches(path: str, text: str) -> list[Batch]:
    """A batch ends with its problems. The lines outside the sections hold for all later ones."""
    batches, section = [], ""
    lines: defaultdict[str, list[_Line]] = defaultdict(list)
    for number, raw in enumerate(text.split("\n"), 1):
        line = _Line(path, number, raw.strip())
        if not (mark := MARK.match(raw)):
            if line.text and not line.text.startswith("%"):
                lines[section].append(line)
        elif section != ("" if mark[1] == "start" else mark[2]):
            raise line.error(f"expected the end of Batch{section}" if section else "no start")
        else:
            section = mark[2] if mark[1] == "start" else ""
            if mark.groups() == ("end", "Problems"):
                batches.append(_batch(os.path.dirname(os.path.abspath(path)), lines))
                lines = defaultdict(list, {"": lines[""]})
    if section or not batches:
        raise line.error(f"the file ends before `% SZS end Batch{section or 'Problems'}`")
    return batches


def _batch(folder: str, lines: defaultdict[str, list[_Line]]) -> Batch:
    settings = {}
    for line in lines[""] + lines["Configuration"]:
        name, *value = line.text.split(None, 1)
        settings[name] = line._replace(text="".join(value))
    words = defaultdict(list, {name: line.text.split() for name, line in settings.items()})
    if words["execution.order"] not in ([], ["ordered"], ["unordered"]):
        raise settings["execution.order"].error("expected ordered or unordered")
    folders = [folder, *map(os.path.abspath, filter(None, [os.environ.get("TPTP")]))]
    tptp = folder if os.path.isdir(os.path.join(folder, "Axioms")) else folders[-1]
    includes = [path for line in lines["Includes"] for path in _includes(line)]
    training = next((settings[name].text for name in _TRAINING if name in settings), None)
    return Batch(
        [_task(line, folders, includes, tptp) for line in lines["Problems"]],
        budget=_seconds(settings.get("limit.time.problem.wc")),
        limit=_seconds(settings.get("limit.time.overall.wc")),
        ltb=True,
        ordered=words["execution.order"] == ["ordered"],
        derivation="Proof" in words["output.required"],
        training=_find(training, folders) if training else None,
    )


def _seconds(line: _Line | None) -> float:
    if line and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", line.text):
        raise line.error("expected a number of seconds")
    return (float(line.text) or inf) if line else inf


def _includes(line: _Line) -> list[str]:
    """An include of chosen formulas is left to the problems: the whole file would say more."""
    try:
        entries = split(line.file, os.fsencode(line.text))
    except BadInput:
        raise line.error("expected include('file').") from None
    return [each.path for each in entries if isinstance(each, Include) and each.selection is None]


def _task(line: _Line, folders: list[str], includes: list[str], tptp: str) -> Task:
    if len(fields := line.text.rsplit(None, 1)) != 2 or "\0" in line.text:
        raise line.error("expected a problem file and an output file")
    name, output = fields
    file = _find(name, folders)
    sources = []
    for path, variant in _variants(file).items() or [(file, "")]:
        libraries = [_find(each.replace("*", variant), folders) for each in includes]
        # A variant need not have a file for each starred include.
        shared = [
            library
            for library, written in zip(libraries, includes, strict=True)
            if "*" not in written or os.path.exists(library)
        ]
        sources.append(Source(path, None, folders[0], tptp, libraries=tuple(shared)))
    output = os.path.normpath(output)
    if os.path.isabs(output) or output.startswith("../"):
        output = os.path.basename(output)
    return Task(name, file, tuple(sources), output)


def _find(name: str, folders: list[str]) -> str:
    paths = [os.path.join(folder, name) for folder in folders]
    return next((path for path in paths if _variants(path)), paths[0])


def _variants(path: str) -> dict[str, str]:
    """The files that a path names, each with what its `*` stands for.

    A variant starts with TPTP's separator, so `P1*.p` never takes in the problem `P10+1.p`.
    """
    head, star, tail = path.rpartition("*")
    if not star or os.path.exists(path):
        return {path: ""} if os.path.exists(path) else {}
    found = sorted(glob.glob(f"{glob.escape(head)}*{glob.escape(tail)}"))
    middles = {each: each[len(head) : len(each) - len(tail)] for each in found}
    return {each: part for each, part in middles.items() if re.fullmatch(r"([-+_^=]\d+)?", part)}
