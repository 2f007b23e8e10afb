"""Fit principal components exactly, as the board's rule would in the limit."""

import numpy as np

from evomatrix.arithmetic.twin import Array, Verb, View
from evomatrix.data.dataset import Dataset
from evomatrix.fitting import create
from evomatrix.fitting.recipe import Recipe
from evomatrix.model.model import Model
from evomatrix.network.pca import MAX_POWER, UNIT


def by_eigenvectors(recipe: Recipe, data: Dataset) -> Model:
    def fill(model: Model) -> None:
        _install(model.view, model.front.to_cells(data.values))
        errors = model.copy().run(model.steps(Verb.PREDICT, data.values)).results[:, 2]
        model.view.usual[0] = 64 * errors.mean()

    return create.filled(recipe, data, fill)


def _install(m: View, cells: Array) -> None:
    variances, vectors = np.linalg.eigh(np.atleast_2d(np.cov(cells, rowvar=False, bias=True)))
    variances, vectors = variances[::-1][: m.components], vectors.T[::-1][: m.components]
    vectors *= np.sign(np.take_along_axis(vectors, np.abs(vectors).argmax(1)[:, None], 1))
    m.weights[:], m.fine[:] = _in_two_bytes(vectors * UNIT)
    m.mean[:], m.fine_mean[:] = _in_two_bytes(cells.mean(axis=0) - 128)
    m.power[:] = np.clip(16 * variances * 2.0**m.memory, 0, MAX_POWER)
    m.seen[0] = 4 << m.memory


def _in_two_bytes(values: Array) -> tuple[Array, Array]:
    """Whole parts, and 256ths to add to them."""
    both = np.clip(np.rint(values * 256) + 128, -32768, 32767).astype(np.int64)
    return both >> 8, (both & 255) - 128
