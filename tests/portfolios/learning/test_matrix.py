import lzma
from pathlib import Path

import pytest
from proofrace.portfolios.learning import matrix
from proofrace.portfolios.stored import BadFile
from proofrace.scheduler.records import Strategy, Verdict

SAMPLE = Path(__file__).with_name("matrix-1.jsonl")


def solved(runs):
    return {
        (i, view, name): o.seconds for i in runs.instances for view, name, o in runs.outcomes(i)
    }


def test_version_1_opens_with_times_at_the_first_machines_speed():
    runs = matrix.load(str(SAMPLE))
    assert solved(runs) == {("p1", "all", "quick"): 0.25, ("p1", "all", "slow"): 1.0}
    assert runs.runs["d1"]["quick"].verdict is Verdict.PROOF
    assert runs.runs["d1"]["slow"].verdict is None
    assert runs.strategies["quick"].options == ("--full-saturate-quant",)


def test_a_packed_copy_holds_the_same(tmp_path):
    runs = matrix.load(str(SAMPLE))
    runs.save(packed := str(tmp_path / "runs.jsonl.xz"))
    again = matrix.load(packed)
    assert (solved(again), again.instances, again.inputs) == (
        solved(runs),
        runs.instances,
        runs.inputs,
    )


def test_a_kill_at_any_byte_loses_only_the_last_row(tmp_path):
    data, path = SAMPLE.read_bytes(), tmp_path / "runs.jsonl"
    for size in range(data.index(b"\n") + 1, len(data), 7):
        path.write_bytes(data[:size])
        with matrix.appending(str(path)) as runs:
            runs.add("machine", 1.0)
        assert path.read_bytes() == data[: data.rindex(b"\n", 0, size) + 1] + b'["machine",1.0]\n'


def test_changed_input_or_options_outdate_only_their_own_runs():
    runs = matrix.load(str(SAMPLE))
    runs.use(Strategy("slow", "cvc5", ("--other",)))
    assert set(solved(runs)) == {("p1", "all", "quick")}
    runs.add("input", "p1", "all", "smtlib", "d2", 0, 0.01)
    assert not solved(runs)


def test_two_collections_cannot_share_a_file(tmp_path):
    path = str(tmp_path / "runs.jsonl")
    with (
        matrix.appending(path),
        pytest.raises(BadFile, match="another process"),
        matrix.appending(path),
    ):
        pass


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.read_bytes().replace(b'"version":1', b'"version":2'), "upgrade proofrace"),
        (SAMPLE.read_bytes().replace(b'["input"', b'["inpt"'), "damaged at line 6"),
        (b"fof(a,axiom,p).\n", "damaged at line 1"),
        (b'{"format":"other"}\n', "not a proofrace matrix"),
    ],
)
def test_a_bad_file_is_named_and_left_as_it_is(tmp_path, content, message):
    (path := tmp_path / "runs.jsonl").write_bytes(content)
    with pytest.raises(BadFile, match=message), matrix.appending(str(path)):
        pass
    assert path.read_bytes() == content


def test_a_cut_packed_file_is_damaged(tmp_path):
    (path := tmp_path / "runs.xz").write_bytes(lzma.compress(SAMPLE.read_bytes())[:-20])
    with pytest.raises(BadFile, match="damaged"):
        matrix.load(str(path))
