"""The data as a routed model sees it: in ranges of a power of two, which need no multiplying."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evomatrix.arithmetic.kind import Scaling
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.fitting import scales
from evomatrix.fitting.ranges import ordinary_ranges
from evomatrix.signals.columns import INPUT_LIMITS, MAX_EXPONENT, Column, FrontEnd
from evomatrix.signals.scaling import Scale

DECIMAL_BITS = 15  # as many as leave room in 16 to be far out of range
LEAST_HEADROOM = 1.05


@dataclass(frozen=True)
class Examples:
    front: FrontEnd
    classes: list[str]
    inputs: Array  #: as the C takes them, and clamped
    labels: Array  #: places in `classes`

    @classmethod
    def of(cls, data: Dataset) -> "Examples":
        classes = data.classes
        numbers = {name: label for label, name in enumerate(classes)}
        labels = np.array([numbers[name] for name in data.require_labels()])
        front = _front_end(data, labels)
        low, span = front.scales[:, 0], front.scales[:, 1]
        return cls(front, classes, front.to_inputs(data.values).clip(low, low + span), labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array) -> "Examples":
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows])

    @property
    def low(self) -> Array:
        return self.front.scales[:, 0]

    @property
    def bits(self) -> Array:
        bits: Array = np.log2(self.front.scales[:, 1] + 1).astype(np.int64)
        return bits

    @property
    def cells(self) -> Array:
        """`routed.cell` of every input."""
        cells: Array = (((self.inputs - self.low) << 8) >> self.bits).astype(np.float32)
        return cells


def places_among_equals(values: Array) -> Array:
    """For each value, how many equal ones come before it."""
    order, places = np.argsort(values, kind="stable"), np.empty(len(values), np.int64)
    places[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return places


def _front_end(data: Dataset, labels: Array) -> FrontEnd:
    usual = scales.from_data(data, Scaling.SCALED)
    # Class by class, so that a rare class is not taken for spikes.
    ranges = [ordinary_ranges(data.values[labels == label]) for label in np.unique(labels)]
    lows, highs = np.min(ranges, axis=(0, 1)), np.max(ranges, axis=(0, 1))
    # Once the sketch has to convert floats, columns beyond 16 bits cost least if it converts them.
    most = INPUT_LIMITS[16][1] if usual.decimal else INPUT_LIMITS[32][1] // 4
    # A whole number that never varied probably varies as its neighbours do.
    spans = highs - lows
    whole = np.array([not column.decimal for column in usual.columns])
    if (varied := spans[whole & (spans > 0)]).size:
        highs = np.where(whole & (spans == 0), lows + np.median(varied), highs)
    columns = [
        _column(column, (low, high) if low < high else column.range, most)
        for column, low, high in zip(usual.columns, lows.tolist(), highs.tolist(), strict=True)
    ]
    # Columns that nearly share a range take the widest, so that one loop can check them all.
    widest = max((column.scale for column in columns), key=lambda scale: scale.span)
    inside = all(widest.low <= c.scale.low and c.scale.high <= widest.high for c in columns)
    # A column must keep 64 cells, or one for each of its values.
    fine = widest.span < 256 or all(4 * c.scale.span + 3 >= widest.span for c in columns)
    if inside and fine and np.mean([column.scale == widest for column in columns]) > 0.5:
        columns = [replace(column, scale=widest) for column in columns]
    return replace(usual, columns=tuple(columns), raw=True)


def _column(column: Column, seen: scales.Range, most_whole: int) -> Column:
    low, high = seen
    if not column.decimal and max(-low - 1, high) <= most_whole:
        return replace(column, scale=_whole_scale(math.floor(low), math.ceil(high)))
    half = 1 << (DECIMAL_BITS - 1)
    exponent = math.floor(math.log2(2 * half / LEAST_HEADROOM / (high - low)))
    return replace(
        column,
        scale=Scale.filling(-half, half - 1),
        decimal=True,
        centre=float(np.float32((low + high) / 2)),
        exponent=min(exponent, MAX_EXPONENT),
    )


def _whole_scale(low: int, high: int) -> Scale:
    """The narrowest range that covers these, from 0 or from a whole byte if it can."""
    size = 1 << (high - low).bit_length()
    if low >= 0 and high < min(2 * size, 256):
        size = 1 << high.bit_length()
    centred = (low + high + 1 - size) // 2
    starts = (0, (centred + 128) // 256 * 256, centred)
    start = next(start for start in starts if start <= low and high < start + size)
    least, most = INPUT_LIMITS[16]
    if least <= low and high <= most:
        start = min(max(start, least), most + 1 - size)
    return Scale.filling(start, start + size - 1)
