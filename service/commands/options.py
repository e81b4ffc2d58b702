"""Options that several commands take."""

import argparse
import os

from proofrace.scheduler.provers import ADAPTERS

from ..records import MAX_BUDGET


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) <= MAX_BUDGET:
        raise argparse.ArgumentTypeError(f"{text} is not a time above 0 seconds and up to 30 days")
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def provers(text: str) -> tuple[str, ...]:
    names = tuple(
        "eprover" if name == "e" else name for name in text.lower().replace(",", " ").split()
    )
    if not names or not set(names) <= ADAPTERS.keys():
        raise argparse.ArgumentTypeError(f"choose from {', '.join(ADAPTERS)}; not {text!r}")
    return names


def add_action(
    actions: argparse._SubParsersAction[argparse.ArgumentParser],
    name: str,
    summary: str,
    example: str,
) -> argparse.ArgumentParser:
    """An action of a command. `example` holds what follows its name."""
    parser = actions.add_parser(
        name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sentence = f"{summary[0].upper()}{summary[1:]}."
    parser.description = f"{sentence}\n\nExample: {parser.prog} {example}".rstrip()
    return parser


def add_cores(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cores", type=count, metavar="N", help="default: what affinity and cgroup limits allow"
    )


def add_socket(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--socket",
        metavar="PATH",
        help="default: $PROOFRACE_SOCKET, or $XDG_RUNTIME_DIR/proofrace/socket",
    )


def add_provers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--provers", type=provers, metavar="A,B", help="use only these of cvc5, e, vampire"
    )


def add_portfolio(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--portfolio",
        type=os.path.abspath,
        metavar="FILE",
        help="a portfolio from `proofrace train`",
    )
