"""Train the graph network by gradient descent. Only this needs torch."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np
from proofrace.features.premises import graph

from .examples import Example
from .network import Network, graph_of
from .trees import Forest

_BATCH, _RATE = 8, 0.006


def descend(
    scored: Sequence[tuple[Example, Forest]], epochs: int, start: Network | None = None
) -> Network:
    """Each example comes with trees that have not seen it, as will be so in use."""
    torch = import_module("torch")
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    lessons = []
    for example, forest in scored:
        order, given = graph_of(forest, example.signals, example.premises, example.goal)
        used = np.isin(order[: len(given.scores)], example.used)
        if used.any() and not used.all():
            lessons.append((given, torch.from_numpy(used)))
    initial = (start or untrained(random)).weights
    weights = {name: torch.tensor(each, requires_grad=True) for name, each in initial.items()}
    optimizer = torch.optim.Adam(weights.values())
    steps = [at for _ in range(epochs) for at in random.permutation(len(lessons))]
    for step, at in enumerate(steps, 1):
        given, used = lessons[at]
        scores = graph.forward(weights, given, torch.from_numpy)
        # A smooth log of how many unused premises come before each used one.
        margins = scores[~used][None, :] - scores[used][:, None]
        torch.nn.functional.softplus(margins).sum(1).log1p().mean().backward()
        if step % _BATCH == 0:
            optimizer.param_groups[0]["lr"] = _RATE / (2 if start else 1) * (1 - step / len(steps))
            torch.nn.utils.clip_grad_norm_(weights.values(), 4.0)
            optimizer.step()
            optimizer.zero_grad()
    return Network({name: each.detach().numpy() for name, each in weights.items()})


def untrained(random: np.random.Generator) -> Network:
    """Its corrections are small, so training starts from the trees' ranking."""
    return Network(
        {
            name: random.normal(0, 0.02 if name == "out" else 0.12, shape).astype(np.float32)
            for name, shape in graph.shapes().items()
        }
    )
