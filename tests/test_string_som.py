"""The map of strings."""

import numpy as np
import pytest
from rapidfuzz.distance import Hamming, Levenshtein
from rapidfuzz.process import cdist

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.arithmetic.twin import Verb
from evomatrix.fitting.strings.string_map import place_nodes
from evomatrix.targets.compare import check
from string_support import FRESCOES, string_families
from support import cli, cli_json, target


def fitted(data, options=None, **recipe):
    return evomatrix.fit(data, kind="string-som", options=options, **recipe)


def test_the_set_median_has_the_least_sum():
    distances = np.array([[0, 4, 1], [4, 0, 2], [1, 2, 0]], np.float32)
    assert place_nodes(distances, np.ones(3), (1,)).tolist() == [2]
    assert place_nodes(distances, np.array([1, 5, 1]), (1,)).tolist() == [1]


@pytest.mark.parametrize(
    ("metric", "number", "total"), [("levenshtein", 3, 561), ("hamming", 24, 649)]
)
def test_the_median_of_the_frescoes(metric, number, total):
    data = evomatrix.read(FRESCOES, alphabet="hex")
    model = fitted(data, {"grid": 1, "metric": metric})
    assert evomatrix.inspect(model)["holds"] == {"unit-0": data.strings[number - 1]}
    assert evomatrix.predict(model, data).distances.sum() == total
    report = check(
        model, model.steps(Verb.PREDICT, data.strings), target("atmega328p"), extremes=40
    )
    assert report.exact
    assert report.results[:, 2].sum() == total


@pytest.mark.parametrize("metric", [Levenshtein, Hamming])
def test_the_chip_finds_the_first_of_the_nearest_nodes(metric):
    strings = string_families(160, length=80, edits=20)[0]
    strings = strings if metric is Levenshtein else [string[:60] for string in strings]
    model = fitted(strings[:100], {"grid": "3x4", "metric": metric.__name__.split(".")[-1].lower()})
    table = cdist(strings, list(evomatrix.inspect(model)["holds"].values()), scorer=metric.distance)
    report = check(model, model.steps(Verb.PREDICT, strings), target("atmega328p"), extremes=40)
    assert report.exact
    assert report.results[:, 0].tolist() == table.argmin(axis=1).tolist()
    assert report.results[:, 2].tolist() == table.min(axis=1).tolist()


def test_a_line_of_nodes_orders_itself_along_a_gradual_change():
    strings = np.random.default_rng(0).permutation(["1" * n + "0" * (60 - n) for n in range(61)])
    nodes = evomatrix.inspect(fitted(strings, {"grid": 8}))["holds"].values()
    steps = np.diff([node.count("1") for node in nodes])
    assert (np.abs(steps) >= 5).all()
    assert len(set(np.sign(steps))) == 1


def test_families_get_their_own_nodes_and_strangers_are_unknown():
    model = fitted(string_families(200, families=8)[0], {"grid": "4x4"})
    score = evomatrix.evaluate(model, *string_families(200, families=8, seed=1))
    assert score.measures["purity"] > 0.99
    assert score.measures["topographic_error"] < 0.2
    assert score.statuses["unknown"] < 0.05
    assert set(model.predict(string_families(length=31)[0]).statuses) == {"unknown"}


def test_the_order_of_the_strings_does_not_matter():
    strings = string_families()[0]
    assert fitted(strings).buffer.tobytes() == fitted(strings[::-1]).buffer.tobytes()


@pytest.mark.parametrize("count", [1, 2, 3, 7, 9])
def test_a_handful_of_strings_is_enough(count):
    strings = string_families(count)[0]
    assert set(fitted(strings).predict(strings).statuses) == {"known"}


def test_budgets_shrink_the_map_and_a_stated_grid_is_refused():
    strings = string_families(200)[0]
    model = fitted(strings, flash=1500)
    assert 4 < model.params["rows"] < fitted(strings).params["rows"]
    assert evomatrix.verify(model, strings[:5], board="uno")[0].flash <= 1500
    with pytest.raises(EvomatrixError, match="as many different strings"):
        fitted(strings, {"grid": "20x20"})
    with pytest.raises(EvomatrixError, match="raise --flash"):
        fitted(evomatrix.strings(strings, length=400), {"grid": "8x8"}, board="uno")


def test_through_the_commands_with_strings_that_look_like_markup(tmp_path):
    data, path = tmp_path / "s.txt", tmp_path / "m.evm"
    data.write_text("\n".join(f"<b>$x^{'*/' * n}$" for n in range(10)))
    cli("fit", data, "--kind", "string-som", "--set", "grid=2x2", "-o", path)
    assert cli_json("eval", path, data)["measures"]["quantisation_error"] < 2
    assert "<b>$x^" in cli("inspect", path).stdout
    cli("report", path, data)
    page = path.with_suffix(".html").read_text("utf-8")
    assert "&lt;b&gt;$x^" in page
    assert "<b>$x" not in page
