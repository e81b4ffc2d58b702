import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from proofrace.features.traits import Trait
from proofrace.portfolios.guidance import model, trees
from proofrace.portfolios.guidance.variants import BARE, variant
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.provers import judge
from proofrace.scheduler.provers.forks import FORKS, find_forks
from proofrace.scheduler.records import Input, Strategy, Verdict

LOOP = "guide enigma suite --out loop --strategies e-bare --seconds 20 --cores 1"
SOLO = variant(BARE, "solo"), "all+enigma"


def settle(folder, monkeypatch, **paths):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    (folder / "proofrace").mkdir()
    lines = [f'{name} = "{path}"' for name, path in paths.items()]
    (folder / "proofrace" / "settings.toml").write_text("\n".join(["[provers]", *lines]))


@pytest.mark.parametrize("name", FORKS)
def test_a_fork_is_trusted_for_untyped_proofs_only(recorded, name):
    strategy, given = Strategy("s", name, (), complete=True), Input("", "", 0, True)
    assert judge(strategy, given, (recorded / f"{name}.out").read_text(), 0) is Verdict.PROOF
    assert judge(strategy, given, "# SZS status Satisfiable\n", 1) is Verdict.GAVE_UP
    assert not FORKS[name].handles(None, strategy, Trait.TYPED)


def test_a_fork_is_known_by_what_it_can_do(tmp_path, monkeypatch):
    for name in FORKS:
        (program := tmp_path / f"eprover-{name}").write_text("#!/bin/sh\necho --watchlist-dir\n")
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    found = find_forks({})
    assert FORKS["proofwatch"].lacks(found["proofwatch"]) is None
    assert "has no ENIGMA guidance" in FORKS["enigma"].lacks(found["enigma"])
    assert find_forks({"enigma": "/missing"}).keys() == {"proofwatch"}


def test_trees_learn_recorded_vectors_and_sample_past_the_limit(recorded, monkeypatch):
    lightgbm = pytest.importorskip("lightgbm")
    text = trees.examples((recorded / "enigma.out").read_text())
    rows = [line.split() for line in text.splitlines()]
    assert {row[0] for row in rows} == {"0", "1"}
    monkeypatch.setattr(trees, "MAX_TEXT", 10 * len(text))
    learned = trees.train(100 * len(text), [text] * 100, trees.Shape(10, 3), 1)
    assert int(learned.split("internal_count=")[1].split()[0]) < 20 * len(rows)
    booster = lightgbm.Booster(model_str=learned)
    for label, *entries in rows:
        values = dict(entry.split(":") for entry in entries)
        vector = [float(values.get(str(i), 0)) for i in range(booster.num_feature())]
        assert round(booster.predict([vector])[0]) == int(label)
    assert trees.train(1, ["1 0:1\n"], trees.Shape(1, 1), 1) is None


def test_a_bad_model_is_named(recorded, tmp_path):
    assert model.load(str(recorded / "model-1.json")).features == model.NAMED
    text, path = (recorded / "model-1.json").read_text(), tmp_path / "model.json"
    for content, message in [
        (None, "cannot read"),
        (text[:100], "damaged"),
        (text.replace("num_leaves", "num_loaves"), "checksum"),
        (json.dumps(json.loads(text) | {"version": 2}), "version 2"),
        ("[]", "not a proofrace"),
    ]:
        if content:
            path.write_text(content)
        with pytest.raises(BadFile, match=message):
            model.load(str(path))


def test_without_the_fork_its_slices_drop_out(library, monkeypatch):
    library.need("eprover")
    settle(library.folder, monkeypatch, enigma="/missing")
    assert library.prove("new.p", SOLO, (BARE, "all"))["strategy"] == BARE.name
    assert "enigma is not installed" in library.run(LOOP, code=2)


def test_the_loop_trains_growing_models_that_prove(library):
    library.need("eprover-enigma")
    pytest.importorskip("lightgbm")
    line = f"{LOOP} --rounds 2 --trees 2+3 --hold-out 0.25 --boost e-mizar2 --anonymous"
    out = library.run(line)
    assert "round 0, e-mizar2: solved 3 of 3" in out
    assert "round 2, e-bare solo: solved 3 of 3; held out, 1 of 1" in out
    models = [model.load(str(library.folder / "loop" / f"e-bare.{i}.json")) for i in (1, 2)]
    assert [each.trees.count("\nTree=") for each in models] == [2, 5]
    assert models[0].features == model.ANONYMOUS
    curves = ElementTree.parse(library.folder / "loop" / "rounds.svg").findall(".//{*}polyline")
    assert [len(curve.get("points").split()) for curve in curves] == [3] * 4
    assert library.prove("new.p", SOLO)["prover"] == "enigma"
    library.run("memory clear")
    assert not os.path.exists(model.installed(library.memory))


def test_a_bad_model_stops_training_and_costs_only_its_slice(library, recorded):
    library.need("eprover", "eprover-enigma")
    pytest.importorskip("lightgbm")
    assert "cannot read" in library.run(f"{LOOP} --model none.json", code=2)
    (library.folder / "named.json").write_bytes((recorded / "model-1.json").read_bytes())
    assert "has the features" in library.run(f"{LOOP} --anonymous --model named.json", code=2)
    narrow = model.load(str(recorded / "model-1.json"))  # its trees know only four features
    assert "cannot use the model" in library.run(f"{LOOP} --model named.json", code=2)
    (path := Path(model.installed(library.memory))).parent.mkdir(parents=True, exist_ok=True)
    for damage in (lambda: None, lambda: path.write_text("{"), lambda: narrow.save(str(path))):
        damage()
        assert library.prove("new.p", SOLO, (BARE, "all"))["strategy"] == BARE.name


def test_doctor_tells_a_fork_from_another_program(library, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    settle(library.folder, monkeypatch, enigma="/bin/true")
    out = library.run("doctor", code=1)
    assert "enigma   BROKEN" in out and "has no ENIGMA guidance" in out
    assert "Optional, for dynamic watchlists: build" in out
