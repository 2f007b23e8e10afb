"""Competitive learning, LVQ and the maps, against scikit-learn, MiniSom and their own theory."""

import warnings

import numpy as np
import pytest
from minisom import MiniSom
from scipy.ndimage import label as patches
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestCentroid

import evomatrix
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.reporting.maps import u_matrix
from evomatrix.targets.compare import check
from evomatrix.targets.stress import extreme_steps
from support import blobs, cli, cli_json, digits, refused, target, write_csv

UNTAUGHT = ["competitive", "som", "lateral-som", "evolving-som"]


def empty(kind, like, *labels, **options):
    return evomatrix.new(like, *labels, kind=kind, options=options)


def cube(inputs=2, rows=6000, seed=0):
    return np.random.default_rng(seed).integers(1000, size=(rows, inputs))


def figures(model, values):
    return evomatrix.evaluate(model, values).measures


def accuracy(model, values, labels):
    return np.mean(model.predict(values).labels == labels)


def is_unfolded(model):
    """Whether all the squares of a plane grid in a plane of inputs have the same side up."""
    points = model.view.cells.astype(int).reshape(*model.view.sides, 2)
    a, b = points[1:, 1:] - points[:-1, :-1], points[1:, :-1] - points[:-1, 1:]
    areas = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return (areas > 0).all() or (areas < 0).all()


def kmeans_error(model, values, unseen):
    cells = model.front.to_cells
    means = KMeans(model.view.rows, n_init=3, random_state=0).fit(cells(values).astype(float))
    return means.transform(cells(unseen).astype(float)).min(axis=1).mean()


def test_one_pass_of_competitive_learning_comes_near_k_means():
    images, _, unseen, _ = digits()
    model = empty("competitive", images, rows=12)
    model.observe(images)
    fitted = evomatrix.fit(images, kind="competitive", options={"rows": 12})
    best = kmeans_error(model, images, unseen)
    assert figures(model, unseen)["quantisation_error"] < 1.06 * best
    assert figures(fitted, unseen)["quantisation_error"] < 1.02 * best


def test_competitive_units_leave_a_sensor_that_sat_still_at_first():
    values, labels = blobs(rows=2000, classes=5)
    model = empty("competitive", values, rows=5)
    model.observe(values[labels == "c0"])
    model.observe(values)
    assert evomatrix.evaluate(model, values, labels).measures["purity"] == 1


@pytest.mark.parametrize("rule", ["lvq1", "lvq2.1", "lvq3"])
def test_lvq_beats_the_class_means(rule):
    images, labels, unseen, truth = digits()
    model = empty("lvq", images, labels, rows=30, rule=rule)
    model.learn(images, labels)
    with warnings.catch_warnings(action="ignore"):  # of pixels that never vary
        means = NearestCentroid().fit(images, labels).score(unseen, truth)
    assert accuracy(model, unseen, truth) > means + 0.02


def test_lvq_makes_room_for_each_class_in_turn():
    values, labels = blobs(classes=6)
    order = np.argsort(labels)
    model = empty("lvq", values, labels, rows=12)
    model.learn(values[order], labels[order])
    assert np.bincount(model.view.label).tolist() == [2] * 6
    assert accuracy(model, values, labels) == 1


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("som", {"cells": "coarse"}),
        ("som", {"neighbourhood": "bubble"}),
        ("som", {"neighbourhood": "mexican-hat"}),
        ("lateral-som", {}),
        ("evolving-som", {}),
    ],
)
def test_a_grid_unfolds_over_a_square(kind, options):
    model = empty(kind, cube(), grid="7x7", **options)
    model.observe(cube())
    assert is_unfolded(model)
    spans = np.ptp(model.view.cells, axis=0) / np.ptp(model.front.to_cells(cube()), axis=0)
    assert spans.min() > 0.7


