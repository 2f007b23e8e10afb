"""Make a model that has learned nothing yet, for the user or for a fitter to fill."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from evomatrix.arithmetic.kind import MAX_CLASSES, FittedKind, Kind, Scaling, Task
from evomatrix.arithmetic.twin import Array, Verb, View
from evomatrix.arithmetic.written import Names, WrittenKind
from evomatrix.data.dataset import Dataset, default_names
from evomatrix.errors import EvomatrixError
from evomatrix.fitting import scales
from evomatrix.fitting.budget import plan
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.scales import Range
from evomatrix.fitting.settling import settle
from evomatrix.fitting.target import target_for
from evomatrix.model.model import Model
from evomatrix.model.names import check_name
from evomatrix.model.steps import Steps
from evomatrix.signals.columns import FrontEnd

MAX_EXAMPLES = 4000  # a kind sees no more than these when it guesses its starting values


def like(recipe: Recipe, data: Dataset, front: FrontEnd | None = None) -> Model:
    """An empty model with the scales and names of some data."""
    _require_learner(recipe.kind)
    data = replace(data, labels=None) if recipe.kind.untaught else data
    target = target_for(recipe.kind, recipe.options, data)
    data = replace(data, labels=None) if target else data
    front = front or recipe.front
    front = replace(front or scales.from_data(data, recipe.kind.scaling), target=target)
    classes = list(dict.fromkeys(recipe.kind.verdict(label)[0] for label in data.classes))
    return _create(recipe, front, Names(data.columns, classes, []), data=data)


def filled(
    recipe: Recipe, data: Dataset, fill: Callable[[Model], object], front: FrontEnd | None = None
) -> Model:
    """The largest model within the budgets, once `fill` has changed an empty one in place."""

    def make(sized: Recipe) -> Model:
        fill(model := like(sized, data, front))
        return model.copy(frozen=recipe.frozen)

    return settle(recipe, make, data.values)


def from_ranges(recipe: Recipe, inputs: int, ranges: Sequence[Range]) -> Model:
    """An empty model for inputs within stated ranges: one for all, or one each."""
    _require_learner(recipe.kind)
    scales.check_width(inputs)
    names = default_names(inputs)
    front = scales.from_ranges(names, _each(ranges, len(names)), recipe.kind.scaling, named=False)
    front = replace(front, target=target_for(recipe.kind, recipe.options, None))
    return _create(recipe, front, Names(names, [], []))


def from_front(recipe: Recipe, front: FrontEnd) -> Model:
    """An empty model behind a front end that is given whole."""
    return _create(recipe, front, Names([], [], []))


def from_table(recipe: Recipe, table: list[list[str]], ranges: Sequence[Range]) -> Model:
    """The model that a hand-written table describes."""
    kind = recipe.kind
    if not isinstance(kind, WrittenKind):
        raise EvomatrixError(f"The kind {kind.name} takes no table; choose another --kind.")
    names = kind.names(table)
    ranges = _each(ranges or [kind.usual_range(table)], len(names.inputs))
    front = scales.from_ranges(names.inputs, ranges, kind.scaling, named=True)
    model = _create(recipe, front, names, table=table)
    for label, treatment in (names.treatments or {}).items():
        model.set_treatment(label, treatment)
    return model


def check_classes(labels: Sequence[str]) -> None:
    if len(labels) > MAX_CLASSES:
        raise EvomatrixError(
            f"There are {len(labels)} different labels and a model holds at most "
            f"{MAX_CLASSES} classes; check that the label column is the right one, or if it is a "
            "number to predict, use --kind mlp."
        )
    for name in labels:
        check_name(name)


def _require_learner(kind: Kind) -> None:
    if isinstance(kind, FittedKind):
        raise kind.needs_fitting()
    if kind.rule.verbs == (Verb.PREDICT,):
        raise EvomatrixError(f"A {kind.name} model is written by hand; use `new --table FILE`.")


def _each(ranges: Sequence[Range], inputs: int) -> list[Range]:
    if len(ranges) not in (1, inputs):
        raise EvomatrixError(
            f"There are {inputs} inputs and {len(ranges)} ranges; "
            "give one --range for all of them, or one each."
        )
    return list(ranges) * (inputs // len(ranges))


def _written_cells(front: FrontEnd, vectors: Array) -> Array:
    """Scale a table's own vectors, which must not be clamped."""
    for column, values in zip(front.columns, vectors.T, strict=True):
        low, high = column.range
        for value in values[(values < low) | (values > high)]:
            raise EvomatrixError(
                f"The table has {value:g} for {column.name}, outside {low:g}:{high:g}; "
                "widen --range."
            )
    return front.to_cells(vectors)


def _create(
    recipe: Recipe,
    front: FrontEnd,
    names: Names,
    data: Dataset | None = None,
    table: list[list[str]] | None = None,
) -> Model:
    kind = recipe.kind
    check_classes(names.labels)
    if kind.scaling is Scaling.BITS and not front.binary:
        raise EvomatrixError(
            f"The kind {kind.name} takes only 0 and 1, which a window does not give; "
            "choose another --kind."
        )
    examples = None if names.vectors is None else _written_cells(front, names.vectors)
    if data is not None:
        # Sorted, so that the same rows in another order make the same model.
        examples = front.to_cells(data.values)
        sample = np.lexsort(examples.T)[:: len(data) // MAX_EXAMPLES + 1]
        examples = examples[sample]
    task = Task(
        inputs=front.width,
        classes=len(names.labels),
        options=kind.choose(recipe.options),
        top=front.top,
        examples=examples,
        table=table or [],
        seed=recipe.seed,
        target=(front.target.middle, front.target.reach) if front.target else None,
    )
    frozen = recipe.frozen or kind.rule.verbs == (Verb.PREDICT,)
    outputs = names.outputs or kind.output_names([column.name for column in front.columns])
    model = Model(kind, plan(kind, task, front, recipe.budget, frozen), front, output_names=outputs)
    if hasattr(model.view, "outputs") and not outputs:
        model.output_names = kind.unit_names(model.params)
    kind.start(model.view, task)
    if Verb.ADD_CLASS in model.verbs:
        model.add_classes(names.labels)
    else:
        model.names = dict(enumerate(kind.unit_names(model.params) or names.labels, start=1))
    if data is not None:
        kind.tune(model.view, task, _rehearsal(model, data.values[sample]))
    return model


def _rehearsal(model: Model, values: Array) -> Callable[[], View]:
    """Let a copy of the model, as it is at each call, observe vectors in one shuffled order."""

    @cache
    def steps() -> Steps:
        return model.steps(Verb.OBSERVE, np.random.default_rng(0).permutation(values))

    def rehearse() -> View:
        copy = model.copy()
        copy.run(steps())
        return copy.view

    return rehearse
