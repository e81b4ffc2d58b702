"""The StarExec package's entry: turn the limits in its variables into a command line.

python -m proofrace.service.batches.starexec prove|batch INPUT [OUTPUT_FOLDER]
"""

import os
import resource
import signal
import sys
from collections.abc import Mapping
from math import inf

from proofrace.scheduler.machine import allowed_cores
from proofrace.scheduler.pool import MIN_SLICE_MEMORY
from proofrace.scheduler.records import Status

from .. import entry
from ..records import blank_result
from ..rendering import render

_SHARE = 0.98  # of a limit, so that we answer before we are killed


def limit(variables: Mapping[str, str], name: str) -> float:
    """`inf` unless the variable holds a positive number."""
    try:
        value = float(variables.get(f"STAREXEC_{name}", ""))
    except ValueError:
        return inf
    return value if value > 0 else inf


def seconds(variables: Mapping[str, str], cores: int) -> float:
    """The wall-clock time within both limits, with every core busy."""
    cpu = limit(variables, "CPU_LIMIT")
    return _SHARE * min(limit(variables, "WALLCLOCK_LIMIT"), cpu / cores)


def main() -> None:
    command, problem, *rest = sys.argv[1:]
    cores = allowed_cores()
    if (megabytes := limit(os.environ, "MAX_MEM")) < inf:
        each = max(int(megabytes * 2**20) // 2 // cores, MIN_SLICE_MEMORY)  # as the pool shares it
        _lower(resource.RLIMIT_DATA, min(each, int(megabytes * 2**20)))
    if (megabytes := limit(os.environ, "MAX_WRITE")) < inf:
        _lower(resource.RLIMIT_FSIZE, int(megabytes * 2**20))
    os.environ["PROOFRACE_SOCKET"] = os.devnull  # a job's time must all be its own
    if command == "prove":
        arguments, option = ["--no-memory"], "--budget"
        farewell = os.fsencode(render(blank_result(problem, Status.TIMEOUT)))

        def stop(*_: object) -> None:
            os.write(1, farewell)
            os._exit(1)  # the supervisor kills the provers and removes their files

        signal.signal(signal.SIGXCPU, stop)
        signal.signal(signal.SIGALRM, stop)
    else:
        arguments, option = ["--out", rest[0] if rest else "."], "--limit"
    if (allowed := seconds(os.environ, cores)) < inf:
        arguments += [option, str(allowed)]
    sys.argv[1:] = [command, *arguments, "--", problem]
    entry.proofrace()


def _lower(kind: int, value: int) -> None:
    """The hard limit too, so that it holds for every prover."""
    lowest = min(each for each in (value, *resource.getrlimit(kind)) if each >= 0)
    resource.setrlimit(kind, (lowest, lowest))


if __name__ == "__main__":
    main()
