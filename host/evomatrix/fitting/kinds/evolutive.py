"""Fit an evolutive matrix by gradient descent."""

import numpy as np

from evomatrix.arithmetic.kind import MAX_ROWS
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.fitting import create, prototypes, scales
from evomatrix.fitting.descent import JITTER, Projection, Rows, descend
from evomatrix.fitting.recipe import Recipe
from evomatrix.model.model import Model
from evomatrix.signals.columns import FrontEnd

WELL = 0.8  # the share of its own examples that a fit should get right
MAX_WEIGHED = 256  # more columns than these all count alike


def fit(recipe: Recipe, data: Dataset) -> Model:
    """Fit a weight for each column, fold the weights into the scales, then fit the rows."""
    plain = create.like(recipe, data)
    front = plain.front
    if not front.projection:
        labels = plain.lessons(data.values, data.require_labels()).arguments
        weights = _weigh(front.to_cells(data.values), labels, plain.view.rows, recipe.generator())
        front = scales.from_data(data, recipe.kind.scaling, 1 / weights)
    return fit_rows(recipe, data, front)


def fit_rows(
    recipe: Recipe,
    data: Dataset,
    front: FrontEnd,
    most: int = MAX_ROWS,
    effort: float = 1.0,
    jitter: float = JITTER,
) -> Model:
    """Fit at most so many rows behind a front end that is already chosen."""
    cells = front.to_cells(data.values)

    def fill(model: Model) -> None:
        rng, room = recipe.generator(), min(model.view.rows, most)
        labels = model.lessons(data.values, data.require_labels()).arguments
        rows = prototypes.seed_rows(cells, labels, room, rng)
        rows = descend(cells, labels, rows, rng, effort=effort, jitter=jitter)[0]
        if len(cells) <= room and np.mean(rows.owners[rows.nearest(cells)] == labels) < WELL:
            rows = Rows(cells.astype(np.float64), labels)  # a truth table has no means to find
        prototypes.install(model.view, cells, rows)

    return create.filled(recipe, data, fill, front)


def _weigh(cells: Array, labels: Array, rows: int, rng: np.random.Generator) -> Array:
    """How much each column should count, the most being 1."""
    inputs = cells.shape[1]
    if inputs > MAX_WEIGHED:
        return np.ones(inputs)
    x = cells - cells.mean(axis=0)
    x /= x.std() + 1e-9
    seeds = prototypes.seed_rows(x, labels, rows, rng)
    weights = descend(x, labels, seeds, rng, projection=Projection.diagonal(inputs))[1].diagonal()
    relative: Array = weights.astype(np.float64) / weights.max()
    return relative
