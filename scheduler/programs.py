"""Where the provers' programs are. The thin client uses this, so it imports only `os`."""

import os

STAND_IN_MARK = b"proofrace stand-in"  # near the top of our scripts that pose as a prover
PROGRAMS = {"eprover": ("eprover-ho", "eprover"), "vampire": ("vampire",)}


def candidates(name: str, paths: dict[str, str]) -> list[str]:
    """The programs that may be the prover, best first: at its given path, else on PATH."""
    if name in paths:
        places = [os.path.abspath(os.path.expanduser(paths[name]))]
    else:
        # A relative folder on PATH would run whatever lies beside the user's problems.
        folders = [f for f in os.environ.get("PATH", os.defpath).split(":") if f.startswith("/")]
        places = [f"{folder.rstrip('/')}/{file}" for folder in folders for file in PROGRAMS[name]]
    return [path for path in places if _is_prover(path)]


def _is_prover(path: str) -> bool:
    if not (os.access(path, os.R_OK | os.X_OK) and os.path.isfile(path)):
        return False
    with open(path, "rb", buffering=0) as program:
        return STAND_IN_MARK not in program.read(256)
