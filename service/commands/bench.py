"""Run proofrace side by side with Vampire and E: same problems, cores and time, taking turns.

Example: proofrace bench suites/mizar --split dev --sample 200 --out bench.jsonl

Run it on an idle machine. The same command goes on after an interruption; with a larger sample or
another portfolio, only the missing runs are made. Exit code 1: a verdict is contradicted.
"""

import argparse
import os
import signal
import sys
import time
from contextlib import closing
from math import inf
from tempfile import TemporaryDirectory

from proofrace.portfolios.known import Library, read_known
from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.machine import allowed_cores

from ..bars import tqdm
from ..batches.journal import Journal
from ..bench import comparing, peers
from ..bench.ours import Side
from ..bench.records import KIND
from ..bench.turns import Entry, Turns
from ..local import UsageError
from . import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suites", nargs="+", metavar="SUITE", help="a folder of problems")
    add("--out", required=True, metavar="FILE", help="the results, as JSON lines")
    add("--budget", type=shared.seconds, default=10.0, metavar="S", help="default 10")
    shared.add_cores(parser)
    add("--split", metavar="NAME", help="only this split of each suite's INDEX.tsv")
    add("--sample", type=shared.count, metavar="N", help="this many problems of each suite")
    add("--limit", type=shared.seconds, metavar="S", help="begin no problem after this time")
    add(
        "--brief",
        type=shared.seconds,
        default=inf,
        metavar="S",
        help="save time: give us only this long on a problem that no peer decides",
    )
    add(
        "--peers",
        type=shared.provers,
        metavar="A,B",
        help="of vampire, e, cvc5; default: those installed, cvc5 only on arithmetic suites",
    )
    for name in peers.PEERS:
        add(f"--{name}", type=os.path.abspath, metavar="PATH", help="this program as the peer")
    shared.add_provers(parser)
    shared.add_portfolio(parser)
    add("--memory", action="store_true", help="let us learn from our proofs of earlier problems")
    add("--known-proofs", metavar="FILE", help="that, and from these proofs of earlier problems")
    add("--label", metavar="TEXT", help="names our setup; a new label repeats only our runs")


def run(options: argparse.Namespace) -> int:
    deadline = time.monotonic() + (options.limit or inf)
    if (cores := options.cores or allowed_cores()) > allowed_cores():
        raise UsageError(f"this process may use only {allowed_cores()} cores")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])  # every system inherits it
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    memory = options.memory or bool(options.known_proofs)
    ours = options.provers, options.portfolio, memory, options.known_proofs, options.label
    entries, interrupted = _entries(options), False
    with (
        closing(Journal(options.out, KIND)) as log,
        TemporaryDirectory(prefix="proofrace-bench-", ignore_cleanup_errors=True) as scratch,
    ):
        turns = Turns(entries, Side(options.budget, cores, *ours, options.brief), log, scratch)
        due = sum(bool(turns.due(entry, case)) for entry in entries for case in entry.cases)
        try:
            for _ in tqdm(turns.run(deadline), total=due, unit="problem", disable=None):
                due -= 1
        except KeyboardInterrupt:
            interrupted = True
    comparisons = comparing.compare(turns.trials())
    print("\n\n".join(map(comparing.text, comparisons)))
    if due:
        bias = " With a memory the run is in index order, so these figures lean to its start."
        print(f"\n{due} problems are left; the same command goes on.{bias * memory}")
    if interrupted:
        return 128 + signal.SIGINT
    return int(any(each.contradictions for each in comparisons))


def _entries(options: argparse.Namespace) -> list[Entry]:
    found = []
    for name in dict.fromkeys(options.peers or peers.PEERS):
        try:
            found.append(peers.find(name, getattr(options, name)))
        except UsageError as error:
            if options.peers or getattr(options, name):
                raise
            print(f"Left out: {error}", file=sys.stderr)
    known = read_known(options.known_proofs) if options.known_proofs else []
    entries = []
    for folder in options.suites:
        suite = read_suite(folder, options.split)
        probes = [] if options.peers else sample(suite, 9)
        arithmetic = 2 * sum(peers.has_arithmetic(case.source) for case in probes) > len(probes)
        chosen = [peer for peer in found if peer.name != "cvc5" or options.peers or arithmetic]
        if not chosen:
            raise UsageError(f"there is no peer for {folder}: install Vampire or E")
        library = Library(read_suite(folder), known)
        entries.append(Entry(sample(suite, options.sample), options.split or "", chosen, library))
    if len({entry.cases[0].suite for entry in entries}) < len(entries):
        raise UsageError("two suites have folders of the same name")
    if options.known_proofs and not any(entry.library.waiting for entry in entries):
        raise UsageError(f"{options.known_proofs} has no proof of a problem in these suites")
    return entries
