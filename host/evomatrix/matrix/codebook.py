"""A matrix whose classes share its rows. The twin of `matrix/codebook.c`."""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import fraction
from evomatrix.arithmetic.kind import MAX_ROWS, Cost, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import FAR, NONE, Array, Result, View, lean_twin, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import classes, loop, regions
from evomatrix.matrix.loop import pull
from evomatrix.matrix.regions import merge_regions, verdict
from evomatrix.matrix.rows import MAX_COUNT
from evomatrix.matrix.search import search, search_class


@lean_twin
def predict(m: View, x: Array) -> Result:
    return verdict(m, x, search(m, x, FAR, NONE))[0]


@twin
def make_room(m: View, label: int) -> int:
    """Merge a class's lightest row into its nearest sibling, and return the row so freed."""
    drop = NONE
    for row in range(m.rows):
        if m.label[row] == label and (drop == NONE or m.count[row] < m.count[drop]):
            drop = row
    keep, gap, _ = search_class(m, m.cells[drop], label, drop)
    total = wide(m.count[keep]) + wide(m.count[drop])
    share = fraction(wide(m.count[drop]), total)
    pull(m, m.cells[keep], m.cells[drop], share)
    merge_regions(m, keep, share, gap)
    m.count[keep] = min(total, MAX_COUNT)
    return drop


@twin
def take_row(m: View, label: int, times: int, plus: int) -> int:
    """Free a row of a full matrix if the richest class has `times` `label`'s rows, and `plus`."""
    owned = np.zeros(m.classes, np.int64)
    richest, most = 0, 0
    for row in range(m.rows):
        owner = wide(m.label[row])
        owned[owner] += 1
        if owned[owner] > most:
            richest, most = owner, owned[owner]
    if most >= times * owned[label] + plus:
        return make_room(m, richest)
    return NONE


class Codebook(classes.ClassKind):
    """A kind that answers with the class of the nearest of as many rows as the budgets allow."""

    params: ClassVar = {**loop.PARAMS, **classes.PARAMS, **regions.PARAMS}
    options: ClassVar = {
        "rows": Option(None, "rows; by default, what the budgets allow", between=(1, MAX_ROWS)),
        **classes.OPTIONS,
        **regions.OPTIONS,
    }

    def fields(self, params: Params) -> list[Field]:
        return [*classes.fields(params), *regions.fields(params), *loop.FIELDS]

    def sizes(self, task: Task) -> Sizes:
        needed = task.options["classes"] or max(task.classes, 2)
        rows = task.options["rows"]
        if needed < task.classes or (rows and rows < (task.options["classes"] or task.classes)):
            raise EvomatrixError(
                f"With {task.classes} classes named, set classes to at least that many, "
                "and rows to at least the classes."
            )
        return Sizes.only(rows) if rows else Sizes(needed, max(2 * needed, 8), MAX_ROWS)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "rows": size,
            "classes": classes.capacity(task, size),
            **regions.plan(task),
        }

    def start(self, m: View, task: Task) -> None:
        regions.start(m, task)

    def is_sound(self, m: View) -> bool:
        return classes.classes_are_sound(m) and regions.regions_are_sound(m)

    def cost(self, params: Params, frozen: bool) -> Cost:
        ellipsoid = params["ellipsoid"]
        return Cost(
            flash=(1100 if frozen else 3800) + 700 * ellipsoid,
            cycles=loop.search_cycles(params) + 330 * params["inputs"] * ellipsoid,
        )
