"""Fukushima's cognitron. The twin of `network/cognitron.c`.

Each layer is a line of cells. A cell is excited by a small area of the layer before it, and
inhibited by a cell that takes that area's mean. Only the strongest in a vicinity is reinforced.
"""

from math import isqrt
from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import RANDOM, first_random, random_byte
from evomatrix.arithmetic.kind import INPUTS, Cost, Kind, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import FAR, KNOWN, NONE, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.network.dense import dot, nudge

FULL = 127  # a signal of 1
MAX_AREA = 128  # so that a response's numerator fits 32 bits
MAX_UNITS = 250
USUAL_UNITS = 32
SETTLED = 1000  # vectors, after which the cells of every layer have their patterns
STRONG, FAINT = 2048, 256  # steps for `nudge`: 4 for a winner, and 1/2 where no cell responds
HEAVY, HEAVY_INHIBITION = 120, 49152  # past either, a cell's weights are halved


@twin
def total_of(signals: Array) -> int:
    total = 0
    for i in range(len(signals)):
        total += wide(signals[i])
    return total


@twin
def area_of(m: View, signals: Array, unit: int) -> Array:
    first = unit * (len(signals) - m.area) // (m.units - 1)
    return signals[first : first + m.area]


@twin
def respond(m: View, cell: int, area: Array) -> int:
    """(1 + excitation) / (1 + inhibition) - 1, scaled so that the cell's own pattern gives FULL."""
    inhibition = wide(m.inhibition[cell]) * total_of(area) >> 8
    excess = dot(-inhibition, m.weights[cell], area)
    gain = FULL * m.selectivity // (100 - m.selectivity)
    return int(min(max(excess, 0) * gain // (FULL * m.area + inhibition), FULL))


@twin
def reinforce(m: View, cell: int, area: Array, fired: bool) -> None:
    total = total_of(area)
    if total == 0:
        return
    weights, inhibition = m.weights[cell], wide(m.inhibition[cell])
    nudge(weights, area, STRONG if fired else FAINT, random_byte(m))
    if fired:
        inhibition += dot(0, area, area) // total * 2 * m.selectivity // 25
    else:
        inhibition += total // m.area
    heavy = inhibition > HEAVY_INHIBITION
    for i in range(m.area):
        heavy = heavy or weights[i] > HEAVY
    for i in range(m.area if heavy else 0):
        weights[i] = (wide(weights[i]) + 1) >> 1
    m.inhibition[cell] = inhibition >> 1 if heavy else inhibition


@twin
def propagate(m: View, x: Array, learning: int) -> Result:
    signals, responses = np.empty(m.inputs, np.int8), np.empty(m.units, np.int8)
    for i in range(m.inputs):
        signals[i] = wide(x[i]) >> 1
    for layer in range(m.layers):
        for unit in range(m.units):
            responses[unit] = respond(m, layer * m.units + unit, area_of(m, signals, unit))
        for unit in range(m.units):
            own, around, wins = wide(responses[unit]), 0, True
            for other in range(max(unit - m.vicinity, 0), min(unit + m.vicinity + 1, m.units)):
                around += wide(responses[other])
                wins = wins and responses[other] < own + (other >= unit)
            if learning and (wins or around == 0):
                reinforce(m, layer * m.units + unit, area_of(m, signals, unit), around != 0)
            mean = around // (2 * m.vicinity + 1)
            m.outputs[unit] = max(own - mean, 0) * FULL // (FULL + mean)
        signals = m.outputs.copy()
    best = 0
    for unit in range(m.units):
        if m.outputs[unit] > m.outputs[best]:
            best = unit
    if m.outputs[best] == 0:
        return NONE, UNKNOWN, FAR
    return best, KNOWN, FULL - wide(m.outputs[best])


@twin
def predict(m: View, x: Array) -> Result:
    return propagate(m, x, wide(0))


@twin
def observe(m: View, x: Array) -> Result:
    return propagate(m, x, wide(1))


class Cognitron(Kind):
    name = "cognitron"
    summary = "layers of competing cells, each of which comes to answer one pattern, untaught"
    paper = "Fukushima, 1975"
    source = "network/cognitron.c"
    rule = Rule(predict, observe=observe)
    scaling = Scaling.LEVELS
    params: ClassVar = {
        "inputs": INPUTS,
        "layers": Param(1, 4, "layers of cells"),
        "units": Param(2, MAX_UNITS, "cells in a layer"),
        "neurons": Param(2, 4 * MAX_UNITS, "cells in all"),
        "area": Param(1, MAX_AREA, "signals that a cell reads"),
        "vicinity": Param(1, 100, "cells on each side that a cell competes with"),
        "selectivity": Param(30, 90, "percent of a pattern that a cell's own must cover"),
    }
    options: ClassVar = {
        "layers": Option(2, "layers of cells", between=(1, 4)),
        "cells": Option(None, "in a layer; by default, what fits", between=(4, MAX_UNITS)),
        "selectivity": Option(
            70, "percent of a pattern that a cell's own must cover", between=(30, 90)
        ),
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            RANDOM,
            Field("inhibition", "u2", ("neurons",), "the weight on its inhibitory cell, in 256ths"),
            Field("weights", "i1", ("neurons", "area"), "each cell's excitatory weights"),
            Field("outputs", "i1", ("units",), "the last layer, from 0 to 127", live=True),
        ]

    def unit_names(self, params: Params) -> list[str]:
        return [f"cell-{unit}" for unit in range(params["units"])]

    def sizes(self, task: Task) -> Sizes:
        least = max(isqrt(2 * task.inputs) + 1, 4)  # so that the areas leave no input out
        if (wanted := task.options["cells"]) is None:
            return Sizes(least, max(least, 12), max(least, USUAL_UNITS))
        if wanted < least:
            raise EvomatrixError(
                f"{wanted} cells cannot see all {task.inputs} inputs; set cells to {least} or more."
            )
        return Sizes.only(wanted)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "layers": task.options["layers"],
            "units": size,
            "neurons": size * task.options["layers"],
            "area": min(3 * size // 4, task.inputs, MAX_AREA),
            "vicinity": size // 4,
            "selectivity": task.options["selectivity"],
        }

    def start(self, m: View, task: Task) -> None:
        m.random[0] = first_random(task.seed)

    def steps_to_settle(self, m: View) -> int:
        return SETTLED

    def accepts(self, params: Params) -> bool:
        layered = params["neurons"] == params["layers"] * params["units"]
        return layered and params["area"] <= min(params["inputs"], params["units"])

    def is_sound(self, m: View) -> bool:
        return bool(m.weights.min() >= 0 and m.inhibition.max() <= HEAVY_INHIBITION)

    def scratch(self, params: Params) -> int:
        return params["inputs"] + 2 * params["units"]

    def cost(self, params: Params, frozen: bool) -> Cost:
        a_cell = 20 * params["area"] + 50 * params["vicinity"] + 1500
        return Cost(flash=1400 if frozen else 2400, cycles=params["neurons"] * a_cell)
