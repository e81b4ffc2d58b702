"""Turn the inputs on a command line into batches: files, folders, lists and LTB files."""

import os
import re
import sys
from collections.abc import Iterable, Iterator

from proofrace.features.source import MAX_BYTES, Source

from ..local import UsageError
from ..records import language_of
from . import ltb
from .records import Batch, Task

SUFFIXES = (".p", ".tptp", ".smt2")
_COMMENTS = r"(?:[%#][^\n]*+|\s++)*+"
_PROBLEM = re.compile(rf"{_COMMENTS}(?:(?:fof|cnf|tff|thf|tcf|include|)\s*\(|/\*|;)")


def read_inputs(paths: Iterable[str], out: str) -> list[Batch]:
    """The problems that no LTB file names make one batch, the last. `out` is never searched."""
    batches: list[Batch] = []
    tasks: list[Task] = []
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise UsageError(f"there is no file or folder {path}")
        if os.path.isdir(path) or path.endswith(SUFFIXES):
            tasks += _tasks(path, out)
        elif ltb.MARK.search(text := _text(path)):
            batches += ltb.read_batches(path, text)
        elif _PROBLEM.match(text) or "\0" in text:
            if not os.path.isfile(path):
                raise UsageError(f"{path} must give a list of files, one a line; or use `prove`")
            tasks += _tasks(path, out)
        else:
            folder = os.path.dirname(path) if os.path.isfile(path) else ""
            for line in map(str.strip, text.split("\n")):
                if line and not line.startswith(("#", "%")):
                    beside = os.path.join(folder, line)
                    tasks += _tasks(beside if os.path.exists(beside) else line, out)
    if tasks:
        batches.append(Batch(list({task.key: task for task in tasks}.values())))
    if not any(batch.tasks for batch in batches):
        raise UsageError(f"found no problem; a folder is searched for {', '.join(SUFFIXES)} files")
    return batches


def _text(path: str) -> str:
    source = sys.stdin.fileno() if path == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-") as file:
        return file.read(MAX_BYTES)


def _tasks(path: str, out: str) -> Iterator[Task]:
    """Without $TPTP, includes are also sought in the folder that was named."""
    here, tptp = os.getcwd(), os.environ.get("TPTP") or None
    if os.path.isdir(path):
        tptp = tptp or os.path.abspath(path)
    for file in _search(path, out) if os.path.isdir(path) else [path]:
        source = Source(file, None, here, tptp, language=language_of(file))
        yield Task(file, os.path.abspath(file), (source,))


def _search(top: str, out: str) -> Iterator[str]:
    """In natural order, so that `t2` can lend its proof to `t10`."""

    def natural(name: str) -> str:
        return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name)

    ours = os.path.realpath(out)
    for folder, folders, files in os.walk(top):
        inner = [name for name in folders if os.path.realpath(os.path.join(folder, name)) != ours]
        folders[:] = sorted((name for name in inner if not name.startswith(".")), key=natural)
        for name in sorted(files, key=natural):
            if name.endswith(SUFFIXES) and not name.startswith("."):
                yield os.path.join(folder, name)
