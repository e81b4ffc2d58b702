"""What a stand-in does when its caller runs it. Its arguments: CALLER PROGRAM ARGUMENT...

An error goes to standard error alone. With no status line, each caller reports a failed run.
"""

from .. import entry  # first, since importing it starts the clock

# isort: split

import os
import sys
import time
from collections.abc import Sequence

from proofrace.features.source import Source
from proofrace.scheduler.records import Status

from .. import address, forwarding, settings
from ..asking import ask
from ..records import Request, Result, blank_result
from ..rendering import one_line, render
from . import flags
from .callers import CALLERS
from .dialects import Reply

_MARGIN = 0.3  # seconds of the caller's limit, for the interpreter to start and to end


class _Refused(Exception):
    pass


def main() -> None:
    caller, program, *arguments = sys.argv[1:]
    try:
        text = _why3(arguments) if caller == "why3" else _stand_in(caller, program, arguments)
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        sys.stdout.flush()
    except KeyboardInterrupt:
        os._exit(130)
    except Exception as error:
        message = one_line(str(error) or repr(error))
        print(f"proofrace, run as {program} for {caller}: {message}", file=sys.stderr, flush=True)
        os._exit(2)
    os._exit(0)


def _stand_in(name: str, program: str, arguments: Sequence[str]) -> str:
    caller = CALLERS[name]
    stand_in = caller.programs[program]
    if "--version" in arguments:
        return f"{stand_in.banner} (proofrace stand-in for {name})\n"
    call = stand_in.read(arguments)
    source = Source(call.file, any_conjecture=stand_in.any_conjecture)
    source, result = _prove(source, call.seconds, caller.parallel)
    cited = caller.cites_goal and result["status"] == Status.THEOREM
    goals = _conjectures(source) if cited and not result["contradictory_axioms"] else []
    return stand_in.write(Reply(result["status"], result["used"], goals))


def _why3(arguments: Sequence[str]) -> str:
    call = flags.why3(arguments)
    _, result = _prove(Source(call.file, language="smtlib"), call.seconds, parallel=True)
    # Why3's driver knows a timeout by this phrase, and would rank a bare `unknown` above it.
    timed_out = result["status"] == Status.TIMEOUT
    return "interrupted by timeout\n" if timed_out else render(result, "smtlib")


def _prove(source: Source, seconds: float, parallel: bool) -> tuple[Source, Result]:
    """Callers delete and rewrite their files, so the problem is read once, here."""
    deadline = entry.STARTED + seconds - min(_MARGIN, seconds / 5)
    try:
        data = forwarding.drain(source.path, deadline)
    except TimeoutError:
        return source, blank_result(source.path, Status.TIMEOUT)
    source = source._replace(data=data, folder=os.getcwd(), tptp=os.environ.get("TPTP") or None)
    # With no daemon to share the cores, each of a caller's provers keeps to one.
    cores = 1 if parallel and not _daemon_listens() else None
    budget = max(deadline - time.monotonic(), 0.001)
    result = ask(Request(source, budget, cores, memory=settings.memory_path()))
    if "error" in result:
        raise _Refused(result["error"])
    return source, result


def _daemon_listens() -> bool:
    try:
        address.connect().close()
    except OSError:
        return False
    return True


def _conjectures(source: Source) -> list[str]:
    from proofrace.features.tptp.statements import Statement, split

    entries = split(source.path, source.data or b"")
    return [e.name for e in entries if isinstance(e, Statement) and e.role == "conjecture"]


if __name__ == "__main__":
    main()
