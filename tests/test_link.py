"""The link's operations against the real firmware, built for the host, in simulated time."""

import contextlib
import itertools
import re
import time

import numpy as np
import pytest
from sklearn.datasets import load_iris

import evomatrix
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.link import states
from evomatrix.link.errors import LinkLost, Mismatch, NoAnswer, WrongFirmware
from evomatrix.link.lockstep import linked_state
from fuzzing import EFFORT, rng_for, spoil
from link_support import (
    Tap,
    after_bytes,
    host_board,
    learned,
    learner,
    line_to,
    noisy,
    pull_the_cable,
    sketch,
)
from signal_support import recordings
from specimens import SPECIMENS, specimen


@pytest.fixture(scope="module")
def flashed():
    model, values, labels = learner()
    with host_board(model) as board:
        yield board, model, values, labels


@pytest.fixture
def bench(flashed):
    """A board that has just been flashed, its model, and lessons for it."""
    board, model, values, labels = flashed
    board.reset()
    board.storage.unlink(missing_ok=True)
    return board, model.copy(), values, labels


def test_a_taught_board_equals_the_emulator_after_a_power_cut(bench):
    board, model, values, labels = bench
    expected, before = learned(model, values, labels), model.state
    assert evomatrix.teach(model, values, labels, port=line_to(board)).state == expected.state
    board.cut_power()
    pulled = evomatrix.pull(model, port=line_to(board))
    assert (pulled.state, pulled.labels) == (expected.state, expected.labels)
    assert model.state == before


def test_ten_thousand_lessons_survive_a_noisy_line(bench):
    board, model, values, labels = bench
    rows = np.random.default_rng(0).integers(len(values), size=10_000)
    expected = learned(model, values[rows], labels[rows])
    with evomatrix.connect(noisy(line_to(board), 0.01)) as device:
        evomatrix.teach(model, values[rows], labels[rows], port=device)
        assert device.channel.retries > 3000
    assert evomatrix.pull(model, port=line_to(board)).state == expected.state


def test_a_lesson_whose_reply_is_lost_is_learned_once(bench):
    board, model, values, labels = bench
    expected, reads = learned(model, values, labels), itertools.count()
    line = Tap(line_to(board), received=lambda content: content * (next(reads) % 40 < 25))
    evomatrix.teach(model, values, labels, port=line)
    assert evomatrix.pull(model, port=line_to(board)).state == expected.state


def test_teaching_goes_on_from_what_the_board_holds(bench):
    board, model, values, labels = bench
    other_copy = learned(model, values[-1:], labels[-1:])
    expected = learned(learned(model, values[:99], labels[:99]), values[99:], labels[99:])
    evomatrix.teach(model, values[:99], labels[:99], port=line_to(board))
    with pytest.warns(EvomatrixWarning, match="different things"):
        known = evomatrix.teach(other_copy, values[99:], labels[99:], port=line_to(board))
    assert (known.state, known.labels) == (expected.state, expected.labels)


def test_what_learn_refuses_never_reaches_the_board(bench):
    board, model, values, _ = bench
    with pytest.raises(EvomatrixError, match="holds at most"):
        evomatrix.teach(model, values, np.arange(len(values)), port=line_to(board))
    with pytest.raises(EvomatrixError, match="far outside"):
        evomatrix.teach(model, values * 30, ["wrong unit"] * len(values), port=line_to(board))
    assert evomatrix.pull(model, port=line_to(board)).state == model.state
    assert not model.names


def test_teach_warns_as_learn_does_of_an_order_that_spoils_a_net():
    values, labels = (part[::2] for part in load_iris(return_X_y=True))
    model = evomatrix.new(values, labels, kind="adaline")
    with host_board(model, sanitized=False) as board, pytest.warns(match="shuffle the rows"):
        evomatrix.teach(model, values, labels, port=line_to(board))


def test_a_label_on_a_line_takes_the_models_spelling(bench):
    board, model, values, _ = bench
    name = "cafe\u0301"
    model.add_classes([name])
    classes, row = model.labels, ",".join(map(str, values[0]))
    header = ",".join([*(column.name for column in model.front.columns), "label"])
    for lines, label in (([header, f"{row},{name}"], None), ([row], "café")):
        assert evomatrix.teach(model, iter(lines), label, port=line_to(board)).labels == classes


