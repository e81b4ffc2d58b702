"""The daemon's life, its socket, its other users, and systemd."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from proofrace.scheduler.machine import resident
from proofrace.service.client import CallError, Client

UNITS = Path(__file__).parents[3] / "systemd"
NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def portfolio(name):
    strategy = {"prover": "cvc5", "options": "--full-saturate-quant", "complete": False}
    trees = {"cvc5": {"problems": 0, "schedule": f"{name} all 1"}}
    head = {"format": "proofrace-portfolio", "version": 1}
    return json.dumps(head | {"strategies": {name: strategy}, "trees": trees, "tail": ""})


def as_nobody(action):
    os.seteuid(NOBODY)
    try:
        return action()
    finally:
        os.seteuid(0)


def test_a_kill_loses_no_confirmed_proof_and_leaves_only_a_stale_socket(unstarted, kit):
    daemon, problems = unstarted.start(), [kit.theorem() for _ in range(12)]
    wire = daemon.wire()
    for number, problem in enumerate([*problems, kit.hard]):
        wire.send(0, number, "prove", [{"problem": problem}])
    confirmed = [problems[wire.receive()[1]] for _ in range(6)]
    family = kit.family(daemon.process.pid)
    daemon.process.kill()
    kit.until(
        lambda: not any(map(resident, family)) and not list(daemon.folder.glob("proofrace-*"))
    )
    daemon.start()
    with Client() as client:
        assert all(client.prove(problem)["cached"] for problem in confirmed)


def test_the_socket_is_private_and_a_second_daemon_says_so(daemon, kit):
    assert stat.S_IMODE(os.stat(daemon.path).st_mode) == 0o600
    second = subprocess.run([kit.bin / "proofrace", "serve"], capture_output=True, text=True)
    assert second.returncode == 2 and "already running" in second.stderr
    assert daemon.status()["pid"] == daemon.process.pid


def test_a_file_in_the_sockets_place_is_kept(unstarted, kit):
    Path(unstarted.path).write_text("precious")
    done = subprocess.run([kit.bin / "proofrace", "serve"], capture_output=True, text=True)
    assert done.returncode == 2 and "is not a socket" in done.stderr
    assert Path(unstarted.path).read_text() == "precious"


def test_sigterm_answers_pending_calls_first(unstarted, kit):
    daemon = unstarted.start()
    wire = daemon.wire()
    wire.send(0, 1, "prove", [{"problem": kit.hard, "budget": 600}])
    kit.until(daemon.searches)
    daemon.process.terminate()
    kit.until(lambda: wire.call("status")[1]["draining"])
    assert wire.call("prove", {"problem": kit.theorem()})[0].startswith("draining")
    assert kit.prove("-", input=kit.theorem()).returncode == 0
    wire.send(2, "cancel", [1])
    assert wire.receive()[1] == 1
    assert daemon.process.wait() == 0
    assert not os.path.exists(daemon.path) and not list(daemon.folder.glob("proofrace-*"))


def test_sighup_loads_a_new_portfolio_but_not_a_damaged_one(unstarted, kit, tmp_path):
    (path := tmp_path / "portfolio.json").write_text(portfolio("first"))
    daemon = unstarted.start("--portfolio", path, "--no-cache")
    problem = kit.theorem()
    for text, event, winner in [
        ("{", "not reloaded", "first"),
        (portfolio("new"), "reloaded", "new"),
    ]:
        path.write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        kit.until(lambda event=event: daemon.events()[-1]["event"] == event)
        assert daemon.wire().call("prove", {"problem": problem})[1]["strategy"] == winner


def test_no_memory_stores_nothing(unstarted, kit):
    daemon, problem = unstarted.start("--no-memory"), kit.theorem()
    with Client() as client:
        assert [client.prove(problem).get("cached") for _ in range(2)] == [None, None]
    assert not [path for path in (daemon.folder / "state").rglob("*") if path.is_file()]


def test_a_shared_daemon_reads_only_its_roots(unstarted, kit, tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "open.ax").write_text("fof(public, axiom, p).")
    (secret := tmp_path / "secret.ax").write_text("fof(hidden, axiom, p).")
    (root / "link.ax").symlink_to(secret)
    daemon, goal = unstarted.start("--shared", "--include-root", root), "fof(goal, conjecture, p)."
    with Client() as client:
        assert client.prove(f"include('open.ax'). {goal}", tptp=str(root))["used"] == ["public"]
        for name in (secret, "../secret.ax", "link.ax"):
            result = client.prove(f"include('{name}'). {goal}", folder=str(root), roots=["/"])
            assert result["status"] == "InputError" and "hidden" not in str(result)
        assert client.prove(path=str(secret))["status"] == "InputError"
        library = client.library(f"include('{secret}').")
        assert client.prove(goal, libraries=[library])["status"] == "InputError"
        with pytest.raises(CallError, match="outside the include roots"):
            client.prove(goal, library_files=[str(secret)])
        client.prove(kit.theorem(), memory=str(tmp_path / "chosen.sqlite"))
        assert not (tmp_path / "chosen.sqlite").exists()
    # prove sends a private file's text, and does the job itself if its includes are private too.
    for text, event in [(kit.theorem(), "answered"), (f"include('secret.ax'). {goal}", "refused")]:
        (tmp_path / "mine.p").write_text(text)
        assert kit.prove(tmp_path / "mine.p").returncode == 0
        assert daemon.events()[-1]["event"] == event


@as_root
def test_a_shared_daemon_keeps_its_users_apart(unstarted, kit):
    daemon, problem = unstarted.start("--shared"), kit.theorem()
    daemon.folder.chmod(0o755)
    with Client() as mine, as_nobody(Client) as theirs:
        results = [client.prove(problem) for client in (mine, mine, theirs, theirs)]
        assert [result.get("cached") for result in results] == [None, True, None, True]
        with pytest.raises(CallError, match="no library"):
            theirs.prove(problem, libraries=[mine.library("fof(a, axiom, p).")])


@as_root
def test_a_private_daemon_refuses_others_even_if_its_socket_is_opened(unstarted):
    daemon = unstarted.start()
    daemon.folder.chmod(0o755)
    os.chmod(daemon.path, 0o666)
    assert as_nobody(daemon.wire).receive()[2] == "declined: this daemon serves only its owner"


@as_root
def test_a_stranger_at_the_socket_is_sent_nothing(unstarted, kit):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(unstarted.path)
        as_nobody(listener.listen)
        assert kit.prove("-", input=kit.theorem()).returncode == 0
        with listener.accept()[0] as caller:
            assert caller.recv(100) == b""
        with pytest.raises(PermissionError, match="neither you nor root"):
            Client()


@needs("systemd-socket-activate")
def test_socket_activation_readiness_and_watchdog(unstarted, kit):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address := str(unstarted.folder / "notify"))
        manager.settimeout(60)
        variables = [
            *unstarted.environment,
            "TMPDIR",
            f"NOTIFY_SOCKET={address}",
            "WATCHDOG_USEC=300000",
        ]
        activate = ["systemd-socket-activate", "-l", unstarted.path, *(f"-E{v}" for v in variables)]
        daemon = unstarted.start(before=activate)
        assert [manager.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        assert daemon.wire().call("prove", {"problem": kit.theorem()})[1]["status"] == "Theorem"
        manager.setblocking(False)
        with suppress(BlockingIOError):
            while manager.recv(100):
                pass
        manager.settimeout(60)
        daemon.process.terminate()
        kit.until(lambda: manager.recv(100) == b"STOPPING=1")
        assert daemon.process.wait() == 0
    assert os.path.exists(daemon.path)  # it is systemd's


@needs("systemd-analyze")
def test_the_units_verify_and_the_shared_one_is_hardened():
    for scope in ("user", "system"):
        command = ["systemd-analyze", f"--{scope}", "verify", *(UNITS / scope).iterdir()]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0 and "proofrace" not in done.stderr, done.stderr
    unit = UNITS / "system/proofrace.service"
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=15", unit]
    assert subprocess.run(command, capture_output=True).returncode == 0
