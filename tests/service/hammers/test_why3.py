import re
import shutil
import subprocess

import pytest
from proofrace.service.commands import main
from proofrace.service.hammers.why3 import registered

THEIRS = """# my settings: [prover] name = "proofrace"
[main]
magic = 14
memlimit = 1000

[prover]
name = "Mine"
version = "2"
command = "mine \\"[prover]\\" %f"
driver = "eprover"
"""
GOALS = """module Goals
  use int.Int use int.EuclideanDivision use real.RealInfix use list.List use list.Length
  goal odd: forall x. mod (2 * x + 1) 2 = 1
  goal half: forall x. x >. 0.0 -> x /. 2.0 <. x
  goal long: forall x: int, l. length (Cons x l) > 0
end
module Colours
  type colour = Red | Green
  goal two: forall c. c = Red \\/ c = Green
  goal wrong: forall c. c = Red
end
module Wrong
  use int.Int
  goal square: forall x. x * x > 0
end
"""


def test_the_users_configuration_is_kept(tmp_path, monkeypatch):
    theirs = b"# caf\xe9\r\n" + THEIRS.encode()
    (real := tmp_path / "dotfile").write_bytes(theirs)
    real.chmod(0o600)
    (link := tmp_path / "why3.conf").symlink_to(real)
    monkeypatch.setenv("WHY3CONFIG", str(link))
    assert main(["hammer", "why3"]) == 0
    once = real.read_bytes()
    assert main(["hammer", "why3"]) == 0
    assert once.startswith(theirs) and once.count(b"\n[") == 3 and real.read_bytes() == once
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600


def test_only_our_section_is_replaced():
    old, after = '[prover]\ncommand = "gone"\nname = "proofrace"\n', "# mine\n[ide]\nfont = 9\n"
    assert registered(f"{THEIRS}\n{old}{after}") == registered(THEIRS) + after


@pytest.mark.skipif(not shutil.which("why3"), reason="Why3 is not installed")
def test_why3_proves_true_goals_under_its_limits(tmp_path):
    config, goals = tmp_path / "why3.conf", tmp_path / "Proof found.mlw"
    goals.write_text(GOALS)
    assert main(["hammer", "why3", "--config", str(config)]) == 0

    def prove(seconds, *selection):
        command = ["why3", "-C", config, "prove", "-P", "proofrace", "-m", "1000", "-t", seconds]
        output = subprocess.run([*command, goals, *selection], capture_output=True, text=True)
        return re.findall(r"result is: (\w+)", output.stdout)

    assert prove("60", "-T", "Goals", "-T", "Colours") == ["Valid"] * 4 + ["Unknown"]
    assert prove("1", "-T", "Wrong") in (["Timeout"], ["Unknown"])
