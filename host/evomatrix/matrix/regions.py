"""How far a row reaches, which decides what is unknown. The twin of `matrix/regions.c`.

A row's `spread` is the mean level (logarithm) of the distances of its examples. Its region
reaches one `slack` beyond that. All rows share the slack, which rises when a lesson falls
outside and sinks when one falls inside, so it settles at the stated rate of false alarms.
"""

import numpy as np

from evomatrix.arithmetic.fixed import (
    DITHER_STEP,
    MAX_LEVEL,
    first_random,
    fraction,
    from_level,
    random_byte,
    to_level,
    toward,
)
from evomatrix.arithmetic.kind import Param, Task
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
    twin,
    wide,
)
from evomatrix.matrix.classes import is_untaught
from evomatrix.matrix.search import Match

SLACK_RISE = 128  # half a level; the slack counts 256ths of one
MAX_SLACK = 64 * 256
SPREAD_MEMORY = 16  # a spread is the mean over about this many examples
USUAL_RATE = 8  # how fast the usual spread follows, in 256ths
LEAN = 3  # levels that a spread leans toward the usual one; radii that agree catch more strangers
USUAL_RADIUS = 0.05  # when there is no data to guess from
NOWHERE = 255  # the overshoot when there is no row

PARAMS = {
    "leak": Param(1, SLACK_RISE * 256, "what a lesson inside takes off the slack, in 256ths"),
    "ellipsoid": Param(0, 1, "whether a row has a width for each input"),
}
OPTIONS = {
    "false_alarms": Option(
        0.02, "share of taught-like vectors to call unknown", between=(0.0001, 0.5)
    ),
    "radius": Option(
        None, "a new class's reach in each input, as a share of its range", between=(0.001, 1.0)
    ),
    "region": Option("ball", "shape of a row's region", choices=("ball", "ellipsoid")),
}


def fields(params: Params) -> list[Field]:
    return [
        Field("slack", "u2", (), "levels that a region reaches past its spread, in 256ths"),
        Field("usual", "u1", (), "the spread that a new class starts with", only_to_learn=True),
        Field("spread", "u1", ("rows",), "the mean level of a row's examples"),
        Field(
            "widths",
            "u1",
            ("rows", "inputs"),
            "twice the mean gap between a cell and its examples",
            present=bool(params["ellipsoid"]),
        ),
    ]


def leak_for(task: Task) -> int:
    share: float = task.options["false_alarms"]
    return round(SLACK_RISE * 256 * share / (1 - share))


def plan(task: Task) -> dict[str, int]:
    return {"leak": leak_for(task), "ellipsoid": int(task.options["region"] == "ellipsoid")}


def first_slack(inputs: int) -> float:
    """Levels between the mean and the tail of a distance, which has more tail in fewer inputs."""
    return float(8 + 28 / np.sqrt(inputs))


def first_reach(examples: Array) -> float:
    """Guess, without labels, the distance within which two vectors are of one class."""
    a, b = np.random.default_rng(0).integers(len(examples), size=(2, 2000))
    inputs = examples.shape[1]
    pairs = ((examples[a] - examples[b])[a != b] ** 2).sum(axis=1) + inputs
    steps = np.quantile(pairs, np.arange(0.04, 0.7, 0.02))
    leap = np.argmax(steps[1:] / steps[:-1])
    if steps[leap + 1] > 4 * steps[leap]:  # clusters that stand well apart
        return float(np.sqrt(steps[leap] * steps[leap + 1]))
    return float(steps[2] * (1 + 40 / inputs**2))  # the closest pairs mostly share a class


def start(m: View, task: Task, zoom: int = 1) -> None:
    """Guess the regions, for the first lessons to correct."""
    reach = task.inputs * (255 * (task.options["radius"] or USUAL_RADIUS)) ** 2
    if not task.options["radius"] and task.examples is not None and len(task.examples) > 1:
        reach = first_reach(task.examples * float(zoom))
    slack = first_slack(task.inputs)
    m.random[0] = first_random(task.seed)
    m.slack[0] = round(slack * 256)
    m.usual[0] = max(to_level(int(reach)) - round(slack), to_level(task.inputs + LEAN))