def test_lines_are_taught_as_they_come_and_saved_if_they_go_bad(bench):
    board, model, values, _ = bench
    expected = learned(model, values, ["a"] * len(values))

    def lines():
        yield "boot\n"
        yield from (",".join(map(str, row)) + "\n" for row in values)
        raise EvomatrixError("The source failed.")

    with pytest.raises(EvomatrixError, match="has no label"):
        evomatrix.teach(model, iter(["1," * 16]), port=line_to(board))
    with pytest.raises(EvomatrixError, match="source failed"), pytest.warns(match="line 1"):
        evomatrix.teach(model, lines(), "a", port=line_to(board))
    assert evomatrix.pull(model, port=line_to(board)).state == expected.state


@pytest.mark.filterwarnings("ignore:The board no longer knows")
def test_push_backs_up_and_the_backup_can_be_pushed_back(bench):
    board, model, values, labels = bench
    old = evomatrix.teach(model, values, labels, port=line_to(board))
    new = learned(model, values[:40], ["other"] * 40)
    raw = states.back_up(port=line_to(board))
    backup = evomatrix.load(evomatrix.push(new, port=noisy(line_to(board), 0.01)))
    assert (backup.state, backup.labels) == (old.state, old.labels)
    assert evomatrix.pull(model, port=line_to(board)).state == new.state
    evomatrix.push(model, port=line_to(board), state=raw["model"])
    assert evomatrix.pull(model, port=line_to(board)).state == old.state
    with pytest.raises(EvomatrixError, match="backup of this model"):
        evomatrix.push(learner(inputs=3)[0], port=line_to(board), state=raw["model"])


def test_a_push_of_a_kind_without_classes_names_the_units_that_are_lost():
    model, values, _ = learner(inputs=2, rows=20, kind="gar")
    with host_board(model, sanitized=False) as board:
        evomatrix.teach(model, values, port=line_to(board))
        with pytest.warns(match=r"no longer knows 'unit-0'.* has not learned\.$"):
            evomatrix.push(model, port=line_to(board))


def test_a_push_that_is_cut_anywhere_leaves_the_old_state_or_the_new(bench):
    board, model, values, labels = bench
    old, new = learned(model, values, labels), learned(model, values[:40], ["other"] * 40)
    found = set()
    for count in range(150, 1400, 110):
        evomatrix.push(old, port=line_to(board))
        line = line_to(board)
        with contextlib.suppress(LinkLost):
            evomatrix.push(new, port=after_bytes(line, count, pull_the_cable))
        board.exchange(b"", 1.5)
        found.add(evomatrix.pull(model, port=line).state)  # the board has kept running
    assert found == {old.state, new.state}


def test_a_stalled_pc_only_delays_lessons_and_pushes(bench):
    board, model, values, labels = bench

    def stalling(count):
        line = line_to(board)
        return after_bytes(line, count, lambda: line.read(0.01) + line.read(0.01) + line.read(1.5))

    expected = learned(model, values, labels)
    assert evomatrix.teach(model, values, labels, port=stalling(2000)).state == expected.state
    evomatrix.push(model, port=stalling(700))
    assert evomatrix.pull(model, port=line_to(board)).state == model.state


def test_faults_are_named_within_seconds(bench):
    board, model, values, labels = bench
    with pytest.raises(WrongFirmware, match=f"runs model .fingerprint {model.fingerprint:08x}"):
        evomatrix.pull(learner(inputs=3)[0], port=line_to(board))
    for heard, message in ((b"", "is silent"), (b"512,498\r\n", "sends bytes but no frames")):
        line = Tap(line_to(board), received=lambda _, heard=heard: heard)
        with pytest.raises(NoAnswer, match=message):
            evomatrix.pull(model, port=line)
        assert line.now() < 6
    with pytest.raises(LinkLost, match=r"restarted.* confirmed 64 rows"):
        evomatrix.teach(model, values, labels, port=after_bytes(line_to(board), 5000, board.reset))
    line = Tap(line_to(board), received=lambda content: content * (line.now() < 0.5))
    with pytest.raises(LinkLost, match="stopped answering"):
        evomatrix.teach(model, values, labels, port=line)
    assert line.now() < 6


@pytest.mark.parametrize("spoilt", ["results", "states"])
def test_a_board_that_differs_from_the_emulator_is_caught(bench, monkeypatch, spoilt):
    board, model, values, labels = bench
    honest = type(model).run

    def run(self, steps):
        trace = honest(self, steps)
        if len(steps) > 50 and spoilt == "results":
            trace.results[7, 2] += 1
        elif len(steps) > 50:
            self.view.cells[0, 3] ^= 1
        return trace

    monkeypatch.setattr(type(model), "run", run)
    message = "step 8 .*distance" if spoilt == "results" else r"memory.cells\[0\]\[3\]"
    assert re.search(message, evomatrix.verify_board(model, port=line_to(board)).mismatch)
    with pytest.raises(Mismatch):
        evomatrix.teach(model, values, labels, port=line_to(board))


