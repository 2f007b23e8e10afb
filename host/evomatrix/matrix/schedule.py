"""A map's rate and radius, which decay as it learns. The twin of `matrix/schedule.c`.

Both are levels (logarithms) that fall in equal stages, so the decay is exponential. After the last
stage they stay as they are, and the map goes on following its inputs.
"""

from collections.abc import Sequence
from math import prod

from evomatrix.arithmetic.fixed import from_level, to_level
from evomatrix.arithmetic.kind import Param, Task
from evomatrix.arithmetic.layout import Field
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import View, twin, wide
from evomatrix.errors import EvomatrixError

STAGES = 64
ORDERING = 48  # the stages in which the radius shrinks
MAX_PACE = 65535
LAST_RATE = 0.008
STEPS_A_UNIT = 60
RATES, RADII = (0.001, 0.9), (0.25, 255.0)


def _rate_level(rate: float) -> int:
    return to_level(round(rate * 65536))


def _radius_level(radius: float) -> int:
    return to_level(round(radius**2 * 256))


_RATE, _RADIUS = list(map(_rate_level, RATES)), list(map(_radius_level, RADII))
PARAMS = {
    "pace": Param(1, MAX_PACE, "steps in each stage of the schedule"),
    "first_rate": Param(_RATE[0], _RATE[1], "the level of the rate in 65536ths, at first"),
    "last_rate": Param(_RATE[0], _RATE[1], "and at last"),
    "first_radius": Param(_RADIUS[0], _RADIUS[1], "the level of 256 squared radii, at first"),
    "last_radius": Param(_RADIUS[0], _RADIUS[1], "and at last"),
}
OPTIONS = {
    "steps": Option(
        None,
        f"vectors over which rate and radius decay; by default {STEPS_A_UNIT} a unit",
        between=(STAGES, STAGES * MAX_PACE),
    ),
    "rate": Option(0.5, "share of the way that a winner moves, at first", between=RATES),
    "last_rate": Option(None, f"and at last; by default {LAST_RATE}", between=RATES),
    "radius": Option(
        None, "of the neighbourhood, at first; by default a third of the grid", between=RADII
    ),
    "last_radius": Option(None, "and at last; by default a ninth, from 0.5 to 1.1", between=RADII),
}
FIELDS = [
    Field("tick", "u2", (), "steps taken in this stage", only_to_learn=True),
    Field("stage", "u1", (), "how far rate and radius have decayed"),
]


@twin
def decayed(first: int, last: int, stage: int, stages: int) -> int:
    """A level that goes from `first` to `last` in so many stages."""
    stage = min(stage, stages)
    return (first * (stages - stage) + last * stage + stages // 2) // stages


@twin
def rate_level(m: View) -> int:
    """The level of the winner's rate in 65536ths."""
    return decayed(m.first_rate, m.last_rate, wide(m.stage[0]), STAGES)


@twin
def spread_now(m: View) -> int:
    """The squared radius, in 256ths."""
    return from_level(decayed(m.first_radius, m.last_radius, wide(m.stage[0]), ORDERING))


@twin
def count_step(m: View) -> None:
    m.tick[0] += 1
    if m.tick[0] == m.pace:
        m.tick[0] = 0
        m.stage[0] = min(wide(m.stage[0]) + 1, STAGES)


def schedule_is_sound(m: View) -> bool:
    return bool(m.stage[0] <= STAGES and m.tick[0] < m.pace)


def plan(task: Task, sides: Sequence[int], widen: float) -> dict[str, int]:
    """`widen` scales the default radii, which are a Gaussian's."""
    options = task.options
    for name in ("rate", "radius"):
        first, final = options[name], options[f"last_{name}"]
        if first and final and final > first:
            raise EvomatrixError(
                f"The {name} only decays, so last_{name}={final:g} cannot be above "
                f"{name}={first:g}; lower the one or raise the other."
            )
    last = options["last_radius"] or widen * min(max(max(sides) / 9, 0.5), 1.1)
    radius = options["radius"] or max(widen * max(sides) / 3, last)
    return {
        "pace": round((options["steps"] or STEPS_A_UNIT * prod(sides)) / STAGES),
        "first_rate": _rate_level(options["rate"]),
        "last_rate": _rate_level(options["last_rate"] or min(LAST_RATE, options["rate"])),
        "first_radius": _radius_level(radius),
        "last_radius": _radius_level(min(last, radius)),
    }


def steps_left(m: View) -> int:
    return max(int((STAGES - int(m.stage[0])) * m.pace) - int(m.tick[0]), 0)
