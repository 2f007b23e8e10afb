"""Rows of byte cells: make them and move them. The twin of `matrix/loop.c`."""

from evomatrix.arithmetic.fixed import DITHER_STEP, RANDOM, random_byte, toward
from evomatrix.arithmetic.kind import INPUTS, MAX_ROWS, Param
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import Array, View, twin, wide

PARAMS = {"inputs": INPUTS, "rows": Param(1, MAX_ROWS, "rows that the matrix can hold")}
FIELDS = [
    RANDOM,
    Field("count", "u1", ("rows",), "how settled a row is; 0 marks a free row"),
    Field("cells", "u1", ("rows", "inputs"), "each row's point"),
]


def search_cycles(params: Params) -> int:
    """The most that an ATmega328P spends on the rows, if it can never leave one early."""
    return params["rows"] * (15 * params["inputs"] + 45) + 700


@twin
def found_unit(m: View, row: int, x: Array, count: int) -> None:
    """Make x a row's point."""
    for i in range(m.inputs):
        m.cells[row, i] = x[i]
    m.count[row] = count


@twin
def move(m: View, cells: Array, x: Array, rate: int, away: bool) -> None:
    """Move cells rate 256ths of the way to x, or as far away from it, stopping at 0 and 255."""
    dither = random_byte(m)
    for i in range(len(x)):
        value = wide(cells[i])
        moved = toward(value, wide(x[i]), rate, (dither + i * DITHER_STEP) & 255)
        cells[i] = min(max(2 * value - moved, 0), 255) if away else moved


@twin
def pull(m: View, cells: Array, x: Array, rate: int) -> None:
    move(m, cells, x, rate, False)


@twin
def push(m: View, cells: Array, x: Array, rate: int) -> None:
    move(m, cells, x, rate, True)
