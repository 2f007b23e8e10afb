"""`fit --frozen`: its designs, its budgets on the compiled code, and what it calls unknown."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import evomatrix
from evomatrix.api.keywords import make_recipe
from evomatrix.arithmetic.twin import Verb
from evomatrix.codegen.source import Source
from evomatrix.data.read import as_dataset
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.fitting.budget import Budget, Costs
from evomatrix.fitting.frozen import search
from evomatrix.fitting.frozen.assemble import assemble
from evomatrix.fitting.frozen.designs import Design, Style
from evomatrix.fitting.frozen.draft import fit_draft
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.fitting.frozen.router import Router
from evomatrix.targets.compare import NAME, check
from evomatrix.targets.stress import extreme_steps
from specimens import specimen
from support import blobs, cli, cli_json, digits, fit_by_estimates, refused, target, write_csv

DESIGNS = ["tree", "forest", "plain", "sparse", "dense"]


def compiled(model, values, chip="atmega328p", **keywords):
    steps = model.steps(Verb.PREDICT, values)
    report = check(model, steps, target(chip), extremes=100, timed=100, **keywords)
    assert (report.mismatch, report.too_large) == (None, None)
    return report.flash, report.timings["predict"].mean


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    """Short descents and few folds: only `reader` is judged on its last points of accuracy."""
    monkeypatch.setattr(search, "EFFORTS", (0.4, 0.4))
    monkeypatch.setattr(search, "ENOUGH_HELD_OUT", 100)


@pytest.fixture(scope="module")
def reader():
    """Digits within a tight budget."""
    target("atmega328p")
    train, labels, _, _ = digits()
    budget = {"board": "uno", "flash": 4096, "cycles": 2500}
    return evomatrix.fit(train, labels, frozen=True, options={"design": "plain"}, jobs=1, **budget)


def test_the_compiled_code_keeps_within_both_budgets(reader):
    flash, cycles = compiled(reader, digits()[2])
    assert 3000 < flash <= 4096
    assert 1200 < cycles <= 2500


def test_it_beats_a_forest_with_as_many_leaves_as_fit_the_flash(reader):
    train, labels, test, truth = digits()
    forest = RandomForestClassifier(5, max_leaf_nodes=60, random_state=0).fit(train, labels)
    assert 1 - evomatrix.evaluate(reader, test, truth).accuracy < 0.7 * (
        1 - forest.score(test, truth)
    )


def test_the_designs_that_were_tried_are_saved(reader, tmp_path):
    evomatrix.save(reader, tmp_path / "m.evm")
    trials = evomatrix.load(tmp_path / "m.evm").trials
    assert trials == reader.trials
    (chosen,) = (trial for trial in trials if trial.chosen)
    assert len(trials) > 1
    assert chosen.measured
    assert chosen.flash == compiled(reader, digits()[2][:5])[0]


def test_the_search_finds_a_forest_where_classes_follow_many_thresholds():
    values = np.rint(np.random.default_rng(0).lognormal(4, 1, (1500, 7)))
    labels = ((values > 55).sum(axis=1) > 3).astype(str)
    model = fit_by_estimates(values[:400], labels[:400], frozen=True)
    assert len({trial.design.split()[1] for trial in model.trials}) > 4
    assert model.params["trees"]
    said, truth = model.predict(values[400:]), labels[400:]
    peer = RandomForestClassifier(20, random_state=0).fit(values[:400], labels[:400])
    assert np.mean(said.labels == truth) > peer.score(values[400:], truth)
    right = {s: np.mean((said.labels == truth)[said.statuses == s]) for s in ("known", "uncertain")}
    assert right["known"] > right["uncertain"] + 0.1


def test_a_seed_gives_one_model_on_any_number_of_workers(monkeypatch):
    def backwards_on_copies(function, items):
        return [pickle.loads(pickle.dumps(function))(item) for item in items[::-1]][::-1]

    def fitted():
        values, labels = blobs(rows=60, inputs=8, noise=300)
        return fit_by_estimates(values, labels, frozen=True, options={"design": "plain"})

    here = fitted()
    monkeypatch.setattr(search, "spread", backwards_on_copies)
    there = fitted()
    assert (here.buffer.tobytes(), here.trials) == (there.buffer.tobytes(), there.trials)


@pytest.mark.parametrize("budget", [{"cycles": 50}, {"flash": 160}])
def test_a_budget_that_only_a_small_tree_meets_gives_one_that_checks_ranges(budget):
    target("atmega328p")
    values, labels = blobs(rows=60, inputs=40)
    with pytest.warns(EvomatrixWarning, match="no room for rows"):
        model = evomatrix.fit(values, labels, frozen=True, **budget)
    costs = dict(zip(("flash", "cycles"), compiled(model, values), strict=True))
    assert all(costs[what] <= limit for what, limit in budget.items())
    assert list(model.predict(values).labels) == list(labels)
    assert (unknown(model, values), unknown(model, values + 5000)) == (0, 1)


def test_pruning_keeps_the_splits_that_save_errors():
    signals = np.arange(100)[:, None]
    labels = np.isin(signals[:, 0], [10, *range(40, 70), 90]).astype(int)
    router = Router.grow(signals, labels, 50, np.random.default_rng(0))
    for leaves, depth in ((3, 9), (50, 1.7)):
        reached = router.pruned(signals, labels, leaves, depth).follow(signals)[0]
        assert np.flatnonzero(np.diff(reached)).tolist() == [39, 69]


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_keeps_a_rare_class_and_knows_what_it_has_not_seen(design):
    values, labels = blobs(rows=500, inputs=8, classes=5)
    rare = np.flatnonzero(labels == "c3")[:3]
    shown = np.r_[np.flatnonzero(labels < "c3"), rare]
    model = fit_by_estimates(
        values[shown], labels[shown], frozen=True, cycles=3000, options={"design": design}
    )
    said = model.predict(values)
    assert list(said.labels[shown]) == list(labels[shown])
    assert np.mean(said.statuses[labels < "c3"] == "unknown") < 0.05
    assert np.mean(said.statuses[labels == "c4"] == "unknown") > 0.95
    # One input far out is enough, whether or not any neuron reads it.
    assert set(model.predict(values[shown[0]] + 5000 * np.eye(8)).statuses) == {"unknown"}


def unknown(model, values):
    return np.mean(model.predict(values).statuses == "unknown")


def shrunk(values, labels, bytes_a_row):
    """Fit for a chip on which rows take far more flash than the first measurement showed."""
    first = iter([Costs(4000, 5000)])

    def gauge(model, _):
        return next(first, Costs(bytes_a_row * model.params["rows"], 5000))

    recipe = make_recipe(frozen=True, options={"design": "plain"})
    recipe = replace(recipe, budget=Budget(flash=4096, gauge=gauge))
    return search.fit(recipe, as_dataset(values, labels))


def test_a_model_that_had_to_shrink_keeps_its_rate_of_false_alarms():
    """The trials have a row for each rare cluster, and the final model has not."""
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 200, (30, 8))
    kinds = rng.choice(30, 5000, p=[0.2] * 4 + [0.2 / 26] * 26)
    values = centres[kinds] + rng.normal(0, 4, (5000, 8))
    model = shrunk(values[:3000], kinds[:3000] % 2, 75)
    assert 0.005 < unknown(model, values[3000:]) < 0.025


def test_a_model_may_shrink_to_a_row_for_each_class():
    assert shrunk(*blobs(rows=300, inputs=8, classes=3), 1300).params["rows"] == 3


@pytest.mark.parametrize(("design", "most"), [("plain", 0.2), ("tree", 0.04)])
def test_slow_sensors_logged_for_some_days_are_known_on_other_days(design, most):
    rng = np.random.default_rng(51)
    days = rng.normal(0, 20, (40, 2, 1, 5)) + rng.normal(0, 1.2, (40, 2, 150, 5)).cumsum(axis=2)
    days[:, 1, :, 0] += 200
    labels = np.tile(np.repeat(["empty", "busy"], 150), 10)
    model = fit_by_estimates(
        days[:10].reshape(-1, 5), labels, frozen=True, options={"design": design}
    )
    assert unknown(model, days[10:].reshape(-1, 5)) < most
    corners = itertools.product(*(column.range for column in model.front.columns))
    assert unknown(model, 0.99 * np.array([*corners])) > 0.9  # in range, so the regions must tell


def test_a_class_of_many_tight_clusters_keeps_tight_regions():
    rng = np.random.default_rng(5)
    centres = rng.uniform(0, 200, (20, 5))
    values = np.tile(centres, (75, 1)) + rng.normal(0, 2, (1500, 5))
    model = fit_by_estimates(values, ["normal"] * 1500, frozen=True, options={"design": "plain"})
    assert unknown(model, centres) == 0
    assert unknown(model, centres + 12) > 0.9


def test_a_tree_is_uncertain_only_where_classes_overlap_and_needs_no_lists():
    values = np.repeat([[10], [20], [30], [40], [50]], 40, axis=0)
    labels = np.repeat([*"abcda"], [40, 40, 19, 21, 80])
    model = fit_by_estimates(values, labels, frozen=True, options={"design": "tree"})
    assert list(model.predict(values[::40]).statuses == "uncertain") == [0, 0, 1, 0, 0]
    assert model.params["entries"] == 0
    assert compiled(model, values)[1] < 130


def test_a_bare_tree_never_says_unknown():
    model = fit_by_estimates(*blobs(), frozen=True, options={"design": "tree", "unknown": "off"})
    assert set(model.predict([[32767] * 4, [-32768] * 4, [20] * 4]).statuses) == {"known"}
    assert np.less_equal(compiled(model, blobs()[0]), (60, 20)).all()


# Cycles and sizes repeat exactly for one model, and these leave a tenth for fitting to vary.
@pytest.mark.parametrize(
    ("name", "chip", "flash", "cycles"),
    [
        ("routed-tree", "atmega328p", 185, 56),
        ("routed-forest", "atmega328p", 1800, 2030),
        ("routed-sparse", "atmega328p", 1970, 870),
        ("routed-dense", "atmega328p", 2000, 6630),
        ("routed-dense", "cortex-m4", 2400, 1700),
    ],
)
def test_costs_have_not_grown(name, chip, flash, cycles):
    model = specimen(name)
    low, high = np.array([column.range for column in model.front.columns]).T
    values = low + (high - low) * np.random.default_rng(0).uniform(0.2, 0.6, (100, len(low)))
    values = np.where([column.decimal for column in model.front.columns], values, np.rint(values))
    assert np.less_equal(compiled(model, values, chip), (flash, cycles)).all()


@pytest.mark.parametrize("chip", ["atmega328p", "cortex-m4"])
def test_a_chips_own_kernels_equal_and_beat_the_portable_ones(reader, chip):
    files = Source(reader, NAME).files()
    files[f"{NAME}.c"] = "#define EVM_PORTABLE\n" + files[f"{NAME}.c"]
    values = digits()[2][:50]
    assert compiled(reader, values, chip)[1] < 0.9 * compiled(reader, values, chip, files=files)[1]


def test_a_large_router_is_cut_into_functions_that_short_jumps_can_cross():
    rng = np.random.default_rng(0)
    examples = Examples.of(as_dataset(rng.integers(999, size=(1200, 5)), rng.choice([*"ab"], 1200)))
    draft = fit_draft(Design(Style.TREE, 0), examples, Costs(9000, 9000), rng, 1)
    model = assemble(draft, examples, 0)[0]
    functions = Source(model, NAME).files()[f"{NAME}.c"].split("\n}\n")
    assert model.params["nodes"] > 200 > max(text.count("if (") for text in functions)
    compiled(model, examples.inputs[:200])


def test_more_rows_and_classes_than_a_byte_counts():
    values, labels = blobs(rows=1200, inputs=8, classes=300, noise=4)
    model = fit_by_estimates(values, labels, frozen=True, options={"design": "plain"})
    assert evomatrix.evaluate(model, values, labels).accuracy > 0.99
    assert check(model, extreme_steps(model, 50), target("atmega328p"), extremes=0).exact


@pytest.mark.parametrize(
    ("design", "field", "value"),
    [
        *(("sparse", *fault) for fault in (("below", 0), ("above", -30000), ("signal", 999))),
        *(("sparse", *fault) for fault in (("lists", 255), ("cells", 128))),
        *(("forest", *fault) for fault in (("ways", 0), ("ways", 127), ("ways", 255))),
        *(("forest", *fault) for fault in (("tops", 9999), ("reads", 200))),
    ],
)
def test_a_file_whose_router_leads_nowhere_is_refused(design, field, value, tmp_path):
    model = specimen(f"routed-{design}")
    assert model.is_sound()
    getattr(model.view, field).flat[0] = value
    evomatrix.save(model, tmp_path / "m.evm")
    with pytest.raises(EvomatrixError, match="damaged"):
        evomatrix.load(tmp_path / "m.evm")


def test_an_impossible_budget_says_what_it_would_take():
    with pytest.raises(EvomatrixError, match=r"at least \d+ cycles and the budget is 9;"):
        fit_by_estimates(*blobs(rows=30), frozen=True, cycles=9)


def test_the_command_line(tmp_path):
    data, path = write_csv(tmp_path / "d.csv", *blobs()), tmp_path / "m.evm"
    cli("fit", data, "--frozen", "-o", path)
    assert cli_json("inspect", path)["kind"] == "routed"
    assert cli_json("eval", path, data)["accuracy"] == 1
    assert "without --frozen" in refused("learn", path, data)
    assert "`fit`" in refused("new", "--like", data, "--kind", "routed", "-o", path)
    cli("fit", data, "--frozen", "--set", "region=ellipsoid", "-o", path)
    assert cli_json("inspect", path)["kind"] == "evolutive"
