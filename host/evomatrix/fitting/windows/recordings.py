"""Choose how to cut raw recordings, or find that the data is better taken as a table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting import create, prototypes
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.ranges import NORMAL
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows import held_out
from evomatrix.fitting.windows.build import around, front_of
from evomatrix.fitting.windows.cuts import Cut, Cutting, cuts_of, is_timed
from evomatrix.fitting.windows.study import EXAMPLES, TIE, Study
from evomatrix.model.kinds import find_kind
from evomatrix.model.model import Model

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
    study = chosen_study(recipe, data, cutting, listener)
    return study.finish(listener) if study else None


def choose_cut(recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener) -> Cut | None:
    """How an empty learner should cut its data: as the user says, or else as `fit` would."""
    labelled = all_normal(data, Listener())
    if cutting.stated:
        return next(iter(cuts_of(labelled, cutting)), None)
    # Without labels to learn from, nothing can show that windows are better than rows.
    study = None if recipe.kind.untaught else chosen_study(recipe, labelled, cutting, listener)
    return study.cut if study else None


def chosen_study(
    recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener
) -> Study | None:
    """The weighed designs of the best cut, or None if the data is better taken as a table."""
    if not (cuts := cuts_of(data, cutting)):
        return None
    recipe.kind.choose(recipe.options)  # a bad option is no reason to fall back on a table
    try:
        study = _best_study([Study(recipe, cut, cutting) for cut in cuts], listener)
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


def like(recipe: Recipe, data: Dataset, cut: Cut, cutting: Cutting) -> Model:
    """An empty learner with a window. Its features must suit classes that are yet to come."""
    study = Study(recipe, cut, cutting)
    study.room = replace(study.room, classes=max(study.room.classes, CLASSES_TO_COME))
    everything = np.ones(len(study.pooled[0]), bool)
    general = [design for design in study.designs if design.watchful]
    if cut.captures and len(data.classes) > 1:
        # Captures that are badly aligned do better without their shape.
        for design in general:
            study.weigh(design, None)
        general = [d for d, (score, _) in study.scores.items() if score >= study.score - 3 * TIE]
    drafts = (study.draft(design, everything) for design in general)
    if (draft := next(filter(None, drafts), None)) is None:
        raise study.too_small()
    vectors = study.vectors(draft.window)
    vectors = replace(vectors, labels=None) if data.labels is None else vectors
    return create.like(recipe, vectors, front_of(recipe, draft, vectors))


def for_number(
    recipe: Recipe, data: Dataset, cutting: Cutting, make: Callable[[Recipe, Dataset], Model]
) -> Model:
    """A model of a number. With no classes to choose features by, it gets the general ones."""
    if not cutting.stated or cutting.form == "table":
        return make(recipe, data)
    general = replace(recipe, kind=find_kind("evolutive"), options={})
    unlabelled = replace(data, labels=None)
    cut = cuts_of(all_normal(unlabelled, Listener()), cutting)[0]
    window = like(general, unlabelled, cut, cutting).front.window
    assert window is not None
    return around(window, recipe, data, make)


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
