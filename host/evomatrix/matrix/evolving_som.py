"""A map whose units compete locally and have to earn their place, after Jockusch and Ritter.

The twin of `matrix/evolving_som.c`. A unit's `hits` are its fitness, and at 0 it is switched off.
"""

from evomatrix.arithmetic.kind import Cost, Rule
from evomatrix.arithmetic.layout import Params
from evomatrix.arithmetic.twin import NONE, Array, Result, View, lean_twin, twin, wide
from evomatrix.matrix.grid import beside
from evomatrix.matrix.loop import pull
from evomatrix.matrix.neighbourhood import adapt
from evomatrix.matrix.organise import locate, take_note
from evomatrix.matrix.scan import distance
from evomatrix.matrix.schedule import ORDERING
from evomatrix.matrix.som import Som
from evomatrix.matrix.units import random_unit

REWARD = 8  # the fitness that a win earns, and that a unit restarts with
GRACE = ORDERING // 2  # the stage from which idle units lose their fitness


@twin
def wins_locally(m: View, x: Array, unit: int, limit: int) -> bool:
    """Whether a unit is within a limit, and nearer than each of its neighbours that is on."""
    found = distance(m.cells[unit], x)
    if found > limit:
        return False
    for direction in range(2 * m.axes):
        other = beside(m, unit, direction)
        if other != NONE and m.hits[other] != 0 and distance(m.cells[other], x) <= found:
            return False
    return True


@twin
def thrive(m: View, x: Array, unit: int) -> None:
    """Reward a winner, let it learn, and restart from it a neighbour that is off."""
    m.hits[unit] = min(wide(m.hits[unit]) + REWARD, 255)
    adapt(m, x, unit)
    for direction in range(2 * m.axes):
        other = beside(m, unit, direction)
        if other != NONE and m.hits[other] == 0:
            m.hits[other] = REWARD
            for i in range(m.inputs):
                m.cells[other, i] = m.cells[unit, i]
            pull(m, m.cells[other], x, 128)
            return


@lean_twin
def observe(m: View, x: Array) -> Result:
    result = locate(m, x)
    winner, _, found = result
    if take_note(m, x, result):
        taxed = random_unit(m)
        if m.stage[0] >= GRACE:
            m.hits[taxed] = wide(m.hits[taxed]) * 3 // 4
        thrive(m, x, winner)
        limit = found + found // 8
        for unit in range(m.rows):
            if unit != winner and m.hits[unit] != 0 and wins_locally(m, x, unit, limit):
                thrive(m, x, unit)
    return result


class EvolvingSom(Som):
    name = "evolving-som"
    summary = "a map whose idle units switch off, and restart where their neighbours are busy"
    paper = "Jockusch and Ritter, 1994"
    source = "matrix/evolving_som.c"
    rule = Rule(locate, observe=observe)

    def cost(self, params: Params, frozen: bool) -> Cost:
        cost = super().cost(params, frozen)
        return cost if frozen else cost._replace(flash=cost.flash + 1300)
