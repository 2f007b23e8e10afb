"""One pass of the board's rule, at the size that an Uno saves, beside NumPy's components."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import subspace_angles

import evomatrix
from benchmarks.bench import Bench, Row, percent
from benchmarks.chip import costs_of
from evomatrix.arithmetic.twin import Verb

TIMED = 30


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        model = evomatrix.new(train.values, kind="pca", board="uno")
        model.observe(train.values)
        seen, unseen = (model.front.to_cells(part.values) * 1.0 for part in (train, test))
        count, unseen = model.view.components, unseen - seen.mean(axis=0)
        best = np.linalg.eigh(np.cov(seen.T))[1][:, -count:]
        ours = evomatrix.evaluate(model, test.values).measures["variance_explained"]
        angle = subspace_angles(model.view.weights[:1].T, best[:, -1:])[0]
        yield {
            "table": table,
            "components": count,
            "variance explained %": percent(ours),
            "by NumPy's": percent(np.square(unseen @ best).sum() / np.square(unseen).sum()),
            "first, degrees off": round(np.degrees(angle), 1),
            **costs_of(model, test.values[:TIMED], Verb.OBSERVE),
        }