def test_a_chain_sorts_itself_and_a_cube_fills_a_cube():
    chain = evomatrix.fit(cube(1), kind="som", options={"grid": 12})
    assert len(set(np.sign(np.diff(chain.view.cells[:, 0].astype(int))))) == 1
    solid, flat = (
        evomatrix.fit(cube(3), kind="som", options={"grid": grid}) for grid in ((4, 4, 4), "8x8")
    )
    broken = [figures(model, cube(3, seed=1))["topographic_error"] for model in (solid, flat)]
    assert broken[0] < 0.02 < broken[1]


@pytest.mark.parametrize(
    ("neighbourhood", "share"),
    [
        ("gaussian", lambda u: np.exp(-u / 2)),
        ("bubble", lambda u: 1.0 * (u <= 1)),
        ("mexican-hat", lambda u: (1 - u / 2) * np.exp(-u / 2) * np.where(u > 2, 0.25, 1)),
    ],
)
def test_a_step_moves_each_unit_by_its_neighbourhoods_formula(neighbourhood, share):
    options = {"grid": "6x7", "neighbourhood": neighbourhood, "rate": 0.5, "radius": 2}
    model = evomatrix.new(inputs=1, ranges=[(0, 255)], kind="som", options=options)
    model.observe([[55], [255]])
    squared_radii = (np.indices((6, 7)) ** 2).sum(axis=0).ravel() / 4
    expected = 55 + 200 * 0.5 * share(squared_radii)
    assert np.abs(model.view.cells[:, 0] - expected).max() < 8  # levels are 9% apart


def test_a_map_is_as_good_as_minisoms_and_its_figures_are_those_that_minisom_gives():
    images, _, unseen, _ = digits()
    ours, theirs = [], []
    for seed in range(3):
        stream = images[np.random.default_rng(seed).integers(len(images), size=3000)]
        model = empty("som", images, grid="8x8", steps=len(stream), last_radius=0.9)
        model.observe(stream)
        cells, tests = (model.front.to_cells(x).astype(float) for x in (stream, unseen))
        peer = MiniSom(8, 8, 64, sigma=3, random_seed=seed)
        peer.random_weights_init(cells)
        peer.train(cells, len(cells))
        theirs.append([peer.quantization_error(tests), peer.topographic_error(tests)])
        found = figures(model, unseen)
        ours.append([found["quantisation_error"], found["topographic_error"]])
    assert (np.mean(ours, axis=0) < 1.05 * np.mean(theirs, axis=0)).all()

    peer.get_weights()[:] = model.view.cells.reshape(8, 8, -1)
    assert ours[-1] == pytest.approx(
        [peer.quantization_error(tests), peer.topographic_error(tests)]
    )


def test_a_feature_map_classifies_from_three_labels_a_class():
    images, labels, unseen, truth = digits()
    few = np.concatenate([np.flatnonzero(labels == name)[:3] for name in set(labels)])
    few.sort()
    taught, bare = (empty("feature-map", images, labels, grid="8x8") for _ in range(2))
    taught.observe(np.tile(images, (3, 1)))
    for model in (taught, bare):
        model.learn(images[few], labels[few])
    means = NearestCentroid()
    with warnings.catch_warnings(action="ignore"):
        means.fit(images[few], labels[few])
    assert accuracy(taught, unseen, truth) > max(means.score(unseen, truth) - 0.05, 0.7)
    assert accuracy(bare, unseen, truth) < 0.5


@pytest.mark.parametrize("start", ["fit {data}", "new --like {data}"])
def test_a_feature_map_takes_a_file_without_labels_for_no_class(tmp_path, start):
    values, labels = blobs(2000)
    data, model = write_csv(tmp_path / "field.csv", values), tmp_path / "m.evm"
    cli(*(word.format(data=data) for word in start.split()), "--kind", "feature-map", "-o", model)
    assert "--as" in cli("learn", model, data).stderr
    findings = cli("report", model, "-o", tmp_path / "m.html").stdout
    assert "No unit has a class yet" in findings and "nothing" not in findings
    with pytest.warns(EvomatrixWarning, match="No unit has a class yet"):
        evomatrix.learn(loaded := evomatrix.load(model), data)
    assert loaded.labels == []
    cli("learn", model, write_csv(tmp_path / "few.csv", values[:12], labels[:12]))
    assert accuracy(evomatrix.load(model), values, labels) > 0.95


