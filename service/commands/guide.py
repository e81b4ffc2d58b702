"""Learn from E's proofs to guide its search: watchlists, symbol weights and ENIGMA.

Example: proofrace guide hints problems/ --out hints/ --time 600

A loop can be stopped at any time. Run it again to go on; no run is repeated.
"""

import argparse
import asyncio
import json
import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec

from proofrace.portfolios import stored
from proofrace.portfolios.guidance import journal, model
from proofrace.portfolios.guidance.enigma import Enigma
from proofrace.portfolios.guidance.hints import Hints
from proofrace.portfolios.guidance.offers import extended_pool
from proofrace.portfolios.guidance.trees import Shape
from proofrace.portfolios.guidance.variants import VARIANTS
from proofrace.portfolios.memory import database
from proofrace.scheduler.machine import allowed_cores

from .. import settings
from ..guiding import running
from ..local import UsageError
from . import options as shared

_MAX_ROUNDS, _MAX_TREES, _MAX_DEPTH = 1000, 5000, 64


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    action = shared.add_action(
        actions,
        "hints",
        "put the clauses of E's proofs into the proof memory",
        "problems/ --out hints/ --hold-out 0.2",
    )
    action.set_defaults(act=_hints)
    _add_loop(action, "e-mizar1", "uwl", [n for n, v in VARIANTS.items() if v.guide != "enigma"], 1)
    add = action.add_argument
    add("--nearest", type=shared.count, default=16, metavar="N", help="proofs to use; default 16")

    action = shared.add_action(
        actions,
        "enigma",
        "train a model for the ENIGMA fork of E",
        "problems/ --out enigma/ --rounds 6 --time 3600",
    )
    action.set_defaults(act=_enigma)
    _add_loop(action, "e-mizar1,e-bare", "solo,coop", ["solo", "coop"], 3)
    add = action.add_argument
    growth = "in round 1, and more in each later one; default %(default)s"
    add("--trees", type=_growth(_MAX_TREES), default="40+20", metavar="N+M", help=growth)
    add("--depth", type=_growth(_MAX_DEPTH), default="8+2", metavar="N+M", help=growth)
    add("--boost", type=_names, default=[], metavar="A,B", help="also learn from these strategies")
    add("--anonymous", action="store_true", help="use features that know no symbol's name")
    add("--model", type=os.path.abspath, metavar="FILE", help="use this model in round 1")

    action = shared.add_action(
        actions, "pool", "write a pool with guided strategies, for `train`", "--out pool.json"
    )
    action.set_defaults(act=_pool)
    action.add_argument("--out", required=True, metavar="FILE")
    action.add_argument("--model", metavar="FILE", help="for ENIGMA; default: the installed one")
    _add_strategies(action, "e-mizar1,e-mizar2")


def run(options: argparse.Namespace) -> int:
    options.act(options)
    return 0


def _hints(options: argparse.Namespace) -> None:
    running.require({"eprover", *(VARIANTS[name].prover for name in options.variants)})
    course = running.course_of(options)
    method = Hints(options.variants, settings.memory_path(), options.nearest)
    fixed = running.settings_of(course, action="hints", nearest=options.nearest)
    with journal.opened(options.out, fixed) as kept:
        asyncio.run(running.run_loop(options, kept, method, course))
        lines = list(kept.taught([base.name for base in course.bases], _MAX_ROUNDS + 1)[1])
    stored.replace(path := os.path.join(options.out, "proofs.jsonl"), "".join(lines).encode())
    print(f"Proofs put into the proof memory, and into {path}: {len(lines)}")


def _enigma(options: argparse.Namespace) -> None:
    running.require({"enigma"})
    if not find_spec("lightgbm"):
        raise UsageError("training needs LightGBM; in the checkout: pip install '.[enigma]'")
    course = running.course_of(options, options.boost)
    features = model.ANONYMOUS if options.anonymous else model.NAMED
    shapes = [Shape(options.trees(i), options.depth(i)) for i in range(options.rounds)]
    threads = min(options.cores or allowed_cores(), allowed_cores())
    method = Enigma(
        options.variants, options.out, features, shapes, options.boost, threads, options.model
    )
    if options.model:
        method.check(options.model)
    fixed = running.settings_of(course, action="enigma", features=features, model=options.model)
    with journal.opened(options.out, fixed) as kept:
        scores = asyncio.run(running.run_loop(options, kept, method, course))
    if own := [s for s in scores if s.stage.round and s.stage.base == course.bases[0].name]:
        best = method.model_of(max(own, key=lambda each: (each.held_out, each.solved)).stage)
        chosen, path = model.load(best), model.installed(settings.memory_path())
        database.create(settings.memory_path())  # its folder is private
        chosen.save(path)
        print(f"Installed {best} as {path}")


def _pool(options: argparse.Namespace) -> None:
    bases = running.strategies(options.strategies, options.pool)
    if options.model:
        model.load(options.model)
    content = extended_pool(options.pool, bases, options.model)
    stored.replace(options.out, (json.dumps(content, indent=1) + "\n").encode())


def _add_loop(
    parser: argparse.ArgumentParser, bases: str, usual: str, variants: Sequence[str], rounds: int
) -> None:
    def chosen(text: str) -> list[str]:
        if not set(names := _names(text)) <= set(variants):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(variants)}; not {text!r}")
        return names

    add, default = parser.add_argument, "; default %(default)s"
    add("folders", nargs="+", metavar="FOLDER", help="a suite of problems")
    add("--out", required=True, metavar="DIR", help="where the loop keeps its work")
    add("--time", type=shared.seconds, default=600, metavar="S", help="seconds in all" + default)
    add("--seconds", type=shared.seconds, default=1.0, metavar="S", help="for each run" + default)
    add("--rounds", type=_rounds, default=rounds, metavar="N", help="of learning" + default)
    add("--variants", type=chosen, default=usual, metavar="A,B", help=",".join(variants) + default)
    add("--hold-out", type=_share, default=0.0, metavar="P", help="the share kept for testing")
    add("--sample", type=shared.count, metavar="N", help="use N problems of each folder")
    add("--split", default="train", help="which rows of INDEX.tsv to use" + default)
    _add_strategies(parser, bases)
    shared.add_cores(parser)


def _add_strategies(parser: argparse.ArgumentParser, usual: str) -> None:
    add = parser.add_argument
    add(
        "--strategies", type=_names, default=usual, metavar="A,B", help=f"to guide; default {usual}"
    )
    add("--pool", metavar="FILE", help="your own strategies")


def _names(text: str) -> list[str]:
    if not (names := list(dict.fromkeys(text.replace(",", " ").split()))):
        raise argparse.ArgumentTypeError("name at least one")
    return names


def _rounds(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _MAX_ROUNDS):
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to {_MAX_ROUNDS}")
    return int(text)


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a share from 0 to 1")


def _growth(most: int) -> Callable[[str], Callable[[int], int]]:
    def growth(text: str) -> Callable[[int], int]:
        first, _, step = text.partition("+")
        if not (first.isdecimal() and (step or "0").isdecimal() and 0 < int(first) <= most):
            raise argparse.ArgumentTypeError(f"{text} is not N or N+M, with N from 1 to {most}")
        return lambda number: min(int(first) + number * int(step or 0), most)

    return growth
