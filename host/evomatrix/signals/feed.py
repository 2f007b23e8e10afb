"""Cut samples into windows and turn each into a vector. The twin of `signals/feed.c`.

Lane 0 is written `wide(0)`, because numba would compile a function again for a literal.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba

from evomatrix.arithmetic.twin import Array, source_stamp, twin, wide
from evomatrix.signals.features import WORDS
from evomatrix.signals.fourier import taper, transform
from evomatrix.signals.measures import MEASURE, Lanes, gather, level_of, measure_feature
from evomatrix.signals.scaling import GAIN, LOW, SHIFT, SPAN

REST_SHIFT = 3  # a channel's resting value follows it by an eighth of the gap


class Feeder(NamedTuple):
    """A window's constants, then the members of its C struct."""

    length: int
    hop: int
    least: int
    hold: int
    mix_shift: int
    scales: Array
    triggers: Array
    table: Array
    sines: Array
    weights: Array
    biases: Array
    readings: Array  #: this and the next are on the C's stack
    totals: Array

    features: Array
    filled: Array
    wait: Array
    head: Array
    history: Array
    rest: Array
    gains: Array
    lanes: Lanes


@twin
def take_readings(scales: Array, x: Array, readings: Array) -> None:
    for channel in range(len(x)):
        offset = min(max(wide(x[channel]) - scales[channel, LOW], 0), scales[channel, SPAN])
        readings[channel] = (offset >> scales[channel, SHIFT]) * scales[channel, GAIN]


@twin
def finish_window(w: Feeder, lane: int, count: int) -> None:
    """Measure a lane's features, and mix them if there are weights."""
    for channel in range(len(w.gains)):
        points = w.lanes.points[lane, channel]
        w.gains[channel] = taper(points, w.length, level_of(w.lanes, lane, channel, count))
        transform(w.sines, points)
    totals = w.totals
    for j in range(len(totals)):
        totals[j] = w.biases[j]
    at = 0
    for i in range(len(w.table)):
        value = measure_feature(w.lanes, lane, w.table[i], at, count, w.sines, w.gains)
        at += WORDS[w.table[i, MEASURE]]
        if len(totals) == 0:
            w.features[i] = value
        for j in range(len(totals)):
            totals[j] += value * w.weights[i, j] >> 8
    for j in range(len(totals)):
        w.features[j] = min(max(totals[j] >> w.mix_shift, -32768), 32767)


@twin
def end_window(w: Feeder) -> bool:
    """Start afresh, and say whether that cut short a capture that is long enough to count."""
    count = wide(w.filled[0])
    ready = w.least <= count < w.length
    if ready:
        finish_window(w, wide(0), count)
    w.filled.fill(0)
    w.wait[0] = 0
    return ready


@twin
def slide_lanes(w: Feeder, x: Array, readings: Array) -> bool:
    """Give the sample to every window that has begun. One begins each hop."""
    begin, ready = w.wait[0] == 0, False
    w.wait[0] = (w.hop if begin else wide(w.wait[0])) - 1
    for lane in range(len(w.filled)):
        place = wide(w.filled[lane])
        if place == 0 and not begin:
            continue
        begin = begin and place != 0
        gather(w.lanes, lane, w.table, x, readings, place)
        w.filled[lane] = (place + 1) % w.length
        if place + 1 == w.length:
            finish_window(w, lane, w.length)
            ready = True
    return ready


@twin
def slide_history(w: Feeder, x: Array, readings: Array) -> bool:
    """Keep the last window's readings, and gather them all each hop."""
    for channel in range(len(readings)):
        w.history[w.head[0], channel] = readings[channel]
    w.head[0] = (wide(w.head[0]) + 1) % w.length
    w.wait[0] = (wide(w.wait[0]) or w.length) - 1
    if w.wait[0] != 0:
        return False
    w.wait[0] = w.hop
    for place in range(w.length):
        for channel in range(len(readings)):
            readings[channel] = w.history[(wide(w.head[0]) + place) % w.length, channel]
        gather(w.lanes, wide(0), w.table, x, readings, place)
    finish_window(w, wide(0), w.length)
    return True


@twin
def capture(w: Feeder, x: Array, readings: Array) -> bool:
    """Gather from when a channel leaves its resting value until all have been still for a while."""
    moving = False
    for channel in range(len(readings)):
        rest = wide(w.rest[channel]) if w.wait[0] else readings[channel]
        gap = readings[channel] - rest
        moving |= abs(gap) > w.triggers[channel]
        w.rest[channel] = rest + (gap >> REST_SHIFT)
    # `wait` is one more than the still samples that may yet pass, and 0 before the first sample.
    w.wait[0] = w.hold + 1 if moving else max(wide(w.wait[0]) - 1, 1)
    place = wide(w.filled[0])
    if place == 0 and not moving:
        return False
    gather(w.lanes, wide(0), w.table, x, readings, place)
    done = place + 1 == w.length or w.wait[0] == 1
    w.filled[0] = 0 if done else place + 1
    if done and place + 1 >= w.least:
        finish_window(w, wide(0), place + 1)
        return True
    return False


@cache
def feeder() -> Callable[..., int]:
    """Compile the loop over samples, or load it from numba's cache.

    `evm_feed` is its body, since a call for each sample would copy the whole Feeder.
    """
    stamp = source_stamp()

    def feed(w: Feeder, samples: Array, ends: Array, vectors: Array, places: Array) -> int:
        """Feed samples, ending a recording after each marked one. Returns how many were ready."""
        _ = stamp  # a closure's variables are part of its key in the cache
        readings = w.readings
        found = 0
        for step in range(len(ends)):
            ready = False
            if step < len(samples):
                take_readings(w.scales, samples[step], readings)
                if w.hold:
                    ready = capture(w, samples[step], readings)
                elif len(w.history):
                    ready = slide_history(w, samples[step], readings)
                else:
                    ready = slide_lanes(w, samples[step], readings)
            if ends[step]:
                ready |= end_window(w)
            if ready:
                for i in range(len(w.features)):  # a loop compiles seconds faster than a slice
                    vectors[found, i] = w.features[i]
                places[found] = step
                found += 1
        return found

    # Nothing here allocates, and without reference counts it compiles and runs much faster.
    compiled: Callable[..., int] = numba.njit(feed, cache=True, nogil=True, _nrt=False)
    return compiled
