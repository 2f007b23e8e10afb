"""Find the nearest row, whatever its class. The twin of `matrix/winner.c`."""

from evomatrix.arithmetic.twin import FAR, NONE, Array, View, twin
from evomatrix.matrix.scan import distance


@twin
def nearest(m: View, in_use: Array, x: Array, skip: int) -> tuple[int, int]:
    """The first of the nearest rows whose `in_use` is not 0, `skip` aside, and its distance."""
    best, least, cells = NONE, FAR, m.cells
    for row in range(m.rows):
        found = distance(cells[row], x)
        if found < least and in_use[row] != 0 and row != skip:
            best, least = row, found
    return best, least
