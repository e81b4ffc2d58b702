"""Import, export, show or clear the proof memory. A running daemon sees changes at once.

A proofs file has one line for each proof, with the problem's path relative to the file:
    {"problem": "goals/t12.p", "used": ["subset_def", "union_def"]}

Example: proofrace memory import proofs.jsonl
"""

import argparse
import json
import sys

from proofrace.portfolios import stored
from proofrace.portfolios.memory import export_proofs, import_proofs, store
from proofrace.portfolios.memory.exchange import PATIENCE

from .. import settings

_SHOWN = 10  # winning slices


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    action = actions.add_parser("import", help="add the proofs in a file")
    action.add_argument("file", metavar="FILE")
    action.set_defaults(act=_import)
    action = actions.add_parser("export", help="write every proof, for import elsewhere")
    action.add_argument("file", metavar="FILE", nargs="?", help="default: standard output")
    action.set_defaults(act=_export)
    action = actions.add_parser("show", help="count the proofs, and list the slices that win most")
    action.add_argument("--json", action="store_true", help="print one object")
    action.set_defaults(act=_show)
    actions.add_parser("clear", help="forget everything").set_defaults(act=_clear)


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


def _clear(_: argparse.Namespace, memory: str) -> None:
    store.clear(memory, PATIENCE)
    print("The proof memory is empty")