def test_the_names_of_files_give_an_untaught_kind_its_purity_only_if_there_are_several(tmp_path):
    values, labels = blobs()
    files = [write_csv(tmp_path / f"{n}-side.csv", values[labels == n]) for n in set(labels)]
    model = tmp_path / "m.evm"
    assert "label" not in cli("fit", files[0], "--kind", "som", "-o", model).stderr
    cli("fit", *files, "--kind", "som", "-o", model)
    assert cli_json("eval", model, *files)["measures"]["purity"] == 1
    assert "purity" not in cli_json("eval", model, files[0])["measures"]


def test_an_untaught_kind_does_not_take_a_column_of_classes_for_an_input(tmp_path):
    data = tmp_path / "d.csv"
    data.write_text("a,b,target\n" + "".join(f"{n * 7 % 50},{n % 9},{n % 3}\n" for n in range(50)))
    for command in (["fit"], ["new", "--like"]):
        assert "--label target" in refused(*command, data, "--kind", "som", "-o", tmp_path / "m")


def test_a_map_of_one_input_is_a_chain_unless_asked():
    model = evomatrix.fit(cube(1, rows=300), kind="som")
    assert model.params["axes"] == 1
    assert figures(model, cube(1, seed=1))["topographic_error"] < 0.15


def test_a_feature_map_says_when_a_class_has_no_unit():
    values, labels = blobs(classes=3)
    model = evomatrix.fit(values, labels, kind="feature-map", options={"grid": "2x2"})
    with pytest.warns(EvomatrixWarning, match="Only 3 of the 4 classes have a unit"):
        evomatrix.learn(model, values[:1], ["twin"])


def largest_patch(active):
    """The share of the active units that lie in the largest connected patch."""
    return np.bincount(patches(active.reshape(12, 12))[0].ravel())[1:].max() / active.sum()


def test_lateral_connections_draw_scattered_responses_into_one_bubble():
    model = empty("lateral-som", cube(8), grid="12x12", radius=2)
    m, shares = model.view, []
    m.hits[:], m.cells[:] = 1, model.front.to_cells(cube(8, rows=144, seed=1))
    for x in cube(8, rows=20, seed=2):
        model.predict(x)
        active = m.activity > 127
        responsive = m.drive >= np.sort(m.drive)[-active.sum()]
        shares.append([largest_patch(responsive), largest_patch(active)])
    before, after = np.mean(shares, axis=0)
    assert before < 0.3 and after > 0.8


def test_an_evolving_map_has_fewer_dead_units_on_uneven_data():
    dead = {"som": 0, "evolving-som": 0}
    for seed in range(3):
        rng = np.random.default_rng(seed)
        clusters = rng.choice(5, 4000, p=[0.6, 0.2, 0.1, 0.06, 0.04])
        values = np.rint(rng.normal(rng.uniform(100, 900, (5, 3))[clusters], 25))
        for kind in dead:
            model = empty(kind, values, grid="6x6")
            model.observe(values)
            dead[kind] += figures(model, values)["dead_units"]
    assert dead["evolving-som"] < dead["som"] / 2


@pytest.mark.parametrize("kind", UNTAUGHT)
@pytest.mark.parametrize("rows", [40, 2000])
def test_a_fitted_model_knows_new_vectors_of_its_data_and_not_others(kind, rows):
    model = evomatrix.fit(blobs(rows, noise=30)[0], kind=kind)
    like = blobs(1000, noise=30, seed=1)[0]
    assert np.mean(model.predict(like).statuses == "unknown") < 0.05
    assert np.mean(model.predict(like + np.array([300, -300, 300, 0])).statuses == "unknown") > 0.9


def test_a_board_finds_the_stated_rate_of_false_alarms():
    model = empty("som", cube(4), grid="5x5", false_alarms=0.1)
    said = model.observe(cube(4, rows=10_000)).statuses
    assert np.mean(said[5000:] == "unknown") == pytest.approx(0.1, abs=0.02)


