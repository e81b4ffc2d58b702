"""Show what the daemon is doing: its cores, its queue, and which strategies win.

Example: proofrace status

Exit codes: 0 if a daemon answers, 1 if none does.
"""

import argparse
import json
import sys
from datetime import timedelta

from ..client import CallError, Client, DaemonStatus
from . import options as shared

_PATIENCE = 10.0  # seconds


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_socket(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    try:
        with Client(options.socket) as client:
            status: DaemonStatus = client.call("status", timeout=_PATIENCE)
    except (OSError, CallError) as error:
        print(f"proofrace status: {error}; start one with `proofrace serve`", file=sys.stderr)
        return 1
    print(json.dumps(status) if options.json else _render(status))
    return 0


def _render(status: DaemonStatus) -> str:
    uptime = timedelta(seconds=round(status["uptime"]))
    outcomes = ", ".join(f"{count} {name}" for name, count in status["outcomes"].items())
    rows = {
        "daemon": f"{status['version']}, process {status['pid']}, up {uptime}"
        + ", draining" * status["draining"],
        "provers": ", ".join(f"{name} {version}" for name, version in status["provers"].items()),
        "cores": f"{status['busy_cores']} of {status['cores']} busy",
        "queue": f"{status['running']} running, {status['queued']} waiting",
        "clients": str(status["clients"] - 1),
        "paused": f"{status['paused_searches']} searches, {status['paused_bytes'] >> 20} MiB",
        "answers": f"{outcomes or 'none yet'}; {status['cached']} reused",
    }
    lines = [f"{label:<8} {text}" for label, text in rows.items()]
    if status["requests"]:
        lines += ["", f"{'cores':>7} {'CPU s':>8}  {'priority':<11}  your problem"]
        lines += [
            "{cores:>7} {cpu_seconds:>8.1f}  {priority:<11}  {name}".format_map(each)
            for each in status["requests"]
        ]
    if status["wins"]:
        lines += ["", f"{'wins':>7}  strategy"]
        lines += [f"{count:>7}  {name}" for name, count in status["wins"].items()]
    return "\n".join(lines)
