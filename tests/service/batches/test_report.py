import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from proofrace.portfolios.learning import matrix
from proofrace.portfolios.portfolio import DEFAULT, Portfolio
from proofrace.scheduler.records import Slice, Strategy
from proofrace.service.report.page import write_page
from proofrace.service.report.plots import Cactus, sheet, spans

SAMPLES = Path(__file__).with_name("samples")
NASTY = "<script>&'><img/src=//x>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_every_kind_of_input_and_users_text_stays_text(desk):
    strategy = Strategy(NASTY, "cvc5", ())
    leaf = {"problems": 3, "schedule": f"{NASTY} all 0.1 {NASTY} all 1"}
    tree = {"feature": NASTY, "threshold": 5, "below": leaf, "above": leaf}
    Portfolio({NASTY: strategy}, {"cvc5": tree}, "").save("portfolio")
    with matrix.appending("matrix") as runs:
        runs.use(strategy)
        runs.add("problem", "id", NASTY, "x.p", "", {})
        runs.add("input", "id", "all", "smtlib", "digest", 0, 0.01)
        runs.add("run", NASTY, "1", "digest", 0.2, "proof")
    for name, sample in [("bench", "bench.jsonl"), ("batch", "batch/results.jsonl")]:
        desk.write(name, re.sub(r"b\.p|sets", NASTY, (SAMPLES / sample).read_text()))
    for name, expected in [
        ("portfolio", "≤ 5"),
        ("matrix", "+1"),
        ("bench", "4.00x"),
        ("batch", "1 of 1"),
    ]:
        write_page([name], "page.html")
        page = Page(Path("page.html").read_text("utf-8"))
        assert any(NASTY in text for text in page.texts)
        assert any(expected in text for text in page.texts)
        assert "svg" in page.tags
        assert not page.tags & {"script", "img", "link"}
        assert not page.attributes & {"src", "href"}


def test_the_command_writes_a_page_or_just_the_plots(desk):
    desk.run("report", SAMPLES / "bench.jsonl", SAMPLES / "batch", DEFAULT, "--out", "a/r.html")
    assert {"Side by side ", "Batch ", "Portfolio "} <= set(
        Page(Path("a/r.html").read_text()).texts
    )
    desk.run("report", SAMPLES / "bench.jsonl", "--out", "r.svg")
    assert len(ElementTree.parse("r.svg").findall(".//{*}path")) == 2
    assert "must end in" in desk.run("report", DEFAULT, "--out", "results.jsonl", code=2)
    desk.write("notes", "hello")
    assert "holds no results" in desk.run("report", "notes", "--out", "r.html", code=2)
    desk.write("damaged", '{"format": "proofrace-bench-run", "version": 1}\n')
    assert "damaged" in desk.run("report", "damaged", "--out", "r.html", code=2)


@pytest.mark.parametrize("times", [[], [0], [1, 1], [0.0001, 5000], [0.5] * 50_000])
def test_curves_stay_within_the_plot(times):
    [path] = ElementTree.fromstring(sheet([Cactus("\0", {"a": times})])).findall(".//{*}path")
    assert all(0 <= float(number) <= 440 for number in re.findall(r"-?[\d.]+", path.get("d")))
    assert len(path.get("d")) < 5000


def test_an_extension_takes_only_its_extra_time():
    a, b = Strategy("a", "cvc5", ()), Strategy("b", "cvc5", ())
    schedule = [Slice(a, "all", 1), Slice(b, "all", 2), Slice(a, "all", 4), Slice(b, "all", 1)]
    assert [span[1:] for span in spans(schedule)] == [(0, 1), (1, 3), (3, 6)]


def test_results_nested_without_end_are_refused(desk):
    desk.write("bench.jsonl", '{"format": "proofrace-bench-run", "used": ' + "[" * 900_000 + "\n")
    assert "line 1 of" in desk.run("report", "bench.jsonl", "--out", "r.html", code=2)
