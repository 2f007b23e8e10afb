"""Make a model of a drafted window and the learner behind it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.kind import Scaling
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import cut
from evomatrix.fitting import create, prototypes, scales
from evomatrix.fitting import fit as tables
from evomatrix.fitting.budget import Budget, settle
from evomatrix.fitting.create import Recipe
from evomatrix.fitting.descent import descend
from evomatrix.fitting.windows.costs import flash_of
from evomatrix.fitting.windows.designs import Draft
from evomatrix.fitting.windows.scales import in_units
from evomatrix.model.model import Model
from evomatrix.signals.columns import FrontEnd
from evomatrix.signals.window import Window

#: Times its noise that a general feature's scale spans. A later class may move an axis that has
#: been still, and the noise is still over four cells.
GENERAL_SPAN = 60


def build(recipe: Recipe, draft: Draft, vectors: Dataset) -> Model:
    """Fit the rows behind a drafted window."""
    window = draft.window
    if recipe.kind.name != "evolutive":
        return _behind(window, tables.fit(_beside(window, recipe), vectors))
    front = front_of(recipe, draft, vectors)
    cells = front.to_cells(vectors.values)

    def make(budget: Budget) -> Model:
        rng = np.random.default_rng(abs(recipe.seed))
        model = create.like(replace(recipe, budget=budget), vectors, front)
        labels = model.lessons(vectors.values, vectors.require_labels()).arguments
        rows = prototypes.seed_rows(cells, labels, min(model.view.rows, draft.rows), rng)
        prototypes.install(
            model.view,
            cells,
            descend(cells, labels, rows, rng, effort=0.6, jitter=draft.design.jitter)[0],
        )
        return model.copy(frozen=recipe.frozen)

    return settle(recipe.budget, make, vectors.values)


def around(
    window: Window, recipe: Recipe, data: Dataset, make: Callable[[Recipe, Dataset], Model]
) -> Model:
    """Make a model of the vectors that a given window cuts from recordings."""
    vectors = replace(cut(window, data), label_column=data.label_column)
    return _behind(window, make(_beside(window, recipe), vectors))


def front_of(recipe: Recipe, draft: Draft, vectors: Dataset) -> FrontEnd:
    if recipe.kind.scaling is Scaling.RAW:
        return replace(scales.from_data(vectors, Scaling.RAW), window=draft.window)
    fewest = GENERAL_SPAN * draft.design.watchful
    return replace(in_units(vectors, draft.units, fewest), window=draft.window)


def _beside(window: Window, recipe: Recipe) -> Recipe:
    """The recipe with what the window takes off its budgets."""
    budget, board, size = recipe.budget, recipe.budget.board, window.struct.size
    return replace(
        recipe,
        budget=replace(
            budget,
            # Only a size that comes from the board is also held to what the board can save.
            board=replace(board, state=max(board.state - size, 1)) if board else None,
            ram=budget.ram and max(budget.ram - size, 1),
            flash=budget.flash and max(budget.flash - flash_of(window), 1),
        ),
    )


def _behind(window: Window, learner: Model) -> Model:
    """A model of a window's vectors, with the window put in front of it."""
    return Model(
        learner.kind,
        learner.params,
        replace(learner.front, window=window),
        frozen=learner.frozen,
        names=learner.names,
        output_names=learner.output_names,
        content=learner.buffer.tobytes() + bytes(window.struct.size),
    )
