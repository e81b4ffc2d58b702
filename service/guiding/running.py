"""Run a loop for a command: its problems, its progress and its table."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from hashlib import blake2b

from proofrace.portfolios import stored
from proofrace.portfolios.guidance import journal
from proofrace.portfolios.guidance.loop import Course, Loop, Method, Score, key_of
from proofrace.portfolios.guidance.variants import BARE, guidable
from proofrace.portfolios.learning import pool
from proofrace.portfolios.suite import read_suite, sample
from proofrace.scheduler.provers import ADAPTERS
from proofrace.scheduler.provers.forks import FORKS
from proofrace.scheduler.records import Strategy

from .. import settings
from ..bars import tqdm
from ..local import UsageError, local_pool
from .plot import plot

PLOT = "rounds.svg"


def strategies(names: Sequence[str], path: str | None) -> list[Strategy]:
    offered = [BARE, *(each.strategy for each in pool.load(path).candidates)]
    known = {each.name: each for each in offered if guidable(each)}
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"{unknown[0]} is no strategy of E with -H; there are {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(names)]


def require(names: set[str]) -> None:
    installed = settings.installed_provers()
    for name in sorted(names):
        if name not in installed:
            raise UsageError(f"{name} is not installed: {ADAPTERS[name].HOW_TO_GET}")
        if name in FORKS and (reason := FORKS[name].lacks(installed[name])):
            raise UsageError(f"{reason}; {FORKS[name].HOW_TO_GET}")


def course_of(options: argparse.Namespace, boosters: Sequence[str] = ()) -> Course:
    suites = [sample(read_suite(each, options.split), options.sample) for each in options.folders]
    cases = [case for suite in suites for case in suite]
    if len(set(map(key_of, cases))) < len(cases):
        raise UsageError("two folders of the same name hold problems of the same name")
    cuts = [(suite, int(len(suite) * options.hold_out)) for suite in suites]
    return Course(
        strategies(options.strategies, options.pool),
        strategies(boosters, options.pool),
        [case for suite, cut in cuts for case in suite[cut:]],
        [case for suite, cut in cuts for case in suite[:cut]],
        options.rounds,
        options.seconds,
    )


def settings_of(course: Course, **more: object) -> Mapping[str, object]:
    """What a loop must keep when it is resumed."""
    names = repr([list(map(key_of, cases)) for cases in (course.learning, course.held_out)])
    return more | {
        "problems": blake2b(names.encode(), digest_size=8).hexdigest(),
        "strategies": course.bases,
        "boost": course.boosters,
        "seconds": course.seconds,
    }


async def run_loop(
    options: argparse.Namespace, kept: journal.Journal, method: Method, course: Course
) -> list[Score]:
    """The scores of the stages that are finished."""
    scores: list[Score] = []
    told: set[str] = set()

    def progress(stage: journal.Stage, done: int, total: int) -> None:
        bar.total, bar.desc = total, f"round {stage.round}, {stage.base} {stage.variant}".rstrip()
        bar.update(done - bar.n)

    def refused(error: Exception) -> None:
        if str(error) not in told:
            told.add(str(error))
            tqdm.write(f"left out: {error}", sys.stderr)

    async with local_pool(options.cores) as cores:
        deadline = cores.loop.time() + options.time
        loop = Loop(cores, kept, method, course, progress, refused)
        for base, stage in loop.stages():
            with tqdm(unit=" problems", disable=None, leave=False) as bar:
                score = await loop.run(base, stage, deadline)
            if not score:
                print(f"The time is up in round {stage.round}; run the same command to go on")
                break
            scores.append(score)
            print(_line(score, course, method.repeats), flush=True)
            _draw(options.out, scores, course, method.repeats)
    return scores


def _line(score: Score, course: Course, repeats: bool) -> str:
    (base, number, variant), solved, held_out = score
    share = f"of {len(course.learning)}" if repeats or not number else "more"
    rest = f"; held out, {held_out} of {len(course.held_out)}" * bool(course.held_out)
    return f"round {number}, {base}{' ' * bool(variant)}{variant}: solved {solved} {share}{rest}"


def _draw(folder: str, scores: Sequence[Score], course: Course, repeats: bool) -> None:
    panels = {"solved": f"Solved of {len(course.learning):,} learned from"} if repeats else {}
    if course.held_out:
        panels["held_out"] = f"Solved of {len(course.held_out):,} held out"
    if panels:
        stored.replace(os.path.join(folder, PLOT), plot(scores, panels).encode())
