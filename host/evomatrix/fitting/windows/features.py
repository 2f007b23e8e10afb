"""Which features a window could have, what they cost, and which tell the classes apart."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.windows.costs import Room
from evomatrix.signals.features import OCTAVES, SHAPE_POINTS, Feature, Measure
from evomatrix.signals.window import Window

MAX_BANDS = 64  # of one channel
ALL_BANDS = 192  # of all channels together
WIDE_BANDS = 16
MAX_BINS = 48
MAX_PAIRED = 9  # channels are correlated only with others this close to them
RIDGE = 0.3  # of each feature's variance, so that near copies of a feature gain nothing


def bands(window: Window, most: int = MAX_BANDS) -> list[Feature]:
    """The FFT's bins in bands. Where they must be wide, the low ones are kept narrower."""
    channels, bins = len(window.channels.columns), window.points // 2
    count = max(min(most, ALL_BANDS // channels, bins // 2), 1)
    edges = _edges(1, bins, count, 1 if bins <= 4 * count else 1.5)
    return [Feature(Measure.BAND, c, *edge) for c in range(channels) for edge in edges]


def wide_bands(window: Window) -> list[Feature]:
    """The whole spectrum of every channel, in few enough bands to be the learner's own inputs."""
    return bands(window, max(WIDE_BANDS // len(window.channels.columns), 6))


def binned(window: Window, room: Room) -> Window:
    """As many bins as leave two rows a class. They widen along the spectrum, as its peaks do."""
    for count in range(MAX_BINS, 3, -2):
        edges = _edges(0, window.length, count, 1.5)
        window = measuring(window, [Feature(Measure.BIN, 0, *edge) for edge in edges])
        if room.rows_beside(window) >= 2 * room.classes + 1:
            break
    return window


def least_noise(feature: Feature) -> int:
    """A change this small, in a feature's own steps, means nothing however steady it has been."""
    shares = Measure.CROSSINGS, Measure.CORRELATION
    return 160 if feature.measure in shares else 16 if feature.measure == Measure.BIN else 4


def _edges(low: int, high: int, count: int, bend: float) -> list[tuple[int, int]]:
    places = np.rint(low + (high - low) * np.linspace(0, 1, count + 1) ** bend)
    return list(pairwise(np.unique(places).astype(int).tolist()))


def pool(window: Window, measures: Collection[Measure]) -> list[Feature]:
    """Everything that is worth measuring of a signal that is cut this way."""
    channels = range(len(window.channels.columns))
    simple = [m for m in Measure if m <= Measure.CROSSINGS or m in (Measure.LEVEL, Measure.SPREAD)]
    octaves = [a for a in range(OCTAVES) if 6 << a <= (window.least + window.length) // 2]
    pairs = [(a, b) for a, b in combinations(channels, 2) if b - a < MAX_PAIRED]
    features = [Feature(measure, c) for measure in simple for c in channels]
    features += [Feature(Measure.CORRELATION, a, b) for a, b in pairs]
    features += [Feature(Measure.OCTAVE, c, a) for c in channels for a in octaves]
    features += [Feature(Measure.SHAPE, c, a) for c in channels for a in range(SHAPE_POINTS)]
    if window.least == window.length >= 16 and not window.hold:
        features += bands(window) + wide_bands(window)
    return sorted({feature for feature in features if feature.measure in measures})


def measuring(window: Window, features: Iterable[Feature]) -> Window:
    return replace(window, features=tuple(sorted(features)))


def by_separation(
    x: Array, labels: Array, offered: Collection[int], allowed: Callable[[list[int]], bool]
) -> list[int]:
    """Choose columns one by one, each the one that most lowers Wilks' lambda, while they fit."""
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)
    inside = residuals(x, labels)
    ridge = RIDGE * np.eye(x.shape[1])
    total, within = x.T @ x / len(x) + ridge, inside.T @ inside / len(x) + ridge
    chosen: list[int] = []
    left = list(offered)
    while left:
        best = left.pop(int(np.argmax(total.diagonal()[left] / within.diagonal()[left])))
        if allowed([*chosen, best]):
            chosen.append(best)
            for scatter in (total, within):
                scatter -= np.outer(scatter[best], scatter[best] / scatter[best, best])
    return chosen


def residuals(x: Array, labels: Array) -> Array:
    """Each example less the mean of its class."""
    inside = x.astype(np.float64)
    for label in np.unique(labels):
        inside[labels == label] -= inside[labels == label].mean(axis=0)
    return inside
