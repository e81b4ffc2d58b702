import random

import pytest
from proofrace.portfolios.learning.matrix import Matrix
from proofrace.scheduler.records import Strategy

PLAIN = {"higher_order": 0, "arithmetic": 0}


@pytest.fixture
def make_matrix():
    """From {problem: {strategy: seconds to a proof}}; `features` gives each problem's own."""

    def make(times, features=lambda problem: {}, status="", preparing=0.0):
        matrix = Matrix()
        for problem, solved in times.items():
            matrix.add("problem", problem, "suite", problem, status, PLAIN | features(problem))
            matrix.add("input", problem, "all", "smtlib", problem, 0, preparing)
            for name, seconds in solved.items():
                matrix.use(Strategy(name, "cvc5", (f"--{name}",)))
                matrix.add("run", name, "1", problem, seconds, "proof")
        return matrix

    return make


@pytest.fixture
def two_kinds(make_matrix):
    """Strategy `small` solves the small problems and `large` the others, each in about 0.3 s."""
    rng = random.Random(1)
    times = {
        f"{kind}{i}": {kind: rng.uniform(0.25, 0.3)}
        for kind in ("small", "large")
        for i in range(60)
    }
    return make_matrix(
        times, lambda p: {"size": 10 if "small" in p else 1000, "noise": rng.random()}
    )
