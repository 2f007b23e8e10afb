"""Adaptive resonance over bits, with fast learning. The twin of `matrix/art1.c`.

A category's template is the bits that all its vectors have shared, packed eight to a byte. With
complement coding, that is the inputs that were always 1 and those that were always 0.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import MAX_INPUTS, Cost, Param, Rule, Scaling, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    FAR,
    KNOWN,
    NONE,
    UNCERTAIN,
    UNKNOWN,
    Array,
    Result,
    View,
    lean_twin,
    twin,
    wide,
)
from evomatrix.matrix import growing, loop, resonance
from evomatrix.matrix.growing import forget
from evomatrix.matrix.regions import first_reach
from evomatrix.matrix.rows import count_up, free_row

WHOLE = 1000  # the vigilance counts thousandths
BITS_IN = np.array([byte.bit_count() for byte in range(256)], np.uint8)


@lean_twin
def pack(m: View, x: Array, bits: Array) -> int:
    """Pack the inputs, with the first in the lowest bit. Return how many bits their coding sets."""
    total = 0
    for place in range(m.bytes):
        byte = 0
        for bit in range(8):
            i = np.uint32(8 * place + bit)  # unsigned, so that numba need not test its sign
            if i < len(x):
                byte |= wide(x[i]) << bit
        bits[place] = byte
        total += wide(BITS_IN[byte])
    return wide(m.inputs) if m.complement else total


@twin
def overlap(m: View, row: int, bits: Array) -> int:
    """How many bits a template shares with the coded inputs."""
    shared = 0
    for i in range(len(bits)):
        byte = m.ones[row, i] & bits[i]
        if m.complement:
            byte |= m.zeros[row, i] & ~bits[i]
        shared += wide(BITS_IN[byte])
    return shared


@lean_twin
def categorise(m: View, bits: Array, total: int) -> Result:
    """Of the categories that pass the vigilance, the one with most overlap / (1 + size).

    That is where the paper's search by resets ends. Failing any, it is the one with most overlap.
    """
    needed = max((wide(m.vigilance[0]) * total + WHOLE - 1) // WHOLE, 1)
    best, most, tied = NONE, 0, False
    for row in range(m.rows):
        if m.count[row] == 0:
            continue
        shared = overlap(m, row, bits)
        lead = shared - most
        if shared >= needed and most >= needed:
            lead = shared * (wide(m.size[best]) + 1) - most * (wide(m.size[row]) + 1) or lead
        if lead > 0 or best == NONE:
            best, most, tied = row, shared, False
        elif lead == 0:
            tied = True
    status = UNKNOWN if most < needed else UNCERTAIN if tied else KNOWN
    return best, status, FAR if best == NONE else total - most


@twin
def predict(m: View, x: Array) -> Result:
    bits = np.empty(m.bytes, np.uint8)
    return categorise(m, bits, pack(m, x, bits))


@lean_twin
def take_in(m: View, bits: Array, total: int) -> Result:
    row, status, missed = categorise(m, bits, total)
    if status == UNKNOWN:
        row = free_row(m) if total != 0 else NONE
        if row == NONE:
            return row, status, missed
        for i in range(m.bytes):
            m.ones[row, i] = 255
            if m.complement:
                m.zeros[row, i] = 255 >> max(8 * i + 8 - m.inputs, 0)
        # A complement-coded newcomer keeps the weak pull of an uncommitted node for one vector.
        m.size[row] = 2 * total if m.complement else total
    else:
        m.size[row] = total - missed
    for i in range(m.bytes):
        m.ones[row, i] &= bits[i]
        if m.complement:
            m.zeros[row, i] &= ~bits[i]
    count_up(m, row)
    return row, status, missed


@twin
def observe(m: View, x: Array) -> Result:
    bits = np.empty(m.bytes, np.uint8)
    return take_in(m, bits, pack(m, x, bits))


def unpacked(m: View, packed: Array) -> Array:
    """Rows of packed bits, as one byte an input."""
    return np.unpackbits(packed, axis=1, count=m.inputs, bitorder="little")


class Art1(resonance.Resonance):
    name = "art1"
    summary = "sorts vectors of bits into categories that never drift, untaught"
    paper = "Carpenter and Grossberg, 1987"
    source = "matrix/art1.c"
    rule = Rule(predict, observe=observe, forget=forget)
    scaling = Scaling.BITS
    usual_vigilance = 0.7
    params: ClassVar = {
        **loop.PARAMS,
        "bytes": Param(1, MAX_INPUTS // 8, "bytes that hold a bit for each input"),
        "complement": Param(0, 1, "whether a 0 counts as a feature too"),
    }
    options: ClassVar = {
        "rows": growing.ROWS,
        "vigilance": resonance.VIGILANCE,
        "coding": Option(
            "complement", "whether 0s count too, or only 1s", choices=("complement", "plain")
        ),
    }

    def fields(self, params: Params) -> list[Field]:
        size = "u1" if params["inputs"] < 128 else "u2"
        packed, complement = ("rows", "bytes"), bool(params["complement"])
        return [
            Field("vigilance", "u2", (), "thousandths of a vector's bits that must match"),
            Field("size", size, ("rows",), "the bits of a template, which weaken its pull"),
            Field("count", "u1", ("rows",), "vectors that a category has taken, up to 127"),
            Field("ones", "u1", packed, "the inputs that have always been 1"),
            Field("zeros", "u1", packed, "the inputs that have always been 0", present=complement),
        ]

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "rows": size,
            "bytes": (task.inputs + 7) // 8,
            "complement": int(task.options["coding"] == "complement"),
        }

    def vigilance(self, m: View) -> float:
        return int(m.vigilance[0]) / WHOLE

    def set_vigilance(self, m: View, vigilance: float) -> None:
        m.vigilance[0] = round(vigilance * WHOLE)

    def class_mismatch(self, m: View, examples: Array) -> float:
        differing = first_reach(examples * 255.0) / 255**2
        return differing / float(m.inputs if m.complement else 2 * examples.sum(axis=1).mean() or 1)

    def accepts(self, params: Params) -> bool:
        return params["bytes"] == (params["inputs"] + 7) // 8

    def is_sound(self, m: View) -> bool:
        """No template has more bits than the inputs give."""
        beyond = 255 << (m.inputs - 1) % 8 + 1 & 255
        return bool(
            m.size.max() <= 2 * m.inputs
            and not np.any(m.zeros[:, -1:] & beyond)
            and m.vigilance[0] <= WHOLE
            and super().is_sound(m)
        )

    def scratch(self, params: Params) -> int:
        return params["bytes"]

    def largest_cell(self, params: Params) -> int:
        return 1

    def cost(self, params: Params, frozen: bool) -> Cost:
        a_row = 90 + params["bytes"] * (42 if params["complement"] else 32)
        return Cost(900 if frozen else 1400, params["rows"] * a_row + 20 * params["inputs"] + 1000)
