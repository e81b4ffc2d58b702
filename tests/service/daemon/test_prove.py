"""`prove` and `ask`, with the daemon and without."""

import os
import pty
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import msgpack
import pytest
from proofrace.features.source import Source
from proofrace.scheduler.machine import resident
from proofrace.service.asking import ask, parameters
from proofrace.service.daemon.parameters import PROVE, checked, request_from
from proofrace.service.records import Request


def answered(daemon):
    return sum(event["event"] == "answered" for event in daemon.events())


def alone():
    return os.environ | {"PROOFRACE_SOCKET": os.devnull}


@pytest.mark.parametrize(
    ("arguments", "code", "served"),
    [
        (["sub/é 1.p"], 0, 1),
        (["-", "--no-memory"], 0, 1),
        (["/dev/stdin"], 0, 1),
        (["bad\udcff.p"], 2, 1),
        (["a.smt2"], 0, 1),
        (["missing.p"], 2, 0),
        (["--budget", "soon"], 2, 0),
        (["--help"], 0, 0),
    ],
    ids=range(8),
)
def test_output_is_the_same_with_and_without_the_daemon(
    daemon, kit, tmp_path, arguments, code, served
):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.smt2").write_text("(set-logic QF_LIA)(assert (< 1 0))(check-sat)")
    (tmp_path / "sub/é 1.p").write_text("include('a.ax'). fof(goal, conjecture, p).")
    (tmp_path / "sub/a.ax").write_text("fof(fact, axiom, p).")
    (tmp_path / "bad\udcff.p").write_text("fof(a, axiom, p &).")
    before, problem, seen = answered(daemon), kit.theorem(), []
    for environment in (os.environ, alone()):
        done = kit.prove(*arguments, "--provers=cvc5", cwd=tmp_path, env=environment, input=problem)
        seen.append((done.returncode, re.sub("% Found by.*", "", done.stdout), done.stderr))
    assert seen[0] == seen[1]
    assert (seen[0][0], answered(daemon) - before) == (code, served)


def test_the_thin_client_imports_almost_nothing(daemon, kit):
    def imports(*arguments):
        command = [sys.executable, "-X", "importtime", "-c", *arguments]
        done = subprocess.run(
            command, input=kit.theorem(), capture_output=True, text=True, check=True
        )
        return {line.split()[-1] for line in done.stderr.splitlines()}

    extra = imports("from proofrace.service.entry import prove; prove()", "-") - imports("pass")
    assert {name for name in extra if not name.startswith("proofrace")} <= {"_socket", "select"}


def test_a_silent_pipe_ends_in_a_timeout(daemon, kit):
    silent, open_end = os.pipe()
    for environment in (os.environ, alone()):
        done = kit.prove("-", "--budget", "0.2", stdin=silent, env=environment)
        assert (done.returncode, done.stdout.split()[3]) == (1, "Timeout")
    os.close(silent)
    os.close(open_end)


def test_a_terminal_is_shown_progress(daemon, kit, tmp_path):
    (tmp_path / "hard.p").write_text(kit.hard)
    screen, terminal = pty.openpty()
    with subprocess.Popen([kit.bin / "prove", tmp_path / "hard.p"], stderr=terminal) as client:
        assert b" runs: " in os.read(screen, 1000)
        assert daemon.status()["running"] == 1
        client.send_signal(signal.SIGINT)
        assert client.wait() == 130
    os.close(screen)
    os.close(terminal)
    kit.until(lambda: not daemon.searches())


def test_a_prover_that_only_the_client_has_is_run_by_the_client(daemon, kit, tmp_path, monkeypatch):
    (program := tmp_path / "vampire").write_text('#!/bin/sh\necho $PPID >> "$0.parents"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert kit.prove("-", input=kit.theorem()).returncode == 0
    assert daemon.events()[-1]["reason"] == "the caller has another vampire than the daemon"
    assert str(daemon.process.pid) not in (tmp_path / "vampire.parents").read_text().split()


def test_a_portfolio_never_reaches_the_daemon(daemon, kit):
    before = len(daemon.events())
    done = kit.prove("-", "--portfolio", "none.json", input=kit.theorem())
    assert "cannot read the portfolio" in done.stdout
    assert len(daemon.events()) == before


def test_a_caller_that_sees_other_files_is_declined(daemon, tmp_path):
    (tmp_path / "a.p").write_text("fof(goal, conjecture, $true).")
    call = {"path": str(tmp_path / "a.p"), "surroundings": {"files": "another container"}}
    assert "outside the include roots" in daemon.wire().call("prove", call)[0]


def test_every_field_of_a_request_crosses_the_wire():
    source = Source("a", b"\xff", "/b", "c", ("/d",), True, ("/e",), "smtlib")
    assert all(source[i] != Source("")[i] for i in range(len(Source._fields)))
    request = Request(source, 1.5, 3, ("cvc5",), None, True, True, True, True)
    request = request._replace(priority=type(request.priority).BATCH)
    given = checked(msgpack.unpackb(msgpack.packb([parameters(request)])), PROVE)
    assert request_from(given, "/") == request


def test_ask_uses_the_daemon_if_there_is_one(daemon, kit, monkeypatch):
    before, request = answered(daemon), Request(Source("a.p", kit.theorem().encode()))
    assert ask(request)["status"] == "Theorem"
    monkeypatch.setenv("PROOFRACE_SOCKET", os.devnull)
    assert ask(request)["status"] == "Theorem"
    assert answered(daemon) == before + 1


@pytest.mark.parametrize("how", ["prove", "ask"])
def test_a_waiting_caller_finishes_the_job_when_the_daemon_dies(unstarted, kit, how):
    daemon, results = unstarted.start(), []
    helpers = kit.family(daemon.process.pid)
    for pid in helpers:
        os.kill(pid, signal.SIGSTOP)  # so the call stays pending
    callers = {
        "prove": lambda: kit.prove("-", input=kit.theorem()).stdout.split()[3],
        "ask": lambda: ask(Request(Source("a.p", kit.theorem().encode())))["status"],
    }
    (caller := threading.Thread(target=lambda: results.append(callers[how]()))).start()
    kit.until(lambda: daemon.status()["running"])
    for pid in [daemon.process.pid, *helpers]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    caller.join()
    assert results == ["Theorem"]


def test_a_hung_daemon_is_not_waited_for(unstarted, kit):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(unstarted.path)
        listener.listen()
        assert kit.prove("-", input=kit.theorem()).returncode == 0


def test_a_killed_prove_leaves_no_process_and_no_file(kit, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "hard.p").write_text(kit.hard)
    with subprocess.Popen([kit.bin / "prove", tmp_path / "hard.p"], process_group=0) as client:
        kit.until(lambda: len(kit.family(client.pid)) > 2)
        family = kit.family(client.pid)
        os.killpg(client.pid, signal.SIGKILL)
    kit.until(lambda: not any(map(resident, family)))
    assert os.listdir(tmp_path) == ["hard.p"]


def test_closed_standard_streams_and_an_ignored_sigchld_do_no_harm(daemon, kit, tmp_path):
    def be_odd():
        os.close(0)
        os.close(2)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    (tmp_path / "a.p").write_text(kit.theorem())
    for environment in (os.environ, alone()):
        done = kit.prove(tmp_path / "a.p", env=environment, preexec_fn=be_odd)
        assert (done.returncode, done.stdout.split()[3]) == (0, "Theorem")
