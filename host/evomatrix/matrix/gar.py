"""Grow and Represent. The twin of `matrix/gar.c`.

A vector beyond the threshold becomes a unit, and any other moves its nearest. Units sleep in turn,
which spreads the cost of pruning over the steps.
"""

from typing import ClassVar

from evomatrix.arithmetic.fixed import fraction
from evomatrix.arithmetic.kind import Cost, Param, Rule, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import NONE, Array, Result, View, lean_twin, twin, wide
from evomatrix.matrix import growing, loop, units
from evomatrix.matrix.growing import Growing, forget
from evomatrix.matrix.loop import found_unit, pull
from evomatrix.matrix.quantiser import predict
from evomatrix.matrix.rows import count_up
from evomatrix.matrix.units import beyond, track_reach
from evomatrix.matrix.winner import nearest

NEWBORN = 2  # a new unit's count, which lasts it through its first sleep
EAGER = 128  # levels that the threshold lies inside the reach when every row is free
CROWDED = 24  # levels inside the threshold, which is about a third of its radius
MAX_WAKING = 65535


@twin
def census(m: View) -> tuple[int, int]:
    """The first row with the least count, and how far the free rows lower the threshold."""
    weakest, free = 0, 0
    for row in range(m.rows):
        free += m.count[row] == 0
        if m.count[row] < m.count[weakest]:
            weakest = row
    return weakest, EAGER * free // m.rows


@twin
def sleep(m: View, row: int, lowered: int) -> None:
    """Halve a unit's wins. It is pruned if none are left, or if a busier unit crowds it."""
    other, gap = nearest(m, m.count, m.cells[row], row)
    busier = other != NONE and m.count[other] >= m.count[row]
    m.count[row] = 0 if busier and beyond(m, gap) + lowered <= -CROWDED else m.count[row] >> 1


@lean_twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    winner, _, found = result
    weakest, lowered = census(m)
    if winner == NONE or (found > m.inputs and beyond(m, found) + lowered > 0):
        found_unit(m, weakest, x, NEWBORN)
    else:
        count_up(m, winner)
        pull(m, m.cells[winner], x, fraction(1, wide(m.count[winner])))
    if winner != NONE:
        track_reach(m, found)
    m.awake[0] += 1
    if m.awake[0] == m.waking:
        m.awake[0] = 0
        m.sleeper[0] = (wide(m.sleeper[0]) + 1) % m.rows
        if m.count[m.sleeper[0]] != 0:
            sleep(m, wide(m.sleeper[0]), lowered)
    return result


class Gar(Growing):
    name = "gar"
    summary = "grows units where vectors fall and prunes them in sleep; follows a shift, untaught"
    paper = "Alpaydin, 1990"
    source = "matrix/gar.c"
    rule = Rule(predict, observe=observe, forget=forget)
    passes = 3
    when_full = "a new unit replaces the one that wins least"
    params: ClassVar = {
        **units.PARAMS,
        "waking": Param(1, MAX_WAKING, "vectors from one unit's sleep to the next unit's"),
    }
    options: ClassVar = {
        "rows": growing.ROWS,
        "waking": Option(
            8, "vectors between two units' sleeps; more forgets later", between=(1, MAX_WAKING)
        ),
        **units.OPTIONS,
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            Field("awake", "u2", (), "vectors since the last sleep", only_to_learn=True),
            Field("sleeper", "u2", (), "the unit that slept last", only_to_learn=True),
            Field("count", "u1", ("rows",), "a unit's wins, halved at each sleep; 0 if it is free"),
            *units.FIELDS,
        ]

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {**units.plan(task, size), "waking": task.options["waking"]}

    def is_sound(self, m: View) -> bool:
        in_turn = m.awake[0] < m.waking and m.sleeper[0] < m.rows
        return super().is_sound(m) and units.reach_is_sound(m) and bool(in_turn)

    def steps_to_settle(self, m: View) -> int:
        """Enough for every unit that the first vectors founded by chance to be pruned."""
        return int(min(8 * m.waking, 1000) * m.rows)

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(flash=1000 if frozen else 2200, cycles=loop.search_cycles(params))
