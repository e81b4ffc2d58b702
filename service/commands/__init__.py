"""The command lines. Each module has a docstring with an example, `configure` and `run`."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from ..entry import VERSION

# A command's module is imported only when it is run.
COMMANDS = {
    "prove": "prove one problem",
    "doctor": "try each prover, and say how to get the missing ones",
    "serve": "run the daemon",
    "status": "show what the daemon is doing",
    "batch": "prove many problems: files, folders, a list or a CASC LTB file",
    "hammer": "set up Why3, or write stand-ins for E and Vampire",
    "memory": "import, export, show or clear the proof memory",
    "collect": "run strategies on problems, into a run matrix",
    "cover": "print the greedy cover of a run matrix",
    "train": "learn a portfolio",
    "invent": "invent strategies and sets of theory axioms",
    "guide": "learn watchlists, symbol weights and ENIGMA models for E",
    "bench": "run side by side with Vampire and E",
    "report": "write tables and plots as one HTML page",
}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="proofrace",
        description="Races the theorem provers cvc5, E and Vampire.",
        epilog="Example: proofrace prove problem.p --budget 10",
    )
    if arguments and arguments[0] in COMMANDS:
        return run(arguments[0], arguments[1:], f"proofrace {arguments[0]}")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not parser.parse_args(arguments).version:
        parser.error("name a command; see proofrace --help")
    print("proofrace", VERSION)
    return 0


def parser_for(command: str, program: str) -> argparse.ArgumentParser:
    module = import_module(f"{__name__}.{command}")
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(program, description=module.__doc__, formatter_class=formatter)
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def run(command: str, arguments: Sequence[str], program: str) -> int:
    """Exit codes: 2 for the caller's mistakes and 3 for ours, never a traceback."""
    from proofrace.features.source import BadInput
    from proofrace.portfolios.stored import BadFile

    from ..local import UsageError

    options = parser_for(command, program).parse_args(arguments)
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (UsageError, BadInput, BadFile, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 2
    except Exception as error:
        print(f"{program}: failed: {error!r}", file=sys.stderr)
        return 3
