"""Teach a model on the PC, ask it, score it and describe it."""

import zlib
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arithmetic.twin import CLAMPED, Array
from evomatrix.data.read import Data, as_dataset
from evomatrix.data.windows import vectors_for
from evomatrix.errors import EvomatrixError, warn
from evomatrix.fitting import score
from evomatrix.fitting.kinds.memories import as_lessons
from evomatrix.fitting.order import harm_of_order
from evomatrix.model.model import Model, Predictions


def learn(model: Model, data: Data, labels: ArrayLike | None = None) -> int:
    """Teach a model in one pass with the board's own rule. On an error it is left as it was.

    Returns how many rows were far outside the scales. A class with mostly such rows is refused,
    because it could never be anything but unknown. A kind that learns untaught ignores labels.
    """
    dataset = as_lessons(as_dataset(data, labels, model), model)
    vectors = vectors_for(model.front, dataset)
    if dataset.is_untaught_for(model.kind):
        model.observe(vectors.values)
        remarked(model)
        return 0
    dataset.labels_to_teach(model)
    before, names = model.copy(), vectors.require_labels()
    far = learn_vectors(model, vectors.values, names)
    model.label_column = model.label_column or dataset.label_column
    if harm := harm_of_order(before, model, vectors.values, names):
        warn(harm)
    remarked(model)
    return far


def learn_vectors(model: Model, values: Array, names: Array) -> int:
    """As `learn`, for the vectors that the model's learner takes."""
    with model.transaction():
        trace = model.run(model.lessons(values, names))
        if target := model.front.target:
            names = np.full(len(names), target.name)
        far = trace.results[:, 1] == CLAMPED
        for name in score.far_classes(names, far):
            raise EvomatrixError(
                f"Most rows of {name!r} lie far outside the model's scales; check their units, "
                "or make a model with wider ones (`new --like` all the data, or `--range`)."
            )
    return int(far.sum())


def observe(model: Model, data: Data) -> Predictions:
    """Let a model learn untaught, and return what it said to each row first."""
    said = model.observe(vectors_for(model.front, as_dataset(data, taker=model)).values)
    remarked(model)
    return said


def predict(model: Model, data: Data) -> Predictions:
    return model.predict(vectors_for(model.front, as_dataset(data, taker=model)).values)


def evaluate(model: Model, data: Data, labels: ArrayLike | None = None) -> score.Evaluation:
    return score.evaluate(model, as_dataset(data, labels, model).without_stray_labels(model))


def inspect(model: Model) -> dict[str, Any]:
    """What a model is, as plain values."""
    coding = model.front.coding
    return {
        "kind": model.kind.name,
        "frozen": model.frozen,
        "labels": model.labels,
        "identities": model.identities[: len(model.labels)],
        "state_bytes": len(model.state),
        "state_crc": zlib.crc32(model.state),
        "fingerprint": model.fingerprint,
        "params": model.params,
        "remarks": model.remarks,
        "input_bits": model.front.input_bits,
        "rate": model.front.sensors.rate,
        "window": model.front.window and model.front.window.facts,
        "target": (target := model.front.target) and {"name": target.name, "range": target.range},
        "coding": coding and asdict(coding),
        "holds": dict(zip(model.labels, model.meanings, strict=False)),
        "projection": [len(stage.biases) for stage in model.front.projection],
        "columns": [
            {"name": c.name, "unit": c.unit, "decimal": c.decimal, "range": c.range}
            for c in model.front.sensors.columns
        ],
    }


def remarked(model: Model) -> Model:
    """Warn of whatever the kind has to say about what the model has learned."""
    for remark in model.remarks:
        warn(remark)
    return model
