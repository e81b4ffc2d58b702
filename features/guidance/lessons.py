"""What one proof by E teaches: its clauses, and the symbols of its given clauses."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

MAX_CLAUSES = 512  # of one proof; a longer one is kept in part
MAX_CLAUSE = 2000  # characters
MAX_SYMBOLS = 512

SYMBOL = re.compile(r"(?<![\w$])[a-z]\w*")
# A formula holds no space, so its source is the first thing after a comma and one.
_STEP = re.compile(r"^(fof|cnf)\(\w+, (\w+), (.*?), (?=[a-z])(file\()?", re.MULTILINE)
_GIVEN = re.compile(r"^cnf\(\w+, \w+, (.*)\)\.[#%]+ ?train(pos|neg)", re.MULTILINE)
_NEW = re.compile(r"\be(?:sk|pred)\d+_\d+\b")


class Step(NamedTuple):
    language: str
    role: str
    formula: str
    is_input: bool


class Origin(NamedTuple):
    """The formula in which E introduced some Skolem symbols and definitions."""

    symbols: list[str]  # in order of appearance
    formula: str
    is_goal: bool


class Lesson(NamedTuple):
    clauses: list[str]
    origins: list[Origin]
    # For each symbol, its share of the given clauses that were in the proof, and of the others.
    shares: dict[str, tuple[float, float]]

    @classmethod
    def unpack(cls, data: Any) -> Self:
        """From its form in JSON, within the limits. Raises `ValueError` if that is damaged."""
        try:
            clauses, origins, shares = data
            lesson = cls(
                [each for each in map(str, clauses[:MAX_CLAUSES]) if len(each) <= MAX_CLAUSE],
                [Origin([*map(str, s)], str(f), bool(g)) for s, f, g in origins[:MAX_CLAUSES]],
                {name: (float(used), float(idle)) for name, (used, idle) in shares.items()},
            )
        except TypeError, ValueError, LookupError, AttributeError, OverflowError:
            raise ValueError("a proof's clauses are damaged") from None
        if not all(0 <= share <= 1 for pair in lesson.shares.values() for share in pair):
            raise ValueError("a share of given clauses is out of range")
        return lesson


def read_lesson(output: str) -> Lesson | None:
    """From all that E printed for an untyped problem; None if that holds no clauses."""
    found = list(steps(output))
    clauses = dict.fromkeys(
        step.formula
        for step in found
        if step.language == "cnf" and len(step.formula) <= MAX_CLAUSE and "$" not in step.formula
    )
    if not clauses:
        return None
    return Lesson(list(clauses)[:MAX_CLAUSES], origins(found)[:MAX_CLAUSES], _shares(output))


def steps(derivation: str) -> Iterator[Step]:
    for language, role, formula, source in _STEP.findall(derivation):
        yield Step(language, role, formula, bool(source))


def origins(derivation: list[Step]) -> list[Origin]:
    seen = {name for step in derivation if step.is_input for name in _NEW.findall(step.formula)}
    found = []
    for step in derivation:
        if step.language == "fof":
            new = [name for name in dict.fromkeys(_NEW.findall(step.formula)) if name not in seen]
            seen.update(new)
            if new and len(step.formula) <= 8 * MAX_CLAUSE:
                found.append(Origin(new, step.formula, step.role == "negated_conjecture"))
    return found


def _shares(output: str) -> dict[str, tuple[float, float]]:
    """Empty unless E listed its given clauses, and some of them were idle."""
    counts: dict[str, Counter[str]] = {"pos": Counter(), "neg": Counter()}
    totals: Counter[str] = Counter()
    for match in _GIVEN.finditer(output):
        counts[match[2]].update(dict.fromkeys(SYMBOL.findall(match[1]), 1))
        totals[match[2]] += 1
    if len(totals) < 2:
        return {}
    used, idle = counts["pos"], counts["neg"]
    names = [*used, *(name for name, _ in idle.most_common() if name not in used)]
    return {
        name: (round(used[name] / totals["pos"], 3), round(idle[name] / totals["neg"], 3))
        for name in names[:MAX_SYMBOLS]
    }
