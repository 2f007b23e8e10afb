"""A model file that opens, however false, gets a result or one sentence from every command."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import evomatrix
from evomatrix.model.file import encode
from evomatrix.model.lineage import Generation, Lineage, Point
from evomatrix.model.trials import Trial
from evomatrix.reporting import plane, recall
from evomatrix.targets.avr import AvrTarget
from fuzzing import EFFORT, examples, forged, hostile_params, hostile_states, opened, rng_for
from fuzzing_files import RANDOM, spoil_tree, succeeds
from specimens import SPECIMENS, data_for, specimen

pytestmark = pytest.mark.usefixtures("in_scratch")


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    """They compile nothing and ask little. Only long runs render what they have drawn."""
    monkeypatch.setattr(AvrTarget, "missing", lambda _: "apt install gcc-avr")
    monkeypatch.setattr(plane, "MAX_PROBES", 1)
    monkeypatch.setattr(recall, "CUES", 10)
    if EFFORT < 10:
        monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)


@cache
def csv_for(name):
    model = specimen(name)
    data = data_for(model)
    if model.front.coding:
        return "\n".join(data.strings[:20])
    header = [column.name for column in model.front.sensors.columns]
    rows = np.vstack([[*header, "label"], np.column_stack([data.values, data.labels])])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def assert_commands_cope(name, content):
    """Returns the commands that gave a result. Whatever model they write must open."""
    Path("m.evm").write_bytes(content)
    Path("true.evm").write_bytes(encode(specimen(name)))
    Path("d.csv").write_text(csv_for(name), "utf-8")
    shutil.rmtree("c", ignore_errors=True)
    model = evomatrix.load("m.evm")
    label, symptom = next(filter(None, model.labels), "none"), model.front.columns[0].name
    done = set()
    for command, *further in [
        ["inspect"],
        ["classes"],
        ["classes", "--rename", label, "other name", "-o", "out.evm"],
        ["classes", "--forget", label, "-o", "out.evm"],
        ["export", "-o", "c"],
        ["report"],
        ["report", "d.csv"],
        ["merge", "m.evm", "-o", "out.evm"],
        ["merge", "true.evm", "-o", "out.evm"],
        ["ask", symptom, "-o", "out.evm"],
        ["predict", "d.csv"],
        ["eval", "d.csv"],
        ["learn", "d.csv", "-o", "out.evm"],
        ["learn", "d.csv", "--untaught", "-o", "out.evm"],
    ]:
        if succeeds(command, "m.evm", *further):
            done.add(command)
        if Path("out.evm").exists():
            assert opened(Path("out.evm").read_bytes()), f"{command} wrote an unsound model"
            Path("out.evm").unlink()
    return done


def test_a_true_model_gets_a_result_from_each():
    done = assert_commands_cope("expert", encode(specimen("expert")))
    assert " ".join(sorted(done)) == "ask classes eval export inspect learn merge predict report"


@pytest.mark.parametrize("name", SPECIMENS)
def test_hostile_states_and_parameters(name):
    rng = rng_for(f"commands {name}")
    models = hostile_states(specimen(name), rng, EFFORT) + hostile_params(name, 1)[:EFFORT]
    for model in rng.sample(models, min(EFFORT, len(models))):
        assert_commands_cope(name, encode(model))


def falsified(rng, content, parts):
    """Most changes to a header are refused, so several are tried, and those that open are kept."""

    def spoil(header):
        part = rng.choice(parts)
        spoil_tree(rng, branch := {part: header.pop(part, None)})
        header.update(branch)

    for _ in range(40):
        changed = forged(content, spoil)
        content = changed if opened(changed) else content
    return content


@examples(10)
@given(name=st.sampled_from(SPECIMENS), rng=RANDOM)
def test_false_headers(name, rng):
    parts = ["front"] * 6 + ["names", "treatments", "output_names", "label_column", "frozen"]
    assert_commands_cope(name, falsified(rng, encode(specimen(name)), parts))


@examples(10)
@given(rng=RANDOM)
def test_false_trials_and_lineages(rng):
    model = specimen("sparse")
    model.trials = [Trial("a", 0.9, 800.0, 2000, True, True), Trial("b", 0.8, 5.0, 9, False, False)]
    history = [Generation(number, 8 * number, 0.9, 0.8, 500) for number in (1, 2)]
    front = [Point(0.9, 0.85, 500 * size, 900, size, 7, size == 1) for size in (1, 2)]
    model.lineage = Lineage("direct", 12, "accuracy", history, front, [True])
    content = falsified(rng, encode(model), ["trials", "lineage"])
    Path("m.evm").write_bytes(content)
    assert succeeds("inspect", "m.evm") and succeeds("report", "m.evm")
