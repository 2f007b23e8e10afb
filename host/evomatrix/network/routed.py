"""A frozen model that reads only a few of its rows. The twin of `network/routed.c`.

Neurons project the inputs onto a few features. A router of threshold neurons then names a short
list of rows, and the nearest of those gives the class and says whether the vector is unknown.
If the model has a forest, its vote gives the class instead.
The projection and the router are written out as code by `model/routed.h.j2`.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import (
    INPUTS,
    MAX_CLASSES,
    MAX_INPUTS,
    MAX_ROWS,
    Cost,
    FittedKind,
    Labels,
    Param,
    Rule,
    Scaling,
)
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import KNOWN, UNCERTAIN, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.matrix import regions
from evomatrix.network import forest
from evomatrix.network.forest import vote

GROUP = 4  # the kernels take this many bytes at a time
MAX_FEATURES = 64
MAX_NODES = 2047
MAX_DEPTH = 40  # well inside the 63 nested conditions that every C compiler must accept
MAX_ENTRIES = 30000
TOP = 127  # of a feature, so that a gap between two fits a signed byte
HORIZON = 0x9800  # no row is seen this far off, so that sums fit 16 bits
MAX_GAIN = 255  # of a sparse neuron's weights together, so that its sum fits 16 bits


@twin
def cell(value: int, low: int, bits: int) -> int:
    """The top byte of an input's offset within a range of 2**bits."""
    return (((value - low) << 8) >> bits) & 255


@twin
def project(m: View, x: Array, z: Array) -> None:
    for feature in range(m.features):
        total = wide(m.offsets[feature])
        for i in range(m.inputs):
            weight = wide(m.table[feature, i]) if m.dense else wide(m.weights[feature, i])
            if weight:
                total += weight * cell(wide(x[i]), wide(m.low[i]), wide(m.bits[i]))
        z[feature] = min(max(total >> (8 - m.dense), 0), TOP)


@twin
def route(m: View, x: Array, z: Array) -> int:
    """Where the vector's list of rows begins. Without lists, its row; without rows, its label."""
    node = wide(m.root[0])
    while node >= 0:
        signal = wide(m.signal[node])
        value = wide(x[signal]) if signal < m.inputs else wide(z[signal - m.inputs])
        node = wide(m.above[node] if value > m.threshold[node] else m.below[node])
    return ~node


@twin
def distance_within(cells: Array, z: Array, limit: int) -> int:
    total = 0
    for feature in range(len(z)):
        gap = wide(cells[feature]) - z[feature]
        total += gap * gap
    return min(total, limit)


@twin
def find(m: View, x: Array) -> Result:
    z = np.empty(m.features, np.int64)
    project(m, x, z)
    start = route(m, x, z)
    if m.features == 0:
        return start, KNOWN, 0
    best = wide(m.lists[start + 1]) if m.entries else start
    count = wide(m.lists[start]) if m.entries else 1
    nearest, rival = distance_within(m.cells[best], z, HORIZON), 0xFFFF
    for entry in range(start + 2, start + 1 + count):
        row = wide(m.lists[entry])
        found = distance_within(m.cells[row], z, 0xFFFF)
        if m.label[row] != m.label[best]:
            rival = min(rival, max(found, nearest))
        if found < nearest:
            best, nearest = row, found
    contested = rival <= nearest + nearest // 4 or best < m.doubtful
    status = UNKNOWN if nearest > m.reach[best] else UNCERTAIN if contested else KNOWN
    return wide(m.label[best]), status, nearest


@twin
def predict(m: View, x: Array) -> Result:
    label, status, distance = find(m, x)
    if m.trees:
        label, clear = vote(m, x)
        if status == KNOWN and not clear:
            status = UNCERTAIN
    return label, status, distance


