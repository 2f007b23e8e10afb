"""Adaptive resonance over real values, in the form ART 2-A. The twin of `matrix/art2.c`.

Vectors and templates are brought to one length. The nearest template is then the one with the
largest cosine, so the matrix loop's search serves, and the vigilance is a distance.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import first_random
from evomatrix.arithmetic.kind import Cost, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.roots import square_root
from evomatrix.arithmetic.twin import (
    KNOWN,
    NONE,
    UNKNOWN,
    Array,
    Result,
    View,
    lean_twin,
    twin,
    wide,
)
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import growing, loop, resonance
from evomatrix.matrix.growing import forget
from evomatrix.matrix.loop import found_unit, pull
from evomatrix.matrix.regions import first_reach
from evomatrix.matrix.rows import count_up, free_row
from evomatrix.matrix.winner import nearest

LENGTH = 255
SQUARE = 2 * LENGTH**2  # the distance between vectors at right angles


@twin
def normalise(vector: Array) -> bool:
    """Bring a vector to LENGTH, unless it is all zeros. Say whether it has a direction."""
    squares = 0
    for i in range(len(vector)):
        squares += wide(vector[i]) * wide(vector[i])
    if squares == 0:
        return False
    gain = (LENGTH << 24) // square_root(squares << 16)
    for i in range(len(vector)):
        vector[i] = (wide(vector[i]) * gain + 0x8000) >> 16
    return True


@lean_twin
def contrast(m: View, x: Array, pattern: Array) -> None:
    """Normalise x, silence its faint cells, and normalise again."""
    for i in range(m.inputs):
        pattern[i] = x[i]
    normalise(pattern)
    silenced = False
    for i in range(m.inputs):
        if 0 < pattern[i] <= m.faint:
            pattern[i], silenced = 0, True
    if silenced:
        normalise(pattern)


@lean_twin
def categorise(m: View, pattern: Array) -> Result:
    row, found = nearest(m, m.count, pattern, NONE)
    return row, KNOWN if found <= m.tolerance[0] else UNKNOWN, found


@twin
def predict(m: View, x: Array) -> Result:
    pattern = np.empty(m.inputs, np.uint8)
    contrast(m, x, pattern)
    return categorise(m, pattern)


@twin
def adapt(m: View, row: int, pattern: Array) -> None:
    """Move a template toward the part of a pattern that it has itself."""
    for i in range(m.inputs):
        if m.cells[row, i] <= m.faint:
            pattern[i] = 0
    if normalise(pattern):
        pull(m, m.cells[row], pattern, m.rate)
        normalise(m.cells[row])
    count_up(m, row)


@twin
def observe(m: View, x: Array) -> Result:
    pattern = np.empty(m.inputs, np.uint8)
    contrast(m, x, pattern)
    row, status, found = categorise(m, pattern)
    if status == UNKNOWN:
        row = free_row(m)
        if row != NONE:
            found_unit(m, row, pattern, 1)
        return row, status, found
    adapt(m, row, pattern)
    return row, status, found


class Art2(resonance.Resonance):
    name = "art2"
    summary = "sorts vectors into categories by their direction, untaught"
    paper = "Carpenter, Grossberg and Rosen, 1991"
    source = "matrix/art2.c"
    rule = Rule(predict, observe=observe, forget=forget)
    scaling = Scaling.RAYS
    passes = 2
    usual_vigilance = 0.98
    params: ClassVar = {
        **loop.PARAMS,
        "rate": Param(0, 255, "256ths that a vector moves its template"),
        "faint": Param(0, LENGTH - 1, "a normalised cell up to this is noise"),
    }
    options: ClassVar = {
        "rows": growing.ROWS,
        "vigilance": resonance.VIGILANCE,
        "rate": Option(0.1, "how far a vector moves its template", between=(0.0, 1.0)),
        "noise": Option(
            0.1, "inputs below this share of a vector's RMS count as 0", between=(0.0, 0.9)
        ),
    }

    def fields(self, params: Params) -> list[Field]:
        tolerance = Field("tolerance", "u4", (), "the vigilance as a distance: 130050 (1 - cosine)")
        return [tolerance, *loop.FIELDS]

    def sizes(self, task: Task) -> Sizes:
        if task.inputs == 1:
            raise EvomatrixError(
                "The kind art2 sorts vectors by direction, and one input has only one; "
                "give more inputs, or use --kind gar."
            )
        return super().sizes(task)

    def scratch(self, params: Params) -> int:
        return params["inputs"]

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "rows": size,
            "rate": min(round(task.options["rate"] * 256), 255),
            "faint": int(task.options["noise"] * LENGTH / task.inputs**0.5),
        }

    def start(self, m: View, task: Task) -> None:
        super().start(m, task)
        m.random[0] = first_random(task.seed)

    def vigilance(self, m: View) -> float:
        return 1 - int(m.tolerance[0]) / SQUARE

    def set_vigilance(self, m: View, vigilance: float) -> None:
        m.tolerance[0] = round((1 - vigilance) * SQUARE)

    def class_mismatch(self, m: View, examples: Array) -> float:
        lengths = np.linalg.norm(examples, axis=1, keepdims=True)
        return first_reach(examples / np.maximum(lengths, 1) * LENGTH) / SQUARE

    def is_sound(self, m: View) -> bool:
        return super().is_sound(m) and bool(m.random[0] != 0 and m.tolerance[0] <= SQUARE)

    def cost(self, params: Params, frozen: bool) -> Cost:
        cycles = loop.search_cycles(params) + 2 * (2500 + 110 * params["inputs"])
        return Cost(flash=1700 if frozen else 2500, cycles=cycles)