VARIANTS = [
    ("competitive", {"rows": 300, "cells": "fine"}, 2),
    ("som", {"grid": "255x2", "steps": 64, "radius": 255, "rate": 0.9, "cells": "coarse"}, 1),
    ("feature-map", {"grid": "2x2x2x2", "steps": 64, "neighbourhood": "mexican-hat"}, 65),
    ("lateral-som", {"grid": "33x2", "steps": 64, "radius": 255, "cells": "coarse"}, 1),
    ("lvq", {"rows": 4, "rule": "lvq1"}, 3),
    ("lvq", {"rows": 4, "rule": "lvq2.1"}, 3),
]


@pytest.mark.parametrize(("kind", "options", "inputs"), VARIANTS)
def test_variants_are_exact_from_empty_where_an_int_has_16_bits(kind, options, inputs):
    model = evomatrix.new(inputs=inputs, ranges=[(0, 999)], kind=kind, options=options)
    report = check(model, extreme_steps(model, 60), target("atmega2560"), extremes=60, timed=1)
    assert (report.mismatch, report.too_large) == (None, None)


@pytest.mark.parametrize("kind", [*UNTAUGHT[:3], "feature-map"])
def test_frozen_units_are_read_from_flash(kind):
    options = {} if kind == "competitive" else {"grid": "2x3x2"}
    model = evomatrix.fit(*blobs(noise=90), kind=kind, frozen=True, options=options)
    report = check(model, extreme_steps(model, 20), target("atmega328p"), extremes=20, timed=1)
    assert (report.mismatch, report.too_large) == (None, None)


def test_the_u_matrix_is_the_mean_distance_to_the_neighbours():
    points = np.array([[0.0], [1], [7], [2], [3], [9]])
    assert u_matrix((2, 3), points) == pytest.approx([1.5, 3, 4, 1.5, 3, 4])


def test_a_map_from_the_command_line(tmp_path):
    data, model = write_csv(tmp_path / "d.csv", *blobs(noise=40)), tmp_path / "m.evm"
    cli("new", "--like", data, "--kind", "som", "--set", "grid=4x5", "-o", model)
    assert "settles after 916 more vectors" in cli("learn", model, data).stderr
    assert "unfolding" not in cli("fit", data, "--kind", "som", "-o", model).stderr
    assert cli_json("eval", model, data)["measures"]["purity"] > 0.95
    assert cli("predict", model, data).stdout.splitlines()[1].startswith("unit-")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--board uno --set grid=20x20", "4 inputs and 400 units on the grid needs at least"),
        ("--board uno --set grid=12x12", "cannot save a model of 4 inputs and 144 units"),
        ("--set grid=8by6", "such as 20, 8x6 or 4x4x3"),
        ("--set grid=1x1", "2 to 4096 units"),
        ("--set grid=0x5", "2 to 4096 units"),
        ("--set grid=100x100", "2 to 4096 units"),
        ("--set grid=256", "sides of up to 255"),
    ],
)
def test_a_grid_that_cannot_be_is_refused(tmp_path, arguments, cause):
    new = ["new", "--inputs", 4, "--range", "0:99", "--kind", "som", "-o", tmp_path / "m.evm"]
    assert cause in refused(*new, *arguments.split())


def test_a_feature_map_needs_a_unit_for_each_class():
    with pytest.raises(EvomatrixError, match="a unit for each"):
        empty("feature-map", *blobs(classes=5), grid="2x2")
    assert empty("feature-map", *blobs(inputs=60, classes=11)).view.rows >= 11


@pytest.mark.parametrize("options", [{"last_rate": 0.6}, {"radius": 1, "last_radius": 2}])
def test_a_schedule_that_would_grow_is_refused(options):
    with pytest.raises(evomatrix.EvomatrixError, match="only decays"):
        evomatrix.new(inputs=2, ranges=[(0, 9)], kind="som", options=options)


def test_a_rate_below_the_usual_last_one_stays_level():
    params = evomatrix.new(inputs=2, ranges=[(0, 9)], kind="som", options={"rate": 0.005}).params
    assert params["last_rate"] == params["first_rate"]
