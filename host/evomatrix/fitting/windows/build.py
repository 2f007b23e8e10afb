"""Make a model of a drafted window and the learner behind it."""

from collections.abc import Callable
from dataclasses import replace

from evomatrix.arithmetic.kind import Scaling
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import cut
from evomatrix.fitting import fit as tables
from evomatrix.fitting import scales
from evomatrix.fitting.kinds import evolutive
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows.costs import flash_of
from evomatrix.fitting.windows.designs import Draft
from evomatrix.fitting.windows.scales import in_units
from evomatrix.model.model import Model
from evomatrix.signals.columns import FrontEnd
from evomatrix.signals.window import Window

#: Times its noise that a general feature's scale spans. A later class may move an axis that has
#: been still, and the noise is still over four cells.
GENERAL_SPAN = 60
EFFORT = 0.6


def build(recipe: Recipe, draft: Draft, vectors: Dataset) -> Model:
    """Fit the rows behind a drafted window."""
    window = draft.window
    if recipe.kind.name != "evolutive":
        return _behind(window, tables.fit(_beside(window, recipe), vectors))
    front = front_of(recipe, draft, vectors)
    return evolutive.fit_rows(recipe, vectors, front, draft.rows, EFFORT, draft.design.jitter)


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
    return recipe.within(
        # Only a size that comes from the board is also held to what the board can save.
        board=replace(board, state=max(board.state - size, 1)) if board else None,
        ram=budget.ram and max(budget.ram - size, 1),
        flash=budget.flash and max(budget.flash - flash_of(window), 1),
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
