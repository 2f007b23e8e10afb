"""Fractions, logarithms and the random generator. docs/arithmetic.md specifies them."""

import zlib

from evomatrix.arithmetic.layout import Field
from evomatrix.arithmetic.twin import Array, View, twin, wide

DITHER_STEP = 157  # 256 over the golden ratio: one random byte then serves a whole row
MAX_LEVEL = 231  # a value of this level still fits 32 bits
RANDOM = Field("random", "u4", (), "the random generator; never 0", only_to_learn=True)


def first_random(seed: int) -> int:
    """The generator's starting state for a user's seed."""
    return zlib.crc32(str(seed).encode()) or 1


@twin
def draw(generator: Array) -> int:
    """Step Marsaglia's 32-bit xorshift, with shifts that are cheap on an 8-bit chip."""
    bits = wide(generator[0])
    bits ^= (bits << 8) & 0xFFFFFFFF
    bits ^= bits >> 9
    bits ^= (bits << 23) & 0xFFFFFFFF
    generator[0] = bits
    return bits >> 24


@twin
def random_byte(m: View) -> int:
    return draw(m.random)


@twin
def fraction(part: int, whole: int) -> int:
    """part / whole in 256ths, rounded to nearest. The part is at most half of the whole."""
    return (part * 256 + whole // 2) // whole


@twin
def toward(value: int, goal: int, rate: int, dither: int) -> int:
    """Move a byte rate 256ths of the way to a goal. A random dither rounds without bias."""
    step = (abs(goal - value) * rate + dither) >> 8
    return value + step if goal > value else value - step


@twin
def to_level(value: int) -> int:
    """A logarithm in one byte, with 8 levels for each doubling."""
    level = 0
    while value >= 16:
        value >>= 1
        level += 8
    return level + value


@twin
def from_level(level: int) -> int:
    """The least value that has this level."""
    return level if level < 16 else (8 + level % 8) << (level // 8 - 1)
