"""An mlp on the simulated Uno. Accuracy is what the C computes."""

from collections.abc import Iterator

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, percent
from benchmarks.chip import measure_model
from evomatrix.arithmetic.twin import Verb
from evomatrix.model.steps import Steps

RAM = 1024
HIDDEN = 16


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        for design, model in {
            "learns in 1,024 B": evomatrix.new(train, kind="mlp", ram=RAM),
            "learns, an Uno's default": evomatrix.new(train, kind="mlp", board="uno"),
            "frozen": evomatrix.fit(
                train, kind="mlp", frozen=True, form="table", options={"hidden": HIDDEN}
            ),
        }.items():
            steps = [] if model.frozen else [model.lessons(train.values, train.require_labels())]
            steps.append(model.steps(Verb.PREDICT, test.values))
            measured = measure_model(model, Steps.joined(steps))
            said = np.array(model.labels, object)[measured.labels]
            yield {
                "table": table,
                "mlp": design,
                "hidden": model.params["hidden1"],
                "accuracy %": percent(said == test.labels),
                "state B": len(model.state),
                "flash B": measured.flash,
                "learn": round(measured.mean["learn"]) if "learn" in measured.mean else "",
                "slowest": measured.worst.get("learn", ""),
                "predict": round(measured.mean["predict"]),
            }
