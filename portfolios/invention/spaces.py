"""Strategy spaces: for each prover, the options that may be tuned and how they depend on others.

    "uf-ss": {"values": "no-minimal none", "needs": {"finite-model-find": ["true"]}}

Any option may also be left out. In `needs`, "" stands for that, and "*" for any value. `kinds`
limits an option to those kinds of input, and an `expert` one is only in the full space.
A name with `#` stands for one option per clause queue of E.
"""

import os
from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from proofrace.scheduler.records import Strategy

from .. import stored
from ..learning.pool import INVENTED
from ..learning.table import Arm
from .dialects import DIALECTS, QUEUES, Settings

VERSION = 1
DEFAULT = os.path.join(stored.DATA, "spaces.json")
VIEW = "view"  # the setting that holds an arm's view


class Parameter(NamedTuple):
    values: list[str]
    needs: Mapping[str, list[str]] = {}
    kinds: list[str] | None = None
    expert: bool = False

    def applies(self, settings: Settings) -> bool:
        return all(
            settings.get(name, "") in allowed or ("*" in allowed and name in settings)
            for name, allowed in self.needs.items()
        )


class Space(NamedTuple):
    prover: str
    parameters: Mapping[str, Parameter]

    def narrowed(self, kind: str, views: list[str], expert: bool) -> Space:
        """The part for one kind of input, with the view as one more parameter."""
        parameters = {
            name: each
            for name, each in self.parameters.items()
            if kind in (each.kinds or [kind]) and (expert or not each.expert)
        }
        return Space(self.prover, parameters | {VIEW: Parameter(views)})

    def changed(self, settings: Settings, changes: Settings) -> Settings:
        """An empty value removes an option. Those that then have no effect go too."""
        result = {name: value for name, value in {**settings, **changes}.items() if value}
        while idle := [
            n for n in result if n in self.parameters and not self.parameters[n].applies(result)
        ]:
            del result[idle[0]]
        return result

    def arm(self, settings: Settings) -> Arm:
        """Named after its options, so the matrix knows it again. It yields proofs only."""
        options = DIALECTS[self.prover].write({n: v for n, v in settings.items() if n != VIEW})
        digest = blake2b(" ".join(options).encode(), digest_size=5).hexdigest()
        name = f"{INVENTED}{self.prover[0]}{digest}"
        return Arm(Strategy(name, self.prover, tuple(options)), settings.get(VIEW, "all"))


def settings_of(arm: Arm) -> Settings | None:
    """All of an arm's options, in a space or not. None if it cannot be tuned."""
    settings = DIALECTS[arm.strategy.prover].read(arm.strategy.options)
    return settings if settings is None or arm.view == "all" else {**settings, VIEW: arm.view}


def load(path: str | None = None) -> dict[str, Space]:
    path = path or DEFAULT
    try:
        with open(path, "rb") as file:
            content = stored.parse_json(file.read())
        stored.require(content, "spaces", VERSION, path)
        return {
            prover: Space(
                prover,
                {
                    name.replace("#", n): Parameter(
                        record["values"].split(),
                        {k.replace("#", n): list(v) for k, v in record.get("needs", {}).items()},
                        record.get("kinds", "").split() or None,
                        record.get("expert", False),
                    )
                    for name, record in content[prover].items()
                    for n in map(str, range(1, QUEUES + 1))
                },
            )
            for prover in DIALECTS
            if prover in content
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise stored.BadFile(f"the spaces {path} are damaged: {error!r}") from None
