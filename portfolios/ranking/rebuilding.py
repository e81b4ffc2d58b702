"""From proofs files to model files, with a report of their recall."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec

from ..stored import BadFile
from . import models
from .examples import MIN_PREMISES, SIZES, Example, read_examples
from .training import MIN_EXAMPLES, Rankers, held_out, recall, train


def rebuild(
    paths: Sequence[str], tests: Sequence[str], folder: str, say: Callable[[str], None]
) -> list[str]:
    """Without `tests`, a quarter is held out, and learned from afterwards. Returns bad lines."""
    os.makedirs(folder, 0o700, exist_ok=True)
    errors: list[str] = []
    tested = {os.path.realpath(path): path for path in tests}
    taught = {real: path for path in paths if (real := os.path.realpath(path)) not in tested}
    files = {path: list(read_examples(path, errors)) for path in (taught | tested).values()}
    everything = [each for path in taught.values() for each in files[path]]
    lessons = [each for each in everything if tests or not held_out(each)]
    if (count := sum(not each.remembers for each in lessons)) < MIN_EXAMPLES:
        raise BadFile(
            f"training needs {MIN_EXAMPLES} proofs of problems with a goal and {MIN_PREMISES} or"
            f" more premises, and {count} are left to learn from"
            + (f"; the first of {len(errors)} bad lines is {errors[0]}" if errors else "")
        )
    if not (with_network := bool(find_spec("torch"))):
        say("Only the trees are trained. For the network: pip install '.[gnn]'")
    rankers = train(lessons, with_network)
    for path in tested.values() or files:
        for line in _table(path, rankers, [e for e in files[path] if tests or held_out(e)]):
            say(line)
    forest, network = rankers if tests else train(everything, with_network, rankers.network)
    say(f"Wrote {models.save(folder, 'ranker', forest.content())}")
    if network:
        say(f"Wrote {models.save(folder, 'network', network.content())}")
    return errors


def _table(path: str, rankers: Rankers, examples: Sequence[Example]) -> list[str]:
    lines = [
        f"{path}: % of unseen proofs that are whole among the first N premises",
        "  selector  memory  proofs" + "".join(f"{size:6}" for size in SIZES),
    ]
    for row in sorted(recall(rankers, examples), key=lambda row: row.remembers):
        start = f"  {row.selector:10}{'on' if row.remembers else 'off':6}{row.proofs:8}"
        lines.append(start + "".join(f"{100 * share:6.0f}" for share in row.shares))
    return lines
