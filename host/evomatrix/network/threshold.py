"""A hand-written net of threshold neurons. The twin of `network/threshold.c`.

The signals are the inputs followed by the neurons' outputs. A neuron fires when w.s - h >= 0,
and all neurons update together, once a tick.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import (
    INPUTS,
    MAX_CLASSES,
    MAX_INPUTS,
    Cost,
    Param,
    Rule,
    Scaling,
    Sizes,
    Task,
)
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    KNOWN,
    NONE,
    UNCERTAIN,
    UNKNOWN,
    Array,
    Result,
    View,
    twin,
    wide,
)
from evomatrix.arithmetic.written import Names, WrittenKind
from evomatrix.errors import EvomatrixError
from evomatrix.network.loop import MAX_NET, weigh, worst_net
from evomatrix.network.wiring import Wiring


@twin
def tick(m: View, x: Array) -> Result:
    """Update every neuron. The label is the final neuron with the largest w.s - h."""
    before = m.outputs.copy()
    best, most, firing = NONE, 0, 0
    for neuron in range(m.neurons):
        weights = m.weights[neuron]
        net = weigh(weights[: m.inputs], x) + weigh(weights[m.inputs :], before)
        net -= wide(m.thresholds[neuron])
        m.outputs[neuron] = net >= 0
        if m.final[neuron]:
            firing += net >= 0
            if best == NONE or net > most:
                best, most = neuron, net
    status = UNKNOWN if firing == 0 else KNOWN if firing == 1 else UNCERTAIN
    return best, status, -most


@twin
def predict(m: View, x: Array) -> Result:
    for _ in range(m.ticks - 1):
        tick(m, x)
    return tick(m, x)


class Threshold(WrittenKind):
    name = "threshold"
    summary = "threshold neurons that you write as a table; layers and feedback are only wiring"
    source = "network/threshold.c"
    rule = Rule(predict)
    scaling = Scaling.RAW
    params: ClassVar = {
        "inputs": INPUTS,
        "neurons": Param(1, MAX_CLASSES, "neurons"),
        "signals": Param(2, MAX_INPUTS + MAX_CLASSES, "inputs and neurons together"),
        "ticks": Param(1, 255, "updates for each vector"),
        "top": Param(1, 32767, "the largest magnitude of an input"),
        "wide": Param(0, 1, "whether weights need 16 bits"),
    }
    options: ClassVar = {
        "ticks": Option(1, "updates for each vector; one for each layer", between=(1, 255)),
    }

    def fields(self, params: Params) -> list[Field]:
        weight = "i2" if params["wide"] else "i1"
        return [
            Field("thresholds", "i4", ("neurons",), "each neuron's h"),
            Field("weights", weight, ("neurons", "signals"), "on the inputs, then the neurons"),
            Field("final", "u1", ("neurons",), "whether a neuron is one of the net's answers"),
            Field("outputs", "i2", ("neurons",), "1 for each neuron that fires", live=True),
        ]

    def names(self, table: list[list[str]]) -> Names:
        wiring = Wiring.parse(table)
        return Names(wiring.inputs, wiring.neurons, wiring.neurons)

    def usual_range(self, table: list[list[str]]) -> tuple[float, float]:
        return -32767, 32767

    def sizes(self, task: Task) -> Sizes:
        return Sizes.only(task.classes)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        if task.top > self.params["top"].high:
            raise EvomatrixError(
                "A threshold net's inputs must lie within -32767:32767; narrow the range."
            )
        return {
            "inputs": task.inputs,
            "neurons": size,
            "signals": task.inputs + size,
            "ticks": task.options["ticks"],
            "top": task.top,
            "wide": int(np.abs(Wiring.parse(task.table).weights).max() > 127),
        }

    def start(self, m: View, task: Task) -> None:
        wiring = Wiring.parse(task.table)
        m.weights[:], m.thresholds[:], m.final[:] = wiring.weights, wiring.thresholds, wiring.final
        if not self.is_sound(m):
            raise EvomatrixError(
                "A neuron's sum could overflow 32 bits; use smaller weights or a narrower range."
            )

    def accepts(self, params: Params) -> bool:
        return params["signals"] == params["inputs"] + params["neurons"]

    def is_sound(self, m: View) -> bool:
        largest = np.array([m.top] * m.inputs + [1] * m.neurons)
        return bool(
            np.isin(m.outputs, (0, 1)).all()
            and m.final.any()
            and worst_net(m.weights, m.thresholds, largest) <= MAX_NET
        )

    def largest_cell(self, params: Params) -> int:
        return params["top"]

    def cost(self, params: Params, frozen: bool) -> Cost:
        tick_cycles = params["neurons"] * (75 * params["signals"] + 200)
        return Cost(flash=900, cycles=params["ticks"] * tick_cycles + 200)
