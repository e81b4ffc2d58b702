"""Candidates near a strategy: a few changes at first, then Optuna's blends of those that paid."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from proofrace.scheduler.records import Verdict

from ..learning.pool import INVENTED
from ..learning.table import Arm
from .dialects import Settings
from .spaces import VIEW, Space, settings_of
from .standing import Standing

Choice = tuple[str, str]  # a parameter and a value; "" leaves it out

_FIRMNESS = 6.0  # solved problems that it takes to move the belief in a value
_VIEWS = 0.12  # the share of changes that go to the view


def promise(space: Space, standing: Standing, random: np.random.Generator) -> dict[Choice, float]:
    """How often to try each value.

    It grows with the number of given strategies that use the value, and with how many problems
    all strategies that use it solved, over how many an average run on the same problems would.
    That ratio is drawn from its posterior, so values that are little known get their turn.
    """
    matrix = standing.matrix
    solved: Counter[tuple[str, str]] = Counter()
    expected: dict[tuple[str, str], float] = {}
    for instance in standing.instances:
        runs = [
            (n, view, o.verdict is Verdict.PROOF) for view, n, o in matrix.outcomes(instance.id)
        ]
        if mean := sum(won for _, _, won in runs) / max(len(runs), 1):
            for name, view, won in runs:
                solved[name, view] += won
                expected[name, view] = expected.get((name, view), 0) + mean
    users: dict[Choice, set[str]] = {}
    tallies: dict[Choice, list[float]] = {}
    for (name, view), due in expected.items():
        if (strategy := matrix.strategies[name]).prover == space.prover:
            for option, value in (settings_of(Arm(strategy, view)) or {}).items():
                tally = tallies.setdefault(choice := _pooled(option, value), [0, 0])
                tally[0] += solved[name, view]
                tally[1] += due
                if solved[name, view] and not name.startswith(INVENTED):
                    users.setdefault(choice, set()).add(name)
    weights = {}
    for name, parameter in space.parameters.items():
        weights[name, ""] = 1.0
        for value in parameter.values:
            wins, due = tallies.get(choice := _pooled(name, value), (0, 0))
            skill = random.gamma(_FIRMNESS + wins) / (_FIRMNESS + due)
            usage = (1 + len(users.get(choice, ()))) ** 0.5 / len(parameter.values) ** 0.5
            weights[name, value] = usage * skill**2 * (1 if choice[0] == name else 0.5)
    return weights


def _pooled(name: str, value: str) -> Choice:
    """E's queues share what is known of their values."""
    return name.rstrip("0123456789"), value


def neighbour(
    space: Space, settings: Settings, weights: Mapping[Choice, float], random: np.random.Generator
) -> Settings:
    """The settings with two to five changes."""
    for _ in range(random.integers(2, 6)):
        choices = [
            (name, value)
            for name, value in weights
            if settings.get(name, "") != value and space.parameters[name].applies(settings)
        ]
        of_view = random.random() < _VIEWS
        choices = [each for each in choices if (each[0] == VIEW) == of_view] or choices
        if choices:
            odds = np.array([weights[each] for each in choices])
            name, value = choices[random.choice(len(choices), p=odds / odds.sum())]
            settings = space.changed(settings, {name: value})
    return settings


def blends(
    space: Space, scored: Sequence[tuple[Settings, float]], count: int, random: np.random.Generator
) -> list[Settings]:
    """What Optuna's Parzen estimator proposes, among the values that the trials so far have had."""
    names = sorted({name for settings, _ in scored for name in settings})
    values = {name: sorted({settings.get(name, "") for settings, _ in scored}) for name in names}
    varied: dict[str, BaseDistribution] = {
        name: CategoricalDistribution(each) for name, each in values.items() if len(each) > 1
    }
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(
        n_startup_trials=0, n_ei_candidates=6, multivariate=False, seed=int(random.integers(2**31))
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        optuna.trial.create_trial(
            params={name: settings.get(name, "") for name in varied},
            distributions=varied,
            value=score,
        )
        for settings, score in scored
    )
    return [space.changed(scored[0][0], study.ask(varied).params) for _ in range(count)]
