"""The names that provers see, and the way back to the user's.

Every name given to a prover is a plain lower-case word. Ours start with `zq`; a user's name that
is not plain, starts like ours or is a prover's own is spelt in hexadecimal. The spelling needs no
table, so a formula prints the same in every problem.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b

OBJECT = "zqo"  # distinct objects, and numbers in untyped formulas
_PLAIN = re.compile(r"[a-z][A-Za-z0-9_]*").fullmatch
# Vampire takes these words for its own connectives and binders.
_TAKEN = re.compile("v(?:AND|OR|IMP|IFF|XOR|NOT|EQ|PI|SIGMA|LAM|APP|EPSILON|ARROW)").fullmatch
_OURS = re.compile(r"\bzq(?:t_(?!zq)(\w+)|(?:t_zq)?[xo]((?:[0-9a-f]{2})+)|f(\d+))\b")


def is_word(token: str) -> bool:
    """Can the token name a symbol or sort of the user's?"""
    return token[0].islower() or token[0] == "'"


def unquote(token: str) -> str:
    return re.sub(r"\\(['\\])", r"\1", token[1:-1]) if token[0] == "'" else token


def quote(name: str) -> str:
    if _PLAIN(name) or (name.isascii() and name.isdigit()):
        return name
    escaped = name.replace("\\", "\\\\").replace("'", "\\'")
    return "'" + "".join(c if c.isprintable() else "?" for c in escaped) + "'"


@lru_cache(maxsize=2**16)
def symbol(token: str) -> str:
    if token[0] == "'" and _PLAIN(token[1:-1]):
        token = token[1:-1]
    spelt = token.startswith(("'", "zq")) or _TAKEN(token)
    return "zqx" + token.encode().hex() if spelt else token


def sort(token: str) -> str:
    """Sorts have a name space of their own."""
    return "zqt_" + symbol(token)


def distinct_object(token: str) -> str:
    return OBJECT + token.encode().hex()


def fresh(kind: str, seed: object) -> str:
    """A symbol of our own, the same for the same `seed`."""
    return f"zq_{kind}_{blake2b(repr(seed).encode(), digest_size=12).hexdigest()}"


def formula(index: int) -> str:
    return f"zqf{index}"


def formulas_in(text: str) -> list[int]:
    return sorted({int(index) for index in re.findall(r"\bzqf(\d+)\b", text)})


def restore(text: str, formula_name: Callable[[int], str] = formula) -> str:
    """Put the user's spelling back into a prover's output."""

    def original(match: re.Match[str]) -> str:
        plain, spelt, index = match.groups()
        return plain or (bytes.fromhex(spelt).decode() if spelt else formula_name(int(index)))

    return _OURS.sub(original, text)
