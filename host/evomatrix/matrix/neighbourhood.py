"""Move a map's winner and the units around it. The twin of `matrix/neighbourhood.c`."""

from evomatrix.arithmetic.fixed import DITHER_STEP, from_level, random_byte
from evomatrix.arithmetic.kind import Param
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, View, twin
from evomatrix.matrix.fine import move_unit
from evomatrix.matrix.grid import apart
from evomatrix.matrix.schedule import rate_level, spread_now

PROFILES = ("gaussian", "bubble", "mexican-hat")
GAUSSIAN, BUBBLE, HAT = range(3)
#: The radius at which a profile smooths a map about as much as a Gaussian of radius 1.
WIDENING = {"bubble": 1.5, "mexican-hat": 1.5}
FALL = 96_817_625  # a Gaussian falls 4 / ln 2 levels for each squared radius; this is 2^24 of them
EXTENT = 10  # squared radii beyond which a Gaussian is taken to be 0
BRIM = 12  # levels of fall at which the hat turns negative: 2 squared radii
SHALLOW = 16  # levels by which its brim is made weaker, so that pulls outweigh pushes

PARAMS = {"profile": Param(0, HAT, "the neighbourhood: 0 Gaussian, 1 bubble, 2 Mexican hat")}
OPTIONS = {"neighbourhood": Option(PROFILES[0], "how a unit's share falls off", choices=PROFILES)}


@twin
def share(profile: int, level: int, fall: int) -> int:
    """A rate in 65536ths, `fall` levels down a Gaussian from the winner's `level`."""
    if profile == BUBBLE:
        return from_level(level)
    if profile == HAT and fall > BRIM:
        level -= SHALLOW
    rate = from_level(max(level - fall, 0))
    return rate * abs(BRIM - fall) // BRIM if profile == HAT else rate


@twin
def adapt(m: View, x: Array, winner: int) -> None:
    """Kohonen's step: each unit moves toward x by the rate times its share."""
    level, spread = rate_level(m), spread_now(m)
    extent = spread * (1 if m.profile == BUBBLE else EXTENT) // 256
    steepness = FALL // spread
    dither, home, column = random_byte(m), winner // m.line, winner % m.line
    for line in range(m.rows // m.line):
        across = apart(m, line, home)
        if across > extent:
            continue
        for along in range(m.line):
            squared = across + (along - column) * (along - column)
            if squared <= extent:
                fall = (squared * steepness + 0x8000) >> 16
                dither = (dither + DITHER_STEP) & 255
                rate = (share(m.profile, level, fall) + dither) >> 8
                if rate != 0:
                    move_unit(m, line * m.line + along, x, rate, m.profile == HAT and fall > BRIM)
