"""The HTML report: it reads true, finds real faults, and keeps users' text as text."""

import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import evomatrix
from evomatrix.data.read import as_dataset
from evomatrix.model.kinds import KINDS
from evomatrix.model.trials import Trial
from evomatrix.reporting import curve, inputs
from evomatrix.reporting.study import Study
from evomatrix.targets.avr import AvrTarget
from signal_support import recordings
from specimens import data_for, first_specimen, specimen
from support import blobs, cli, cli_json, digits, refused, target, write_csv


class Page(HTMLParser):
    """A report's tags, its text, its tables' lines, and the text in each picture."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.lines, self.text, self.in_cell = set(), [], [], "", False
        self.feed(path.read_text("utf-8"))
        self.lines = [[cell.strip() for cell in line] for line in self.lines]
        drawings = [base64.b64decode(link.split(",")[1]) for link in self.links if link[0] != "#"]
        self.pictures = [
            [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]
            for svg in drawings
        ]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.lines.append([])
        if tag in ("td", "th"):
            self.lines[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")

    def handle_data(self, text):
        self.text += text
        if self.in_cell:
            self.lines[-1][-1] += text

    def line(self, start):
        return next(line for line in self.lines if line[0] == start)


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Reports as on a machine without the AVR tools, which is also the quickest way."""
    monkeypatch.setattr(AvrTarget, "missing", lambda _: "apt install gcc-avr")

    def make(model, *data, **options):
        findings = evomatrix.report(model, tmp_path / "page.html", *data, **options)
        page = Page(tmp_path / "page.html")
        page.findings = " ".join(findings)
        return page

    return make


VARIANTS = ["evolutive-empty", "evolutive-frozen", "evolutive-behind", "window-fft"]


@pytest.mark.parametrize("name", [*KINDS, *VARIANTS])
def test_every_kind_has_a_report_and_is_left_alone(report, name):
    model = first_specimen(name)
    before = model.buffer.copy()
    data = [data_for(model)]
    for page in (report(model), report(model, *data)):
        assert "were not measured" in page.text and "apt install gcc-avr" in page.text
        assert page.line("state")[1] == f"{len(model.state):,}"
        assert page.text.count("no rows") == (name == "evolutive-empty")
        assert not (model.kind.untaught and "labelled data" in page.text)
        assert all(page.text.count(remark) == 1 for remark in model.remarks)
        assert all(link.startswith(("#", "data:image/svg+xml;")) for link in page.links)
    assert page.pictures
    assert np.array_equal(model.buffer, before)


def test_the_figures_are_those_of_eval_and_pixels_are_recognised(report):
    images, labels, unseen, truth = digits()
    model = evomatrix.new(images, labels)
    model.learn(images, labels)
    page, score = report(model, unseen, truth), evomatrix.evaluate(model, unseen, truth)
    assert f"{score.accuracy:.1%}accuracy" in page.text
    counts = [[int(cell or 0) for cell in page.line(name)[1:11]] for name in score.labels]
    assert counts == score.confusion
    assert "8 by 8" in page.text
    shuffled = images[:, np.random.default_rng(0).permutation(64)]
    assert "8 by 8" not in report(evomatrix.fit(shuffled, labels, kind="accumulator")).text


def test_the_command_measures_the_compiled_code(tmp_path):
    target("atmega328p")
    model, data = tmp_path / "m.evm", write_csv(tmp_path / "d.csv", *blobs())
    cli("fit", data, "--ram", 200, "-o", model)
    assert cli_json("report", model, data, "--board", "uno")["findings"] == []
    page = Page(tmp_path / "m.html")
    (verified,) = cli_json("verify", model, data, "--board", "uno")["targets"]
    assert page.line("flash")[1] == f"{verified['flash']:,}"
    cycles = int(page.line("predict")[1].replace(",", ""))
    assert cycles == pytest.approx(verified["timings"]["predict"]["mean"], rel=0.2)

    cli("new", "--like", data, "--ram", 3000, "-o", model)
    assert "of what the Arduino Uno has" in cli("report", model, "--board", "uno").stdout
    assert "ending .html" in refused("report", model, "-o", data)
    assert "do not fill" in refused("report", model, "--shape", "5x7")


def test_density_is_objects_over_distinguishable_cells(report):
    grades, heights = np.arange(44) % 11, 150 + np.arange(44) % 20
    pupils = np.column_stack([grades, heights])
    page = report(evomatrix.fit(pupils, ["pupil"] * 44), pupils)
    assert page.line("all") == ["all", "44", "220", "0.2"]


def test_it_names_the_classes_that_collide(report):
    values, labels = blobs(rows=600)
    labels = np.where((labels == "c2") & (np.arange(600) % 2 == 0), "twin", labels)
    page = report(evomatrix.fit(values, labels, ram=200), values, labels)
    assert "“c2” and “twin” collide" in page.findings
    assert "c0" not in page.findings and "c1" not in page.findings
    apart = next(line for line in page.lines if line[:2] == ["c0", "c1"])
    assert apart[2:4] == ["0", "0%"] and "unknown" in apart[5]


