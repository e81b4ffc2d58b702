"""Run the daemon: `prove` and hammers then share its cores, parsed libraries and proofs.

Example: proofrace serve --cores 8

SIGHUP reloads the portfolio and looks for provers again. SIGTERM answers the pending calls, then
stops; a second one stops at once.
"""

import argparse
import os

from .. import address
from ..daemon.policy import Policy
from ..daemon.server import serve
from ..local import UsageError
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    shared.add_socket(parser)
    shared.add_cores(parser)
    add(
        "--max-memory",
        type=shared.count,
        metavar="MIB",
        help="for provers and parsed problems; default: what the machine and cgroup allow",
    )
    shared.add_portfolio(parser)
    add("--no-cache", action="store_true", help="never reuse an answer")
    add("--no-memory", action="store_true", help="that, and neither use nor store earlier proofs")
    add("--shared", action="store_true", help="serve every user; read only the include roots")
    add(
        "--include-root",
        action="append",
        default=[],
        metavar="DIR",
        help="read files for clients only below DIR; may be repeated",
    )


def run(options: argparse.Namespace) -> int:
    roots = tuple(map(os.path.realpath, options.include_root))
    if missing := [root for root in roots if not os.path.isdir(root)]:
        raise UsageError(f"the include root {missing[0]} is not a folder")
    policy = Policy(
        shared=options.shared,
        roots=roots if roots or options.shared else None,
        portfolio=options.portfolio,
        cache=not options.no_cache,
        memory=not options.no_memory,
    )
    memory = options.max_memory and options.max_memory << 20
    serve(options.socket or address.own_socket(), options.cores, memory, policy)
    return 0
