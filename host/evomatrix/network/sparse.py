"""The net that every genome decodes to. The twin of `network/sparse.c`.

The signals are bytes: the inputs' cells, then one for each hidden node. The outputs come last, one
for each class, and the largest sum wins. Nodes update in order, so a link from a node that is yet
to come is feedback from the last call. The links are written out as code by `model/sparse.h.j2`.
"""

from typing import ClassVar

import numpy as np
from numba.extending import register_jitable

from evomatrix.arithmetic.kind import (
    INPUTS,
    MAX_CLASSES,
    Cost,
    FittedKind,
    Param,
    Rule,
    Scaling,
)
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import KNOWN, UNCERTAIN, Array, Result, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.network.firing import Firing, fire
from evomatrix.network.routed import cell

MAX_HIDDEN = 256
MAX_LINKS = 4096
MAX_WEIGHT = 255  # in 256ths
MAX_BIAS = 6000
MAX_FAN_IN = 100  # so that a sum fits 16 bits, with room for a transfer function's offset
BAND = 7  # sums that an AVR has registers for
LOWEST = -32768  # below any sum


@twin
def add_links(m: View, node: int, signals: Array, sums: Array) -> None:
    """Work out a node's sum for a batch of vectors, one in each column."""
    bias = wide(m.bias[node])
    for column in range(sums.shape[1]):
        sums[node, column] = bias
    for link in range(m.ends[node - 1] if node else 0, m.ends[node]):
        source, size = m.source[link], np.uint8(abs(m.weight[link]))
        if m.weight[link] > 0:
            for column in range(sums.shape[1]):
                sums[node, column] += wide(signals[source, column]) * size >> 8
        else:
            for column in range(sums.shape[1]):
                sums[node, column] -= wide(signals[source, column]) * size >> 8


@twin
def set_signal(m: View, node: int, signals: Array, sums: Array) -> None:
    firing, signal = wide(m.firing[node]), m.inputs + node
    for column in range(sums.shape[1]):
        signals[signal, column] = fire(firing, wide(sums[node, column]))


@twin
def update(m: View, signals: Array, sums: Array) -> None:
    """Update each node in turn."""
    for node in range(len(m.ends)):
        add_links(m, node, signals, sums)
        if node < len(m.firing):
            set_signal(m, node, signals, sums)


@twin
def vote(sums: Array, first: int, column: int) -> tuple[int, int, int]:
    """The output with the largest sum, that sum and the next largest. Among equals, the first."""
    label, best, second = 0, LOWEST, LOWEST
    for node in range(first, len(sums)):
        total = wide(sums[node, column])
        if total > best:
            label, best, second = node - first, total, best
        elif total > second:
            second = total
    return label, best, second


@twin
def predict(m: View, x: Array) -> Result:
    signals = np.empty((m.inputs + m.hidden, 1), np.uint8)
    sums = np.empty((m.nodes, 1), np.int64)
    for i in range(m.inputs):
        signals[i, 0] = cell(wide(x[i]), wide(m.low[i]), wide(m.bits[i]))
    for node in range(len(m.signals)):
        signals[m.inputs + node, 0] = m.signals[node]
    update(m, signals, sums)
    for node in range(len(m.signals)):
        m.signals[node] = signals[m.inputs + node, 0]
    for label in range(m.reported):
        m.outputs[label] = sums[m.hidden + label, 0]
    label, best, second = vote(sums, m.hidden, 0)
    return label, UNCERTAIN if best - second < m.margin[0] else KNOWN, -best


@register_jitable  # type: ignore[untyped-decorator]
def band_ends(m: View) -> list[int]:
    """The C sums a band of nodes at once. One ends when it is full, or a node needs its signals."""
    ends, first = [], 0
    for node in range(1, len(m.ends)):
        waits = False
        for link in range(m.ends[node - 1], m.ends[node]):
            waits |= first <= wide(m.source[link]) - m.inputs < node
        if waits or node - first == BAND:
            ends.append(node)
            first = node
    ends.append(len(m.ends))
    return ends


def inputs_read(m: View) -> list[int]:
    """The inputs that some link reads."""
    return sorted(set(m.source[m.source < m.inputs].tolist()))


class Sparse(FittedKind):
    name = "sparse"
    summary = "frozen, made by `evolve`: a net with only the links that it needs, written as code"
    source = "network/sparse.c"
    unrolled = "model/sparse.h.j2"
    rule = Rule(predict)
    scaling = Scaling.RAW
    params: ClassVar = {
        "inputs": INPUTS,
        "hidden": Param(0, MAX_HIDDEN, "hidden nodes"),
        "classes": Param(1, MAX_CLASSES, "output nodes"),
        "nodes": Param(1, MAX_HIDDEN + MAX_CLASSES, "hidden and output nodes together"),
        "links": Param(0, MAX_LINKS, "links"),
        "reported": Param(0, MAX_CLASSES, "outputs whose sums the state holds: all or none"),
        "feedback": Param(0, 1, "whether the state holds the signals from one call to the next"),
    }

    def fields(self, params: Params) -> list[Field]:
        by_input, by_node, by_link = ("inputs",), ("nodes",), ("links",)
        held = bool(params["feedback"])
        return [
            Field("low", "i4", by_input, "where an input's range begins", unrolled=True),
            Field("bits", "u1", by_input, "the range is 2 to this power", unrolled=True),
            Field("bias", "i2", by_node, "what a node's sum starts at", unrolled=True),
            Field("ends", "u2", by_node, "where a node's links end", unrolled=True),
            Field("firing", "u1", ("hidden",), "a node's transfer function", unrolled=True),
            Field("source", "u2", by_link, "an input, or after those a node", unrolled=True),
            Field("weight", "i2", by_link, "in 256ths", unrolled=True),
            Field("margin", "u1", (), "a smaller lead over the next output is uncertain"),
            Field("outputs", "i2", ("reported",), "each output's sum", live=True),
            Field("signals", "u1", ("hidden",), "each node's last", live=True, present=held),
        ]

    def accepts(self, params: Params) -> bool:
        return (
            params["nodes"] == params["hidden"] + params["classes"]
            and params["reported"] in (0, params["classes"])
            and params["feedback"] <= params["reported"]
        )

    def is_sound(self, m: View) -> bool:
        fan_in = np.diff(m.ends.astype(np.int64), prepend=0)
        if m.ends[-1] != m.links or not 0 <= fan_in.min() <= fan_in.max() <= MAX_FAN_IN:
            return False
        readable = (
            m.hidden if m.feedback else np.repeat(np.arange(m.nodes), fan_in).clip(0, m.hidden)
        )
        return bool(
            (m.source < m.inputs + readable).all()
            and (np.abs(m.weight.astype(np.int64)) <= MAX_WEIGHT).all()
            and (np.abs(m.bias.astype(np.int64)) <= MAX_BIAS).all()
            and (m.firing < len(Firing)).all()
            and (m.bits <= 32).all()
        )

    def largest_cell(self, params: Params) -> int:
        return 2**31

    def cost(self, params: Params, frozen: bool) -> Cost:
        inputs, nodes, links = params["inputs"], params["nodes"], params["links"]
        return Cost(400 + 24 * inputs + 50 * nodes + 16 * links, 100 + 40 * nodes + 12 * links)

    def needs_fitting(self) -> EvomatrixError:
        return EvomatrixError("A sparse model is searched for; make it with `evolve`.")
