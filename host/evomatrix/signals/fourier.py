"""The spectrum of a window, by a 16-bit FFT in place. The twin of `signals/fourier.c`.

A real signal of N points is transformed as N/2 complex ones. It is first made as loud as is
safe, and every stage halves it, so that nothing overflows and quiet signals keep their detail.
"""

import numpy as np

from evomatrix.arithmetic.roots import OCTAVE, logarithm
from evomatrix.arithmetic.twin import Array, twin, wide

MAX_GAIN = 14


def sine_table(points: int) -> Array:
    """The first quarter of a turn in steps of 1 / points of it, in 32,768ths."""
    angles = 2 * np.pi * np.arange(points // 4 + 1) / max(points, 1)
    table: Array = np.minimum(np.rint(32768 * np.sin(angles)), 32767).astype(np.int64)
    return table


@twin
def two_products(a: int, b: int, c: int, d: int) -> int:
    """a * b + c * d over 65,536, rounded."""
    return a * b + c * d + 32768 >> 16


@twin
def taper(z: Array, length: int, level: int) -> int:
    """Centre, amplify and taper by Welch's parabola, and pad. Returns the gain in doublings."""
    peak = 0
    for i in range(length):
        peak = max(peak, abs(wide(z[i]) - level))
    gain = 0
    while gain < MAX_GAIN and peak << gain < 16384:
        gain += 1
    step = (1 << 23) // length
    for i in range(length):
        place = (2 * i + 1) * step >> 8
        weight = place * (65535 - place) >> 16
        z[i] = ((wide(z[i]) - level) << gain) * 2 * weight + 32768 >> 16
    z[length:].fill(0)
    return gain


@twin
def half_turned(sines: Array, re: int, im: int, angle: int) -> tuple[int, int]:
    """Half of a complex number, turned clockwise by an angle of less than half a turn."""
    quarter = len(sines) - 1
    if angle <= quarter:
        sine, cosine = sines[angle], sines[quarter - angle]
    else:
        sine, cosine = sines[2 * quarter - angle], -sines[angle - quarter]
    return two_products(re, cosine, im, sine), two_products(im, cosine, re, -sine)


@twin
def transform(sines: Array, z: Array) -> None:
    """The radix-2 FFT of pairs of a real and an imaginary part, over their number."""
    points = len(z)
    mirror = 0
    for i in range(0, points, 2):
        if i < mirror:
            z[i], z[mirror] = z[mirror], z[i]
            z[i + 1], z[mirror + 1] = z[mirror + 1], z[i + 1]
        bit = points // 2
        while mirror & bit:
            mirror ^= bit
            bit >>= 1
        mirror |= bit
    reach = 2
    while reach < points:
        for first in range(0, reach, 2):
            angle = first * (points // 2 // reach)
            for a in range(first, points, 2 * reach):
                b = a + reach
                re, im = half_turned(sines, wide(z[b]), wide(z[b + 1]), angle)
                half_re, half_im = wide(z[a]) >> 1, wide(z[a + 1]) >> 1
                z[a], z[a + 1] = half_re + re, half_im + im
                z[b], z[b + 1] = half_re - re, half_im - im
        reach *= 2


@twin
def band_energy(sines: Array, z: Array, gain: int, low: int, high: int) -> int:
    """The logarithm of the root of the energy in the real signal's bins from `low` up to `high`."""
    energy = 1
    for k in range(low, high):
        a_re, a_im = wide(z[2 * k]) >> 1, wide(z[2 * k + 1]) >> 1
        b_re, b_im = wide(z[-2 * k]) >> 1, wide(z[1 - 2 * k]) >> 1
        re, im = half_turned(sines, a_im + b_im, b_re - a_re, k)
        re, im = re + (a_re + b_re >> 1), im + (a_im - b_im >> 1)
        energy += re * re + im * im
    return logarithm(energy) // 2 - gain * OCTAVE
