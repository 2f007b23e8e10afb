"""Two Unos that are taught a part of the data each and then merged, beside one taught it all."""

from collections.abc import Iterator

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, accuracy
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.model.model import Model


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        yield {
            "table": table,
            **{name: f"{accuracy(model, test)}%" for name, model in _models(train).items()},
        }


def _models(train: Dataset) -> dict[str, Model]:
    labels = train.require_labels()
    empty = evomatrix.new(train, ram=848)

    def taught(rows: Array) -> Model:
        model: Model = empty.copy()
        model.learn(train.values[rows], labels[rows])
        return model

    half = np.arange(len(labels)) < len(labels) // 2
    some = np.isin(labels, sorted(set(labels))[::2])
    in_turn = taught(some)
    in_turn.learn(train.values[~some], labels[~some])
    return {
        "taught all": taught(half | ~half),
        "one half": taught(half),
        "halves merged": evomatrix.merge(taught(half), taught(~half)),
        "class sets in turn": in_turn,
        "class sets merged": evomatrix.merge(taught(some), taught(~some)),
    }
