"""What selection sees of a formula: its words, found without parsing it.

Annotations, layout, parentheses and the names of variables play no part, and an application
reads the same in every dialect.
"""

import re
from array import array
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, compress, islice, pairwise
from operator import not_
from sys import intern

from ..tptp import names
from ..tptp.parser import QUOTED

_WORD = re.compile(rf"[\s(),@:]*+([\w$]++|<=>|=>|<=|{QUOTED}|\S|$)", re.ASCII)
_QUOTED = re.compile(QUOTED)
_STEPS = bytes.maketrans(b"([)],", b"\1\1\xff\xff\0")
_OTHERS = bytes(set(range(256)) - set(b"([)],"))
_SYMBOL_STARTS = frozenset('abcdefghijklmnopqrstuvwxyz0123456789$"')
_VARIABLE_STARTS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_LOGICAL = frozenset({"$i", "$o", "$true", "$false", "$tType"})


class Sketch:
    """The lazy parts are assigned whole, so an interruption leaves none half made."""

    __slots__ = ("_fingerprint", "_patterns", "_words", "size", "symbols")

    def __init__(self, text: str) -> None:
        words = _WORD.findall(_without_annotations(text))
        while words and not words[-1]:
            words.pop()
        if "'" in text:
            words = [names.symbol(word) if word[0] == "'" else word for word in words]
        self.symbols = tuple(
            intern(word)
            for word in dict.fromkeys(words)
            if (word[0] in _SYMBOL_STARTS and word not in _LOGICAL) or word == "="
        )
        self.size = len(words)
        self._words = "\n".join(words)
        self._fingerprint: int | None = None
        self._patterns: tuple[str, ...] | None = None

    @property
    def words(self) -> list[str]:
        return self._words.split("\n") if self._words else []

    @property
    def fingerprint(self) -> int:
        """Names the formula by its content, in 64 bits with a sign."""
        if self._fingerprint is None:
            binding = False
            spelling: list[str] = []
            numbers: dict[str, str] = {}
            for word in self.words:
                if word[0] in _VARIABLE_STARTS:
                    if binding or word not in numbers:
                        numbers[word] = f"X{len(spelling)}"
                    word = numbers[word]
                elif word in "[]":
                    binding = word == "["
                spelling.append(word)
            digest = blake2b(" ".join(spelling).encode(), digest_size=8).digest()
            self._fingerprint = int.from_bytes(digest, signed=True)
        return self._fingerprint

    @property
    def patterns(self) -> tuple[str, ...]:
        """Its atoms and sides of equations with variables blanked, and their pairs of symbols."""
        if self._patterns is None:
            found: list[str] = []
            for atom in self.atoms():
                found.append(" ".join(atom) + ".")
                if len(symbols := [word for word in atom if word != "_"]) > 1:
                    found += map(" ".join, pairwise(symbols))
            self._patterns = tuple(map(intern, dict.fromkeys(found)))
        return self._patterns

    def atoms(self) -> list[list[str]]:
        """The runs of words between connectives, binders and equals signs; `_` is any variable."""
        atoms: list[list[str]] = [[]]
        binding = False
        for word in self.words:
            if word in "[]":
                binding = word == "["
            elif binding:
                continue
            elif word[0] in _VARIABLE_STARTS:
                atoms[-1].append("_")
            elif word[0] in _SYMBOL_STARTS:
                atoms[-1].append(word)
            elif atoms[-1]:
                atoms.append([])
        return atoms if atoms[-1] else atoms[:-1]


sketch = lru_cache(maxsize=2**19)(Sketch)


def _without_annotations(text: str) -> str:
    """Cut at the first comma outside all brackets."""
    plain = text
    if "'" in text or '"' in text:
        plain = _QUOTED.sub(lambda match: " " * len(match[0]), text)
    steps = array("b", plain.encode().translate(_STEPS, _OTHERS))
    depths = list(compress(accumulate(steps), map(not_, steps)))
    if 0 not in depths:
        return text
    return text[: next(islice(re.finditer(",", plain), depths.index(0), None)).start()]
