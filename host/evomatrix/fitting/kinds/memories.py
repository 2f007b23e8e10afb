"""Fit the kinds that recall a pattern."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError, warn
from evomatrix.fitting import create
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.settling import settle
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.network.associative import ORDERS, AssociativeMemory
from evomatrix.network.feedback import MIDDLE

COPIES = 0.5  # noisy copies of one pattern differ less than this share of what chance gives
VOTES = 4  # lessons that make every bit of a pattern as sure as it gets
NOISE = 0.08  # of the units are flipped in the cues that an order is tried on
CUES = 400
AS_GOOD = 0.03  # a lower order may repair this much less than the best
TRIES, RELIABLE = 20, 0.7  # a stochastic machine recalls a class if this share of tries do
LESSONS = 400, 1500  # the least and the most for each class of a stochastic machine


def as_patterns(data: Dataset, listener: Listener) -> Dataset:
    """Without labels, each different row is a pattern, named by where it first stands."""
    if data.labels is not None and not (data.labels_guessed and len(data.classes) == 1):
        return data
    listener.tell("Nothing parts the rows into classes, so each is a pattern, named by its number.")
    return _numbered(data, "")


def as_lessons(data: Dataset, model: Model) -> Dataset:
    """A lone file that is new to a memory holds many patterns, unless its rows are copies of one.

    They take the file's name too, or those of the next file would be mixed with them.
    """
    lone = data.labels_guessed and len(data.classes) == 1 and data.classes[0] not in model.labels
    if not (lone and model.kind.recalls) or model.front.window or len(data) == 1:
        return data
    if data.values.var(axis=0, ddof=1).mean() <= COPIES * data.values.var():
        return data
    data.labels_to_teach(model)
    name = data.classes[0]
    warn(f"The rows differ, so each is a pattern, such as {name}-1; --as {name} makes them one.")
    return _numbered(data, f"{name}-")


def _numbered(data: Dataset, prefix: str) -> Dataset:
    _, firsts, groups = np.unique(data.values, axis=0, return_index=True, return_inverse=True)
    names = [f"{prefix}{first + 1}" for first in firsts[groups.ravel()]]
    return replace(data, labels=np.array(names, object), labels_guessed=False)


def by_consensus(recipe: Recipe, data: Dataset) -> Model:
    """Store each class's majority, at the least order that holds them all and repairs them well."""

    def make(sized: Recipe) -> Model:
        if recipe.states("order"):
            return _stored(sized, data)
        scores = dict(_tried(sized, data))
        return next(model for model in scores if scores[model] >= max(scores.values()) - AS_GOOD)

    model = settle(recipe, make, data.values)
    if model.view.order > 1 and not recipe.states("order"):
        warn(
            "The patterns are too many or too alike for Hebb's rule, so the memory has "
            f"order={model.view.order}; --set order=1 keeps Hebb's."
        )
    return model


def by_rehearsal(recipe: Recipe, data: Dataset) -> Model:
    """Give a stochastic machine the many mixed lessons that it needs, alike for every class."""

    def fill(model: Model) -> None:
        lessons = model.lessons(data.values, data.require_labels())
        counts = np.bincount(lessons.arguments)
        chances = 1 / counts[lessons.arguments]
        count = len(counts) * int(np.clip(4 * counts.mean(), *LESSONS))
        model.run(
            lessons[recipe.generator().choice(len(lessons), count, p=chances / chances.sum())]
        )

    model = create.filled(recipe, data, fill)
    patterns = _majorities(model, data)
    cues = _steps(model, Verb.PREDICT, patterns.repeat(TRIES, axis=0))
    right = (
        model.copy().run(cues).results[:, 0].reshape(-1, TRIES) == np.arange(len(patterns))[:, None]
    )
    if model.view.cools and (lost := np.flatnonzero(right.mean(axis=1) < RELIABLE)).size:
        warn(
            f"The machine does not recall the usual pattern of {lost.size} of its {len(patterns)} "
            f"classes, such as {model.labels[lost[0]]!r}; keep fewer, make them differ more, or "
            "try --set hidden=N."
        )
    return model


def _majorities(model: Model, data: Dataset) -> Array:
    """For each label, the units that are on in most of its rows."""
    on, names = model.front.to_cells(data.values) > MIDDLE, data.require_labels()
    return np.array([on[names == name].mean(axis=0) > 0.5 for name in model.labels])


def _steps(model: Model, verb: Verb, bits: Array, labels: Array | int = 0) -> Steps:
    low, span = model.front.scales[:, :2].T
    return Steps.of(verb, low + span * bits, labels)


def _stored(recipe: Recipe, data: Dataset) -> Model:
    model = create.like(recipe, data)
    patterns = _majorities(model, data)
    for _ in range(VOTES):
        model.run(_steps(model, Verb.LEARN, patterns, np.arange(len(patterns))))
    return model.copy(frozen=recipe.frozen)


def _tried(recipe: Recipe, data: Dataset) -> Iterator[tuple[Model, float]]:
    """Each order that holds every pattern, with the share of noisy cues that it repairs."""
    held = False
    for order in ORDERS:
        model = _stored(replace(recipe, options={**recipe.options, "order": order}), data)
        assert isinstance(model.kind, AssociativeMemory)
        if remarks := model.remarks:
            continue
        wanted = np.resize(_majorities(model, data), (CUES, model.view.inputs))
        cues = wanted ^ (np.random.default_rng(0).random(wanted.shape) < NOISE)
        outputs = model.copy().run(_steps(model, Verb.PREDICT, cues)).outputs
        score, held = float(((outputs > 0) == wanted).all(axis=1).mean()), True
        yield model, score
        if score >= 1 - AS_GOOD:
            return
    if not held:
        raise EvomatrixError(remarks[0])
