import asyncio
import json
import shutil
import socket
import subprocess
import tomllib
from pathlib import Path

import msgpack
import pytest
from proofrace.service.client import AsyncClient, CallError, Client, Code
from proofrace.service.daemon.connection import MAX_CALLS
from proofrace.service.daemon.parameters import PROVE
from proofrace.service.protocol import MAX_MESSAGE, Options

ROOT = Path(__file__).parents[3]


def test_pynvims_session_gets_a_proof(daemon, kit):
    session = pytest.importorskip("pynvim.msgpack_rpc").socket_session(daemon.path)
    result = session.request("prove", {"problem": kit.theorem(), "budget": 60})
    session.close()
    assert (result["status"], result["used"]) == ("Theorem", ["all"])


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_lua_gets_a_proof_and_an_error(daemon, kit, tmp_path):
    (script := tmp_path / "ask.lua").write_text(f"""
        local channel = vim.fn.sockconnect("pipe", "{daemon.path}", {{rpc = true}})
        local result = vim.rpcrequest(channel, "prove", {{problem = "{kit.theorem()}"}})
        local _, refusal = pcall(vim.rpcrequest, channel, "prove", {{budget = -1}})
        io.stdout:write(result.status, " ", result.used[1], " ", refusal)""")
    command = ["nvim", "--clean", "--headless", "-c", f"luafile {script}", "-c", "qall!"]
    said = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    assert said.startswith("Theorem all ") and "budget must be" in said


def test_calls_are_answered_as_they_finish_and_can_be_cancelled(daemon, kit):
    wire = daemon.wire()
    wire.send(0, 1, "prove", [{"problem": kit.hard, "budget": 600}])
    wire.send(0, 2, "prove", [{"problem": kit.theorem()}])
    kind, number, error, result = wire.receive()
    assert (kind, number, error, result["status"]) == (1, 2, None, "Theorem")
    assert result["cpu_seconds"] > 0
    wire.send(0, 3, "cancel", [1])
    assert sorted([wire.receive(), wire.receive()]) == [
        [1, 1, "cancelled: as asked", None],
        [1, 3, None, True],
    ]
    assert wire.call("cancel", 1) == [None, False]
    kit.until(lambda: not daemon.searches())


def test_a_thousand_pending_calls_are_each_answered_once(daemon, kit):
    wire, problem = daemon.wire(), kit.theorem()
    for number in range(1000):
        text = problem if number % 2 else f"fof(a, axiom, p{number} &)."
        wire.send(0, number, "prove", [{"problem": text, "budget": 200}])
    statuses = {reply[1]: reply[3]["status"] for reply in (wire.receive() for _ in range(1000))}
    assert statuses == {n: "Theorem" if n % 2 else "SyntaxError" for n in range(1000)}


def test_a_full_queue_is_refused_and_others_notice_nothing(daemon, kit):
    wire, call = daemon.wire(), [{"problem": kit.hard, "budget": 600}]
    wire.channel.sendall(
        b"".join(msgpack.packb([0, n, "prove", call]) for n in range(MAX_CALLS + 1))
    )
    _, number, error, _ = wire.receive()
    assert (number, error.split(":")[0]) == (MAX_CALLS, Code.LIMIT)
    assert daemon.wire().call("prove", {"problem": kit.theorem()})[1]["status"] == "Theorem"
    wire.channel.close()
    kit.until(lambda: not daemon.searches() and not daemon.status()["queued"])


def test_a_client_that_has_finished_sending_is_answered_until_it_leaves(daemon, kit):
    wire = daemon.wire()
    wire.send(0, 1, "prove", [{"problem": kit.hard, "budget": 600}])
    wire.send(0, 2, "prove", [{"problem": kit.theorem()}])
    wire.channel.shutdown(socket.SHUT_WR)
    assert wire.receive()[3]["status"] == "Theorem"
    kit.until(daemon.searches)
    wire.channel.close()
    kit.until(lambda: not daemon.searches() and not daemon.status()["running"])


@pytest.mark.parametrize(
    "parameters",
    [
        [],
        ["text"],
        [{}],
        *(
            [{"problem": "fof(a,axiom,p).", name: value}]
            for name, value in [
                *[("budget", each) for each in (0, -1, float("nan"), float("inf"), "5", True)],
                *[("provers", each) for each in ([], ["/bin/sh"], "cvc5", [["cvc5"]])],
                ("cores", 1.5),
                ("problem", 7),
                ("path", "a\0b"),
                ("folder", "relative"),
                ("priority", {}),
                ("libraries", ["../../elsewhere"]),
                ("portfolio", "/some/file.json"),
                ("options", ["--no-generation"]),
            ]
        ),
    ],
)
def test_a_bad_call_is_an_error(daemon, parameters):
    error, result = daemon.wire().call("prove", *parameters)
    assert (error.split(":")[0], result) == (Code.BAD_PARAMETER, None)


