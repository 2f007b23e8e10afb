"""One step of a map. The twin of `matrix/organise.c`."""

from evomatrix.arithmetic.twin import NONE, Array, Result, View, lean_twin, twin, wide
from evomatrix.matrix.grid import grid_is_sound
from evomatrix.matrix.neighbourhood import adapt
from evomatrix.matrix.schedule import count_step, schedule_is_sound
from evomatrix.matrix.units import name_unit, reach_is_sound, track_reach
from evomatrix.matrix.winner import nearest


@lean_twin
def locate(m: View, x: Array) -> Result:
    """The nearest unit of the map."""
    winner, found = nearest(m, m.hits, x, NONE)
    return name_unit(m, winner, found)


@twin
def seed_map(m: View, x: Array) -> None:
    """Put every unit at the first vector. A map that unfolds from a point starts with no twist."""
    for row in range(m.rows):
        m.hits[row] = 1
        for i in range(m.inputs):
            m.cells[row, i] = x[i]


@twin
def count_hit(m: View, winner: int) -> None:
    """Hits start at 1, and are all halved when one is full."""
    if m.hits[winner] == 255:
        for row in range(m.rows):
            m.hits[row] = (wide(m.hits[row]) + 1) // 2
    m.hits[winner] += 1


@twin
def take_note(m: View, x: Array, result: Result) -> bool:
    """Count a vector, and say whether the units are to move: the first only starts the map."""
    winner, _, found = result
    count_step(m)
    if winner == NONE:
        seed_map(m, x)
        return False
    track_reach(m, found)
    count_hit(m, winner)
    return True


@lean_twin
def organise(m: View, x: Array) -> Result:
    """Locate a vector, then move the map toward it."""
    result = locate(m, x)
    if take_note(m, x, result):
        adapt(m, x, result[0])
    return result


def map_is_sound(m: View) -> bool:
    return reach_is_sound(m) and grid_is_sound(m) and schedule_is_sound(m)
