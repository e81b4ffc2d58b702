"""A strategy's command line as named settings, and back. An option left out has no setting."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Settings = Mapping[str, str]

QUEUES = 6  # of E's clause evaluation functions, that can be tuned


class Dialect(NamedTuple):
    read: Callable[[Sequence[str]], Settings | None]  # None: the prover picks the options itself
    write: Callable[[Settings], list[str]]


def _read_cvc5(options: Sequence[str]) -> Settings:
    settings = {}
    for option in options:
        name, _, value = option.removeprefix("--").partition("=")
        settings[name.removeprefix("no-")] = value or str(not name.startswith("no-")).lower()
    return settings


def _write_cvc5(settings: Settings) -> list[str]:
    return [
        {"true": f"--{name}", "false": f"--no-{name}"}.get(value, f"--{name}={value}")
        for name, value in sorted(settings.items())
    ]


def _read_eprover(options: Sequence[str]) -> Settings | None:
    """`4*Refinedweight(PreferGoals,3,2)` in `-H` is a share, a function and a priority."""
    settings = {}
    for option in options:
        if re.match("--(sat)?auto|--select-strategy|--define-heuristic|[^-]", option):
            return None
        if option.startswith("-H"):
            queues = re.findall(r"(\d+)[*.](\w+)\((\w+),?([^()]*)\)", option)
            if not queues:
                return None
            for n, (share, function, priority, weights) in enumerate(queues, 1):
                settings[f"function{n}"] = f"{function}({weights})"
                settings |= {f"share{n}": share} if share != "1" else {}
                settings |= {f"priority{n}": priority} if priority != "ConstPrio" else {}
        else:
            name, _, value = option.partition("=")
            name, value = (name, value) if name.startswith("--") else (option[:2], option[2:])
            settings[name] = value or "true"
    return settings


def _write_eprover(settings: Settings) -> list[str]:
    options, queues = [], []
    for name, value in sorted(settings.items()):
        if name.startswith("function"):
            n, (function, _, weights) = name.removeprefix("function"), value[:-1].partition("(")
            arguments = f"{settings.get(f'priority{n}', 'ConstPrio')},{weights}".rstrip(",")
            queues.append(f"{settings.get(f'share{n}', 1)}*{function}({arguments})")
        elif name.startswith("-"):
            options.append(name if value == "true" else name + "=" * (name[1] == "-") + value)
    return options + ([f"-H({','.join(queues)})"] if queues else [])


_HEAD = {"sa": "lrs", "s": "+10", "awr": "1"}  # what a code begins with, and the defaults


def _read_vampire(options: Sequence[str]) -> Settings | None:
    pattern = r"--decode (lrs|dis|ott)([+-]\d+)_([\d:]+)_(?:(\S*)_)?\d+"
    if not (code := re.fullmatch(pattern, " ".join(options))):
        return None
    head = {n: value for n, value in zip(_HEAD, code.groups(), strict=False) if value != _HEAD[n]}
    return head | dict(re.findall(r"(\w+)=([^:]+)", code[4] or ""))


def _write_vampire(settings: Settings) -> list[str]:
    head = "{sa}{s}_{awr}".format_map({**_HEAD, **settings})
    rest = ":".join(f"{n}={value}" for n, value in sorted(settings.items()) if n not in _HEAD)
    return ["--decode", "_".join(filter(None, [head, rest, "0"]))]


DIALECTS = {
    "cvc5": Dialect(_read_cvc5, _write_cvc5),
    "eprover": Dialect(_read_eprover, _write_eprover),
    "vampire": Dialect(_read_vampire, _write_vampire),
}