@pytest.mark.parametrize(
    ("data", "number", "code", "survives"),
    [
        (msgpack.packb([0, 7, "solve", []]), 7, Code.UNKNOWN_METHOD, True),
        (msgpack.packb([0, 7, ["prove"], []]), 7, Code.UNKNOWN_METHOD, True),
        (msgpack.packb([0, 7, "prove"]), 7, Code.MALFORMED, True),
        (msgpack.packb([0, 7, "prove", [{1: 2}]]), 7, Code.MALFORMED, True),
        (msgpack.packb([1, 7, None, None]), None, Code.MALFORMED, True),
        (b"\x94\x00\x07\xa1m" + b"\x91" * 5000 + b"\xc0", 7, Code.MALFORMED, True),
        (b"fof(a, axiom, p).", None, Code.MALFORMED, False),
        (b"\x94\x00\x07\xa1m\xdd\xff\xff\xff\xff", None, Code.LIMIT, False),
    ],
    ids=range(8),
)
def test_a_malformed_frame_is_an_error(daemon, data, number, code, survives):
    wire = daemon.wire()
    wire.channel.sendall(data)
    reply = wire.receive()
    assert (reply[1], reply[2].split(":")[0]) == (number, code)
    assert wire.call("version")[0] is None if survives else wire.receive() is None


def test_a_long_message_is_refused_at_its_header(daemon):
    wire = daemon.wire()
    wire.channel.sendall(b"\x94\x00\x09\xa5prove\x91\xc6" + MAX_MESSAGE.to_bytes(4))
    assert wire.receive()[1:3] == [
        9,
        "limit: a message may have at most 64 MiB; send a path",
    ]
    wire.channel.sendall(bytes(MAX_MESSAGE))
    assert wire.call("version")[0] is None


def test_bytes_stand_for_strings(daemon, kit):
    reply = daemon.wire().call(
        b"prove", {b"problem": kit.theorem().encode(), b"provers": [b"cvc5"]}
    )
    assert reply[1]["prover"] == "cvc5"


def test_includes_resolve_as_the_client_sees_them(daemon, tmp_path, monkeypatch):
    (tmp_path / "Axioms").mkdir()
    (tmp_path / "Axioms/é 1.ax").write_text("fof(fact, axiom, p).")
    problem = "include('Axioms/é 1.ax'). fof(goal, conjecture, p)."
    wire = daemon.wire()
    assert wire.call("prove", {"problem": problem})[1]["status"] == "InputError"
    assert wire.call("prove", {"problem": problem, "tptp": str(tmp_path)})[1]["used"] == ["fact"]
    monkeypatch.chdir(tmp_path)
    assert wire.call("prove", {"problem": problem})[1]["used"] == ["fact"]
    (tmp_path / "Axioms/é 1.ax").write_text("fof(fact, axiom, q).")
    assert wire.call("prove", {"problem": problem})[1]["status"] == "CounterSatisfiable"


def test_a_library_is_sent_once(daemon):
    with Client() as client:
        name = client.library("fof(ab, axiom, a => b). fof(bc, axiom, b => c).")

    async def goals():
        async with AsyncClient() as client:
            texts = ["fof(g, conjecture, a => b).", "fof(g, conjecture, a => c)."]
            return await asyncio.gather(*(client.prove(text, libraries=[name]) for text in texts))

    assert [result["used"] for result in asyncio.run(goals())] == [["ab"], ["ab", "bc"]]


def test_the_blocking_client_reports_progress_and_cancels_on_an_exception(daemon, kit):
    def watch(progress):
        if progress["running"]:
            raise KeyboardInterrupt

    with Client() as client:
        with pytest.raises(KeyboardInterrupt):
            client.prove(kit.hard, watch=watch, budget=600)
        kit.until(lambda: not daemon.status()["running"])
        assert client.prove(kit.hard, budget=0.05)["status"] == "Timeout"
        with pytest.raises(CallError, match="budget must be"):
            client.prove(kit.hard, budget=0)


def test_cancelling_a_task_cancels_its_call(daemon, kit):
    async def scenario():
        async with AsyncClient() as client:
            seen = asyncio.Event()
            task = asyncio.create_task(
                client.prove(kit.hard, watch=lambda _: seen.set(), path="r.p")
            )
            await seen.wait()
            assert [each["name"] for each in (await client.status())["requests"]] == ["r"]
            task.cancel()
            await asyncio.to_thread(kit.until, lambda: not daemon.status()["running"])
            assert (await client.prove(kit.theorem()))["status"] == "Theorem"

    asyncio.run(scenario())


def test_events_and_status_tell_of_wins_but_not_of_problems(daemon, kit):
    with Client() as client:
        result = client.prove("fof(secret, conjecture, secret | ~secret).", path="secret.p")
        assert "secret" in client.prove("fof(a, axiom, secret secret).")["error"]
    assert daemon.events()[-2]["strategy"] == result["strategy"]
    assert "secret" not in json.dumps(daemon.events())
    shown = subprocess.check_output([kit.bin / "proofrace", "status"], text=True)
    assert result["strategy"] in shown and "of 2 busy" in shown


def test_the_version_types_and_manual_are_current(daemon):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert daemon.wire().call("version") == [None, {"protocol": 1, "version": version}]
    assert Options.__optional_keys__ == PROVE.keys() - {"problem", "progress", "surroundings"}
    manual = (ROOT / "docs/protocol.md").read_text()
    assert [name for name in PROVE if f"`{name}`" not in manual] == []
