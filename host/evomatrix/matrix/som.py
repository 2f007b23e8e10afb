"""Kohonen's self-organising map. The twin of `matrix/som.c`."""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Cost, Labels, Rule, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import Array, View
from evomatrix.matrix import grid, loop, neighbourhood, schedule, units
from evomatrix.matrix.fine import FineKind
from evomatrix.matrix.organise import locate, map_is_sound, organise

CHUNK = 1024  # vectors whose distances from every unit are held at once


def errors(m: View, x: Array) -> dict[str, float]:
    """How well a map's nearest units stand for some vectors, and how smooth it is around them."""
    points = m.cells.astype(np.float64)
    lengths = np.where(m.hits > 0, (points**2).sum(axis=1), np.inf)
    broken, winners = 0.0, []
    for part in np.split(x, range(CHUNK, len(x), CHUNK)):
        order = lengths - 2 * (part @ points.T)
        broken += len(part) * grid.topographic_error(grid.sides_of(m), order)
        winners.append(order.argmin(axis=1))
    nearest = np.concatenate(winners)
    results = np.column_stack([nearest, nearest, ((x - points[nearest]) ** 2).sum(axis=1)])
    return {**units.quantisation(m, results), "topographic_error": broken / len(x)}


class GridKind(FineKind):
    """A kind whose units lie on a grid, and learn on a schedule."""

    params: ClassVar = {**FineKind.params, **grid.PARAMS, **schedule.PARAMS}
    options: ClassVar = {**grid.OPTIONS, **schedule.OPTIONS, **FineKind.options}

    def fields(self, params: Params) -> list[Field]:
        hits = Field("hits", "u1", ("rows",), "one more than a unit's recent wins; 0 if unused")
        return [*schedule.FIELDS, *grid.FIELDS, hits, *super().fields(params)]

    def rows(self, task: Task) -> Sizes:
        return grid.sizes(task)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        params = super().plan(task, size)
        sides = grid.sides_for(task, params["rows"])
        widen = neighbourhood.WIDENING.get(task.options.get("neighbourhood", ""), 1)
        return {**params, **grid.plan(sides), **schedule.plan(task, sides, widen)}

    def start(self, m: View, task: Task) -> None:
        super().start(m, task)
        grid.start(m, task)

    def is_sound(self, m: View) -> bool:
        return map_is_sound(m)

    def rows_a_step(self, params: Params) -> int:
        return params["rows"]

    def bulk(self, params: Params, classes: int) -> tuple[int, str]:
        return params["rows"], "units on the grid"

    def steps_to_settle(self, m: View) -> int:
        return schedule.steps_left(m)

    def unit_names(self, params: Params) -> list[str]:
        return grid.unit_names(params)

    def learned(self, m: View) -> Array:
        """A unit that is switched off keeps its place on the grid."""
        return np.arange(m.rows if m.hits.any() else 0)

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return errors(m, cells) if m.hits.any() else {}

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        left = schedule.steps_left(m)
        if not m.hits.any() or 4 * left < schedule.STAGES * m.pace:
            return []
        return [
            f"The map is still unfolding, and settles after {left:,} more vectors; "
            "go over the data again, or make it with `fit` or a smaller --set steps=N."
        ]


class Som(GridKind):
    name = "som"
    summary = "a grid of units that unfolds over the data, untaught, so that neighbours are alike"
    paper = "Kohonen, 1982"
    source = "matrix/som.c"
    rule = Rule(locate, observe=organise)
    params: ClassVar = {**GridKind.params, **neighbourhood.PARAMS}
    options: ClassVar = {**GridKind.options, **neighbourhood.OPTIONS}

    def plan(self, task: Task, size: int) -> dict[str, int]:
        profile = neighbourhood.PROFILES.index(task.options["neighbourhood"])
        return {**super().plan(task, size), "profile": profile}

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(flash=1000 if frozen else 2600, cycles=loop.search_cycles(params))
