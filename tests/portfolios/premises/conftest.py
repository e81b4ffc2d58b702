import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from proofrace.features.problem import read
from proofrace.features.source import Source
from proofrace.portfolios.views import Context
from proofrace.portfolios.views.selection import select
from proofrace.service import settings

SHAPES = (
    "![{X}]: ({p}({X}) => {q}({f}({X})))",
    "![{X},{Y}]: (({p}({X}) & {q}({Y})) => {f}({X}) = {g}({Y}))",
    "![{X}]: ({p}({f}({X})) <=> ?[{Y}]: ({q}({Y}) & {g}({Y}) != {X}))",
    "![{X}]: {f}({g}({X})) = {g}({X})",
    "?[{X}]: ~{p}({g}({X}))",
)


class Kit:
    def __init__(self, folder):
        self.folder, self.memory = folder, settings.memory_path()

    def library(self, seed, size=80, symbol="", variables="XY", name="a"):
        """Random axioms, then a goal with the symbols of the one that is `size // 2`th."""
        chance, lines, words = random.Random(seed), [], []
        for at in range(size):
            words.append({w: f"{symbol}{'pf'[w in 'fg']}{chance.randrange(30)}" for w in "pqfg"})
            text = chance.choice(SHAPES).format(X=variables[0], Y=variables[1], **words[-1])
            lines.append(f"fof({name}{at}, axiom, {text}).")
        goal = SHAPES[1].format(X=variables[0], Y=variables[1], **words[size // 2])
        return [*lines, f"fof(goal, conjecture, {goal})."]

    def problem(self, lines):
        return read(Source("problem.p", "\n".join(lines).encode()))

    def select(self, lines, view, memory=None):
        """The names of the premises kept."""
        problem = self.problem(lines)
        kept = select(Context(problem, {}, memory, None, {}), *view.split(":"))
        return kept and [problem.statements[at].name for at in kept]

    def proofs(self, name, solved):
        """A proofs file, from pairs of a problem's lines and the names used."""
        records = []
        for number, (lines, used) in enumerate(solved):
            (path := self.folder / f"{name}{number}x.p").write_text("\n".join(lines))
            records.append(json.dumps({"problem": path.name, "used": used}) + "\n")
        (path := self.folder / f"{name}.jsonl").write_text("".join(records))
        return str(path)

    def portfolio(self, schedule):
        content = {
            "format": "proofrace-portfolio",
            "version": 1,
            "strategies": {
                "models": {"prover": "cvc5", "options": "--finite-model-find", "complete": True}
            },
            "trees": {"cvc5": {"problems": 1, "schedule": schedule}},
            "tail": "",
        }
        (path := self.folder / "portfolio.json").write_text(json.dumps(content))
        return str(path)

    def prove(self, text, *options, **how):
        command = [Path(sys.executable).with_name("prove"), "-", "--json", "--provers", "cvc5"]
        done = subprocess.run([*command, *options], input=text.encode(), stdout=-1, **how)
        return json.loads(done.stdout)


@pytest.fixture
def kit(tmp_path, private_state):
    return Kit(tmp_path)
