"""Proofs as JSON lines: `{"problem": PATH, "used": [NAME, ...]}`, PATH relative to the file.

An exported line also has the proof's `content`, so it is imported without its problem.
"""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from proofrace.features.problem import Problem, read
from proofrace.features.source import BadInput, Source
from proofrace.features.tptp import names

from .. import stored
from .records import MAX_NAME, MAX_PREMISES, Proof, proof_of
from .store import existing, opened

VERSION = 1
PATIENCE = 60.0  # seconds that a command waits for another writer
_BATCH = 200  # proofs to a transaction, so that other writers get their turn


class Imported(NamedTuple):
    proofs: int
    errors: list[str]  # one for each line left out


def import_proofs(memory_path: str, jsonl_path: str) -> Imported:
    """Store one proof for each good line, in order."""
    from proofrace.features.guidance.lessons import Lesson

    from ..guidance.lessons import from_record, keep

    def taught(record: dict[str, Any], folder: str) -> Proof:
        proof = _proof(record, folder)
        if "lesson" in record:
            learned.append((proof.goal, from_record(record["lesson"])))
        return proof

    errors: list[str] = []
    learned: list[tuple[int, Lesson]] = []
    proofs = list(read_lines(jsonl_path, taught, errors))
    store = opened(memory_path, PATIENCE)
    for start in range(0, len(proofs), _BATCH):
        try:
            store.add(proofs[start : start + _BATCH])
        except stored.BadFile as error:
            raise stored.BadFile(f"{error}; {start} of {len(proofs)} proofs were stored") from None
    for start in range(0, len(learned), _BATCH):
        keep(memory_path, learned[start : start + _BATCH], PATIENCE)
    store.sync()
    return Imported(len(proofs), errors)


def export_proofs(memory_path: str) -> Iterator[str]:
    from ..guidance.lessons import lessons_in

    if not (store := existing(memory_path, PATIENCE)):
        return
    with lessons_in(memory_path) as lessons:
        for proof in store.proofs():
            # Fingerprints are text, since many readers of JSON round large numbers.
            content = stored.header("proof", VERSION) | {
                "goal": str(proof.goal),
                "features": proof.features,
                "premises": list(map(str, proof.premises)),
            }
            line = {"problem": proof.problem, "used": proof.used, "content": content}
            yield json.dumps(line | lessons.record_of(proof.goal))


def read_lines[T](
    path: str, convert: Callable[[dict[str, Any], str], T], errors: list[str]
) -> Iterator[T]:
    """Convert each line, given the file's folder. Bad lines are described in `errors`."""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield convert(_record(line), os.path.dirname(path))
            except (ValueError, BadInput, stored.BadFile) as error:
                errors.append(f"{path}:{number}: {error}")


def solved_problem(record: dict[str, Any], folder: str) -> tuple[Problem, list[int]]:
    """A line's problem, and the indices of the premises used."""
    path = os.path.join(folder, record["problem"])
    library, found, _ = os.path.abspath(path).rpartition("/Problems/")
    try:
        problem = read(Source(path, tptp=os.environ.get("TPTP")))
    except BadInput:
        if not found:
            raise
        problem = read(Source(path, tptp=library))  # the TPTP's own layout
    used = set(record["used"])
    if missing := used.difference([each.name for each in problem.statements]):
        raise ValueError(f"{path} has no formula {names.quote(min(missing))}")
    return problem, [i for i in problem.premises if problem.statements[i].name in used]


def _record(line: str) -> dict[str, Any]:
    try:
        record = stored.parse_json(line)
    except ValueError as error:
        raise ValueError(f"this is not JSON in UTF-8: {getattr(error, 'msg', error)}") from None
    match record:
        case {"problem": str(), "used": list(used)} if all(isinstance(u, str) for u in used):
            return dict(record)
    raise ValueError('expected {"problem": PATH, "used": [NAME, ...]}')


def _proof(record: dict[str, Any], folder: str) -> Proof:
    if "content" not in record:
        return proof_of(*solved_problem(record, folder))
    stored.require(content := record["content"], "proof", VERSION, "its content")
    try:
        goal, *premises = map(int, [content["goal"], *content["premises"][:MAX_PREMISES]])
        features = sorted(set(map(int, content["features"][:MAX_PREMISES])))
    except LookupError, TypeError, ValueError, OverflowError:
        raise ValueError("its content is damaged") from None
    if any(not -(2**63) <= each < 2**63 for each in (goal, *premises)) or any(
        not 0 <= each < 2**32 for each in features
    ):
        raise ValueError("its content has a number out of range")
    used = [name[:MAX_NAME] for name in record["used"][:MAX_PREMISES]]
    return Proof(record["problem"][:MAX_NAME], used, goal, features, sorted(set(premises)))
