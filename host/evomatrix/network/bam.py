"""Kosko's bidirectional associative memory. The twin of `network/bam.c`.

A vector is a pair: its first `left` inputs, then the rest. Each side drives only the other.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import MAX_INPUTS, Param, Rule, Task
from evomatrix.arithmetic.layout import Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, Result, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.matrix.classes import add_class, forget
from evomatrix.network.associative import PARAMS, AssociativeMemory, options, pulls
from evomatrix.network.feedback import WHOLE, as_bits, cue, learn, net_input, overlap, pull, verdict


@twin
def first_of(m: View, left: bool) -> int:
    return 0 if left else wide(m.left)


@twin
def end_of(m: View, left: bool) -> int:
    return wide(m.left if left else m.inputs)


@twin
def is_blank(m: View, first: int, end: int) -> bool:
    while first < end and m.outputs[first] < 0:
        first += 1
    return first == end


@twin
def cross(m: View, from_left: bool) -> bool:
    """Set one side from the other, and say whether it was so already."""
    strengths = np.zeros(m.rows, np.int64)
    first, end = first_of(m, from_left), end_of(m, from_left)
    for row in range(m.rows):
        if m.count[row] != 0:
            found = overlap(m, row, m.outputs, first, end)
            strengths[row] = pull(m, found * (WHOLE // (end - first)))
    still = True
    first, end = first_of(m, not from_left), end_of(m, not from_left)
    for unit in range(first, end):
        if net_input(m, unit, strengths, strengths) * m.outputs[unit] < 0:
            m.outputs[unit] = -m.outputs[unit]
            still = False
    return still


@twin
def predict(m: View, x: Array) -> Result:
    """Recall from the left side, or from the right if only that has a unit on."""
    cue(m, x, m.outputs)
    from_left = not is_blank(m, 0, m.left) or is_blank(m, m.left, m.inputs)
    settled, left = False, m.sweeps
    while left > 0 and not settled:
        cross(m, from_left)
        settled, left = cross(m, not from_left), left - 1
    first, end = first_of(m, from_left), end_of(m, from_left)
    result = verdict(m, x, first, end, settled)
    as_bits(m)
    return result


class Bam(AssociativeMemory):
    name = "bam"
    summary = "stores a pair of bit patterns for each class, and recalls either from the other"
    paper = "Kosko, 1988"
    source = "network/bam.c"
    rule = Rule(predict, learn, None, forget, add_class)
    params: ClassVar = {**PARAMS, "left": Param(1, MAX_INPUTS - 1, "units on the first side")}
    options: ClassVar = {
        "left": Option(None, "inputs on the first side; by default half", between=(1, MAX_INPUTS)),
        **options(sweeps=16),
    }

    def plan(self, task: Task, size: int) -> dict[str, int]:
        left = task.options["left"] or task.inputs // 2
        if left >= task.inputs:
            raise EvomatrixError(
                f"With left={left}, none of the {task.inputs} inputs is on the other side; "
                "put both sides of a pair in one row, and set left to the width of the first."
            )
        return {**super().plan(task, size), "left": left}

    def accepts(self, params: Params) -> bool:
        return params["left"] < params["inputs"] and super().accepts(params)

    def holds(self, m: View, stored: Array) -> Array:
        def recalls(given: Array, wanted: Array) -> Array:
            nets = pulls(m, given @ given.T, given.shape[1]) @ wanted
            return np.asarray(((nets > 0) == (wanted > 0)).all(axis=1))

        left, right = stored[:, : m.left], stored[:, m.left :]
        return recalls(left, right) & recalls(right, left)
