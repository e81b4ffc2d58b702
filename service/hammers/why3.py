"""Register with Why3: one [prover] section of why3.conf is ours, and the rest stays as it is."""

import os
import re

from proofrace.portfolios import stored

from .stand_ins import command

NAME = "proofrace"
_VERSION = "1"  # Why3 ties saved sessions to it, so it does not follow our releases
# SMT-LIB with arithmetic, datatypes, arrays and bit-vectors. It counts only a whole line `unsat`.
_DRIVER = "cvc4_16"
_MAIN = "[main]\nmagic = 14\n"  # Why3 reads no file without it
_STRING = r'"(?:[^"\\]|\\.)*"'
# Comments and strings are matched too, since they may hold what looks like a section.
_PIECES = re.compile(
    rf"#[^\n]*|{_STRING}|\[\s*(?P<section>\w+)[^\]]*\]"
    rf"|(?P<key>\w+)\s*=\s*(?P<value>{_STRING}|[^\s#]+)",
    re.DOTALL,
)


def config_path() -> str:
    return os.environ.get("WHY3CONFIG") or os.path.expanduser("~/.why3.conf")


def register(path: str) -> None:
    path, old = os.path.realpath(path), b""
    if existed := os.path.exists(path):
        with open(path, "rb") as file:
            old = file.read()
    mode = os.stat(path).st_mode if existed else None
    stored.replace(path, os.fsencode(registered(os.fsdecode(old))))
    if mode:
        os.chmod(path, mode)


def registered(config: str) -> str:
    """The configuration with our section, which takes the place of an earlier one."""
    has_main, section, start, end, ours = False, "", 0, 0, False
    for piece in _PIECES.finditer(config):
        if piece["section"]:
            if ours:
                break
            section, start = piece["section"], piece.start()
            has_main |= section == "main"
        elif piece["key"]:
            end = piece.end()
            ours |= (section, piece["key"], piece["value"]) == ("prover", "name", f'"{NAME}"')
    if ours:
        return config[:start] + _section() + config[end:]
    parts = [config, "" if has_main else _MAIN, _section() + "\n"]
    return "\n".join(filter(None, parts))


def _section() -> str:
    """The command is split like a shell's, after which `%` starts a placeholder."""
    words = " ".join(_quoted(word.replace("%", "%%")) for word in command("why3", "prover"))
    values = {"name": NAME, "version": _VERSION, "command": f"{words} %t %f", "driver": _DRIVER}
    return "[prover]" + "".join(f"\n{key} = {_quoted(value)}" for key, value in values.items())


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
