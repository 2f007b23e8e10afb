"""Rows without classes: whether the winner is near. The twin of `matrix/units.c`.

All units share one `reach`, a level (logarithm) of distance. It rises when a vector falls outside
and sinks when one falls inside, so it settles at the stated rate of false alarms.
"""

from math import isqrt

import numpy as np

from evomatrix.arithmetic.fixed import MAX_LEVEL, RANDOM, first_random, random_byte, to_level
from evomatrix.arithmetic.kind import Kind, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import KNOWN, NONE, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.matrix import loop, regions
from evomatrix.matrix.regions import SLACK_RISE

CATCH_UP = 16  # what the reach rises for each level that a vector is outside, if that is more
USUAL_UNITS = 100  # the most to choose when there is no data to go by

PARAMS = {**loop.PARAMS, "leak": regions.PARAMS["leak"]}
OPTIONS = {"false_alarms": regions.OPTIONS["false_alarms"]}
FIELDS = [
    RANDOM,
    Field("reach", "u2", (), "the level of distance within which a vector is known, in 256ths"),
    Field("cells", "u1", ("rows", "inputs"), "each unit's point"),
]


@twin
def beyond(m: View, found: int) -> int:
    """By how many levels a distance is outside the reach. One step in each cell is allowed for."""
    return to_level(found + m.inputs) - wide(m.reach[0]) // 256


@twin
def name_unit(m: View, unit: int, found: int) -> Result:
    return unit, UNKNOWN if unit == NONE or beyond(m, found) > 0 else KNOWN, found


@twin
def track_reach(m: View, found: int) -> None:
    """Take the distance of one more vector into the reach."""
    excess = beyond(m, found)
    if excess > 0:
        m.reach[0] += max(SLACK_RISE, CATCH_UP * excess)
    else:
        m.reach[0] -= (m.leak + random_byte(m)) >> 8


@twin
def random_unit(m: View) -> int:
    high = random_byte(m)
    return (high * 256 + random_byte(m)) % wide(m.rows)


def reach_is_sound(m: View) -> bool:
    return bool(m.random[0] != 0 and m.reach[0] // 256 <= MAX_LEVEL)


def most_for(task: Task) -> int:
    """The most units to choose unasked: the customary 5 times the root of the examples."""
    return USUAL_UNITS if task.examples is None else max(isqrt(25 * len(task.examples)), 9)


def plan(task: Task, rows: int) -> dict[str, int]:
    return {"inputs": task.inputs, "rows": rows, "leak": regions.leak_for(task)}


def quantisation(m: View, results: Array) -> dict[str, float]:
    """How well the winners stand for the vectors that gave these results."""
    winners, _, distances = results.T
    if np.any(winners == NONE):
        return {}
    return {
        "quantisation_error": float(np.sqrt(distances).mean()),
        "dead_units": m.rows - len(np.unique(winners)),
    }


class UnitKind(Kind):
    """A kind whose rows are points that compete for each vector."""

    def start(self, m: View, task: Task) -> None:
        m.random[0] = first_random(task.seed)

    def unit_names(self, params: Params) -> list[str]:
        return [f"unit-{row}" for row in range(params["rows"])]

    def learned(self, m: View) -> Array:
        return np.flatnonzero(m.count)

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return quantisation(m, results)
