"""A mesh of simplices whose corners are rows. The twin of `matrix/mesh.c`."""

import numpy as np

from evomatrix.arithmetic.kind import MAX_ROWS, Param
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import NONE, Array, View, twin, wide

MAX_DIMENSION = 4
PARAMS = {
    "corners": Param(2, MAX_DIMENSION + 1, "of a simplex"),
    "room": Param(1, 2 * MAX_ROWS, "simplices that the mesh can hold"),
}


def fields(params: Params) -> list[Field]:
    row = "u1" if params["rows"] < 256 else "u2"
    return [
        Field("simplices", "u2", (), "how many are in use", only_to_learn=True),
        Field("mesh", row, ("room", "corners"), "each simplex's rows", only_to_learn=True),
    ]


def plan(dimension: int, rows: int) -> dict[str, int]:
    """A chain has at most a segment for each row, and a plane two triangles."""
    return {"corners": dimension + 1, "room": rows << dimension - 1}


def simplices(m: View) -> Array:
    """The rows at the corners of each simplex in use."""
    return np.sort(m.mesh[: m.simplices[0]].astype(np.int64))


def pieces(m: View) -> int:
    """How many parts of the mesh have no edge between them."""
    parts: list[set[int]] = []
    for corners in map(set, simplices(m).tolist()):
        joined = corners.union(*(part for part in parts if part & corners))
        parts = [part for part in parts if not part & corners] + [joined]
    return len(parts)


@twin
def corner_of(m: View, simplex: int, row: int) -> int:
    """Which corner of a simplex a row is, or NONE."""
    for corner in range(m.corners):
        if m.mesh[simplex, corner] == row:
            return corner
    return NONE


@twin
def mark_corners(m: View, row: int, touching: bool) -> Array:
    """Mark the other corners of the simplices that have a row, or else of those that lack it."""
    marks = np.zeros(m.rows, np.uint8)
    for simplex in range(m.simplices[0]):
        if (corner_of(m, simplex, row) != NONE) == touching:
            for corner in range(m.corners):
                marks[m.mesh[simplex, corner]] = 1
    marks[row] = 0
    return marks


@twin
def split_edge(m: View, a: int, b: int, middle: int) -> bool:
    """Cut every simplex on an edge in two, if there is room for all the halves."""
    before = after = wide(m.simplices[0])
    for simplex in range(before):
        after += corner_of(m, simplex, a) != NONE and corner_of(m, simplex, b) != NONE
    if after > m.room:
        return False
    for simplex in range(before):
        at_a, at_b = corner_of(m, simplex, a), corner_of(m, simplex, b)
        if at_a != NONE and at_b != NONE:
            for corner in range(m.corners):
                m.mesh[m.simplices[0], corner] = m.mesh[simplex, corner]
            m.mesh[simplex, at_a] = m.mesh[m.simplices[0], at_b] = middle
            m.simplices[0] += 1
    return True


@twin
def cut_out(m: View, row: int) -> None:
    """Drop a row's simplices, unless they are the last, and free the rows that are then in none."""
    stays = mark_corners(m, row, False)
    kept = 0
    for simplex in range(m.simplices[0]):
        if corner_of(m, simplex, row) == NONE:
            for corner in range(m.corners):
                m.mesh[kept, corner] = m.mesh[simplex, corner]
            kept += 1
    if kept != 0:
        m.simplices[0] = kept
        for other in range(m.rows):
            m.count[other] *= stays[other]


def mesh_is_sound(m: View) -> bool:
    """Whether the rows in use are the corners of proper simplices, or of a first one to come."""
    if m.simplices[0] == 0:
        return not m.count[m.corners - 1 :].any()
    return bool(
        m.simplices[0] <= m.room
        and np.diff(simplices(m)).all()
        and np.array_equal(np.unique(simplices(m)), np.flatnonzero(m.count))
    )
