"""The original evolutive matrix, with exact sums. The twin of `matrix/accumulator.c`.

A class is one row of sums. The matrix loop searches the rows' means, which are magnified by
`zoom` so that the mean of small counts, such as bits, keeps its fraction.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.identity import UNTAUGHT, mint
from evomatrix.arithmetic.kind import Cost, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    BAD_LABEL,
    FAR,
    KNOWN,
    NONE,
    OK,
    Array,
    Result,
    View,
    twin,
    wide,
)
from evomatrix.matrix import classes, loop, regions
from evomatrix.matrix.classes import add_class, adopt, forget, is_untaught
from evomatrix.matrix.regions import (
    calibrate,
    fit_region,
    found_row,
    is_novel,
    level_in,
    overshoot,
    verdict,
)
from evomatrix.matrix.rows import count_up
from evomatrix.matrix.scan import distance
from evomatrix.matrix.search import Match, search

MAX_SEEN = 1 << 23  # a row is halved when it holds this many vectors, so no sum can wrap


@twin
def magnify(m: View, x: Array) -> Array:
    zoomed = np.empty(m.inputs, np.uint8)
    for i in range(m.inputs):
        zoomed[i] = wide(x[i]) * m.zoom
    return zoomed


@twin
def score(m: View, row: int, x: Array) -> int:
    """row.x - h, where h is the row's sum."""
    total = 0
    for i in range(m.inputs):
        total += wide(m.sums[row, i]) * (wide(x[i]) - 1)
    return total


@twin
def recognise(m: View, x: Array, zoomed: Array) -> tuple[Match, Result, int]:
    """The winner, the verdict and the overshoot. The original's distance is its negated score."""
    if not m.original:
        match = search(m, zoomed, FAR, NONE)
        result, excess = verdict(m, zoomed, match)
        return match, result, excess
    best, most, tied = NONE, 0, False
    for row in range(m.rows):
        if m.count[row] != 0:
            found = score(m, row, x)
            if best == NONE or found > most:
                best, most, tied = row, found, False
            elif found == most:
                tied = True
    match = Match(best, FAR if best == NONE else distance(m.cells[best], zoomed), tied)
    (label, status, found), excess = verdict(m, zoomed, match)
    return match, (label, status, found if best == NONE else min(max(-most, -FAR), FAR)), excess


@twin
def accumulate(m: View, row: int, x: Array) -> None:
    count_up(m, row)
    halve = 1 if m.seen[row] == MAX_SEEN else 0
    seen = (wide(m.seen[row]) >> halve) + 1
    m.seen[row] = seen
    for i in range(m.inputs):
        total = (wide(m.sums[row, i]) >> halve) + wide(x[i])
        m.sums[row, i] = total
        m.cells[row, i] = (total * m.zoom + seen // 2) // seen


@twin
def start_row(m: View, row: int, x: Array, zoomed: Array) -> None:
    found_row(m, row, zoomed, row, wide(m.usual[0]))
    m.seen[row] = 1
    for i in range(m.inputs):
        m.sums[row, i] = x[i]


@twin
def predict(m: View, x: Array) -> Result:
    return recognise(m, x, magnify(m, x))[1]


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    zoomed = magnify(m, x)
    if m.count[label] == 0:
        start_row(m, label, x, zoomed)
    else:
        level = level_in(m, label, zoomed, distance(m.cells[label], zoomed))
        calibrate(m, level, overshoot(m, label, level) > 0)
        fit_region(m, label, zoomed, level)
        accumulate(m, label, x)
    return OK


@twin
def observe(m: View, x: Array) -> Result:
    zoomed = magnify(m, x)
    match, result, excess = recognise(m, x, zoomed)
    if is_novel(m, result[0], excess):
        label = add_class(m, 0)
        if label != NONE:
            start_row(m, label, x, zoomed)
            m.identity[label] = mint(m, x) + UNTAUGHT
    elif is_untaught(m, match.row):
        fit_region(m, match.row, zoomed, level_in(m, match.row, zoomed, match.distance))
        accumulate(m, match.row, x)
    elif result[1] == KNOWN:
        accumulate(m, match.row, x)
    return result


class Accumulator(classes.ClassKind):
    name = "accumulator"
    summary = "the original rule: one row of exact sums for each class"
    source = "matrix/accumulator.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    scaling = Scaling.COUNTS
    params: ClassVar = {
        **loop.PARAMS,
        **classes.PARAMS,
        **regions.PARAMS,
        "zoom": Param(1, 255, "how much the means are magnified"),
        "original": Param(0, 1, "whether the winner has the best row.x - h"),
    }
    options: ClassVar = {
        "score": Option("mean", "the nearest mean, or row.x - h", choices=("mean", "original")),
        **classes.OPTIONS,
        **regions.OPTIONS,
    }

    def fields(self, params: Params) -> list[Field]:
        by_mean = not params["original"]
        return [
            Field("seen", "u4", ("rows",), "vectors in each row", only_to_learn=True),
            Field("sums", "u4", ("rows", "inputs"), "their sum", only_to_learn=by_mean),
            *classes.fields(params),
            *regions.fields(params),
            *loop.FIELDS,
        ]

    def sizes(self, task: Task) -> Sizes:
        return classes.sizes(task, modest=2, most=16)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "rows": size,
            "classes": size,
            "zoom": 255 // task.top,
            "original": int(task.options["score"] == "original"),
            **regions.plan(task),
        }

    def start(self, m: View, task: Task) -> None:
        regions.start(m, task, m.zoom)

    def accepts(self, params: Params) -> bool:
        return params["rows"] == params["classes"]

    def is_sound(self, m: View) -> bool:
        """Each row in use has seen vectors, and their mean fits its cells."""
        used = m.count > 0
        seen = m.seen[used, None].astype(np.int64)
        return bool(
            np.all((seen > 0) & (seen <= MAX_SEEN))
            and np.all(m.sums[used] <= seen * 255 // m.zoom)
            and classes.rows_are_classes(m)
            and regions.regions_are_sound(m)
        )

    def largest_cell(self, params: Params) -> int:
        return 255 // params["zoom"]

    def rows_a_step(self, params: Params) -> int:
        return 1

    def cost(self, params: Params, frozen: bool) -> Cost:
        original, ellipsoid, inputs = params["original"], params["ellipsoid"], params["inputs"]
        return Cost(
            flash=(1200 if frozen else 3500) + 700 * (ellipsoid + original),
            cycles=loop.search_cycles(params)
            + inputs * (25 + 330 * ellipsoid + 500 * original * (params["rows"] + 1)),
        )
