"""Choose the scale of each column of a table, from data or from stated ranges."""

import math
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.kind import MAX_INPUTS, Scaling
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting.ranges import (
    MAX_MAGNITUDE,
    check_values,
    fit_16_bits,
    headroom,
    ranges_of_every_class,
)
from evomatrix.signals.columns import INPUT_LIMITS, MAX_EXPONENT, Column, FrontEnd, to_bits
from evomatrix.signals.scaling import MAX_STEPS, Scale
from evomatrix.symbols.coding import PLAIN, Coding

#: A range in the user's units. Two ints mean whole numbers, and a float means decimals.
Range = tuple[float, float]

DROWNED = 32  # a column this many times narrower than another is lost in a step that they share
FAINT = 0.05  # values that are negative by no more than this share of the greatest are noise
STRONGER = 1.5  # than any vector so far, one may be and keep its direction


def from_ranges(names: list[str], ranges: list[Range], scaling: Scaling, named: bool) -> FrontEnd:
    """Scales that cover exactly what the user stated."""
    check_width(len(names))
    for low, high in ranges:
        if not -MAX_MAGNITUDE < low < high < MAX_MAGNITUDE:
            raise EvomatrixError(f"{low}:{high} is not a range; give two numbers, the lower first.")
    whole = [all(isinstance(end, int | np.integer) for end in ends) for ends in ranges]
    lows, highs = np.array(ranges, np.float64).T
    if scaling is Scaling.BITS:
        if any((low, high) != (0, 1) for low, high in ranges):
            raise EvomatrixError("This kind takes only 0 and 1; give --range 0:1.")
        columns = [_counts(name, "", 1) for name in names]
    elif scaling is Scaling.WEIGHTS:
        columns = _weights(names, [""] * len(names), lows, highs.max(), all(whole))
    elif scaling is Scaling.COUNTS and all(whole) and lows.min() >= 0 and highs.max() <= 255:
        columns = [_counts(name, "", int(highs.max())) for name in names]
    else:
        columns = [
            _column(name, "", low, high, is_whole)
            for name, low, high, is_whole in zip(names, lows, highs, whole, strict=True)
        ]
    return _front_end(columns, scaling, named)


def from_data(data: Dataset, scaling: Scaling, stretch: Array | float = 1) -> FrontEnd:
    """Scales that cover the data with headroom. `stretch` widens columns that should count less."""
    if data.coding:
        return for_strings(data.coding, scaling)
    check_width(data.values.shape[1])
    check_values(data)
    return _front_end(_columns_of(data, scaling, stretch), scaling, data.named)


def _columns_of(data: Dataset, scaling: Scaling, stretch: Array | float) -> list[Column]:
    values = data.values
    whole = (values == np.rint(values)).all(axis=0)
    if scaling is Scaling.BITS:
        to_bits(values, data.columns)
        return [_counts(*named, 1) for named in zip(data.columns, data.units, strict=True)]
    if scaling is Scaling.WEIGHTS:
        high = 2 * values.max() or 1
        return _weights(data.columns, data.units, values.min(axis=0), high, whole.all())
    if scaling is Scaling.COUNTS and whole.all() and values.min() >= 0 and values.max() <= 255:
        top = 1 if values.max() <= 1 else min(2 * int(values.max()), 255)
        return [_counts(*named, top) for named in zip(data.columns, data.units, strict=True)]

    lows, highs = ranges_of_every_class(data)
    if scaling is Scaling.LEVELS:
        return _levels(data, lows, highs, whole)
    if scaling is Scaling.RAYS and (rays := _rays(data, lows, highs, whole)):
        return rays
    # One class says too little of where the mean will be.
    if scaling is Scaling.STANDARD and len(data.classes) != 1:
        return _standard(data, lows, highs, whole)
    return _centred(data, lows, highs, whole, scaling is Scaling.EVEN, stretch)


def _centred(
    data: Dataset, lows: Array, highs: Array, whole: Array, even: bool, stretch: Array | float
) -> list[Column]:
    """Columns with headroom on both sides. Those that look alike share their step."""
    centres, spans = (lows + highs) / 2, highs - lows
    # A column that never varied may yet do so, and perhaps by only 1, as a button does.
    usual = min(np.median(spans[spans > 0]), 2.0) if spans.any() else 1.0
    if _alike(spans, data.units):
        if highs.max() - lows.min() <= 1.25 * spans.max():
            centres[:], spans[:] = (highs.max() + lows.min()) / 2, highs.max() - lows.min()
        spans[:] = spans.max()
    elif even and _fill(spans, data.units, spans.max() / DROWNED):
        spans[:] = spans.max()
    whole &= (spans > 0) | whole.all()
    spans = np.where(spans > 0, spans, np.maximum(usual, np.abs(centres) / 4))
    spans *= headroom(data) * stretch

    ends = np.array([centres - spans / 2, centres + spans / 2])
    if fit_16_bits(lows[whole], highs[whole]):
        ends = np.where(whole, ends.clip(*INPUT_LIMITS[16]), ends)
    return list(map(_column, data.columns, data.units, *ends, whole))


def for_strings(coding: Coding, scaling: Scaling) -> FrontEnd:
    """A coding has no values but its own, so these scales need no headroom."""
    if (coding.scheme == PLAIN) != (scaling is Scaling.SYMBOLS):
        raise EvomatrixError(
            "This kind takes strings as numbers; give --coding direct or exclusive."
            if coding.scheme == PLAIN
            else "This kind compares the strings themselves; leave out --coding."
        )
    if coding.scheme != PLAIN:
        bits = from_ranges(coding.input_names, [(0, 1)] * coding.inputs, scaling, named=True)
        return replace(bits, coding=coding)
    # One value past the alphabet, so that a wrong symbol is not clamped to a right one.
    scale = Scale(low=-1, span=len(coding.alphabet) + 1, gain=256, shift=0)
    return FrontEnd(tuple(Column(name, "", scale) for name in coding.input_names), coding=coding)


