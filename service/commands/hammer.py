"""Let a hammer or verifier call proofrace in place of its usual provers.

Example: proofrace hammer why3
         proofrace hammer stand-ins coqhammer ~/coq-provers
"""

import argparse
import os
import shlex

from ..hammers import stand_ins, why3
from ..hammers.callers import CALLERS
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    action = shared.add_action(actions, "why3", "register proofrace as a prover of Why3", "")
    action.add_argument("--config", metavar="FILE", help="default: $WHY3CONFIG, or ~/.why3.conf")
    example = "coqhammer ~/coq-provers"
    action = shared.add_action(actions, "stand-ins", "write stand-ins for E and Vampire", example)
    add = action.add_argument
    add("caller", choices=CALLERS, help="whose flags and dialect they take")
    add("folder", type=os.path.abspath, metavar="FOLDER", help="where to write them")
    add("--replace", action="store_true", help="rename provers in the folder to NAME.original")


def run(options: argparse.Namespace) -> int:
    if options.action == "why3":
        why3.register(path := options.config or why3.config_path())
        print(f"Registered in {path}. Try: why3 prove -P {why3.NAME} FILE")
        return 0
    caller = CALLERS[options.caller]
    for path in stand_ins.write(options.caller, options.folder, options.replace):
        print(f"Kept the real prover as {path}")
    print(f"Wrote {', '.join(caller.programs)} in {options.folder}")
    print(caller.advice.format(folder=shlex.quote(options.folder)))
    return 0