def cost_of(params: Params, rows_read: float, depth: float, visits: float = 0) -> Cost:
    """What an ATmega328P takes, apart from the range check that rows need.

    The other arguments are the mean numbers of rows, nodes and forks that a prediction reads.
    """
    inputs, features, terms = params["inputs"], params["features"], params["terms"]
    flash = 30 + (13 if features else 17) * params["nodes"]
    cycles = 10 + depth * (8 if params["raw_router"] else 5.5)
    if trees := params["trees"]:
        flash += 160 + 2 * trees + 5 * params["forks"]
        cycles += 8 * params["classes"] + 30 * trees + 49 * visits
    if not features:
        return Cost(flash + 24 * params["watched"], round(cycles + 9 * params["watched"]))
    entry_size = 1 if params["rows"] < 256 else 2
    flash += 590 + params["rows"] * (features + 3) + params["entries"] * entry_size
    cycles += (
        85 + 11.5 * features + (rows_read - 1) * (8 * features + 36) + 30 * min(rows_read - 1, 1)
    )
    if params["raw_router"] and not params["entries"]:
        flash, cycles = flash - 240, cycles - (50 if features == GROUP else 15)
    if params["dense"]:
        flash += 150 + 4 * inputs + features * (params["width"] + 4)
        cycles += 14 * inputs + features * (12 * params["width"] + 45)
    else:
        flash += 12 * terms + (20 if terms else 6) * features
        cycles += 9 * terms + (10 if terms else 4) * features
    return Cost(flash, round(cycles))


class Routed(FittedKind):
    name = "routed"
    summary = "frozen and fast: threshold neurons pick a few rows, and the nearest of them wins"
    source = "network/routed.c"
    unrolled = "model/routed.h.j2"
    rule = Rule(predict)
    scaling = Scaling.RAW
    params: ClassVar = {
        "inputs": INPUTS,
        "width": Param(GROUP, MAX_INPUTS, "inputs, rounded up to whole groups of four"),
        "features": Param(0, MAX_FEATURES, "cells in a row"),
        "dense": Param(0, 1, "whether the projection is a table, and not written out"),
        "terms": Param(0, MAX_FEATURES * MAX_INPUTS, "products in the projection"),
        "nodes": Param(0, MAX_NODES, "threshold neurons in the router"),
        "raw_router": Param(0, 1, "whether the router reads inputs, and not only features"),
        "entries": Param(0, MAX_ENTRIES, "length of all the lists; 0 if each leaf has one row"),
        "rows": Param(1, MAX_ROWS, "rows"),
        "doubtful": Param(0, MAX_ROWS, "the first so many rows say uncertain"),
        "watched": Param(0, MAX_INPUTS, "inputs whose range a model without features checks"),
        "trees": Param(0, forest.MAX_TREES, "trees that vote; 0 if the rows give the class"),
        "forks": Param(0, forest.MAX_TREES * forest.LEAF, "threshold neurons in those trees"),
        "sides": Param(2, 2, "ways out of a fork"),
        "classes": Param(1, MAX_CLASSES, "classes"),
    }
    options: ClassVar = {
        "false_alarms": regions.OPTIONS["false_alarms"],
        "design": Option(
            "any",
            "try only one family",
            choices=("any", "tree", "forest", "plain", "sparse", "dense"),
        ),
        "unknown": Option("on", "off spends no cycles on finding unknowns", choices=("on", "off")),
    }

    def fields(self, params: Params) -> list[Field]:
        dense, rows = bool(params["dense"]), bool(params["features"])
        index = "u1" if max(params["rows"], params["classes"]) < 256 else "u2"
        by_input, by_node, by_feature = ("inputs",), ("nodes",), ("features",)
        by_term = "features", "width"
        return [
            Field("low", "i4", by_input, "where an input's range begins", unrolled=True),
            Field("bits", "u1", by_input, "the range is 2 to this power", unrolled=True),
            Field("offsets", "i4", by_feature, "what a neuron's sum starts at", unrolled=not dense),
            # Two fields, so that numba compiles once for both kinds of projection.
            Field("weights", "i2", by_term, "each neuron", unrolled=True, present=not dense),
            Field("table", "i1", by_term, "each feature's neuron", present=dense),
            Field("root", "i2", (), "a node, or the complement of a leaf", unrolled=True),
            Field("signal", "u2", by_node, "an input, or after those a feature", unrolled=True),
            Field("threshold", "i4", by_node, "the most that goes below", unrolled=True),
            Field("below", "i2", by_node, "as the root", unrolled=True),
            Field("above", "i2", by_node, "as the root", unrolled=True),
            Field("reach", "u2", ("rows",), "a vector further off is unknown", present=rows),
            Field("cells", "u1", ("rows", "features"), "each row's point"),
            Field("label", index, ("rows",), "each row's class"),
            Field("lists", index, ("entries",), "a count, then so many rows"),
            *forest.FIELDS,
        ]

    def accepts(self, params: Params) -> bool:
        inputs = params["inputs"]
        grouped = params["features"] % GROUP == 0 and params["width"] == inputs + -inputs % GROUP
        return grouped and params["doubtful"] <= params["rows"]

    def is_sound(self, m: View) -> bool:
        in_range = (m.cells <= TOP).all() and (m.label < m.classes).all() and (m.bits <= 30).all()
        parts = _projection_is_sound, _router_is_sound, forest.is_sound
        return bool(in_range and all(is_sound(m) for is_sound in parts))

    def agrees_with(self, m: View, scales: Array) -> bool:
        lows, bits = scales[:, 0], np.log2(scales[:, 1] + 1).astype(np.int64)
        return not m.features or (np.array_equal(m.low, lows) and np.array_equal(m.bits, bits))

    def largest_cell(self, params: Params) -> int:
        return 2**31

    def cost(self, params: Params, frozen: bool) -> Cost:
        return cost_of(params, params["rows"], min(params["nodes"], MAX_DEPTH), params["forks"])

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        if not m.watched:
            return []
        inputs = "an input" if m.watched == m.inputs else f"one of {m.watched} chosen inputs"
        return [
            f"The budget has no room for rows, so a vector is unknown only if {inputs} is far out "
            "of range; raise --cycles or --flash to catch more."
        ]


