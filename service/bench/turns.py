"""The systems take turns on each problem, one at a time."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from math import inf
from typing import NamedTuple

from proofrace.portfolios.known import Library, remember_all
from proofrace.portfolios.suite import Case

from ..batches.journal import Journal
from . import peers
from .ours import Answer, Ours, Side, serving
from .peers import Peer
from .records import OURS, Trial, trials_of
from .timing import timed

_SETTLE = 0.1  # seconds between runs, for the last one's processes to be gone


class Entry(NamedTuple):
    """A suite in the bench."""

    cases: list[Case]  # its sample, in random order
    split: str
    peers: list[Peer]
    library: Library


class Turns:
    def __init__(self, entries: Sequence[Entry], side: Side, log: Journal, scratch: str) -> None:
        self.entries, self.side, self.log, self.scratch = entries, side, log, scratch
        self.setups = {OURS: side.setup()} | {
            peer.name: " ".join([peer.version, *peer.options(side.budget, side.cores)])
            for entry in entries
            for peer in entry.peers
        }
        self.done = {
            (trial.suite, trial.split, trial.problem, trial.system): trial
            for trial in trials_of(log, log.path)
            if (trial.budget, trial.cores) == (side.budget, side.cores)
            and trial.setup == self.setups.get(trial.system)
        }

    def trials(self) -> list[Trial]:
        """Those of the problems that every system has had its turn on."""
        return [
            self.done[_key(entry, case, system)]
            for entry in self.entries
            for case in entry.cases
            if not self.due(entry, case)
            for system in _systems(entry)
        ]

    def due(self, entry: Entry, case: Case) -> list[str]:
        missing = [each for each in _systems(entry) if _key(entry, case, each) not in self.done]
        ours = self.done.get(_key(entry, case, OURS))
        if ours and ours.cut_short and (missing or ours.allowed < self._allowed(entry, case)):
            return [OURS, *missing]
        return missing

    def run(self, deadline: float) -> Iterator[None]:
        """Yields after each problem. None is begun after the deadline."""
        for stage in self._stages():
            if time.monotonic() > deadline or not any(self.due(*each) for each in stage):
                continue
            with serving(self.side, self.scratch) as ours:
                for number, (entry, case) in enumerate(stage):
                    if time.monotonic() > deadline:
                        break
                    due = self.due(entry, case)
                    if self.side.memory:
                        self._catch_up(ours, entry, case)
                    if due:
                        first = number // len(self.entries) % len(due)
                        due = due[first:] + due[:first]
                        if self.side.brief < inf:  # our time depends on what the peers do
                            due.sort(key=OURS.__eq__)
                        self._take_turns(ours, entry, case, due)
                        yield

    def _allowed(self, entry: Entry, case: Case) -> float:
        """Our seconds, once the peers have had their turns."""
        theirs = (self.done.get(_key(entry, case, peer.name)) for peer in entry.peers)
        return inf if any(trial and trial.verdict for trial in theirs) else self.side.brief

    def _stages(self) -> list[list[tuple[Entry, Case]]]:
        """Each has a daemon. Suites advance together, unless each needs a memory of its own."""
        suites = [[(entry, case) for case in entry.cases] for entry in self.entries]
        if self.side.memory:
            return [
                sorted(suite, key=lambda each: each[0].library.place(each[1])) for suite in suites
            ]
        return [[each for each in chain.from_iterable(zip_longest(*suites)) if each]]

    def _catch_up(self, ours: Ours, entry: Entry, case: Case) -> None:
        """The memory becomes what it would be had the run never been interrupted."""
        proofs = entry.library.before(case)
        if (earlier := self.done.get(_key(entry, case, OURS))) and earlier.used:
            proofs.append((case.source.path, earlier.used))
        if proofs:
            remember_all(ours.memory, proofs)

    def _take_turns(self, ours: Ours, entry: Entry, case: Case, systems: list[str]) -> None:
        side = self.side
        # This reads the files too, so nobody waits for the disk.
        renamed = (path := peers.given(case.source, self.scratch)) != case.source.path
        for system in systems:
            if system not in self.due(entry, case):  # a new peer failed too: no second try for us
                continue
            time.sleep(_SETTLE)
            allowed = self._allowed(entry, case) if system == OURS else inf
            if system == OURS:
                answer = ours.prove(case.source, min(allowed, side.budget))
            else:
                peer = next(each for each in entry.peers if each.name == system)
                command = [peer.path, *peer.options(side.budget, side.cores), path]
                run = timed(command, {"TPTP": case.source.tptp or ""}, side.budget, self.scratch)
                status, note = peers.outcome(run)
                note = note or "numerals renamed" * renamed
                answer = Answer(status, run.seconds, note, [], peers.suspect(case.source, run))
            key = _key(entry, case, system)
            self.done[key] = trial = Trial(
                *key,
                self.setups[system],
                side.budget,
                side.cores,
                answer.status,
                round(answer.seconds, 4),
                case.status,
                answer.note,
                answer.used,
                allowed,
                answer.suspect,
            )
            self.log.add(trial.record())


def _systems(entry: Entry) -> list[str]:
    return [OURS, *(peer.name for peer in entry.peers)]


def _key(entry: Entry, case: Case, system: str) -> tuple[str, str, str, str]:
    return case.suite, entry.split, case.name, system
