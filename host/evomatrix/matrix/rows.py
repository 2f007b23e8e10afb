"""Which rows are in use, and how settled they are. The twin of `matrix/rows.c`."""

from evomatrix.arithmetic.twin import NONE, View, twin, wide

MAX_COUNT = 127  # a row's rate stops falling here, so it can always follow a change


@twin
def free_row(m: View) -> int:
    """The first row that is not in use, or NONE."""
    for row in range(m.rows):
        if m.count[row] == 0:
            return row
    return NONE


@twin
def count_up(m: View, row: int) -> None:
    m.count[row] = min(wide(m.count[row]) + 1, MAX_COUNT)


def counts_are_sound(m: View) -> bool:
    return bool(m.count.max() <= MAX_COUNT)
