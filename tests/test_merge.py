"""Merging what several boards learned."""

from itertools import count

import numpy as np
import pytest

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.arithmetic.identity import UNTAUGHT, identity_for
from evomatrix.arithmetic.twin import Verb
from evomatrix.errors import EvomatrixWarning
from evomatrix.fitting.merging.pooling import POOLINGS
from evomatrix.targets.stress import extreme_steps
from specimens import LEARNERS, specimen
from support import blobs, cli, digits, refused

POOLED = [name for name in LEARNERS if name.split("-")[0] in (*POOLINGS, "window")]


def taught(model, values, labels):
    model = model.copy()
    model.learn(values, labels)
    return model


def by_button(model, values, label):
    """Teach under a bare label, as a sketch does. The board mints the identity."""
    model.run(model.steps(Verb.LEARN, values, label))
    return model


def empty(**options):
    return evomatrix.new(inputs=4, ranges=[(0, 1000)], ram=400, options=options)


def cluster(number, rows=40, seed=0):
    values, labels = blobs(rows * 8, classes=8, seed=seed)
    return values[labels == f"c{number}"]


def says(model, number):
    (label,) = set(model.predict(cluster(number, seed=9)).labels)
    return label


@pytest.mark.parametrize("split", ["halves", "classes", "thirds"])
def test_merged_boards_are_about_as_good_as_one_taught_all(split):
    x, y, test_x, test_y = digits()
    start = evomatrix.new(x, ram=2048)
    parts = {"classes": y.astype(int) % 2, "halves": np.arange(len(y)) % 2}.get(
        split, np.arange(len(y)) % 3
    )
    merged = evomatrix.merge(*(taught(start, x[parts == n], y[parts == n]) for n in set(parts)))
    said, whole = merged.predict(test_x), taught(start, x, y).predict(test_x)
    assert merged.fingerprint == start.fingerprint
    assert np.mean(said.labels == test_y) >= np.mean(whole.labels == test_y) - 0.025
    assert np.mean(said.statuses == "unknown") < 0.06


def test_merged_accumulators_hold_the_sums_of_one_taught_all():
    x, y, *_ = digits()
    start = evomatrix.new(x, y, kind="accumulator", ram=4096)
    merged = evomatrix.merge(taught(start, x[:500], y[:500]), taught(start, x[500:], y[500:]))
    whole = taught(start, x, y)
    for field in ("sums", "seen", "cells"):
        assert np.array_equal(getattr(merged.view, field), getattr(whole.view, field))


