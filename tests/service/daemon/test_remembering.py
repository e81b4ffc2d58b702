import json
import subprocess


def test_a_running_daemon_sees_an_import_and_a_clearing(unstarted, kit, tmp_path):
    def remembered():
        done = kit.prove("-", "--json", "--explain", input=kit.theorem())
        return json.loads(done.stdout)["explanation"]["features"]["remembered"]

    def memory(*arguments):
        subprocess.run([kit.bin / "proofrace", "memory", *arguments], check=True)

    (tmp_path / "earlier.p").write_text(kit.theorem())
    (tmp_path / "proofs.jsonl").write_text('{"problem": "earlier.p", "used": ["all"]}')
    unstarted.start()
    assert [remembered(), remembered()] == [0, 1]
    memory("clear")
    assert remembered() == 0
    memory("clear")
    memory("import", tmp_path / "proofs.jsonl")
    assert remembered() == 1
    assert len([event for event in unstarted.events() if event.get("status") == "Theorem"]) == 4