def _standard(data: Dataset, lows: Array, highs: Array, whole: Array) -> list[Column]:
    """Columns that reach four deviations from their means, or further if ordinary values do."""
    ordinary = data.values.clip(lows, highs)
    means = ordinary.mean(axis=0)
    reaches = np.maximum(4 * ordinary.std(axis=0), np.maximum(highs - means, means - lows))
    if _alike(highs - lows, data.units):
        reaches[:] = reaches.max()
    elif not whole.all():
        whole = whole & (highs > lows)
    reaches = np.where(highs > lows, reaches, np.maximum(reaches, 1 + np.abs(means) / 8))
    lows, highs = means - reaches, means + reaches
    lows, highs = np.where(whole, np.floor(lows), lows), np.where(whole, np.ceil(highs), highs)
    if fit_16_bits(ordinary[:, whole]):
        lows, highs = np.where(whole, np.clip([lows, highs], *INPUT_LIMITS[16]), [lows, highs])
    return list(map(_column, data.columns, data.units, lows, highs, whole))


def _alike(spans: Array, units: list[str]) -> bool:
    """Whether the columns look like one quantity, such as pixels, whose ratios should be kept."""
    varied = spans[spans > 0]
    return bool(
        len(set(units)) == 1
        and len(varied) > 0
        and varied.min() >= varied.max() / 20
        and np.mean(spans > varied.max() / 2) > 0.7
    )


def _fill(spans: Array, units: list[str], least: float) -> bool:
    """Whether the columns have one unit, and half of those that vary do so by this much."""
    return bool(len(set(units)) == 1 and (not spans.any() or np.median(spans[spans > 0]) >= least))


def _levels(data: Dataset, lows: Array, highs: Array, whole: Array) -> list[Column]:
    """Pixels share their range, so that one which is always on stays on."""
    if _fill(highs - lows, data.units, (highs.max() - lows.min()) / 4):
        lows[:], highs[:], whole[:] = lows.min(), highs.max(), whole.all()
    highs = np.where(highs > lows, highs, lows + np.maximum(1, np.abs(lows)))
    return list(map(_column, data.columns, data.units, lows, highs, whole))


def _rays(data: Dataset, lows: Array, highs: Array, whole: Array) -> list[Column]:
    """Columns from 0, with one step unless that would drown most. None suit signed data."""
    highs, whole = highs.clip(0), whole.copy()
    if _fill(highs, data.units, highs.max() / DROWNED):
        highs[:], whole[:] = highs.max(), whole.all()
    if np.any(lows < -FAINT * highs):
        return []
    highs = np.where(highs > 0, STRONGER * highs, 1)
    return list(map(_column, data.columns, data.units, np.zeros_like(highs), highs, whole))


def _column(name: str, unit: str, low: float, high: float, whole: bool) -> Column:
    least, most = INPUT_LIMITS[32]
    if whole and least <= low and high <= most:
        return Column(name, unit, Scale.filling(round(low), round(high)))
    centre = float(np.float32((low + high) / 2))
    exponent = min(math.floor(math.log2((MAX_STEPS - 2) / (high - low))), MAX_EXPONENT)
    half = math.ceil((high - low) / 2 * 2.0**exponent)
    if high - low < 16 * np.spacing(np.float32(abs(centre))):
        raise EvomatrixError(
            f"{name} varies too little around {centre:g} for a 32-bit float to show it; "
            "subtract a constant from it, or drop the column."
        )
    return Column(name, unit, Scale.filling(-half, half), True, centre, exponent)


def _counts(name: str, unit: str, top: int) -> Column:
    return Column(name, unit, Scale(low=0, span=top, gain=256, shift=0))


def _weights(
    names: list[str], units: list[str], lows: Array, high: float, whole: bool
) -> list[Column]:
    """One scale from 0 for all. A cell is a round step, so that weights such as 3.2 stay exact."""
    if lows.min() < 0:
        raise EvomatrixError(
            f"This kind takes weights of 0 or more, and {names[lows.argmin()]} goes down to "
            f"{lows.min():g}; make its absence a column of its own, or choose another --kind."
        )
    if whole and high <= INPUT_LIMITS[32][1]:
        top = int(high)
        scale = Scale(0, top, 255 // top * 256, 0) if top <= 255 else Scale.filling(0, top)
        column = Column("", "", scale)
    else:
        least = max(high / 255, 1e-20) * (1 - 1e-9)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        exponent = math.ceil(math.log2(2 / step))
        gain = round(256 / (step * 2.0**exponent))
        column = Column("", "", Scale(0, (255 * 256 + 127) // gain, gain, 0), True, 0.0, exponent)
    return [replace(column, name=name, unit=unit) for name, unit in zip(names, units, strict=True)]


def _front_end(columns: list[Column], scaling: Scaling, named: bool) -> FrontEnd:
    front = FrontEnd(tuple(columns), binary=scaling is Scaling.BITS, named=named)
    if scaling is not Scaling.RAW:
        return front
    if front.decimal:
        raise EvomatrixError("This kind takes whole numbers; give ranges such as 0:1023.")
    return replace(front, raw=True)


def check_width(inputs: int) -> None:
    if not 1 <= inputs <= MAX_INPUTS:
        raise EvomatrixError(f"A model takes 1 to {MAX_INPUTS} inputs, not {inputs}.")
