"""Run one command against the wall clock, and leave nothing of it behind."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from proofrace.scheduler.processes.children import signal_group, tie

GRACE = 0.5  # seconds past the budget in which a system may end by itself; it scores nothing there
_READ = 64 * 2**20  # bytes of output


class Timed(NamedTuple):
    seconds: float  # from before it was started until it had exited
    output: str
    errors: str


@contextmanager
def started(
    command: Sequence[str], variables: Mapping[str, str], output: IO[bytes], errors: IO[bytes]
) -> Iterator[subprocess.Popen[bytes]]:
    """Its whole process group dies at the end of the block, or when we are killed."""
    processes = []

    def spawn(lifeline: int) -> int:
        processes.append(
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=os.environ | variables,
                pass_fds=[lifeline],
                start_new_session=True,
            )
        )
        return processes[0].pid

    pid, lifeline = tie(spawn)
    try:
        yield processes[0]
    finally:
        signal_group(pid, signal.SIGKILL)
        os.close(lifeline)
        processes[0].wait()


def timed(
    command: Sequence[str], variables: Mapping[str, str], budget: float, within: str
) -> Timed:
    """Its temporary files go to a folder of its own in `within`."""
    with (
        TemporaryDirectory(dir=within, ignore_cleanup_errors=True) as folder,
        TemporaryFile(dir=within) as output,
        TemporaryFile(dir=within) as errors,
        ThreadPoolExecutor(1) as waiter,  # `Popen.wait` polls, and some Pythons have no pidfd
    ):
        begun = time.monotonic()
        with started(command, {**variables, "TMPDIR": folder}, output, errors) as process:
            exited = waiter.submit(os.waitid, os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            wait([exited], budget + GRACE)
            seconds = time.monotonic() - begun
        return Timed(seconds, text_of(output), text_of(errors))


def text_of(file: IO[bytes]) -> str:
    return os.pread(file.fileno(), min(os.fstat(file.fileno()).st_size, _READ), 0).decode(
        errors="replace"
    )
