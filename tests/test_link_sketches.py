"""The link beside a sketch of the user's own: its loop, its lessons and its several models."""

import itertools

import numpy as np
import pytest

import evomatrix
from evomatrix.errors import EvomatrixError
from link_support import (
    host_board,
    learned,
    learner,
    line_to,
    noisy,
    sketch,
)
from specimens import specimen


def test_long_vectors_reach_a_slow_loop_over_a_noisy_line():
    model, values, labels = learner(inputs=200, rows=60, ram=3000)
    expected = learned(model, values, labels)
    loop = "static model_input_t x[200] = {1}; x[150] = 7; model_predict(&model, x); delay(700);"
    with host_board(model, sketch=sketch(loop)) as board:
        evomatrix.teach(model, values, labels, port=noisy(line_to(board, latency=0.016), 0.01))
        assert evomatrix.pull(model, port=line_to(board)).state == expected.state
        with evomatrix.monitor(model, port=line_to(board)) as watched:
            assert np.flatnonzero(next(iter(watched)).values).tolist() == [0, 150]


def test_the_sketchs_own_lessons_are_kept_beside_the_pcs_and_saved_unasked():
    model, values, labels = learner(inputs=2, rows=1500)
    loop = """static model_input_t x[2] = {20, 30};
        x[0] = (model_input_t)(x[0] % 90 + 7);
        model_learn(&model, x, model_add_class(&model, 77));
        model_observe(&model, x);
        print("busy\\r\\n");
        delay(50);"""
    with host_board(model, sketch=sketch(f"if (evm_port_millis() < 2500) {{{loop}}}")) as board:
        board.exchange(b"", 5)
        board.cut_power()
        assert evomatrix.pull(model, port=line_to(board)).view.count.sum() > 10
        known = evomatrix.teach(model, values, labels, port=line_to(board))
    assert {"unnamed-004d", *labels} == set(known.labels)
    assert known.predict([50, 30]).labels[0] == "unnamed-004d"


def test_a_sketch_saves_drift_when_it_asks_and_init_is_a_factory_reset():
    model = evomatrix.new(inputs=2, ranges=[(0, 100)], ram=200)
    setup = """static const model_input_t x[] = {20, 30};
        if (model_predict(&model, x).label != EVM_NONE) {
            model_init(&model);
            return;
        }
        print(model_unsaved(&model) ? "unsaved " : "saved ");
        model_observe(&model, x);
        print(model_unsaved(&model) ? "unsaved " : "saved ");
        print(model_save(&model) && !model_unsaved(&model) ? "saved" : "unsaved");"""
    with host_board(model, sketch=sketch("", setup)) as board:
        assert board.exchange(b"", 0.01) == b"saved unsaved saved"
        board.cut_power()
        assert board.exchange(b"", 1) == b""
        board.cut_power()
        assert board.exchange(b"", 0.01) == b"saved unsaved saved"


def test_monitor_shows_the_boards_vectors_and_teaches_a_new_class():
    model = evomatrix.new(inputs=2, ranges=[(0.0, 10.0)], ram=200)
    loop = """const float values[] = {2.5f, 7.0f};
        model_input_t x[2];
        model_from_float(values, x);
        model_predict(&model, x);
        print("hello\\n");
        delay(20);"""
    texts = []
    with host_board(model, sketch=sketch(loop)) as board:
        assert b"\0" not in board.exchange(b"", 1), "nobody is watching yet"
        with evomatrix.monitor(model, port=line_to(board), on_text=texts.append) as watched:
            first = next(iter(watched))
            assert (first.values.tolist(), first.label, first.status) == ([2.5, 7], None, "unknown")
            watched.teach(first, "door open")
            later = list(itertools.islice(watched, 10))[-1]
            assert (later.label, later.status, later.distance) == ("door open", "known", 0)
        board.exchange(b"", 1)
        assert b"\0" not in board.exchange(b"", 1), "nobody is watching any more"
        assert evomatrix.pull(model, port=line_to(board)).labels == ["door open"]
    assert set(b"".join(texts).split()) == {b"hello"}


def test_monitor_shows_a_kinds_outputs():
    model = specimen("expert")
    with host_board(model) as board, evomatrix.monitor(model, port=line_to(board)) as watched:
        seen = next(iter(watched))
    expected = {name: int(row[0]) for name, row in model.predict(seen.values).outputs.items()}
    assert seen.outputs == expected and any(expected.values())


@pytest.mark.filterwarnings("ignore:This board has no store")
def test_models_share_one_sketch():
    model, values, labels = learner(inputs=3)
    other, other_values, other_labels = learner(inputs=30)
    models = {"left": model, "right": model, "other": other}
    expected = [model, learned(model, values, labels), learned(other, other_values, other_labels)]
    both = host_board(models, sketch=sketch("delay(30);", names=models))
    with both as board, evomatrix.connect(line_to(board)) as device:
        with pytest.raises(EvomatrixError, match="as left and as right; choose one"):
            evomatrix.pull(model, port=device)
        evomatrix.teach(model, values, labels, port=device, name="right")
        evomatrix.teach(other, other_values, other_labels, port=device)
        for (name, each), wanted in zip(models.items(), expected, strict=True):
            assert evomatrix.pull(each, port=device, name=name).state == wanted.state
