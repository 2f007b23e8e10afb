"""Fit any kind that learns, by shuffled passes with the board's own rule."""

from evomatrix.arithmetic.twin import Verb
from evomatrix.data.dataset import Dataset
from evomatrix.data.numeric_labels import spelled_for
from evomatrix.fitting import create
from evomatrix.fitting.recipe import Recipe
from evomatrix.model.model import Model


def fit(recipe: Recipe, data: Dataset) -> Model:
    return create.filled(recipe, data, lambda model: rehearse(model, data, recipe))


def rehearse(model: Model, vectors: Dataset, recipe: Recipe) -> None:
    rng = recipe.generator()
    if vectors.is_untaught_for(model.kind):
        steps = model.steps(Verb.OBSERVE, vectors.values)
    else:
        steps = model.lessons(vectors.values, spelled_for(model.front, vectors).require_labels())
    to_settle = -(-model.kind.steps_to_settle(model.view) // len(steps))
    for _ in range(max(model.kind.passes, to_settle)):
        model.run(steps[rng.permutation(len(steps))])
