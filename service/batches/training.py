"""Load an LTB batch's training data into its proof memory.

The data is a folder or tar archive with problems under `Problems` and their TPTP derivations
under `Solutions`, each in a file or folder that is named after its problem.
"""

import os
import re
import tarfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from proofrace.features.tptp.names import unquote
from proofrace.features.tptp.parser import QUOTED
from proofrace.portfolios.known import Proof, remember
from proofrace.portfolios.stored import BadFile

MAX_UNPACKED = 8 * 2**30  # bytes
_CHUNK = 50  # proofs between looks at the clock
_CITED = re.compile(rf"\bfile\(\s*(?:{QUOTED})\s*,\s*(\w+|{QUOTED})\s*\)")


def load(memory: str, path: str, deadline: float) -> int:
    """Returns how many proofs were stored by the deadline. Raises `BadFile` or `OSError`."""
    with TemporaryDirectory(dir=os.path.dirname(memory)) as scratch:
        if not os.path.isdir(path):
            _unpack(path, scratch, deadline)
        proofs, count = _proofs(Path(path if os.path.isdir(path) else scratch)), 0
        while time.monotonic() < deadline and (chunk := list(islice(proofs, _CHUNK))):
            count += remember(memory, chunk)[0]
    return count


def _unpack(path: str, folder: str, deadline: float) -> None:
    """Plain files only, and none outside the folder. Half the time is left for reading them."""
    deadline, size = (time.monotonic() + deadline) / 2, 0
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if (size := size + member.size) > MAX_UNPACKED or time.monotonic() > deadline:
                    return
                if member.isfile():
                    archive.extract(member, folder, set_attrs=False, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise BadFile(f"cannot unpack {path}: {error}") from None


def _proofs(root: Path) -> Iterator[Proof]:
    files = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    problems = {
        path.stem: path for path in files if path.suffix == ".p" and "Solutions" not in path.parts
    }
    for path in files:
        names = [path.name.partition(".")[0], path.stem, path.parent.name]
        problem = next((problems[name] for name in names if name in problems), None)
        if problem and "Solutions" in path.parts:
            cited = _CITED.findall((root / path).read_text("utf-8-sig", "backslashreplace"))
            if used := list(dict.fromkeys(map(unquote, cited))):
                yield str(root / problem), used
