"""Read the command lines of E and Vampire.

A flag that only steers the search or the printing is accepted and has no effect. Any other is
refused, since we would answer a question that was not asked.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..records import MAX_BUDGET

_NUMBER = r"\d{1,12}(?:\.\d+)?"
_E_TIME = re.compile(rf"--(?:soft-)?cpu-limit=({_NUMBER})")
_E_IDLE = re.compile(
    r"-[spR]|-[xt]Auto|--(?:silent|resources-info|print-statistics|auto|satauto)"
    r"|--(?:tstp|tptp3)-(?:in|out|format)|--(?:sat)?auto-schedule(?:=\w+)?|--proof-object(?:=\d)?"
    r"|--(?:memory-limit|term-ordering|serialize-schedule|demod-under-lambda)=\w+"
)
_VAMPIRE_SHORT = {"-t": "--time_limit", "-p": "--proof", "-m": "--memory_limit"}
_VAMPIRE_UNITS = {"d": 0.1, "": 1, "s": 1, "m": 60, "h": 3600, "D": 86400}
_FORCED = r"(?:avatar|equality_proxy|general_splitting|inequality_splitting|naming)=\w+"
_VAMPIRE_VALUES = {
    "--time_limit": rf"({_NUMBER})([dsmhD]?)",
    "--input_file": r".+",
    "--input_syntax": "tptp|auto",
    "--mode": "vampire|casc|casc_hol|portfolio",
    "--proof": "tptp|on",
    "--forced_options": rf"{_FORCED}(?::{_FORCED})*",
    **dict.fromkeys(("--schedule", "--output_axiom_names", "--proof_extra", "--sos"), r"\w+"),
    **dict.fromkeys(("--memory_limit", "--cores", "--random_seed"), r"\d+"),
}


class Unsupported(Exception):
    """The command line asks for something that a stand-in does not do."""


class Call(NamedTuple):
    file: str  # - for standard input
    seconds: float


def eprover(arguments: Sequence[str]) -> Call:
    files, limits = [], []
    for argument in arguments:
        if limit := _E_TIME.fullmatch(argument):
            limits.append(float(limit[1]))
        elif _is_file(argument):
            files.append(argument)
        elif not _E_IDLE.fullmatch(argument):
            raise Unsupported(f"the flag {argument} is not supported")
    return _call(files, min(limits, default=0))


def vampire(arguments: Sequence[str]) -> Call:
    files, seconds = [], 60.0  # Vampire's own default
    for flag, value in _pairs(arguments):
        pattern = _VAMPIRE_VALUES.get(name := _VAMPIRE_SHORT.get(flag, flag))
        if not (pattern and (match := re.fullmatch(pattern, value, re.DOTALL))):
            raise Unsupported(f"the flag {flag} {value} is not supported")
        if name == "--input_file":
            files.append(value)
        elif name == "--time_limit":
            seconds = float(match[1]) * _VAMPIRE_UNITS[match[2]]
    return _call(files, seconds)


def why3(arguments: Sequence[str]) -> Call:
    """The command that we register with Why3."""
    if len(arguments) != 2 or not re.fullmatch(_NUMBER, arguments[0]):
        raise Unsupported("expected a time limit and a file")
    return _call([arguments[1]], float(arguments[0]))


def _pairs(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each of Vampire's flags takes a value."""
    words = iter(arguments)
    for word in words:
        yield ("--input_file", word) if _is_file(word) else (word, next(words, ""))


def _is_file(argument: str) -> bool:
    return argument == "-" or not argument.startswith("-")


def _call(files: list[str], seconds: float) -> Call:
    """A limit of zero is none."""
    if len(files) > 1:
        raise Unsupported("more than one input file is not supported")
    return Call(files[0] if files else "-", min(seconds or MAX_BUDGET, MAX_BUDGET))
