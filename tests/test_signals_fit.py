"""`fit` on raw recordings: what it chooses, what it claims, and what it refuses."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.data.windows import vectors_for
from evomatrix.fitting.listener import Listener
from evomatrix.model.boards import find_board
from evomatrix.targets.compare import check
from evomatrix.targets.stress import extreme_steps
from signal_support import dataset, hum, recordings
from support import blobs, cli, cli_json, refused, run_c, target, write_csv


def fit(data, **keywords):
    """The model, and all that `fit` said."""
    said = []
    return evomatrix.fit(data, listener=Listener(tell=said.append), **keywords), " ".join(said)


def unknown(model, data):
    return np.mean(evomatrix.predict(model, data).statuses == "unknown")


def folder_of(path, data):
    """A folder for each class and a file for each recording, with the time in milliseconds."""
    for number in np.unique(data.recordings):
        part = data.take(data.recordings == number)
        (path / part.labels[0]).mkdir(parents=True, exist_ok=True)
        lines = [f"{10 * i},{x:g},{y:g}" for i, (x, y) in enumerate(part.values)]
        (path / part.labels[0] / f"take{number}.csv").write_text("\n".join(["time_ms,x,y", *lines]))
    return path


@cache
def pitches():
    return evomatrix.fit(recordings(), window=32, hop=16)


def test_one_command_turns_recordings_into_a_model_for_an_uno(tmp_path):
    train = folder_of(tmp_path / "train", recordings(length=1200))
    test = folder_of(tmp_path / "test", recordings(each=1, seed=1))
    path = tmp_path / "m.evm"
    said = cli("fit", train, "--board", "uno", "-o", path).stderr
    assert "held-out recordings" in said and "Windows of" in said
    facts = cli_json("inspect", path)
    assert facts["rate"] == pytest.approx(100)
    assert [column["name"] for column in facts["columns"]] == ["x", "y"]
    assert cli_json("eval", path, test)["accuracy"] > 0.95
    rows = cli("predict", path, test).stdout.splitlines()
    assert len(rows) == 1 + 3 * (400 // facts["window"]["length"])
    cli("report", path, test, "-o", tmp_path / "m.html")
    cli("learn", path, test)

    target("atmega328p")
    (report,) = evomatrix.verify(evomatrix.load(path), test, board="uno")
    assert report.exact and report.steps > 1200
    assert report.ram <= 1150 and report.flash <= 10_000
    assert report.timings["feed"].mean < 16e6 / 100 / 10


@pytest.mark.parametrize("make", [evomatrix.fit, evomatrix.new])
@pytest.mark.parametrize("kind", ["evolutive", "perceptron"])
def test_with_no_budget_a_windowed_model_suits_an_uno(make, kind):
    data = recordings(length=1200)
    data = replace(data, values=np.tile(data.values, 2), columns=list("abcd"), units=[""] * 4)
    assert len(make(data, window=128, kind=kind).state) <= find_board("uno").state


@pytest.mark.parametrize(
    "asked", [{"features": ["band"], "window": 512}, {"options": {"rows": 200}, "window": 32}]
)
def test_with_no_budget_what_an_uno_cannot_hold_is_still_made(asked):
    model = evomatrix.fit(recordings(length=2100), **asked)
    assert len(model.state) > find_board("uno").state


def test_with_no_budget_many_classes_get_the_features_that_they_need():
    data = recordings(each=1, length=200, periods=tuple(range(3, 43)))
    assert evomatrix.new(data, window=64).front.window.inputs >= 12


def test_a_users_program_gets_the_answers_of_the_pc(tmp_path):
    data = recordings(each=1, length=100, seed=2)
    samples = ",".join(f"{{{x:.0f},{y:.0f}}}" for x, y in data.values)
    program = f"""
        #include <stdio.h>
        #include "hum.h"
        static const hum_input_t samples[][HUM_CHANNELS] = {{{samples}}};
        int main(void) {{
            static hum_t model;
            hum_init(&model);
            for (int i = 0; i < 300; i++) {{
                if (i % 100 == 0) hum_end(&model);
                if (hum_feed(&model, samples[i]))
                    printf("%ld\\n", (long)hum_predict(&model, model.window.features).distance);
            }}
            return 0;
        }}"""
    found = run_c(tmp_path, program, hum=pitches()).split()
    assert list(map(int, found)) == evomatrix.predict(pitches(), data).distances.tolist()


def test_only_the_chosen_measures_reach_the_c(tmp_path):
    model = evomatrix.fit(recordings(), window=32, features=["crossings"])
    evomatrix.export(model, tmp_path, name="hum")
    source = (tmp_path / "hum.c").read_text()
    assert "evm_ratio" in source
    assert not re.search("evm_(transform|resonate|square_root|draw_trace|capture|mix)", source)


def test_the_window_is_in_the_file_and_the_fingerprint(tmp_path):
    model = pitches()
    evomatrix.save(model, tmp_path / "m.evm")
    assert evomatrix.load(tmp_path / "m.evm").front == model.front
    other = model.copy()
    other.front = replace(model.front, window=replace(model.front.window, hop=17))
    assert other.fingerprint != model.fingerprint
    other.front = replace(model.front, window=replace(model.front.window, least=64))
    evomatrix.save(other, tmp_path / "m.evm")
    with pytest.raises(EvomatrixError, match="damaged"):
        evomatrix.load(tmp_path / "m.evm")


def test_overlapping_windows_do_not_flatter_the_score():
    # Each recording has its own pitch, and the labels have nothing to do with it.
    rng = np.random.default_rng(0)
    parts = [hum(rng, rng.uniform(4, 30), 300, rng.uniform(50, 400)) for _ in range(30)]
    data = dataset(parts, ["a", "b"] * 15)
    model, said = fit(data, window=64, hop=8)
    assert evomatrix.evaluate(model, data).accuracy > 0.9
    assert float(re.search(r"([\d.]+)% right", said)[1]) < 75


def test_a_detector_gets_its_false_alarms_and_shows_faults_it_never_saw():
    rng = np.random.default_rng(0)
    normal = dataset([hum(rng, 9, 40_000)], rate=200.0)
    model, said = fit(normal, window=64, board="uno", options={"false_alarms": 0.05})
    assert model.labels == ["normal"] and "false alarms" in said
    assert 0.015 < unknown(model, dataset([hum(rng, 9, 128_000)])) <= 0.06
    rattle = hum(rng, 9, 6400) + np.rint(40 * np.sin(np.arange(6400) / 5))[:, None]
    faults = [hum(rng, 9, 6400, loudness=140), hum(rng, 7, 6400), hum(rng, 9, 6400) + 40, rattle]
    assert min(unknown(model, dataset([fault])) for fault in faults) > 0.9


def test_a_log_too_short_for_windows_says_so():
    model, said = fit(dataset([hum(np.random.default_rng(0), 9, 300)], rate=100.0))
    assert model.front.window is None and "fewer than 20 windows" in said


def machine(rng, count, rattle=0.0):
    """Two speeds, so far apart that their noise is about one cell."""
    t = np.arange(4000) / 100
    parts = [
        np.c_[size * np.sin(turn), size / 2 * np.cos(turn), 9.8 + rattle * np.sin(195 * t)]
        + rng.normal(0, 0.1, (len(t), 3))
        for pitch, size in ((4, 1), (9, 2))
        for turn in 2 * np.pi * pitch * t + rng.uniform(0, 6, (count, 1))
    ]
    return dataset(parts, ["low"] * count + ["high"] * count, 100.0)


@pytest.mark.parametrize("seed", range(3))
def test_the_false_alarms_hold_where_the_noise_is_about_a_cell(seed):
    rng = np.random.default_rng(seed)
    model = evomatrix.fit(machine(rng, 4), window=128, board="uno", options={"false_alarms": 0.05})
    assert unknown(model, machine(rng, 30)) <= 0.05


def test_a_detector_of_two_speeds_does_not_follow_a_creeping_fault(tmp_path):
    rng = np.random.default_rng(0)
    model = evomatrix.fit(machine(rng, 4), window=128, board="uno")
    before = model.view.cells.copy()
    for rattle in np.linspace(0, 0.6, 30):
        evomatrix.observe(model, machine(rng, 2, rattle))
    assert (model.view.cells == before).all(axis=1).mean() > 0.7  # a few make way for the fault
    said = evomatrix.predict(model, machine(rng, 2, 0.6))
    assert not (np.isin(said.labels, ["low", "high"]) & (said.statuses == "known")).any()


def test_rows_drift_unless_the_model_is_a_detector():
    values, labels = blobs(rows=60)

    def drift(labels, **options):
        return evomatrix.fit(values, labels, options=options).params["drift_rate"]

    assert (drift(labels), drift(None), drift(labels, false_alarms=0.05)) == (1, 0, 0)
    assert drift(labels, false_alarms=0.05, drift=3) == 3


def test_untaught_learning_says_what_was_strange(tmp_path):
    cli("fit", folder_of(tmp_path / "n", recordings()), "--window", 32, "-o", tmp_path / "m.evm")
    fault = dataset([hum(np.random.default_rng(0), 14, 2000, loudness=300)], ["fault"])
    said = cli("learn", tmp_path / "m.evm", folder_of(tmp_path / "d", fault), "--untaught").stderr
    assert "100.0% fitted no earlier class, and these formed: unnamed-" in said


def test_files_of_different_rates_are_not_pooled(tmp_path):
    folder, path = folder_of(tmp_path / "data", recordings()), tmp_path / "m.evm"
    cli("fit", folder, "--window", 32, "-o", path)
    slow = [f"{20 * i},{x:g},{y:g}" for i, (x, y) in enumerate(recordings().values[:400])]
    (folder / "p5" / "take99.csv").write_text("\n".join(["time_ms,x,y", *slow]))
    for command in (["fit", folder, "-o", path], ["eval", path, folder], ["learn", path, folder]):
        assert "take99.csv has 50 samples a second" in cli(*command, status=2).stderr
    cli("eval", path, folder, "--rate", 100)
    cli("fit", folder, "--form", "table", "-o", path)


def stroke(rng, kind, length):
    """A push along x and back. The kinds differ only in the order of what happens."""
    x = 300 * np.sin(2 * np.pi * np.arange(length) / length) * {"left": 1, "right": -1}[kind]
    return np.rint(500 + np.c_[x, 0 * x] + rng.normal(0, 8, (length, 2)))


def test_gestures_of_any_length_are_taken_whole():
    rng = np.random.default_rng(0)
    kinds = ["left", "right"] * 30
    train, test = (
        dataset([stroke(rng, kind, rng.integers(40, 160)) for kind in kinds], kinds, 100.0)
        for _ in range(2)
    )
    score = evomatrix.evaluate(evomatrix.fit(train), test)
    assert score.rows == 60 and score.accuracy > 0.95


def test_a_trigger_finds_the_gestures_in_a_long_log():
    rng = np.random.default_rng(0)

    def log(kind, count):
        rest = np.rint(rng.normal(500, 8, (120, 2)))
        strokes = [stroke(rng, kind, rng.integers(40, 90)) for _ in range(count)]
        return np.concatenate([part for one in strokes for part in (rest, one)] + [rest])

    kinds = ["left", "right"]
    model = evomatrix.fit(dataset([log(kind, 20) for kind in kinds], kinds, 100.0), trigger=60)
    found = evomatrix.predict(model, dataset([np.concatenate([log("right", 3), log("left", 2)])]))
    assert found.labels.tolist() == ["right"] * 3 + ["left"] * 2


def spectra(rng, counts, each):
    channels = np.arange(512)
    peaks = {"a": 60, "b": 200, "c": 330}
    shapes = [
        np.exp(-channels / 150) + np.exp(-(((channels - at) / 9) ** 2)) for at in peaks.values()
    ]
    rows = [rng.poisson(counts * shape / shape.sum()) for shape in shapes * each]
    return np.array(rows), list(peaks) * each


def test_spectra_are_recognised_at_another_exposure(tmp_path):
    rng = np.random.default_rng(0)
    train = write_csv(tmp_path / "train.csv", *spectra(rng, 5000, 15))
    model = evomatrix.fit(train, board="uno")
    assert model.front.window.rows
    assert evomatrix.evaluate(model, *spectra(rng, 5_000_000, 5)).accuracy == 1
    assert check(model, extreme_steps(model, 1), target("sanitized"), extremes=0).exact


def test_a_row_may_be_a_whole_window(tmp_path):
    rng = np.random.default_rng(0)
    periods = [5, 9, 23] * 15
    rows = [[hum(rng, period, 256)[:, 0] for period in periods] for _ in range(2)]
    model = evomatrix.fit(write_csv(tmp_path / "train.csv", rows[0], periods), board="uno")
    assert evomatrix.evaluate(model, rows[1], periods).accuracy == 1


def test_a_table_stays_a_table_even_when_it_is_sorted(tmp_path):
    values, labels = blobs(rows=1500, noise=250)
    order = np.argsort(labels)
    path = write_csv(tmp_path / "sorted.csv", values[order], labels[order])
    assert evomatrix.fit(path).front.window is None
    assert evomatrix.fit(recordings(rate=100.0), form="table").front.window is None


def stamped(path, values, labels):
    lines = [f"{10 * i},{x:g},{y:g},{labels[i]}" for i, (x, y) in enumerate(values)]
    path.write_text("\n".join(["time_ms,x,y,label", *lines]))
    return path


def test_a_time_column_does_not_make_a_sorted_table_a_signal(tmp_path):
    noise, labels = np.random.default_rng(0).normal(0, 1, (3000, 2)), np.repeat([1, 2, 3], 1000)
    table = stamped(tmp_path / "table.csv", noise + labels[:, None], labels)
    assert evomatrix.fit(table).front.window is None
    hiss = stamped(tmp_path / "hiss.csv", noise * labels[:, None], labels)
    assert evomatrix.fit(hiss).front.window


def test_an_empty_learner_with_a_window_learns_on_its_own():
    data = recordings(length=1200)
    model = evomatrix.new(replace(data, labels=None), window=64, board="uno")
    assert model.labels == []
    evomatrix.learn(model, data)
    assert evomatrix.evaluate(model, recordings(seed=1)).accuracy > 0.95


def test_new_sees_recordings_for_what_they_are(tmp_path):
    assert evomatrix.new(folder_of(tmp_path / "takes", recordings())).front.window
    assert not evomatrix.new(tmp_path / "takes", form="table").front.window


def test_eval_scores_a_detector_on_classes_that_it_lacks():
    values, labels = blobs(noise=20)
    normal = labels != labels[0]
    score = evomatrix.evaluate(evomatrix.fit(values[normal], labels[normal]), values, labels)
    assert score.caught == 1
    assert score.false_alarms < 0.1


@pytest.mark.parametrize(
    "keywords", [{"frozen": True}, {"ram": 260}, {"kind": "accumulator", "ram": 900}]
)
def test_budgets_and_kinds(keywords):
    model = evomatrix.fit(recordings(), window=32, **keywords)
    assert len(model.state) <= keywords.get("ram", 2000)
    assert model.frozen == keywords.get("frozen", False)
    assert evomatrix.evaluate(model, recordings(seed=1)).accuracy > 0.9


def test_a_flash_budget_holds_for_the_compiled_window_too():
    model = evomatrix.fit(recordings(), window=32, board="uno", flash=6000)
    assert check(model, extreme_steps(model, 1), target("atmega328p"), extremes=0).flash <= 6000
    assert evomatrix.evaluate(model, recordings(seed=1)).accuracy > 0.9


def test_a_window_never_spans_two_recordings():
    vectors = vectors_for(pitches().front, recordings(each=1, length=47))
    assert vectors.labels.tolist() == ["p5", "p9", "p23"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--window", 1], "4 to 4096"),
        (["--window", 500], "longest recording has 400"),
        (["--window", 32, "--ram", 20], "raise --ram"),
        (["--form", "table", "--hop", 5], "does not apply"),
        (["--trigger", 5000], "lower --trigger"),
        (["--features", "colour"], "no feature 'colour'"),
        (["--form", "spectra"], "these rows have 2"),
    ],
)
def test_mistakes_are_named(tmp_path, options, cause):
    folder = folder_of(tmp_path / "data", recordings())
    assert cause in cli("fit", folder, *options, "-o", tmp_path / "m.evm", status=2).stderr
    assert not (tmp_path / "m.evm").exists()


def test_a_window_needs_recordings_for_its_scales(tmp_path):
    assert "--like" in refused("new", "--range", "0:9", "--window", 32, "-o", tmp_path / "m.evm")