def test_it_finds_rules_that_an_expert_cannot_tell_apart(report, tmp_path):
    (tmp_path / "rules.csv").write_text("diagnosis,a,b,c\nflu,4,3,\ncold,3,4,\nsprain,,,1\n")
    page = report(evomatrix.new(kind="expert", table=tmp_path / "rules.csv"))
    assert "“flu” and “cold” collide" in page.findings and "sprain" not in page.findings
    assert page.line("flu")[:3] == ["flu", "cold", "0.96"]


def test_it_finds_wrong_units_new_classes_and_hopeless_labels(report):
    values, labels = blobs()
    model = evomatrix.fit(values, labels, ram=200)
    assert "values of “x2” are outside" in report(model, values * [1, 1, 50, 1], labels).findings
    renamed = np.where(labels == "c1", "novel", labels)
    assert "has no class “novel”" in report(model, values, renamed).findings
    twice = report(model, np.vstack([values, values]), [*labels, *renamed])
    assert "above 83.3%" in twice.findings


def test_its_advice_suits_the_model(report):
    values, labels = blobs(inputs=5)
    assert "0% of the time" not in report(specimen("feature-map"), values, labels).findings
    frozen = evomatrix.fit(values, labels, ram=200).copy(frozen=True)
    assert "Make it again with examples" in report(frozen, values + 300, labels).findings


def test_a_detector_is_judged_by_what_it_catches(report):
    values, labels = blobs()
    normal = labels == "c0"
    page = report(evomatrix.fit(values[normal], labels[normal], ram=200), values, labels)
    assert "100%accuracy" in page.text and "100%of new classes caught" in page.text
    assert page.line("c1") == ["c1", "", "new", "100%"]
    assert "outside the scales" not in page.findings


def test_the_curve_starts_from_nothing_and_tests_on_whole_recordings():
    data, model = as_dataset(*blobs(noise=5)), evomatrix.fit(*blobs(), ram=200)
    accuracies = curve.learning_curve(model, data, np.arange(99), np.arange(99, 300), [1, 99])
    assert accuracies == pytest.approx([1 / 3, 1], abs=0.06)
    signal = recordings(each=4)
    held = curve.held_out(signal, signal.labels, np.random.default_rng(0))
    assert held.mean() == 0.25
    assert not set(signal.recordings[held]) & set(signal.recordings[~held])


def test_a_kind_without_rows_is_mapped_round_the_class_means(report):
    model = first_specimen("routed")
    lows, highs = np.array([column.range for column in model.front.columns]).T
    values = np.random.default_rng(0).uniform(lows, highs, (300, len(lows))).round()
    study = Study(model, as_dataset(values, model.predict(values).labels))
    assert study.probe(study.cells).labels.tolist() == study.said.labels.tolist()
    assert "Rings are class means" in report(model, study.data).text


def test_the_map_asks_the_emulator_at_the_rows_own_places():
    study = Study(specimen("evolutive-decimal"))
    said = study.probe(study.rows.cells)
    assert said.labels.tolist() == study.rows.names.tolist()
    assert said.distances.max() <= len(study.inputs)


def test_an_input_parts_classes_by_its_share_of_variance():
    cells = np.array([[0, 0, 0], [0, 9, 2], [9, 0, 2], [9, 9, 4]])
    assert inputs.explained(cells, np.array([0, 0, 1, 1])) == pytest.approx([1, 0, 0.5])


def test_users_text_stays_text(report):
    names = ["<script>x</script>", r"$\frac{$ & $x$", '"><img src=x>', "_caído 猫", "a\x01b"]
    values, labels = blobs(classes=5)
    labels = [names[int(label[1])] for label in labels]
    model = evomatrix.fit(values, labels, ram=300)
    model.set_treatment(names[0], "<iframe>{{ 7*7 }}")
    model.trials = [Trial("<u>", 0.9, 800, 2000, True, True), Trial("b", 0.8, 50, 90, False, False)]
    page = report(model, values, labels, title="<marquee>")
    assert not page.tags & {"script", "iframe", "marquee", "u"}
    assert all(text in page.text for text in [*names, "<iframe>{{ 7*7 }}", "<marquee>"])
    assert set(names[:4]) <= set(page.pictures[0])
    assert page.line("<u> (chosen)")[1:] == ["90.0%", "800", "2,000"]
    assert page.line("b")[2:] == ["~50", "~90"]


@pytest.mark.parametrize(("inputs", "classes"), [(1, 1), (1, 3), (300, 300)])
def test_few_and_many(report, tmp_path, inputs, classes):
    values, labels = blobs(rows=600, inputs=inputs, classes=classes, noise=3)
    model = evomatrix.fit(values, labels, kind="accumulator")
    assert re.search(r"100%\s*accuracy", report(model, values, labels).text)
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
