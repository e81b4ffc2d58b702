import os

import pytest
from proofrace.service.commands import main


@pytest.fixture
def stand_ins(tmp_path):
    """Writes a caller's stand-ins; returns their folder, and an environment with it on PATH."""

    def write(caller):
        folder = tmp_path / "the caller's provers"
        assert main(["hammer", "stand-ins", caller, str(folder)]) == 0
        return folder, os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}

    return write