@pytest.mark.filterwarnings("ignore::evomatrix.errors.EvomatrixWarning")
@pytest.mark.parametrize("name", POOLED)
def test_whatever_boards_went_through_the_result_is_sound(name):
    merges = 0
    for seed in range(12):
        boards = [specimen(name) for _ in range(3)]
        for number, board in enumerate(boards):
            board.run(extreme_steps(board, 10 + 15 * (seed % 3), seed=3 * seed + number))
        # Keep each board's taught classes few enough to fit together.
        for board in boards:
            for label in [label for label in board.labels if label][len(board.identities) // 3 :]:
                board.forget(label)
        merged = evomatrix.merge(*boards)
        assert merged.is_sound()
        assert {*merged.names.values()} >= {*boards[0].labels} & {*boards[0].names.values()}
        merges += bool(merged.view.count.any())
    assert merges or len(specimen(name).identities) < 3


@pytest.mark.parametrize("name", POOLED)
def test_a_model_merged_with_itself_answers_as_before(name):
    model = specimen(name)
    merged = evomatrix.merge(model, model, model)
    steps = extreme_steps(model, 200)
    steps = steps[steps.verbs == Verb.PREDICT]
    assert (merged.labels, merged.treatments) == (model.labels, model.treatments)
    assert merged.view.count.sum() == model.view.count.sum()
    assert np.array_equal(merged.run(steps).results[:, 1:], model.run(steps).results[:, 1:])


def test_equal_labels_are_not_fused():
    merged = evomatrix.merge(by_button(empty(), cluster(0), 3), by_button(empty(), cluster(1), 3))
    assert says(merged, 0) == merged.labels[3] != says(merged, 1)


def test_named_classes_meet_whatever_their_labels_and_identities():
    a = taught(taught(empty(), cluster(0), "idle"), cluster(1), "loose")
    b = by_button(taught(empty(), cluster(2), "loose"), cluster(3), 1)
    b.rename(b.labels[1], "idle")
    merged = evomatrix.merge(a, b)
    assert merged.labels == ["idle", "loose"]
    assert [says(merged, n) for n in range(4)] == ["idle", "loose", "loose", "idle"]


def test_minted_identities_that_collide_stay_apart_and_inherited_ones_meet():
    a, b = by_button(empty(), cluster(0), 0), by_button(empty(), cluster(1), 0)
    b.view.identity[0] = a.view.identity[0]
    merged = evomatrix.merge(a, b)
    assert merged.is_sound()
    assert says(merged, 0) != says(merged, 1)
    heirs = [by_button(a.copy(), cluster(0, seed=seed), 0) for seed in (1, 2)]
    assert evomatrix.merge(*heirs).labels == a.labels


def test_names_that_hash_alike_stay_apart():
    rival = next(f"n{n}" for n in count() if identity_for(f"n{n}", ()) == identity_for("idle", ()))
    a, b = taught(empty(), cluster(0), "idle"), taught(empty(), cluster(1), rival)
    for other in (b, taught(b, cluster(0, seed=1), "idle")):
        merged = evomatrix.merge(a, other)
        assert merged.is_sound()
        assert merged.labels == [says(merged, 0), says(merged, 1)] == ["idle", rival]


def test_a_renamed_class_is_still_itself():
    a = taught(empty(), cluster(0), "idle")
    b = taught(a, cluster(1), "idle")
    a.rename("idle", "still")
    b.learn(cluster(2), "still")
    with pytest.warns(EvomatrixWarning) as caught:
        merged = evomatrix.merge(a, b)
    assert "calls 'idle' is now 'still'" in str(caught[0].message)
    assert says(merged, 0) == says(merged, 1) == "still"
    assert says(merged, 2).startswith("unnamed")


def test_inherited_rows_do_not_crowd_out_new_ones():
    x, y, test_x, test_y = digits()
    old = y.astype(int) < 6
    ancestor = taught(evomatrix.new(x, ram=2048), x[old], y[old])
    boards = [taught(ancestor, x[y == digit], digit) for digit in "6789"]
    merged = evomatrix.merge(*boards, *[ancestor] * 10)
    in_turn = ancestor
    for digit in "6789":
        in_turn = taught(in_turn, x[y == digit], digit)
    new = test_y.astype(int) >= 6
    for rows in (new, ~new):
        ours, its = (m.predict(test_x[rows]).labels == test_y[rows] for m in (merged, in_turn))
        assert ours.mean() >= its.mean() - 0.04


def test_untaught_classes_give_way_and_taught_ones_never_do():
    a, b = empty(classes=3), empty(classes=3)
    a.learn(cluster(0), "idle")
    a.observe(cluster(1, rows=2))
    b.learn(cluster(2), "loose")
    b.observe(cluster(3))
    with pytest.warns(EvomatrixWarning, match="Left out the 1 least seen"):
        merged = evomatrix.merge(a, b)
    assert merged.view.identity[merged.label_of(says(merged, 3))] >= UNTAUGHT
    assert set(merged.predict(cluster(1)).statuses) == {"unknown"}
    with pytest.raises(EvomatrixError, match="4 taught classes between them and one holds 3"):
        evomatrix.merge(taught(a, cluster(4), "x"), taught(b, cluster(5), "y"))


def test_the_command(tmp_path):
    a, b, c, out = (tmp_path / f"{name}.evm" for name in "abco")
    evomatrix.save(taught(empty(), cluster(0), "idle"), a)
    evomatrix.save(taught(empty(), cluster(1), "loose"), b)
    evomatrix.save(evomatrix.new(inputs=4, ranges=[(0, 500)], ram=400), c)
    assert "a.evm and" in (line := refused("merge", a, b, c, "-o", out))
    assert "c.evm differ in scales" in line
    assert "two models" in refused("merge", a, "-o", out)
    assert not out.exists()
    cli("merge", a, b, "-o", out)
    assert evomatrix.load(out).labels == ["idle", "loose"]


def test_kinds_without_classes_are_refused():
    with pytest.raises(EvomatrixError, match="threshold cannot be merged"):
        evomatrix.merge(specimen("threshold"), specimen("threshold"))


def test_names_that_teach_left_in_a_file_name_a_backup_and_outlast_a_merge():
    board = taught(empty(), cluster(0), "pump")
    file, backup = empty(), board.copy()
    file.names, backup.names = dict(board.names), {}
    assert evomatrix.merge(backup, file).labels == ["pump"]
    assert (
        evomatrix.merge(taught(empty(), cluster(1), "fan"), file).names.keys() > file.names.keys()
    )
