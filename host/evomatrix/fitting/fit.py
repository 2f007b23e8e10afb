"""Make the best model that the PC can from data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.data.numeric_labels import spelled_for
from evomatrix.fitting import create, prototypes, scales
from evomatrix.fitting.budget import Budget, settle
from evomatrix.fitting.create import Recipe
from evomatrix.fitting.descent import Projection, Rows, descend
from evomatrix.fitting.kinds import components, memories, networks, units
from evomatrix.fitting.strings import selection
from evomatrix.model.model import Model

LEAST_WEIGHT = 0.25  # so that a change in any column can still make a vector unknown
WELL = 0.8  # the share of its own examples that a fit should get right
MAX_WEIGHED = 256  # more columns than these all count alike


def fit(recipe: Recipe, data: Dataset) -> Model:
    return FITTERS.get(recipe.kind.name, _by_own_rule)(recipe, data)


def _generator(recipe: Recipe) -> np.random.Generator:
    return np.random.default_rng(abs(recipe.seed))


def _by_own_rule(recipe: Recipe, data: Dataset) -> Model:
    def make(budget: Budget) -> Model:
        return rehearse(create.like(replace(recipe, budget=budget), data), data, recipe)

    return settle(recipe.budget, make, data.values)


def rehearse(model: Model, vectors: Dataset, recipe: Recipe) -> Model:
    """Make shuffled passes with the board's own rule."""
    rng = _generator(recipe)
    if vectors.is_untaught_for(model.kind):
        steps = model.steps(Verb.OBSERVE, vectors.values)
    else:
        steps = model.lessons(vectors.values, spelled_for(model.front, vectors).require_labels())
    to_settle = -(-model.kind.steps_to_settle(model.view) // len(steps))
    for _ in range(max(model.kind.passes, to_settle)):
        model.run(steps[rng.permutation(len(steps))])
    return model.copy(frozen=recipe.frozen)


def _in_mixed_lessons(recipe: Recipe, data: Dataset) -> Model:
    model = _by_own_rule(recipe, data)
    model.view.streak[0] = 0  # a run among shuffled lessons only shows that a class is common
    return networks.checked(model, data)


def _as_if_fine(recipe: Recipe, data: Dataset) -> Model:
    """A map's own rule, without the trembling of cells that have no remainders."""

    def make(budget: Budget) -> Model:
        model = create.like(replace(recipe, budget=budget), data)
        model = units.with_remainders(model, lambda fine: rehearse(fine, data, recipe))
        cells = model.front.to_cells(data.values)
        units.widen_reach(model.view, model.view.hits, cells, _generator(recipe))
        return model.copy(frozen=recipe.frozen)

    return settle(recipe.budget, make, data.values)


def _by_kmeans(recipe: Recipe, data: Dataset) -> Model:
    def make(budget: Budget) -> Model:
        model = create.like(replace(recipe, budget=budget), data)
        cells, rng = model.front.to_cells(data.values), _generator(recipe)
        units.place_by_kmeans(model.view, cells, rng)
        units.widen_reach(model.view, model.view.count, cells, rng)
        return model.copy(frozen=recipe.frozen)

    return settle(recipe.budget, make, data.values)


def _by_descent(recipe: Recipe, data: Dataset) -> Model:
    """Fit a weight for each column, fold the weights into the scales, then fit the rows."""
    plain = create.like(recipe, data)
    labels = plain.lessons(data.values, data.require_labels()).arguments
    front, cells = plain.front, plain.front.to_cells(data.values)
    if not front.projection:
        weights = _weigh(cells, labels, plain.view.rows, _generator(recipe))
        front = scales.from_data(data, recipe.kind.scaling, 1 / weights)
        cells = front.to_cells(data.values)

    def make(budget: Budget) -> Model:
        rng = _generator(recipe)
        model = create.like(replace(recipe, budget=budget), data, front)
        rows = prototypes.seed_rows(cells, labels, model.view.rows, rng)
        rows = descend(cells, labels, rows, rng)[0]
        few = len(cells) <= model.view.rows
        if few and np.mean(rows.owners[rows.nearest(cells)] == labels) < WELL:
            rows = Rows(cells.astype(np.float64), labels)  # a truth table has no means to find
        prototypes.install(model.view, cells, rows)
        return model.copy(frozen=recipe.frozen)

    return settle(recipe.budget, make, data.values)


def _weigh(cells: Array, labels: Array, rows: int, rng: np.random.Generator) -> Array:
    """How much each column should count, the most being 1."""
    inputs = cells.shape[1]
    if inputs > MAX_WEIGHED:
        return np.ones(inputs)
    x = cells - cells.mean(axis=0)
    x /= x.std() + 1e-9
    diagonal = Projection(np.eye(inputs), np.eye(inputs, dtype=bool), least=LEAST_WEIGHT)
    seeds = prototypes.seed_rows(x, labels, rows, rng)
    weights = descend(x, labels, seeds, rng, projection=diagonal)[1].diagonal()
    relative: Array = weights.astype(np.float64) / weights.max()
    return relative


def _by_search(recipe: Recipe, data: Dataset) -> Model:
    from evomatrix.fitting.frozen import search  # scikit-learn is slow to import

    return search.fit(recipe, data)


def _by_medians(recipe: Recipe, data: Dataset) -> Model:
    from evomatrix.fitting.strings import string_map  # SciPy is slow to import

    return string_map.fit(recipe, data)


#: Kinds that the PC can fit better than their own rule learns.
FITTERS: dict[str, Callable[[Recipe, Dataset], Model]] = {
    "evolutive": _by_descent,
    "competitive": _by_kmeans,
    **dict.fromkeys(("som", "feature-map", "lateral-som", "evolving-som"), _as_if_fine),
    "routed": _by_search,
    "pca": components.by_eigenvectors,
    **dict.fromkeys(("hopfield", "bam", "bsb"), memories.by_consensus),
    **dict.fromkeys(("boltzmann", "cauchy"), memories.by_rehearsal),
    "select": selection.fit,
    "mlp": networks.fit,
    **dict.fromkeys(("perceptron", "adaline", "madaline", "reward"), _in_mixed_lessons),
    "string-som": _by_medians,
}
