"""An answer as each caller parses it.

A hammer rebuilds the proof itself, and takes only the names of the facts from ours. So each fact
is one step with `$true` in place of its formula, whichever prover and view found the proof. No
text of the user's is printed but those names, and they only after a proof.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from proofrace.features.tptp.names import quote

from ..rendering import PROVED

_REMARK = "The steps name the input formulas that the proof uses, and leave out their text."


class Reply(NamedTuple):
    status: str
    facts: Sequence[str]
    conjectures: Sequence[str] = ()

    def steps(self) -> list[tuple[int, tuple[str, str]]]:
        """The number of each, with its role and name."""
        named = [("axiom", name) for name in self.facts]
        return list(enumerate(named + [("conjecture", name) for name in self.conjectures], 1))


def eprover(reply: Reply, spell: Callable[[str], str] = quote) -> str:
    """E 2's: `#` comments, nothing after the status, and a step on each line."""
    steps = [
        f"fof(c_0_{i}, {role}, $true, file('problem', {spell(name)})).\n"
        for i, (role, name) in reply.steps()
    ]
    return _szs(reply, "#", "", "CNFRefutation", steps)


def vampire(reply: Reply, spell: Callable[[str], str] = quote) -> str:
    """The status names a problem, and each `file` begins a line."""
    steps = [
        f"fof(f{i},{role},(\n  $true),\n  file('problem',{spell(name)})).\n"
        for i, (role, name) in reply.steps()
    ]
    return _szs(reply, "%", " for problem", "Proof", steps)


def always_quoted(name: str) -> str:
    """CoqHammer cuts a name out from between its quotes."""
    return spelt if (spelt := quote(name))[0] == "'" else f"'{spelt}'"


def lean_eprover(reply: Reply) -> str:
    return _lean(reply, "Proof found!")


def lean_vampire(reply: Reply) -> str:
    return _lean(reply, "Refutation found. Thanks to Tanya!")


def _lean(reply: Reply, success: str) -> str:
    """lean-auto parses all of the output, and knows facts by the names of the steps."""
    steps = [f"thf({quote(name)},axiom,$true).\n" for name in reply.facts]
    return f"% {success}\n" * (reply.status in PROVED) + _szs(reply, "%", "", "Proof", steps)


def _szs(reply: Reply, mark: str, subject: str, form: str, steps: list[str]) -> str:
    status = f"{mark} SZS status {reply.status}{subject}\n"
    if reply.status not in PROVED:
        return status
    start, end = (f"{mark} SZS output {edge} {form}{subject}\n" for edge in ("start", "end"))
    return f"{status}{mark} {_REMARK}\n{start}{''.join(steps)}{end}"
