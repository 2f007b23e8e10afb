"""Competitive learning: the nearest unit alone moves. The twin of `matrix/competitive.c`.

A unit is the running mean of the vectors that it has won. Units start at the first vectors, which
on a sensor are all alike, so one that only doubles another is moved to a vector that none serves.
"""

from typing import ClassVar

from evomatrix.arithmetic.fixed import fraction
from evomatrix.arithmetic.kind import MAX_ROWS, Cost, Rule, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import KNOWN, NONE, Array, Result, View, lean_twin, twin, wide
from evomatrix.matrix import loop, units
from evomatrix.matrix.fine import FineKind, move_unit
from evomatrix.matrix.loop import found_unit, pull
from evomatrix.matrix.quantiser import predict
from evomatrix.matrix.rows import MAX_COUNT, count_up, counts_are_sound, free_row
from evomatrix.matrix.units import random_unit, track_reach
from evomatrix.matrix.winner import nearest

WORTH = 2  # a vector that no unit serves is taken to be the first of this many


@twin
def spare_unit(m: View, found: int) -> int:
    """Free a random unit, if merging it with its nearest costs less than a vector `found` away."""
    drop = random_unit(m)
    keep, gap = nearest(m, m.count, m.cells[drop], drop)
    light, heavy = wide(m.count[drop]), wide(m.count[keep])
    if light > heavy:
        keep, drop, light, heavy = drop, keep, heavy, light
    if gap // WORTH >= found // light:
        return NONE
    pull(m, m.cells[keep], m.cells[drop], fraction(light, light + heavy))
    m.count[keep] = min(light + heavy, MAX_COUNT)
    return drop


@lean_twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    winner, status, found = result
    row = NONE if found == 0 else free_row(m)
    if winner != NONE:
        track_reach(m, found)
    if row == NONE and status != KNOWN and found != 0:
        row = spare_unit(m, found)
    if row == NONE:
        count_up(m, winner)
        move_unit(m, winner, x, fraction(1, wide(m.count[winner])), False)
    else:
        found_unit(m, row, x, 1)
    return result


class Competitive(FineKind):
    name = "competitive"
    summary = "the nearest unit moves toward each vector, untaught: k-means as it runs"
    paper = "Rumelhart and Zipser, 1985"
    source = "matrix/competitive.c"
    rule = Rule(predict, observe=observe)
    passes = 10
    options: ClassVar = {
        "rows": Option(None, "units; by default, what fits", between=(2, MAX_ROWS)),
        **FineKind.options,
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            Field("count", "u1", ("rows",), "a unit's wins; 0 if it is free"),
            *super().fields(params),
        ]

    def rows(self, task: Task) -> Sizes:
        rows = task.options["rows"]
        return Sizes.only(rows) if rows else Sizes(2, 8, max(units.most_for(task) // 5, 8))

    def accepts(self, params: Params) -> bool:
        return params["rows"] >= 2

    def is_sound(self, m: View) -> bool:
        return counts_are_sound(m) and units.reach_is_sound(m)

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(flash=1000 if frozen else 2300, cycles=loop.search_cycles(params))
