"""Choose how to cut raw recordings, or find that the data is better taken as a table."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting import create, prototypes
from evomatrix.fitting.budget import USUAL_BOARD
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.ranges import NORMAL
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows import held_out
from evomatrix.fitting.windows.build import around, front_of
from evomatrix.fitting.windows.costs import Room
from evomatrix.fitting.windows.cuts import Cut, Cutting, cuts_of, is_timed
from evomatrix.fitting.windows.study import EXAMPLES, TIE, Study
from evomatrix.model.boards import find_board
from evomatrix.model.kinds import find_kind
from evomatrix.model.model import Model

T = TypeVar("T")
Maker = Callable[[Recipe], Model]

CLASSES_TO_COME = 6  # that an empty learner leaves room for
LEAST_NORMAL_WINDOWS = 20  # with fewer, a detector of single rows is the better founded
QUICK_FOLDS = 3  # are enough to choose among cuts
#: How much more accurate than single rows windows must be, with and without a sign of time.
GAINS = {True: 0.02, False: 0.12}


def all_normal(data: Dataset, listener: Listener) -> Dataset:
    """Data without labels is an anomaly detector's one class."""
    if data.labels is not None:
        return data
    listener.tell(f"The data has no labels, so all of it is the one class {NORMAL!r}.")
    return replace(data, labels=np.full(len(data), NORMAL, object))


def fit(recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener) -> Model | None:
    """The best model with a window, or None if the data is better taken as a table."""
    if (study := chosen_study(recipe, data, cutting, listener)) is None:
        return None
    return _modestly(recipe, study.cut, lambda sized: study.finish(sized, listener))


def learner(recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener) -> Maker | None:
    """What makes an empty learner with a window: the one the user states, or else `fit`'s."""
    labelled = all_normal(data, Listener())
    if cutting.stated:
        cuts = cuts_of(labelled, cutting)
        study = Study(recipe, cuts[0], cutting) if cuts else None
    else:
        # Without labels to learn from, nothing can show that windows are better than rows.
        study = None if recipe.kind.untaught else chosen_study(recipe, labelled, cutting, listener)
    if study is None:
        return None
    cut, designs = study.cut, study.general_designs()

    def make(sized: Recipe) -> Model:
        """Its features must suit classes that are yet to come."""
        roomy = Study(sized, cut, cutting, CLASSES_TO_COME)
        if (draft := next(filter(None, map(roomy.draft, designs)), None)) is None:
            raise roomy.too_small()
        vectors = roomy.vectors(draft.window)
        vectors = replace(vectors, labels=None) if data.labels is None else vectors
        return create.like(sized, vectors, front_of(sized, draft, vectors))

    return lambda asked: _modestly(asked, cut, make)


def chosen_study(
    recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener
) -> Study | None:
    """The weighed designs of the best cut, or None if the data is better taken as a table."""
    if not (cuts := cuts_of(data, cutting)):
        return None
    recipe.kind.choose(recipe.options)  # a bad option is no reason to fall back on a table

    def best(sized: Recipe) -> Study:
        return _best_study([Study(sized, cut, cutting) for cut in cuts], listener)

    try:
        study = _modestly(recipe, cuts[0], best)
    except EvomatrixError as error:
        if cutting.stated:
            raise
        listener.tell(f"Each row is taken as one example, since windows failed: {error}")
        return None
    if cutting.stated or _beats_table(study, recipe, data):
        return study
    why = "windows would do little better"
    if study.room.classes == 1:
        why = f"the data has fewer than {LEAST_NORMAL_WINDOWS} windows to learn what is normal from"
    listener.tell(
        f"Each row is taken as one example, since {why}; to have them anyway, give --form windows."
    )
    return None


def for_number(
    recipe: Recipe, data: Dataset, cutting: Cutting, make: Callable[[Recipe, Dataset], Model]
) -> Model:
    """A model of a number. With no classes to choose features by, it gets the general ones."""
    if not cutting.stated or cutting.form == "table":
        return make(recipe, data)
    general = replace(recipe, kind=find_kind("evolutive"), options={})
    empty = learner(general, replace(data, labels=None), cutting, Listener())
    window = empty(general).front.window if empty else None
    assert window is not None
    cut = Cut(window, replace(data, labels=None))
    return _modestly(recipe, cut, lambda sized: around(window, sized, data, make))


def _modestly(recipe: Recipe, cut: Cut, make: Callable[[Recipe], T]) -> T:
    """With no limit on its size, make a model for the usual board, unless it needs a larger one."""
    budget = recipe.budget
    if budget.board is None and budget.ram is None and budget.flash is None:
        usual = recipe.within(board=find_board(USUAL_BOARD))
        if Room.of(usual, len(cut.samples.classes), None).is_ample(cut.window):
            with suppress(EvomatrixError):  # any that is not about size comes again below
                return make(usual)
    return make(recipe)


def _best_study(studies: list[Study], listener: Listener) -> Study:
    """Weigh every design on every cut, in a few folds if there are several cuts."""
    work = [(study, design) for study in studies for design in study.designs]
    for done, (study, design) in enumerate(work):
        listener.advance(0.6 * done / len(work))
        study.weigh(design, QUICK_FOLDS if len(studies) > 1 else None)
    if not (weighed := [study for study in studies if study.scores]):
        raise studies[0].too_small()
    best = max(study.score for study in weighed)
    study = next(study for study in weighed if study.score >= best - TIE)
    if len(studies) > 1:
        close = [design for design, (score, _) in study.scores.items() if score > best - 8 * TIE]
        study.scores.clear()
        for done, design in enumerate(close):
            listener.advance(0.6 + 0.15 * done / len(close))
            study.weigh(design, None)
    return study


def _beats_table(study: Study, recipe: Recipe, data: Dataset) -> bool:
    """Whether windows do clearly better than taking each row as an example."""
    if study.cut.window.rows:
        try:
            create.like(recipe, data)
        except EvomatrixError:
            return True  # whole rows are too large for the budgets
    if study.room.classes == 1:
        return len(study.samples) >= LEAST_NORMAL_WINDOWS * study.cut.window.least
    folds = study.fold_of if study.cut.window.rows else study.fold_of[study.samples.recordings]
    rng = np.random.default_rng(0)
    some = rng.permutation(len(data))[:EXAMPLES]
    x = data.values[some] / (data.values[some].std(axis=0) + 1e-30)
    labels, folds = np.unique(data.require_labels()[some], return_inverse=True)[1], folds[some]
    right = []
    for held in held_out.masks(folds):
        rows = prototypes.seed_rows(x[~held], labels[~held], 8 * study.room.classes, rng)
        right += (rows.owners[rows.nearest(x[held])] == labels[held]).tolist()
    return bool(right) and study.score >= np.mean(right) + GAINS[is_timed(data)]
