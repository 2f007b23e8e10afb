"""Where the units of a map lie. The twin of `matrix/grid.c`.

A grid has one side for each axis. Units are numbered as NumPy numbers an array of that shape,
so that they come in *lines* along the last axis.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from math import isqrt, prod

import numpy as np

from evomatrix.arithmetic.kind import MAX_ROWS, Param, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import NONE, Array, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.matrix.units import most_for

MAX_SIDE = 255  # so that a squared distance on the grid fits 16 bits
MAX_AXES = MAX_ROWS.bit_length() - 1

Sides = tuple[int, ...]


@dataclass(frozen=True)
class GridOption(Option):
    """Sides such as `8x6`. From Python they may be a tuple."""

    def parse(self, name: str, value: object) -> Sides:
        text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        if re.fullmatch(r" *\d{1,9}( *[xX\u00d7*,] *\d{1,9})* *", text):
            sides = tuple(int(side) for side in re.findall(r"\d+", text) if int(side) != 1)
            if max(sides, default=0) <= MAX_SIDE and 2 <= prod(sides) <= MAX_ROWS:
                return sides
        raise EvomatrixError(
            f"{name} cannot be {value!r}; give sides of up to {MAX_SIDE}, such as 20, 8x6 or "
            f"4x4x3, that make 2 to {MAX_ROWS} units."
        )


OPTIONS = {"grid": GridOption(None, "sides, such as 20, 8x6 or 4x4x3; by default, what fits")}
PARAMS = {
    "axes": Param(1, MAX_AXES, "dimensions of the grid"),
    "line": Param(2, MAX_SIDE, "units along its last axis"),
}
FIELDS = [Field("sides", "u1", ("axes",), "units along each axis of the grid")]


@twin
def apart(m: View, a: int, b: int) -> int:
    """The squared distance on the grid between two of its lines."""
    total = 0
    for axis in range(m.axes - 2, 0, -1):
        side = wide(m.sides[axis])
        gap = a % side - b % side
        total += gap * gap
        a, b = a // side, b // side
    return total + (a - b) * (a - b)


@twin
def beside(m: View, unit: int, direction: int) -> int:
    """The next unit in one of the grid's directions, two for each axis, or NONE at an edge."""
    axis, stride = direction // 2, 1
    for later in range(axis + 1, m.axes):
        stride *= wide(m.sides[later])
    place = unit // stride % wide(m.sides[axis])
    if direction % 2 == 0:
        return NONE if place == 0 else unit - stride
    return NONE if place + 1 == m.sides[axis] else unit + stride


def grid_is_sound(m: View) -> bool:
    """Whether the sides make up the rows."""
    return bool(prod(sides_of(m)) == m.rows and m.sides[-1] == m.line)


def sizes(task: Task) -> Sizes:
    if stated := task.options["grid"]:
        return Sizes.only(prod(stated))
    return Sizes(4, 9, min(most_for(task), MAX_SIDE if task.inputs == 1 else MAX_ROWS))


def least_size(units: int) -> int:
    """The least size at which a grid that is chosen unasked has so many units."""
    return next(size for size in count(max(units, 4)) if prod(_plane_within(size)) >= units)


def _plane_within(size: int) -> Sides:
    """The largest grid of at most `size` units that is at most twice as wide as high."""
    return max(
        ((high, min(size // high, 2 * high)) for high in range(isqrt(size), 1, -1)), key=prod
    )


def sides_for(task: Task, size: int) -> Sides:
    """A plane would have to fold itself flat to follow one input."""
    chain = task.inputs == 1 and size <= MAX_SIDE
    return task.options["grid"] or ((size,) if chain else _plane_within(size))


def plan(sides: Sides) -> dict[str, int]:
    return {"rows": prod(sides), "axes": len(sides), "line": sides[-1]}


def start(m: View, task: Task) -> None:
    m.sides[:] = sides_for(task, m.rows)


def sides_of(m: View) -> Sides:
    return tuple(m.sides.tolist())


def places(sides: Sequence[int]) -> Array:
    """Each unit's coordinates."""
    return np.indices(sides).reshape(len(sides), -1).T


def links(sides: Sequence[int]) -> Array:
    """Each pair of units that are one step apart along an axis."""
    numbers = np.arange(prod(sides)).reshape(sides)
    lines = (np.moveaxis(numbers, axis, 0) for axis in range(len(sides)))
    return np.concatenate([np.column_stack([n[:-1].ravel(), n[1:].ravel()]) for n in lines])


def unit_names(params: Params) -> list[str]:
    """A unit's number or, on a plane, its line and column."""
    if params["axes"] != 2:
        return [f"unit-{row}" for row in range(params["rows"])]
    return ["unit-{}-{}".format(*divmod(row, params["line"])) for row in range(params["rows"])]


def topographic_error(sides: Sequence[int], distances: Array) -> float:
    """The share of vectors whose two nearest units do not touch, even at a corner.

    `distances` has a row for each vector and a column for each unit.
    """
    first, second = places(sides)[np.argpartition(distances, 1)[:, :2].T]
    return float(np.mean(np.abs(first - second).max(axis=1) > 1))