@twin
def level_in(m: View, row: int, x: Array, found: int) -> int:
    """The level of x, whose distance from the row is `found`. A cell of noise is allowed for."""
    if m.ellipsoid:
        mean = wide(m.widths[row].sum()) // m.inputs + 1
        found = 0
        for i in range(m.inputs):
            gap = abs(wide(x[i]) - wide(m.cells[row, i]))
            stretched = min(gap * mean // (wide(m.widths[row, i]) + mean // 4 + 1), 511)
            found += stretched * stretched
    return to_level(found + m.inputs + LEAN)


@twin
def overshoot(m: View, row: int, level: int) -> int:
    """By how many levels a vector is outside a row's region: 0 or less when it is inside."""
    return level - wide(m.spread[row]) - wide(m.slack[0]) // 256


@twin
def verdict(m: View, x: Array, match: Match) -> tuple[Result, int]:
    """The result, and the overshoot."""
    if match.row == NONE:
        return (NONE, UNKNOWN, FAR), NOWHERE
    excess = overshoot(m, match.row, level_in(m, match.row, x, match.distance))
    status = UNKNOWN if excess > 0 else UNCERTAIN if match.contested else KNOWN
    return (wide(m.label[match.row]), status, match.distance), excess


@twin
def is_novel(m: View, label: int, excess: int) -> bool:
    """Whether a vector deserves a class. Beside a taught one, it must be no mere false alarm."""
    slack = wide(m.slack[0]) // 256
    return excess > slack or (excess > slack // 4 and is_untaught(m, label))


@twin
def calibrate(m: View, level: int, outside: bool) -> None:
    """Take a lesson into what all regions share."""
    dither = random_byte(m)
    m.usual[0] = toward(wide(m.usual[0]), level, USUAL_RATE, dither)
    slack = wide(m.slack[0]) + (SLACK_RISE if outside else -((m.leak + dither) >> 8))
    if 0 <= slack <= MAX_SLACK:
        m.slack[0] = slack


@twin
def fit_region(m: View, row: int, x: Array, level: int) -> None:
    """Take one more example into a row's spread and widths."""
    rate = fraction(1, min(wide(m.count[row]) + 1, SPREAD_MEMORY))
    dither = random_byte(m)
    goal = level + LEAN if m.spread[row] < m.usual[0] else level - LEAN
    m.spread[row] = toward(wide(m.spread[row]), goal, rate, dither)
    if m.ellipsoid:
        for i in range(m.inputs):
            dither = (dither + DITHER_STEP) & 255
            width = min(2 * abs(wide(x[i]) - wide(m.cells[row, i])), 255)
            m.widths[row, i] = toward(wide(m.widths[row, i]), width, rate // 2, dither)


@twin
def found_row(m: View, row: int, x: Array, label: int, spread: int) -> None:
    """Make x a new row, with a round region."""
    for i in range(m.inputs):
        m.cells[row, i] = x[i]
    m.count[row] = 1
    m.label[row] = label
    m.spread[row] = spread
    if m.ellipsoid:
        # Halving a level takes the square root.
        mean = from_level(spread) // m.inputs
        m.widths[row] = min(from_level(to_level(mean) // 2 + 13), 255)


@twin
def merge_regions(m: View, row: int, share: int, gap: int) -> None:
    """Widen a region for the examples of a row `gap` away that is `share` 256ths of the pair."""
    spread, level = wide(m.spread[row]), to_level(gap // 2)
    if level + 16 > spread:  # a row much nearer than that adds nothing
        m.spread[row] = max(spread + share // 32, level)


def regions_are_sound(m: View) -> bool:
    widest = max(m.usual[0], m.spread.max())
    return bool(widest <= MAX_LEVEL and m.slack[0] <= MAX_SLACK and m.random[0] != 0)
