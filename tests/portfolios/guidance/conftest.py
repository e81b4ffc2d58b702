import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROOFRACE = str(Path(sys.executable).with_name("proofrace"))


def chain(number, noise=12):
    """A theorem with Skolem symbols, and some facts that keep E busy."""
    lines = [
        "![X]:(big(X)=>?[Y]:(part(Y,X)&small(Y)))",
        "![X,Y]:((part(Y,X)&small(Y))=>mixed(X))",
        f"![X]:(mixed(X)=>kind{number}(X))",
        *(f"noise{i}(n{i})" for i in range(noise)),
    ]
    axioms = "".join(f"fof(a{i},axiom,{line}).\n" for i, line in enumerate(reversed(lines)))
    return axioms + f"fof(goal,conjecture,![X]:(big(X)=>(mixed(X)&kind{number}(X)))).\n"


class Library:
    """A folder of similar theorems, and the commands run beside it."""

    def __init__(self, folder, state):
        self.folder, self.memory = folder, str(state / "proofrace" / "memory.sqlite")
        (folder / "suite").mkdir()
        for number in range(4):
            (folder / "suite" / f"{number}.p").write_text(chain(number))
        (folder / "new.p").write_text("fof(early,axiom,?[X]:odd(X)).\n" + chain(9))

    def start(self, line):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([PROOFRACE, *line.split()], cwd=self.folder, **pipes)

    def run(self, line, code=0):
        with self.start(line) as process:
            out = process.communicate()[0]
        assert process.returncode == code, out
        return out

    def prove(self, problem, *slices, options=""):
        """With a portfolio of these strategies and views."""
        records = {
            each.name: {"prover": each.prover, "options": " ".join(each.options), "complete": True}
            for each, _ in slices
        }
        schedule = " ".join(f"{each.name} {view} 20" for each, view in slices)
        content = {"format": "proofrace-portfolio", "version": 1, "strategies": records, "tail": ""}
        content["trees"] = {"eprover": {"problems": 0, "schedule": schedule}}
        (self.folder / "portfolio.json").write_text(json.dumps(content))
        line = f"prove {problem} --portfolio portfolio.json --json --cores 1 {options}"
        with self.start(line) as process:
            return json.loads(process.communicate()[0])

    @staticmethod
    def need(*programs):
        for program in programs:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return Library(tmp_path, tmp_path / "state")


@pytest.fixture
def recorded():
    return Path(__file__).with_name("recorded")
