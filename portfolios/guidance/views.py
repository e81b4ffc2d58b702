"""Views that leave the formulas alone, and give one prover guidance in files and options.

    all+hints:16     E: one watchlist from the 16 nearest earlier proofs
    all+weights:16   E: symbol weights from their given clauses
    all+watch:16     the ProofWatch fork: a watchlist for each of them
    all+enigma       the ENIGMA fork: the installed model; `enigma:FILE` names another

Hints are never part of the problem's text, so no prover can take them for axioms.
"""

import json
import os
import subprocess
from contextlib import suppress
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from proofrace.features.guidance import watchlists, weights
from proofrace.features.guidance.lessons import Lesson, origins, steps
from proofrace.features.guidance.skolems import Skolems
from proofrace.features.premises.library import goal_of
from proofrace.features.theory import Theory
from proofrace.features.traits import Trait
from proofrace.scheduler.provers.common import is_plain
from proofrace.scheduler.records import Input

from ..stored import BadFile
from ..views import clausifier
from ..views.context import Context
from . import lessons, model
from .variants import LEARNED, VARIANTS

MAX_PROOFS = 256
MAX_HINTS = 4096
# E must clausify as it did for us, or its Skolem symbols get other numbers.
_DEFINITIONS = "--definitional-cnf=24"
_PROVERS = {each.guide: each.prover for each in VARIANTS.values()}
_HERE = "\0"  # in an option: the folder of the files


class Guidance(NamedTuple):
    options: list[str]
    files: dict[str, str]


def guided(context: Context, theory: Theory, given: Input, guide: str) -> Input | None:
    """None if its prover cannot take the problem. A bad memory or model costs only this view."""
    name, _, argument = guide.partition(":")
    prover = _PROVERS[name]
    if prover not in context.provers or not is_plain(theory.traits) or theory.traits & Trait.TYPED:
        return None
    try:
        if name == "enigma":
            guidance = _by_model(context, argument)
        else:
            guidance = _by_lessons(context, theory, given, name, argument)
    except BadFile:
        return None
    if not guidance:
        return None
    content = json.dumps([given.digest, prover, guidance])
    digest = blake2b(content.encode(), digest_size=8).hexdigest()
    os.makedirs(folder := os.path.join(os.path.dirname(given.path), digest), exist_ok=True)
    for file_name, text in guidance.files.items():
        with open(partial := f"{folder}.{os.getpid()}", "w") as file:
            file.write(text)
        os.rename(partial, os.path.join(folder, file_name))
    options = tuple(option.replace(_HERE, folder) for option in guidance.options)
    return given._replace(digest=digest, exact=False, prover=prover, options=options)


def _by_model(context: Context, argument: str) -> Guidance | None:
    if not (path := unquote(argument) or (context.memory and model.installed(context.memory))):
        return None
    # Weight type 0 orders clauses by their predicted chance; type 1 would only say yes or no.
    function = f'EnigmaticLgb(ConstPrio,"{_HERE}",0,0.5)'
    return Guidance([f"-D{LEARNED}={function}"], model.load(path).files())


def _by_lessons(
    context: Context, theory: Theory, given: Input, name: str, argument: str
) -> Guidance | None:
    """With no earlier proof to go by, the strategy runs unguided."""
    if not (argument.isdecimal() and len(argument) < 10):
        return None
    goal, count = goal_of(context.problem), min(int(argument), MAX_PROOFS)
    near = lessons.nearest(context.memory, context.known, goal, count) if context.memory else []
    if (key := f"skolems {given.digest} {_PROVERS[name]}") not in context.shared and near:
        context.shared[key] = _skolems(context.provers[_PROVERS[name]].path, given.path)
    skolems: Skolems = context.shared.get(key) or Skolems([])
    known = watchlists.signature(theory.symbols, skolems)
    options = [_DEFINITIONS]
    if name == "weights":
        learned = weights.symbol_weights(near, known, goal.symbols, skolems)
        return Guidance([*options, f"-D{LEARNED}={weights.weight_function(learned)}"], {})
    lists = hint_lists([lesson for _, lesson in near], known, skolems) or [[]]
    if name == "watch":
        files = {f"{i:03}": watchlists.print_watchlist(each) for i, each in enumerate(lists)}
        return Guidance([*options, f"--watchlist-dir={_HERE}"], files)
    text = watchlists.print_watchlist(dict.fromkeys(chain.from_iterable(lists)))
    return Guidance([*options, f"--static-watchlist={_HERE}/hints"], {"hints": text})


def _skolems(program: str, path: str) -> Skolems:
    """Those that E will introduce for the input; none if it cannot say so quickly."""
    command = [program, "--cnf", _DEFINITIONS, "--no-preprocessing", "-s", "-p", "--tstp-format"]
    command += [f"--cpu-limit={clausifier.CPU_SECONDS}", f"--memory-limit={clausifier.MEGABYTES}"]
    derivation = b""
    with suppress(OSError, subprocess.SubprocessError), open(path, "rb") as file:
        if os.path.getsize(path) <= clausifier.MAX_INPUT:
            derivation = subprocess.check_output(
                command, stdin=file, stderr=subprocess.DEVNULL, timeout=clausifier.WALL_SECONDS
            )
    return Skolems(origins(list(steps(derivation.decode(errors="replace")))))


def hint_lists(
    near: list[Lesson], known: watchlists.Signature, skolems: Skolems
) -> list[list[str]]:
    """One for each lesson, until there are `MAX_HINTS` in all."""
    lists, room = [], MAX_HINTS
    for lesson in near:
        if room:
            lists.append(watchlists.hints(lesson, known, skolems)[:room])
            room -= len(lists[-1])
    return lists
