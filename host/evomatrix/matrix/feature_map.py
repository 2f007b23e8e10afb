"""A map with an association layer on top. The twin of `matrix/feature_map.c`.

Every vector moves the map, with a label or without. The layer links each unit to one class: a
lesson strengthens its winner's link, or weakens it if it leads elsewhere. The answer is the class
of the nearest unit that has a link, so a few lessons name a whole map.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Cost, Labels, Rule, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import (
    BAD_LABEL,
    FAR,
    KNOWN,
    NONE,
    OK,
    UNCERTAIN,
    Array,
    Result,
    View,
    lean_twin,
    twin,
    wide,
)
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import classes, grid
from evomatrix.matrix.classes import add_class, adopt, forget
from evomatrix.matrix.organise import organise
from evomatrix.matrix.search import search
from evomatrix.matrix.som import Som
from evomatrix.matrix.units import name_unit

STRONGEST = 31  # a link gives way after at most this many lessons against it


@lean_twin
def predict(m: View, x: Array) -> Result:
    match = search(m, x, FAR, NONE)
    unit, status, found = name_unit(m, match.row, match.distance)
    if unit == NONE:
        return unit, status, found
    return wide(m.label[unit]), UNCERTAIN if status == KNOWN and match.contested else status, found


@twin
def associate(m: View, unit: int, label: int) -> None:
    if m.label[unit] == label or m.count[unit] == 0:
        m.count[unit] = min(wide(m.count[unit]) + 1, STRONGEST)
    elif m.count[unit] > 1:
        m.count[unit] -= 1
        return
    m.label[unit] = label


@lean_twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    associate(m, max(organise(m, x)[0], 0), label)
    return OK


@lean_twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    organise(m, x)
    return result


class FeatureMap(classes.ClassKind, Som):
    name = "feature-map"
    summary = "a map that unfolds untaught, and a layer that learns its classes from a few labels"
    paper = "Kohonen, 1990"
    source = "matrix/feature_map.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    few_labels = True
    passes = 3
    params: ClassVar = {**Som.params, **classes.PARAMS}
    options: ClassVar = {**Som.options, **classes.OPTIONS}

    def fields(self, params: Params) -> list[Field]:
        link = Field("count", "u1", ("rows",), "the strength of a unit's link; 0 if it has none")
        return [*classes.fields(params), link, *super().fields(params)]

    def rows(self, task: Task) -> Sizes:
        needed = task.options["classes"] or task.classes
        sizes = super().rows(task)
        if needed < task.classes or (task.options["grid"] and sizes.most < needed):
            raise EvomatrixError(
                f"With {task.classes} classes named, set classes to at least that many, "
                "and give the grid at least a unit for each."
            )
        if task.options["grid"]:
            return sizes
        least = grid.least_size(needed)
        return Sizes(*map(max, sizes, (least, 2 * least, 2 * least)))

    def plan(self, task: Task, size: int) -> dict[str, int]:
        params = super().plan(task, size)
        return {**params, "classes": classes.capacity(task, params["rows"])}

    def is_sound(self, m: View) -> bool:
        return super().is_sound(m) and classes.classes_are_sound(m)

    def cost(self, params: Params, frozen: bool) -> Cost:
        cost = super().cost(params, frozen)
        return cost._replace(flash=cost.flash + (300 if frozen else 1300))

    def unit_names(self, params: Params) -> list[str]:
        return []

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        linked, named = len(self.learned(m)), np.count_nonzero(m.identity)
        remarks = super().remarks(m, labels, frozen)
        if not linked and m.hits.any():
            remarks.append("No unit has a class yet; `learn` a few rows that have labels.")
        elif 0 < linked < named:
            remarks.append(
                f"Only {linked} of the {named} classes have a unit of the map, so the rest are "
                "never the answer; teach them more, or make a larger map."
            )
        return remarks
