"""Find the nearest rows of classes. The twin of `matrix/search.c`."""

from typing import NamedTuple

from evomatrix.arithmetic.twin import FAR, NONE, Array, View, twin
from evomatrix.matrix.scan import distance


class Match(NamedTuple):
    row: int
    distance: int
    contested: bool  #: a row of another class is within an eighth more than the distance


@twin
def search(m: View, x: Array, limit: int, skip: int) -> Match:
    """The first of the nearest rows that are closer than `limit` and not of the class `skip`."""
    best, least, rival = NONE, limit, FAR
    for row in range(m.rows):
        if m.count[row] == 0 or m.label[row] == skip:
            continue
        found = distance(m.cells[row], x)
        other = best != NONE and m.label[row] != m.label[best]
        if found < least:
            if other:
                rival = least
            best, least = row, found
        elif other:
            rival = min(rival, found)
    return Match(best, least, best != NONE and rival <= least + least // 8)


@twin
def search_class(m: View, x: Array, label: int, skip: int) -> Match:
    """The first of one class's nearest rows, the row `skip` aside."""
    best, least = NONE, FAR
    for row in range(m.rows):
        if m.count[row] != 0 and m.label[row] == label and row != skip:
            found = distance(m.cells[row], x)
            if found < least:
                best, least = row, found
    return Match(best, least, False)
