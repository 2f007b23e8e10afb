"""Miikkulainen's map, which has no search for a winner. The twin of `matrix/lateral_som.c`.

Each unit responds to the input, excites the units around it and inhibits all. Under strong
inhibition the activity draws together in one place, and as that eases it spreads into a bubble.
Each unit then learns in proportion to its own activity.
"""

from evomatrix.arithmetic.fixed import DITHER_STEP, from_level, random_byte
from evomatrix.arithmetic.kind import Cost, Rule
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.twin import FAR, NONE, UNKNOWN, Array, Result, View, lean_twin, twin, wide
from evomatrix.matrix.fine import move_unit
from evomatrix.matrix.grid import apart
from evomatrix.matrix.organise import take_note
from evomatrix.matrix.scan import distance
from evomatrix.matrix.schedule import rate_level, spread_now
from evomatrix.matrix.som import GridKind
from evomatrix.matrix.units import name_unit

ROUNDS = 3  # of lateral excitation
AREA = 6  # a bubble's activity, in fully active units for each squared radius: about a Gaussian's
FULL = 255  # a fully active unit
LOUDEST = 1500  # more than the level of any distance


@twin
def response(found: int) -> int:
    """What the input gives a unit. It falls by 128 each time the distance doubles."""
    level = 0
    while found >= 128:
        found >>= 1
        level += 64
    return 2 * (LOUDEST - level - found)


@twin
def activate(m: View, inhibition: int) -> int:
    """Set each unit's activity under some inhibition, and return the total."""
    total = 0
    for unit in range(m.rows):
        activity = min(max(wide(m.net[unit]) - inhibition, 0), FULL)
        m.activity[unit] = activity
        total += activity
    return total


@twin
def restrain(m: View, allowed: int) -> None:
    """Raise the inhibition that all units share until the total activity is down to `allowed`."""
    inhibition, step = 0, 8192
    while step != 0:
        if activate(m, inhibition + step) >= allowed:
            inhibition += step
        step //= 2
    activate(m, inhibition)


@twin
def excitation(m: View, unit: int, extent: int) -> int:
    """Twice the activity within a squared distance of a unit."""
    home, column, total = unit // m.line, unit % m.line, 0
    for line in range(m.rows // m.line):
        across = apart(m, line, home)
        if across <= extent:
            for along in range(m.line):
                if across + (along - column) * (along - column) <= extent:
                    total += wide(m.activity[line * m.line + along])
    return 2 * total


@lean_twin
def predict(m: View, x: Array) -> Result:
    """Let a bubble form, and answer with its peak."""
    if m.hits[0] == 0:
        return NONE, UNKNOWN, FAR
    spread = spread_now(m)
    allowed, extent = max(min(AREA * spread, m.rows * 128), FULL), max(spread // 128, 1)
    for unit in range(m.rows):
        m.net[unit] = m.drive[unit] = response(distance(m.cells[unit], x) + m.inputs)
    for _ in range(ROUNDS):
        restrain(m, FULL)
        for unit in range(m.rows):
            m.net[unit] = wide(m.drive[unit]) + excitation(m, unit, extent)
    restrain(m, allowed)
    peak = 0
    for unit in range(m.rows):
        if m.net[unit] > m.net[peak]:
            peak = unit
    return name_unit(m, peak, distance(m.cells[peak], x))


@twin
def redistribute(m: View, x: Array) -> None:
    """Hebbian growth of each active unit's synapses, which then shrink to their old total.

    An input has two synapses, w for x and 255 - w for 255 - x, so a unit's total is fixed.
    Growing by g times the input and dividing by 1 + g is a move of g / (1 + g) toward it.
    """
    rate, dither = from_level(rate_level(m)), random_byte(m)
    for unit in range(m.rows):
        if m.activity[unit] != 0:
            growth = rate * wide(m.activity[unit]) >> 8
            dither = (dither + DITHER_STEP) & 255
            move_unit(m, unit, x, ((growth << 16) // (65536 + growth) + dither) >> 8, False)


@lean_twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    if take_note(m, x, result):
        redistribute(m, x)
    return result


class LateralSom(GridKind):
    name = "lateral-som"
    summary = "a map in which lateral excitation and inhibition choose the units that learn"
    paper = "Miikkulainen, 1991"
    source = "matrix/lateral_som.c"
    rule = Rule(predict, observe=observe)

    def fields(self, params: Params) -> list[Field]:
        return [
            *super().fields(params),
            Field("drive", "u2", ("rows",), "each unit's response to the input", live=True),
            Field("net", "u2", ("rows",), "that and the excitation from around it", live=True),
            Field("activity", "u1", ("rows",), "what inhibition leaves of the sum", live=True),
        ]

    def cost(self, params: Params, frozen: bool) -> Cost:
        rows = params["rows"]
        cycles = rows * (18 * params["inputs"] + 7000 + 150 * rows)
        return Cost(flash=2400 if frozen else 3800, cycles=cycles)