def spoilt_states(model, rng, count):
    """States one spoiling away from a sound one, each with the PC's verdict on it."""
    model = model.copy()
    for _ in range(count if linked_state(model) else 0):
        before = model.buffer.copy()
        spoil(model, rng)
        model.buffer[: model.layout.state_start] = before[: model.layout.state_start]
        yield linked_state(model), model.is_sound()
        if not model.is_sound() or rng.random() < 0.2:
            model.buffer[:] = before


@pytest.mark.parametrize("name", SPECIMENS)
def test_every_kind_verifies_over_the_link_and_keeps_only_sound_states(name):
    model = specimen(name)
    with host_board(model, sanitized=False) as board, evomatrix.connect(line_to(board)) as device:
        report = evomatrix.verify_board(model, port=device)
        assert (report.mismatch, report.steps >= 400) == (None, True)
        memory = slice(model.layout.memory.size)
        assert (evomatrix.pull(model, port=device).buffer[memory] == model.buffer[memory]).all()
        saved = slice(0) if model.frozen else memory
        for state, sound in spoilt_states(model, rng_for(name), 40 * EFFORT):
            before = device.hold_and_read()
            assert device.begin_trial()
            assert device.replace(state) == sound
            assert device.hold_and_read()[saved] == (state if sound else before)[saved]


def test_recordings_reach_a_windowed_model_whole_or_line_by_line():
    model, data = specimen("window-spectrum"), recordings(seed=1)
    expected = learned(model, data, None)

    def lines():
        yield "s0,s1,label\n"
        for row, (values, label) in enumerate(zip(data.values, data.labels, strict=True)):
            yield f"{values[0]},{values[1]},{label}\n"
            if row % 333 == 0:
                time.sleep(0.02)  # so that windows lie across batches

    with host_board(model) as board, evomatrix.connect(line_to(board)) as device:
        distances = evomatrix.predict(model, data).distances.tolist()
        assert evomatrix.stream(model, data, port=device).distances.tolist() == distances
        assert evomatrix.stream(model, lines(), port=device).distances.tolist() == distances
        assert evomatrix.teach(model, lines(), port=device).state == expected.state


def test_a_board_without_a_store_says_so_and_keeps_its_lessons_through_a_check():
    model, values, labels = learner(inputs=3)
    models = {"saved": learner(inputs=2)[0], "model": model}
    both = host_board(models, sketch=sketch("", names=models))
    with both as board, evomatrix.connect(line_to(board)) as device:
        with pytest.warns(EvomatrixWarning, match="no store"):
            known = evomatrix.teach(model, values, labels, port=device)
        assert evomatrix.verify_board(model, port=device).exact
        assert evomatrix.pull(model, port=device).state == known.state


def test_a_renamed_class_that_the_board_lacks_keeps_its_identity(bench):
    board, model, values, _ = bench
    model.learn(values[0], "old")
    model.rename("old", "new")
    with pytest.warns(EvomatrixWarning):
        known = evomatrix.teach(model, values[:1], ["new"], port=line_to(board))
    assert (known.identities, known.names) == (model.identities, model.names)
    assert len(model.names) == 1


def test_a_frozen_model_streams_and_another_of_its_shape_is_refused():
    model, values, labels = learner()
    frozen = learned(model, values, labels).copy(frozen=True)
    with host_board(frozen) as board:
        said, expected = (
            evomatrix.stream(frozen, values, port=line_to(board)),
            frozen.predict(values),
        )
        assert said.labels.tolist() == expected.labels.tolist()
        assert said.distances.tolist() == expected.distances.tolist()
        other = learned(model, values[:50], labels[:50]).copy(frozen=True)
        with pytest.raises(WrongFirmware, match="another frozen model"):
            evomatrix.stream(other, values, port=line_to(board))


def test_a_nets_signals_pass_from_row_to_row_whatever_the_sketch_feeds_it():
    model = specimen("threshold")
    values = np.random.default_rng(0).integers(2, size=(900, len(model.front.columns)))
    expected = model.copy().predict(values)
    loop = "static model_input_t x[MODEL_INPUTS] = {1, 1}; model_predict(&model, x);"
    with host_board(model, sketch=sketch(loop)) as board:
        said = evomatrix.stream(model, values, port=line_to(board))
    assert said.distances.tolist() == expected.distances.tolist()
    np.testing.assert_equal(said.outputs, expected.outputs)