def sum_range(weights: Array, offset: int) -> tuple[int, int]:
    """The least and the most that a neuron's sum can be."""
    weights = weights.astype(np.int64)
    return offset + 255 * int(weights.clip(max=0).sum()), offset + 255 * int(weights.clip(0).sum())


def _projection_is_sound(m: View) -> bool:
    weights = m.table if m.dense else m.weights
    gains = np.abs(weights.astype(np.int64)).sum(axis=1)
    if weights[:, m.inputs :].any() or not (m.dense or (gains <= MAX_GAIN).all()):
        return False
    ranges = map(sum_range, weights, m.offsets.tolist())
    return all(low < TOP << 8 and high >= 0 for low, high in ranges)


def _router_is_sound(m: View) -> bool:
    """Whether the nodes form one tree of limited depth, whose leaves all name rows."""
    links = np.concatenate([m.root, m.below, m.above]).astype(np.int64)
    if sorted(links[links >= 0]) != list(range(m.nodes)):
        return False
    level = links[:1]
    for _ in range(MAX_DEPTH):
        level = np.concatenate([m.below[level[level >= 0]], m.above[level[level >= 0]]])
    if (level >= 0).any() or (m.signal >= m.inputs + m.features).any():
        return False
    starts = np.unique(~links[links < 0]).tolist()
    if not m.features or not m.entries:
        return max(starts, default=0) < int(m.rows if m.features else m.classes)
    return bool((m.lists <= m.rows).all()) and all(
        start + 1 < m.entries
        and 0 < int(m.lists[start]) < m.entries - start
        and m.lists[start + 1 :][: m.lists[start]].max() < m.rows
        for start in starts
    )
