"""A net in front of a matrix: fitted without the last two classes, and then taught those alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, percent
from benchmarks.chip import costs_of
from evomatrix.arithmetic.twin import Verb

TIMED = 30
LESSONS = 50  # for each new class
FRONTS: dict[str, dict[str, Any]] = {"pca": {"components": 16}, "mlp": {"hidden": 20}}


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        names, truth, late = train.require_labels(), test.require_labels(), train.classes[-2:]
        if len(train.classes) < 4:
            continue
        early, new = train.take(~np.isin(names, late)), np.isin(truth, late)
        lessons = train.take(np.flatnonzero(np.isin(names, late))[: 2 * LESSONS])
        for front in ("none", *FRONTS):
            if front == "pca" and train.values.shape[1] <= FRONTS[front]["components"]:
                continue
            known = early.values, early.labels
            net = None
            if front in FRONTS:
                net = evomatrix.fit(*known, kind=front, frozen=True, options=FRONTS[front])
            model = evomatrix.fit(*known, front=net, board="uno")
            before = (model.predict(test.values).labels == truth)[~new].mean()
            model.learn(lessons.values, lessons.require_labels())
            right = model.predict(test.values).labels == truth
            costs = costs_of(model, test.values[:TIMED], Verb.PREDICT)
            yield {
                "table": table,
                "front": front,
                "old classes %": percent(before),
                "afterwards": percent(right[~new]),
                "new classes": percent(right[new]),
                **{name: costs[name] for name in ("flash B", "cycles to predict")},
            }
