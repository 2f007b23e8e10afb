"""Raw recordings: `fit` chooses a window and its features, and the net is evolved behind them."""

from typing import NamedTuple

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows import held_out
from evomatrix.fitting.windows.cuts import Cutting
from evomatrix.fitting.windows.recordings import chosen_study
from evomatrix.signals.window import Window


class Vectors(NamedTuple):
    """What a net is given."""

    data: Dataset
    window: Window | None = None
    held: Array | None = None  #: a mask of whole recordings, since neighbouring windows are alike


def vectors_of(data: Dataset, recipe: Recipe, cutting: Cutting) -> Vectors:
    """The data's own rows, unless windows do clearly better or the user asks for them."""
    recipe = recipe.within(cycles=None, gauge=None)
    if (study := chosen_study(recipe, data, cutting, Listener())) is None:
        return Vectors(data)
    draft = study.best_draft()
    vectors = study.vectors(draft.window)
    held = next(held_out.masks(study.fold_of[vectors.recordings]), None)
    return Vectors(vectors, draft.window, held)
