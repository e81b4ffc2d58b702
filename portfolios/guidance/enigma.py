"""The loop's method for ENIGMA: each round's model is trained on all earlier rounds' proofs."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from proofrace.scheduler.records import Strategy

from ..stored import BadFile
from ..suite import Case
from . import model, trees
from .journal import Journal, Stage
from .variants import listing, variant


class Enigma(NamedTuple):
    variants: Sequence[str]
    folder: str
    features: str
    shapes: Sequence[trees.Shape]  # of each round's model
    boosters: Sequence[str]  # strategies whose proofs every model learns from
    threads: int
    first: str | None = None  # a model to use in round 1, in place of a trained one
    memory: str | None = None
    repeats: bool = True

    def arm(self, journal: Journal, base: Strategy, stage: Stage) -> tuple[Strategy, str]:
        vectors = f"--enigmatic-sel-features={self.features}"
        if not stage.variant:
            return listing(base._replace(prover="enigma"), vectors), "all"
        path = self.model_of(stage)
        if path != self.first and not os.path.exists(path):
            self._train(journal, stage).save(path)
        self.check(path)
        return listing(variant(base, stage.variant), vectors), view_of(path)

    def model_of(self, stage: Stage) -> str:
        own = os.path.join(self.folder, f"{quote(stage.base, safe='')}.{stage.round}.json")
        return self.first if self.first and stage.round == 1 else own

    def check(self, path: str) -> None:
        if (found := model.load(path).features) != self.features:
            raise BadFile(
                f"the ENIGMA model {path} has the features {found}, but this loop has"
                f" {self.features}; see --anonymous"
            )

    def learn(self, case: Case, output: str) -> str:
        return trees.examples(output)

    def failed(self, output: str) -> None:
        if complaint := re.search(r"ENIGMATIC: .*error.*", output):
            raise BadFile(f"the ENIGMA fork cannot use the model: {complaint[0]}")

    def _train(self, journal: Journal, stage: Stage) -> model.Model:
        size, texts = journal.taught({stage.base, *self.boosters}, stage.round)
        shape = self.shapes[stage.round - 1]
        if not (size and (text := trees.train(size, texts, shape, self.threads))):
            raise BadFile(
                f"{stage.base} has found no proof that took a search, so there is nothing to learn;"
                " use another folder with more problems, more seconds for each, or --boost"
            )
        return model.Model(self.features, text)


def view_of(path: str) -> str:
    return f"all+enigma:{quote(os.path.abspath(path))}"
