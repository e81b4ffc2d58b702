"""A proof as the memory holds it: by content, so that renamed and reordered facts still match."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from proofrace.features.premises.library import goal_of
from proofrace.features.premises.sketch import sketch
from proofrace.features.problem import Problem

MAX_PREMISES = 1024  # of one proof; a larger one is stored in part
MAX_NAME = 200  # characters


class Proof(NamedTuple):
    problem: str  # this and `used` are labels for people; nothing is matched by them
    used: list[str]
    goal: int  # a fingerprint
    features: list[int]
    premises: list[int]  # fingerprints


def proof_of(problem: Problem, used: Iterable[int]) -> Proof:
    goal = goal_of(problem)
    statements = [problem.statements[index] for index in used][:MAX_PREMISES]
    return Proof(
        os.path.basename(problem.source.path)[:MAX_NAME],
        [each.name[:MAX_NAME] for each in statements],
        goal.fingerprint,
        goal.features,
        sorted({sketch(each.text).fingerprint for each in statements}),
    )
