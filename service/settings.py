"""The user's settings, and where their state is kept. Both follow the XDG folders.

The thin client uses this module, so all but `os` is imported only when needed.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from proofrace.scheduler.provers import Prover


def _folder(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), "proofrace")


def settings_path() -> str:
    return os.path.join(_folder("XDG_CONFIG_HOME", "~/.config"), "settings.toml")


def state_folder() -> str:
    return _folder("XDG_STATE_HOME", "~/.local/state")


def memory_path() -> str:
    return os.path.join(state_folder(), "memory.sqlite")


def section(name: str) -> dict[str, Any]:
    """A table of the settings file; empty if there is none."""
    if not os.path.exists(path := settings_path()):
        return {}
    import tomllib

    from proofrace.portfolios.stored import BadFile

    try:
        with open(path, encoding="utf-8-sig") as file:
            return dict(tomllib.loads(file.read()).get(name, {}))
    except (OSError, ValueError, TypeError) as error:
        raise BadFile(f"cannot read the settings {path}: {error}") from None


def prover_paths() -> dict[str, str]:
    return {name: str(path) for name, path in section("provers").items()}


def installed_provers() -> dict[str, Prover]:
    from proofrace.scheduler.provers.installed import find_provers

    return find_provers(prover_paths())
