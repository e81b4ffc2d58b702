import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROOFRACE = str(Path(sys.executable).with_name("proofrace"))


def _pigeons(holes=14):
    """A theorem that no prover here proves in minutes."""
    places = range(holes)
    lines = ["(" + "|".join(f"in{p}_{h}" for h in places) + ")" for p in range(holes + 1)]
    lines += [f"~(in{p}_{h}&in{q}_{h})" for h in places for p in range(holes + 1) for q in range(p)]
    axioms = "".join(f"fof(a{n},axiom,{line}).\n" for n, line in enumerate(lines))
    return axioms + "fof(goal,conjecture,crowded).\n"


TEXTS = {
    "EASY": "fof(rule,axiom,![X]:(p(X)=>q(X))). fof(fact,axiom,p(c)). fof(goal,conjecture,q(c)).",
    "FALSE": "fof(fact,axiom,p(c)). fof(goal,conjecture,q(c)).",
    "BROKEN": "fof(goal,conjecture,q(c)",
    "HARD": _pigeons(),
}


class Desk:
    """A working folder, and the commands run in it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(TEXTS.get(text, text).encode())
        return path

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROOFRACE, *map(str, arguments)], cwd=self.folder, **pipes)

    def run(self, *arguments, code=0):
        with self.start(*arguments) as process:
            out, errors = process.communicate()
        assert process.returncode == code, out + errors
        assert "Warning:" not in errors
        return out + errors

    def lines(self, name="out/results.jsonl"):
        path = self.folder / name
        whole = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in whole]

    def statuses(self):
        found = {line["problem"]: line["status"] for line in self.lines()}
        assert len(found) == len(self.lines())
        return found

    @staticmethod
    def until(condition):
        while not condition():  # pytest's timeout ends a wait in vain
            time.sleep(0.02)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)
