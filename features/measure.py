"""Features of a problem's content. They come from its goals and an even sample of its premises."""

from collections import Counter
from collections.abc import Sequence

from .logic import BINDERS, Formula, Term, symbol_traits, unarrow, union
from .problem import Problem
from .traits import Trait

Features = dict[str, float]

_SAMPLE = 48  # formulas
_SAMPLE_TEXT = 24_000  # characters

_OPERATIONS = {
    "$sum": "sums",
    "$difference": "differences",
    "$uminus": "negatives",
    "$product": "products",
    **dict.fromkeys(("$quotient", "$quotient_e", "$remainder_e"), "divisions"),
    **dict.fromkeys(("$less", "$greater"), "strict_comparisons"),
    **dict.fromkeys(("$lesseq", "$greatereq"), "weak_comparisons"),
    **dict.fromkeys(
        ("$to_int", "$to_rat", "$to_real", "$floor", "$is_int", "$is_rat"), "conversions"
    ),
    "$=": "number_equalities",
}
_ARITHMETIC = (
    *dict.fromkeys(_OPERATIONS.values()),
    "number_variables",
    "zeros",
    "ones",
    "other_numbers",
)
_FLAGS = (
    Trait.TYPED,
    Trait.BOOLEAN_TERMS,
    Trait.HIGHER_ORDER,
    Trait.POLYMORPHIC,
    Trait.ARITHMETIC,
    Trait.INTEGERS,
    Trait.RATIONALS,
    Trait.REALS,
    Trait.NONLINEAR,
)


def measure(problem: Problem) -> Features:
    statements = problem.statements
    goals = [problem.formula(i) for i in _sample(problem, problem.goals)]
    premises = [problem.formula(i) for i in _sample(problem, problem.premises)]
    both = goals + premises
    traits = union(
        [*(each.traits for each in both), *map(symbol_traits, set(problem.declared.values()))]
    )
    features: Features = {str(flag.name).lower(): bool(traits & flag) for flag in _FLAGS}
    features |= {
        "clauses": all(each.language == "cnf" for each in statements[:_SAMPLE]),
        "has_conjecture": problem.has_conjecture,
        "goals": len(problem.goals),
        "premises": len(problem.premises),
        "declarations": len(problem.declared),
    }
    for prefix, formulas in (("", both), ("goal_", goals)):
        features |= {prefix + name: value for name, value in _shape(formulas).items()}
    features["size"] = round(features["mean_size"] * len(statements))
    return {
        name: round(float(value), 3)
        for name, value in (features | _symbols(goals, premises)).items()
    }


def _sample(problem: Problem, indices: Sequence[int]) -> list[int]:
    chosen: list[int] = []
    room = _SAMPLE_TEXT
    for index in indices[:: 1 + len(indices) // (_SAMPLE + 1)]:
        if (room := room - len(problem.statements[index].text)) >= 0 or not chosen:
            chosen.append(index)
    return chosen


def _shape(formulas: Sequence[Formula]) -> Features:
    counts = [_counts(formula) for formula in formulas]
    total: dict[str, int] = dict.fromkeys(_ARITHMETIC, 0)
    for each in counts:
        for name, value in each.items():
            total[name] = total.get(name, 0) + value
    number, atoms = len(formulas) or 1, total.get("atoms") or 1
    means = ("size", "atoms", "universals", "existentials", "lambdas", "applied_variables")
    return {
        **{name: total[name] for name in _ARITHMETIC},
        **{f"mean_{name}": total.get(name, 0) / number for name in means},
        **{f"{name}_share": total.get(name, 0) / number for name in ("horn", "unit", "ground")},
        **{f"{name}_share": total.get(name, 0) / atoms for name in ("equality", "equivalence")},
        **{
            name: max((each[name] for each in counts), default=0)
            for name in ("depth", "alternations")
        },
    }


def _symbols(goals: Sequence[Formula], premises: Sequence[Formula]) -> Features:
    signature = {
        name: type_ for each in (*goals, *premises) for name, type_ in each.signature.items()
    }
    typings = [unarrow(type_) for type_ in signature.values()]
    in_goal = {name for goal in goals for name in goal.signature}
    in_premises = {name for premise in premises for name in premise.signature}
    related = sum(not in_goal.isdisjoint(premise.signature) for premise in premises)
    return {
        "predicates": sum(result == "$o" for _, result in typings),
        "functions": sum(result != "$o" and bool(arguments) for arguments, result in typings),
        "constants": sum(result != "$o" and not arguments for arguments, result in typings),
        "max_arity": max((len(arguments) for arguments, _ in typings), default=0),
        "mean_symbols": sum(len(each.signature) for each in premises) / (len(premises) or 1),
        "goal_symbols": len(in_goal),
        "goal_symbols_covered": len(in_goal & in_premises) / (len(in_goal) or 1),
        "related_share": related / (len(premises) or 1),
    }


def _counts(formula: Formula) -> Counter[str]:
    if (known := formula.derived.get("counts")) is not None:
        return known  # type: ignore[no-any-return]
    counts: Counter[str] = Counter()

    def walk(term: Term, sign: int, quantifier: str, alternations: int) -> int:
        """Count under a polarity (0: both); returns the most positive literals in a clause."""
        head = term[0]
        if head == "~":
            return walk(term[1], -sign, quantifier, alternations)
        if head in ("!", "?"):
            kind = "universals" if (head == "!") == (sign >= 0) else "existentials"
            counts[kind] += len(term[1])
            counts["number_variables"] += sum(
                binding[1] in ("$int", "$rat", "$real") for binding in term[1]
            )
            alternations += kind != quantifier
            counts["alternations"] = max(counts["alternations"], alternations)
            return walk(term[2], sign, kind, alternations)
        if head in ("&", "|", "=>", "<=>"):
            counts["equivalence"] += head == "<=>"
            signs = [-sign, sign] if head == "=>" else [sign * (head != "<=>")] * (len(term) - 1)
            parts = [
                walk(part, s, quantifier, alternations)
                for part, s in zip(term[1:], signs, strict=True)
            ]
            return max(parts) if (head == "&") == (sign >= 0) else sum(parts)
        counts["atoms"] += 1
        counts["equality"] += head in ("=", "$=")
        counts["depth"] = max(depth(term), counts["depth"])
        return sign >= 0

    def depth(term: Term) -> int:
        counts["size"] += 1
        if isinstance(term, str) or term[0] == ":":
            return 0
        if (head := term[0]) == "#":
            counts["zeros" if term[1] == 0 else "ones" if term[1] == 1 else "other_numbers"] += 1
            return 0
        if head in BINDERS:
            counts["lambdas"] += head == "^"
            return depth(term[2])
        if head in _OPERATIONS:
            counts[_OPERATIONS[head]] += 1
        elif head[0] == "X":
            counts["applied_variables"] += 1
        return 1 + max([depth(part) for part in term[1:]])

    counts["horn"] = walk(formula.term, 1, "", 0) <= 1
    counts["unit"] = counts["atoms"] == 1
    counts["ground"] = not formula.traits & Trait.QUANTIFIED
    formula.derived["counts"] = counts
    return counts
