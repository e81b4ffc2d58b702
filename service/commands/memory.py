"""Import, export, show or clear the proof memory, or train the premise rankers on proofs.

A running daemon sees changes at once.

A proofs file has one line for each proof, with the problem's path relative to the file:
    {"problem": "goals/t12.p", "used": ["subset_def", "union_def"]}

Example: proofrace memory import proofs.jsonl
"""

import argparse
import json
import os
import sys
from pathlib import Path

from proofrace.portfolios import stored
from proofrace.portfolios.memory import export_proofs, import_proofs, store
from proofrace.portfolios.memory.exchange import PATIENCE
from proofrace.portfolios.ranking import models

from .. import settings
from . import options as shared

_SHOWN = 10  # winning slices


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    action = shared.add_action(actions, "import", "add the proofs in a file", "proofs.jsonl")
    action.add_argument("file", metavar="FILE")
    action.set_defaults(act=_import)
    action = shared.add_action(
        actions, "export", "write every proof, for import elsewhere", "backup.jsonl"
    )
    action.add_argument("file", metavar="FILE", nargs="?", help="default: standard output")
    action.set_defaults(act=_export)
    action = shared.add_action(
        actions, "show", "count the proofs, and list the slices that win most", "--json"
    )
    action.add_argument("--json", action="store_true", help="print one object")
    action.set_defaults(act=_show)
    shared.add_action(actions, "clear", "forget everything", "").set_defaults(act=_clear)
    action = shared.add_action(
        actions, "train", "train the premise rankers on proofs files", "proofs.jsonl"
    )
    action.add_argument("files", metavar="PROOFS", nargs="+")
    action.add_argument(
        "--out", metavar="FOLDER", help="default: beside the memory, where they are used at once"
    )
    action.add_argument(
        "--test",
        metavar="FILE",
        action="append",
        default=[],
        help="leave this proofs file out of training, and measure on it; may be repeated",
    )
    action.set_defaults(act=_train)


def run(options: argparse.Namespace) -> int:
    return int(options.act(options, settings.memory_path()) or 0)


def _import(options: argparse.Namespace, memory: str) -> int:
    proofs, errors = import_proofs(memory, options.file)
    for error in errors:
        print(error, file=sys.stderr)
    print(f"Proofs imported: {proofs}" + f"; bad lines left out: {len(errors)}" * bool(errors))
    return 2 if errors else 0


def _export(options: argparse.Namespace, memory: str) -> None:
    text = "".join(f"{line}\n" for line in export_proofs(memory))
    if options.file in (None, "-"):
        sys.stdout.write(text)
    else:
        stored.replace(options.file, text.encode())


def _show(options: argparse.Namespace, memory: str) -> None:
    found = store.existing(memory, PATIENCE)
    summary = found.summary() if found else store.Summary(0, 0, 0, 0, [])
    if options.json:
        print(json.dumps({"path": memory} | summary._asdict()))
        return
    print(f"File:     {memory} ({summary.bytes / 2**20:.1f} of {store.MAX_BYTES >> 20} MiB)")
    print(f"Proofs:   {summary.proofs} (at most {store.MAX_PROOFS})")
    print(f"Goals:    {summary.goals}")
    print(f"Formulas: {summary.facts}")
    for strategy, view, count in summary.wins[:_SHOWN]:
        print(f"Wins:     {count} by {strategy} on {view}")
    _own_models(memory)


def _train(options: argparse.Namespace, memory: str) -> int:
    from proofrace.portfolios.ranking.rebuilding import rebuild

    errors = rebuild(options.files, options.test, options.out or models.own_folder(memory), print)
    for error in errors:
        print(error, file=sys.stderr)
    return 2 if errors else 0


def _own_models(memory: str) -> None:
    """A damaged one is an error here, though proving passes over it."""
    if os.path.isdir(folder := models.own_folder(memory)):
        from proofrace.portfolios.ranking import network, trees

        for kind, make in (("ranker", trees.Forest.of), ("network", network.Network.of)):
            if models.read(folder, kind, make):
                print(f"Model:    your own {kind} in {folder}")


def _clear(_: argparse.Namespace, memory: str) -> None:
    store.clear(memory, PATIENCE)
    for answer in Path(memory).with_name("answers").glob("*"):  # the daemon's stored proofs
        answer.unlink(missing_ok=True)
    print("The proof memory is empty")
