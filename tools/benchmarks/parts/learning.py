"""Learning from empty, in one pass and 1,024 bytes, beside emlearn's kNN on the same chip."""

from collections.abc import Iterator

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, numbered, percent
from benchmarks.chip import Measured, measure_model
from benchmarks.peers import emlearn_knn
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.model.steps import Steps

RAM = 1024


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        in_class_order = np.argsort(train.require_labels(), kind="stable")
        shuffled = np.arange(len(train))
        for learner, row in {
            "evomatrix, shuffled": _ours(train, test, shuffled, ram=RAM),
            "evomatrix, class by class": _ours(train, test, in_class_order, ram=RAM),
            "evomatrix, an Uno's default": _ours(train, test, shuffled, board="uno"),
            "emlearn kNN, shuffled": _knn(train, test),
        }.items():
            yield {"table": table, "learner": learner, **row}


def _ours(train: Dataset, test: Dataset, order: Array, **budget: object) -> Row:
    model = evomatrix.new(train, **budget)
    lessons = model.lessons(train.values, train.require_labels())[order]
    steps = Steps.joined([lessons, model.steps(Verb.PREDICT, test.values)])
    return _row(numbered(test, model.labels), len(model.state), measure_model(model, steps))


def _knn(train: Dataset, test: Dataset) -> Row:
    cells_of = evomatrix.new(train, ram=RAM).front.to_cells
    labels, truth = numbered(train, train.classes), numbered(test, train.classes)
    return _row(
        truth, *emlearn_knn.learn(cells_of(train.values), labels, cells_of(test.values), RAM)
    )


def _row(truth: Array, state: int, measured: Measured) -> Row:
    return {
        "accuracy %": percent(measured.labels == truth),
        "state B": state,
        "flash B": measured.flash,
        "learn": round(measured.mean["learn"]),
        "slowest": measured.worst["learn"],
        "predict": round(measured.mean["predict"]),
    }
