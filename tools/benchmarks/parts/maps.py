"""The competing kinds at the size that an Uno can save, after one pass, beside their peers."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestCentroid

import evomatrix
from benchmarks.bench import Bench, Row, accuracy, percent
from evomatrix.data.dataset import Dataset
from evomatrix.model.model import Model

SIDE, STEPS = 10, 6000  # of the feature map, and what it sees before any label
FEW = 3  # labels for each class


def run(bench: Bench) -> Iterator[Row]:
    for name, train, test in bench.splits():
        row: Row = {"table": name}
        units = _after_one_pass("competitive", train)
        cells, tests = (units.front.to_cells(d.values).astype(np.float64) for d in (train, test))
        means = KMeans(units.view.rows, n_init=3, random_state=0).fit(cells)
        error = evomatrix.evaluate(units, test).measures["quantisation_error"]
        row["competitive / k-means"] = f"{error / means.transform(tests).min(axis=1).mean():.2f}"
        for kind in ("som", "lateral-som", "evolving-som"):
            figures = evomatrix.evaluate(_after_one_pass(kind, train), test).measures
            row[kind] = "{quantisation_error:.1f} / {topographic_error:.1%} / {dead_units}".format(
                **figures
            )
        labels = train.require_labels()
        right = NearestCentroid().fit(cells, labels).score(tests, test.require_labels())
        row["class means"] = percent(right)
        row["lvq"] = accuracy(_after_one_pass("lvq", train), test)
        few = np.sort(np.concatenate([np.flatnonzero(labels == c)[:FEW] for c in train.classes]))
        mapped = evomatrix.new(train, kind="feature-map", options={"grid": (SIDE, SIDE)})
        mapped.observe(np.resize(train.values, (max(STEPS, len(train)), len(train.columns))))
        mapped.learn(train.values[few], labels[few])
        row[f"feature-map, {FEW} labels a class"] = accuracy(mapped, test)
        yield row


def _after_one_pass(kind: str, train: Dataset) -> Model:
    model: Model = evomatrix.new(train, kind=kind, board="uno")
    evomatrix.learn(model, train)
    return model
