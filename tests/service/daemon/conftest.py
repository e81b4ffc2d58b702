import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import msgpack
import pytest
from proofrace.scheduler.machine import children
from proofrace.service.client import Client

BIN = Path(sys.executable).parent
# Robbins algebras are Boolean: a theorem that no prover here finds.
HARD = """fof(commutative, axiom, ![X,Y]: j(X,Y) = j(Y,X)).
fof(associative, axiom, ![X,Y,Z]: j(j(X,Y),Z) = j(X,j(Y,Z))).
fof(robbins, axiom, ![X,Y]: n(j(n(j(X,Y)),n(j(X,n(Y))))) = X).
fof(huntington, conjecture, ![X,Y]: j(n(j(n(X),Y)),n(j(n(X),n(Y)))) = X)."""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


class Wire:
    """A connection that knows nothing of proofrace."""

    def __init__(self, path):
        self.channel, self.unpacker = socket.socket(socket.AF_UNIX), msgpack.Unpacker()
        self.channel.connect(path)
        self.channel.settimeout(120)

    def send(self, *message):
        self.channel.sendall(msgpack.packb(message))

    def receive(self):
        while (message := next(self.unpacker, None)) is None:
            if not (data := self.channel.recv(2**16)):
                return None
            self.unpacker.feed(data)
        return message

    def call(self, method, *parameters):
        self.send(0, 0, method, parameters)
        return self.receive()[2:]


class Daemon:
    def __init__(self, folder, stack):
        self.folder, self.path, self.stack = folder, str(folder / "socket"), stack
        self.environment = {
            "PROOFRACE_SOCKET": self.path,
            "XDG_STATE_HOME": str(folder / "state"),
            "XDG_CONFIG_HOME": str(folder / "config"),
        }

    def start(self, *options, before=(), **variables):
        with open(self.folder / "log", "a") as log:
            self.process = process = subprocess.Popen(
                [*before, BIN / "proofrace", "serve", "--cores", "2", *options],
                env=os.environ | self.environment | {"TMPDIR": str(self.folder)} | variables,
                stderr=log,
            )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        wait_until(self.status)
        return self

    def status(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError), Client(self.path) as client:
            return client.status()

    def events(self):
        lines = (self.folder / "log").read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def wire(self):
        self.stack.callback((wire := Wire(self.path)).channel.close)
        return wire

    def searches(self):
        return [pid for helper in children(self.process.pid) for pid in descendants(helper)]


@contextmanager
def daemon_folder():
    """Not tmp_path: a socket's path must be short, and other users must reach it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as stack:
        yield Daemon(Path(folder), stack)


def aimed_at(daemon, monkeypatch):
    for name, value in daemon.environment.items():
        monkeypatch.setenv(name, value)
    return daemon


@pytest.fixture(scope="module")
def lasting_daemon():
    with daemon_folder() as daemon:
        yield daemon.start()


@pytest.fixture
def daemon(lasting_daemon, private_state, monkeypatch):
    return aimed_at(lasting_daemon, monkeypatch)


@pytest.fixture
def unstarted(private_state, monkeypatch):
    """A daemon of the test's own."""
    with daemon_folder() as daemon:
        yield aimed_at(daemon, monkeypatch)


@pytest.fixture
def kit():
    """`theorem()` gives a problem that no daemon has seen; its proof uses the axiom `all`."""

    def theorem():
        return f"fof(all, axiom, ![X]: p(X)). fof(goal, conjecture, p(c{os.urandom(6).hex()}))."

    def prove(*arguments, **how):
        return subprocess.run([BIN / "prove", *arguments], capture_output=True, text=True, **how)

    return SimpleNamespace(
        theorem=theorem, prove=prove, hard=HARD, until=wait_until, family=descendants, bin=BIN
    )
