"""Gather a window's samples and measure its features. The twin of `signals/measures.c`.

A reading is a sample that has been clamped and spread over 0 to 32,767. A lane gathers one
window, so overlapping windows each have their own. Only the FFT keeps the readings themselves.
"""

from typing import NamedTuple

from evomatrix.arithmetic.roots import logarithm, ratio, square_root
from evomatrix.arithmetic.twin import Array, twin, wide
from evomatrix.signals.features import (
    BIN,
    CORRELATION,
    CROSSINGS,
    HIGHEST,
    LEVEL,
    LOWEST,
    OCTAVE,
    ROUGHNESS,
    SHAPE,
    SHAPE_POINTS,
    SPREAD,
    SWING,
    WORDS,
)
from evomatrix.signals.fourier import band_energy

TOP = 32767  # the largest reading
TRACE = 16  # means that a channel's shape is drawn from
MAX_COUNT = 2**31 - 1  # a spectrum's bin saturates here
MEASURE, CHANNEL, A, B = range(4)  # the columns of a table of features


class Lanes(NamedTuple):
    """The windows that are being gathered. The first index is the lane's."""

    sums: Array
    squares: Array
    words: Array
    parts: Array
    trace: Array
    points: Array
    last: Array


@twin
def long_sum(words: Array, at: int) -> int:
    """A sum of up to 63 bits that is kept in two words, the low one first."""
    return wide(words[at + 1]) << 32 | wide(words[at]) & 0xFFFFFFFF


@twin
def add_product(words: Array, at: int, a: int, b: int) -> None:
    total = long_sum(words, at) + a * b
    words[at], words[at + 1] = (total + 2**31 & 0xFFFFFFFF) - 2**31, total >> 32


@twin
def keep_larger(words: Array, at: int, value: int) -> None:
    words[at] = max(wide(words[at]), value)


@twin
def trace_shift(place: int) -> int:
    """Each mean in a trace that has reached this place is of 2 ** shift readings."""
    shift = 0
    while place >> shift >= TRACE:
        shift += 1
    return shift


