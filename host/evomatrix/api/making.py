"""Make a model: empty, fitted, or one that selects strings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from evomatrix.api.keywords import asks_for_window, make_recipe, suits, take_cutting
from evomatrix.api.using import remarked
from evomatrix.data.dataset import Dataset
from evomatrix.data.read import Data, as_dataset, read_table
from evomatrix.data.windows import vectors_for
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath
from evomatrix.fitting import create
from evomatrix.fitting import fit as fitting
from evomatrix.fitting.front import covered, front_of
from evomatrix.fitting.kinds import memories, own_rule
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.scales import Range
from evomatrix.fitting.settling import settle
from evomatrix.fitting.strings.selection import Selection
from evomatrix.fitting.target import target_for
from evomatrix.fitting.windows import recordings
from evomatrix.fitting.windows.cuts import Cutting
from evomatrix.model.kinds import find_kind
from evomatrix.model.model import Model
from evomatrix.workers import working_on


def new(
    like: Data | None = None,
    labels: ArrayLike | None = None,
    *,
    inputs: int | None = None,
    ranges: Sequence[Range] = (),
    table: StrPath | None = None,
    front: Model | None = None,
    listener: Listener | None = None,
    **recipe: Any,
) -> Model:
    """An empty learner, from the scales and names of data, from ranges, or from a table.

    A range of two ints is for whole numbers, and one with a float for decimals. The other
    keywords are those of `make_recipe` and, with `like`, of `Cutting`. Files that `fit` would take
    for recordings get a window. `front` is as for `fit`, and needs no data.
    """
    ranges = list(ranges)
    if front:
        if inputs or ranges or table:
            raise EvomatrixError("A --front has its own inputs; give it alone, or with --like.")
        return _behind(front, like, labels, recipe, fitted=False)
    cutting, chosen = take_cutting(recipe, like), make_recipe(**recipe)
    if like is not None and inputs is None and not ranges and table is None:
        return _like(chosen, _dataset(like, labels, chosen), cutting, listener or Listener())
    if like is None and asks_for_window(cutting):
        raise EvomatrixError("A window takes its scales from recordings; give --like DATA.")
    if like is None and table is not None and inputs is None:
        cells = read_table(table)
        return settle(chosen, partial(create.from_table, table=cells, ranges=ranges), None)
    if like is None and table is None and ranges:
        count = len(ranges) if inputs is None else inputs
        return settle(chosen, partial(create.from_ranges, inputs=count, ranges=ranges), None)
    raise EvomatrixError("Give one of --like DATA, --inputs N with --range LO:HI, or --table FILE.")


def fit(
    data: Data,
    labels: ArrayLike | None = None,
    *,
    listener: Listener | None = None,
    front: Model | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **recipe: Any,
) -> Model:
    """The best model that the PC can make. The keywords are those of `make_recipe` and `Cutting`.

    Files may turn out to be recordings, which get a window. An array is a table unless `form`,
    `window`, `hop`, `trigger` or `features` says otherwise. Data without labels is one class,
    unless the kind is one that learns untaught. A search among designs uses all cores, or `jobs`
    of them, or the dask cluster at `scheduler`.

    `front` is a pca or an mlp. Its components or hidden layers, frozen, then feed an evolutive
    matrix, which can gain classes on the board.
    """
    if front:
        return _behind(front, data, labels, recipe, fitted=True)
    cutting, chosen = take_cutting(recipe, data), make_recipe(**recipe)
    with working_on(jobs, scheduler):
        dataset = _dataset(data, labels, chosen)
        if chosen.kind.untaught or (dataset.is_untaught_for(chosen.kind) and not chosen.frozen):
            return remarked(_fit_untaught(chosen, replace(dataset, labels=None), cutting))
        free = not recipe.get("kind")
        return remarked(_fit_taught(chosen, dataset, cutting, listener or Listener(), free))


def select(data: Data, *, board: str | None = None, **options: object) -> Selection:
    """Keep the strings that differ enough from the last.

    The keywords are `method`, `against`, and a `threshold` or else the `share` to keep.
    """
    stated = {name: value for name, value in options.items() if value is not None}
    recipe = make_recipe(kind="select", board=board, options=stated)
    dataset = as_dataset(data, taker=recipe.kind)
    return Selection(fitting.fit(recipe, dataset), dataset)


def _dataset(
    data: Data, labels: ArrayLike | None, recipe: Recipe, taker: Model | None = None
) -> Dataset:
    dataset = as_dataset(data, labels, taker or recipe.kind)
    dataset.require_no_doubt(recipe.kind)
    return dataset


def _like(recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener) -> Model:
    make: recordings.Maker = partial(create.like, data=data)
    if target_for(recipe.kind, recipe.options, data):
        make = partial(recordings.for_number, data=data, cutting=cutting, make=create.like)
    elif cutting.stated or not recipe.kind.recalls:
        make = recordings.learner(recipe, data, cutting, listener) or make
    model = settle(recipe, make, None)
    model.label_column = data.label_column
    return model


def _fit_taught(
    recipe: Recipe, data: Dataset, cutting: Cutting, listener: Listener, any_kind: bool
) -> Model:
    """With `any_kind`, recordings get an evolutive matrix even if they are to be frozen."""
    if recipe.kind.recalls and not asks_for_window(cutting):
        cutting, data = Cutting("table"), memories.as_patterns(data, listener)
    data = recordings.all_normal(data, listener)
    recipe = recipe.for_detector() if len(data.classes) == 1 else recipe
    if target_for(recipe.kind, recipe.options, data):
        model = recordings.for_number(recipe, data, cutting, fitting.fit)
    else:
        swaps = any_kind and suits("evolutive", recipe.options)
        windowed = replace(recipe, kind=find_kind("evolutive")) if swaps else recipe
        model = recordings.fit(windowed, data, cutting, listener) or fitting.fit(recipe, data)
    model.label_column = data.label_column
    return model


def _behind(
    net: Model, data: Data | None, labels: ArrayLike | None, keywords: dict[str, Any], fitted: bool
) -> Model:
    """An evolutive matrix whose front end is a net's."""
    if asks_for_window(take_cutting(keywords, data)):
        raise EvomatrixError("A --front brings its own window, or none; drop the window's options.")
    keywords["kind"] = keywords.get("kind") or "evolutive"
    recipe = make_recipe(**keywords)
    front = front_of(net, recipe.kind)
    recipe, make = replace(recipe, front=front), partial(create.from_front, front=front)
    dataset = None if data is None else _dataset(data, labels, recipe, net)
    if dataset and fitted:
        dataset = recordings.all_normal(dataset, Listener())
        recipe = recipe.for_detector() if len(dataset.classes) == 1 else recipe
        model = fitting.fit(recipe, covered(front, dataset))
    else:
        make = partial(create.like, data=covered(front, dataset)) if dataset else make
        model = settle(recipe, make, None)
    model.label_column = dataset.label_column if dataset else net.label_column
    return remarked(model)


def _fit_untaught(recipe: Recipe, data: Dataset, cutting: Cutting) -> Model:
    if (make := recordings.learner(recipe, data, cutting, Listener())) is None:
        return fitting.fit(recipe, data)
    model = make(recipe)
    own_rule.rehearse(model, vectors_for(model.front, data), recipe)
    return model.copy(frozen=recipe.frozen)
