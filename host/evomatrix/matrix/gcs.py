"""Growing cell structures. The twin of `matrix/gcs.c`.

The units are the corners of a mesh. The winner moves toward each vector and drags its neighbours.
Now and then a unit that hardly wins is cut out, and the busiest unit's longest edge is split.
"""

from typing import ClassVar

from evomatrix.arithmetic.fixed import random_byte
from evomatrix.arithmetic.kind import Cost, Param, Rule, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import NONE, Array, Result, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import growing, loop, mesh, units
from evomatrix.matrix.growing import Growing
from evomatrix.matrix.loop import found_unit, pull
from evomatrix.matrix.mesh import cut_out, mark_corners, split_edge
from evomatrix.matrix.quantiser import predict
from evomatrix.matrix.rows import MAX_COUNT, free_row
from evomatrix.matrix.scan import distance
from evomatrix.matrix.units import track_reach

SELDOM = 8  # a unit is removed when it wins this many times less than the mean
SHARE = 3  # a new unit takes one in this many of the wins of each end of its edge
MAX_INTERVAL = 65535


@twin
def seed(m: View, x: Array) -> None:
    """Make x a corner of the first simplex."""
    row = free_row(m)
    found_unit(m, row, x, 1)
    if row == m.corners - 1:
        for corner in range(m.corners):
            m.mesh[0, corner] = corner
        m.simplices[0] = 1


@twin
def adapt(m: View, winner: int, x: Array) -> None:
    pull(m, m.cells[winner], x, m.rate)
    drag = (m.drag + random_byte(m)) >> 8
    if drag != 0:
        near = mark_corners(m, winner, True)
        for row in range(m.rows):
            if near[row]:
                pull(m, m.cells[row], x, drag)
    if m.count[winner] == MAX_COUNT:
        for row in range(m.rows):
            m.count[row] -= m.count[row] >> 1
    m.count[winner] += 1


@twin
def remove(m: View) -> None:
    idlest, used, wins = NONE, 0, 0
    for row in range(m.rows):
        if m.count[row] != 0:
            used, wins = used + 1, wins + wide(m.count[row])
            if idlest == NONE or m.count[row] < m.count[idlest]:
                idlest = row
    if SELDOM * wide(m.count[idlest]) * used <= wins:
        cut_out(m, idlest)


@twin
def insert(m: View) -> None:
    fresh, busiest = free_row(m), 0
    if fresh == NONE:
        return
    for row in range(m.rows):
        if m.count[row] > m.count[busiest]:
            busiest = row
    near, farthest, longest = mark_corners(m, busiest, True), 0, 0
    for row in range(m.rows):
        length = distance(m.cells[row], m.cells[busiest]) if near[row] else 0
        if length > longest:
            farthest, longest = row, length
    if longest != 0 and split_edge(m, busiest, farthest, fresh):
        most, more = wide(m.count[busiest]) // SHARE, wide(m.count[farthest]) // SHARE
        m.count[busiest] -= most
        m.count[farthest] -= more
        found_unit(m, fresh, m.cells[busiest], max(most + more, 1))
        pull(m, m.cells[fresh], m.cells[farthest], 128)


@twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    winner, _, found = result
    if winner != NONE:
        track_reach(m, found)
    if m.simplices[0] == 0:
        seed(m, x)
        return result
    adapt(m, winner, x)
    m.clock[0] += 1
    if m.clock[0] == m.interval:
        m.clock[0] = 0
        remove(m)
        insert(m)
    return result


class Gcs(Growing):
    name = "gcs"
    summary = "a mesh that grows where vectors are many and tears between clusters, untaught"
    paper = "Fritzke, 1994"
    source = "matrix/gcs.c"
    rule = Rule(predict, observe=observe)
    passes = 3
    when_full = "the mesh grows only when an idle unit has been removed"
    params: ClassVar = {
        **units.PARAMS,
        **mesh.PARAMS,
        "rate": Param(1, 255, "256ths that a vector moves the winner"),
        "drag": Param(0, 32768, "65,536ths that it moves the winner's neighbours"),
        "interval": Param(1, MAX_INTERVAL, "vectors from one insertion to the next"),
    }
    options: ClassVar = {
        "rows": growing.ROWS,
        "dimension": Option(
            2, "1 for segments, 2 for triangles, 3 for tetrahedra", between=(1, mesh.MAX_DIMENSION)
        ),
        "rate": Option(0.06, "how far a vector moves the winner", between=(0.004, 0.99)),
        "drag": Option(0.002, "how far it moves the winner's neighbours", between=(0.0, 0.5)),
        "interval": Option(100, "vectors between insertions", between=(1, MAX_INTERVAL)),
        **units.OPTIONS,
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            Field("clock", "u2", (), "vectors since the last insertion", only_to_learn=True),
            Field("count", "u1", ("rows",), "a unit's recent wins; 0 if it is free"),
            *mesh.fields(params),
            *units.FIELDS,
        ]

    def sizes(self, task: Task) -> Sizes:
        corners, sizes = task.options["dimension"] + 1, super().sizes(task)
        if sizes.most < corners:
            raise EvomatrixError(f"A simplex has {corners} corners; set rows to at least that.")
        return sizes._replace(least=max(sizes.least, corners))

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            **units.plan(task, size),
            **mesh.plan(task.options["dimension"], size),
            "rate": round(task.options["rate"] * 256),
            "drag": round(task.options["drag"] * 65536),
            "interval": task.options["interval"],
        }

    def accepts(self, params: Params) -> bool:
        return params["rows"] >= params["corners"]

    def is_sound(self, m: View) -> bool:
        timed = bool(m.clock[0] < m.interval)
        return super().is_sound(m) and units.reach_is_sound(m) and mesh.mesh_is_sound(m) and timed

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return {**super().measures(m, cells, results, outputs), "pieces": mesh.pieces(m)}

    def steps_to_settle(self, m: View) -> int:
        """Enough to fill the rows, and then to replace the units that were put in gaps."""
        return int(6 * min(m.interval, 1000) * m.rows)

    def is_full(self, m: View) -> bool:
        return super().is_full(m) or bool(m.simplices[0] > m.room - m.corners + 1)

    def scratch(self, params: Params) -> int:
        return params["rows"]

    def rows_a_step(self, params: Params) -> int:
        """Any may be a neighbour. So the state is saved whole, and no cut can tear the mesh."""
        return params["rows"]

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(flash=1000 if frozen else 3200, cycles=loop.search_cycles(params))