@twin
def draw_trace(trace: Array, part: int, reading: int, place: int) -> int:
    """Add a reading to the sum of the unfinished mean, and return that. A full trace halves."""
    shift = trace_shift(place)
    if shift > 0 and place == TRACE << shift - 1:
        for i in range(TRACE // 2):
            trace[i] = wide(trace[2 * i]) + wide(trace[2 * i + 1]) >> 1
    part += reading
    if (place + 1) % (1 << shift) != 0:
        return part
    trace[place >> shift] = part >> shift
    return 0


@twin
def shape_at(trace: Array, part: int, point: int, count: int) -> int:
    """The mean of one eighth of a window. Places are counted in eighths of a sample."""
    shift = trace_shift(count - 1)
    total = 0
    for i in range((count - 1 >> shift) + 1):
        start, rest = (i << shift) * SHAPE_POINTS, count - (i << shift)
        mean = wide(trace[i]) if rest >> shift else part // rest
        end = min(start + (SHAPE_POINTS << shift), (point + 1) * count)
        total += mean * max(end - max(start, point * count), 0)
    return total // count


@twin
def resonate(words: Array, at: int, reading: int, octave: int, place: int) -> None:
    """Step Chamberlin's state-variable filter, with a Q of 2, and sum its band-pass's size."""
    low, band = wide(words[at]), wide(words[at + 1])
    low = reading << 8 if place == 0 else low + (band >> octave)
    band += (reading << 8) - low - (band >> 1) >> octave
    words[at], words[at + 1] = low, band
    words[at + 2] += abs(band) + 64 >> 7


@twin
def gather_own(
    words: Array, sums: Array, last: Array, features: Array, x: Array, readings: Array, place: int
) -> None:
    """Take a sample into the words that features have to themselves."""
    if place == 0:
        words.fill(0)
    at = 0
    for i in range(len(features)):
        measure, channel, a = features[i, MEASURE], features[i, CHANNEL], features[i, A]
        if measure >= LEVEL:
            break
        reading = readings[channel]
        if measure in (HIGHEST, SWING):
            keep_larger(words, at, reading)
        if measure in (LOWEST, SWING):
            keep_larger(words, at + WORDS[measure] - 1, TOP - reading)
        elif measure == ROUGHNESS and place > 0:
            words[at] += abs(reading - wide(last[channel]))
        elif measure == CROSSINGS:
            # The count is odd while the signal is above its mean so far.
            words[at] += (reading * place > sums[channel]) != (words[at] % 2 == 1)
        elif measure == CORRELATION:
            add_product(words, at, reading, readings[a])
        elif measure == OCTAVE:
            resonate(words, at, reading, a, place)
        elif measure == BIN and a <= place < features[i, B]:
            words[at] = min(wide(words[at]) + max(wide(x[channel]), 0), MAX_COUNT)
        at += WORDS[measure]


@twin
def gather(lanes: Lanes, lane: int, features: Array, x: Array, readings: Array, place: int) -> None:
    """Take in the sample at one place of a window."""
    sums, squares, words = lanes.sums[lane], lanes.squares[lane], lanes.words[lane]
    parts, points, last = lanes.parts[lane], lanes.points[lane], lanes.last[lane]
    if place == 0:
        sums.fill(0)
        squares.fill(0)
        parts.fill(0)
    if len(words):
        gather_own(words, sums, last, features, x, readings, place)
    for channel in range(len(sums)):
        reading = readings[channel]
        sums[channel] += reading
        if len(squares):
            add_product(squares, 2 * channel, reading, reading)
        if len(parts):
            trace = lanes.trace[lane, channel]
            parts[channel] = draw_trace(trace, wide(parts[channel]), reading, place)
        if len(points):
            points[channel, place] = reading
        if len(last):
            last[channel] = reading


@twin
def level_of(lanes: Lanes, lane: int, channel: int, count: int) -> int:
    return (wide(lanes.sums[lane, channel]) + count // 2) // count


@twin
def joint(products: Array, at: int, a: int, b: int, count: int) -> int:
    """The count times the sum of products, less the product of the sums: count² covariances."""
    return count * long_sum(products, at) - a * b


@twin
def deviation(lanes: Lanes, lane: int, channel: int, count: int) -> int:
    """The standard deviation times the count."""
    total = wide(lanes.sums[lane, channel])
    return square_root(joint(lanes.squares[lane], 2 * channel, total, total, count))


@twin
def log_mean(total: int, count: int) -> int:
    """The logarithm of a mean, plus a quarter so that a still signal stays on the scale."""
    return logarithm(total + count // 4) - logarithm(count)


@twin
def correlation(lanes: Lanes, lane: int, a: int, b: int, at: int, count: int) -> int:
    sums = lanes.sums[lane]
    both = joint(lanes.words[lane], at, wide(sums[a]), wide(sums[b]), count)
    size = ratio(abs(both), deviation(lanes, lane, a, count) * deviation(lanes, lane, b, count))
    return size if both >= 0 else -size


@twin
def root_share(bins: Array, own: int) -> int:
    """The root of a bin's share of the whole spectrum."""
    return ratio(square_root(own << 16), square_root(wide(bins.sum()) << 16))


@twin
def measure_feature(
    lanes: Lanes, lane: int, feature: Array, at: int, count: int, sines: Array, gains: Array
) -> int:
    """One feature of a finished window. Its own words start at `at`."""
    measure, channel, a = feature[MEASURE], feature[CHANNEL], feature[A]
    words = lanes.words[lane]
    if measure == HIGHEST:
        return wide(words[at])
    if measure == LOWEST:
        return TOP - wide(words[at])
    if measure == SWING:
        return logarithm(wide(words[at]) + wide(words[at + 1]) - TOP)
    if measure == ROUGHNESS:
        return log_mean(wide(words[at]), count)
    if measure == CROSSINGS:
        return ratio(wide(words[at]), count)
    if measure == CORRELATION:
        return correlation(lanes, lane, channel, a, at, count)
    if measure == OCTAVE:
        return log_mean(wide(words[at + 2]), count)
    if measure == BIN:
        return root_share(words, wide(words[at]))
    if measure == LEVEL:
        return level_of(lanes, lane, channel, count)
    if measure == SPREAD:
        return log_mean(deviation(lanes, lane, channel, count), count)
    if measure == SHAPE:
        mean = shape_at(lanes.trace[lane, channel], wide(lanes.parts[lane, channel]), a, count)
        return mean - level_of(lanes, lane, channel, count)
    return band_energy(sines, lanes.points[lane, channel], wide(gains[channel]), a, feature[B])
