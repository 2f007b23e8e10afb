"""Choose the scales on each side of a window: those of its samples, and of its features."""

import math
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.fitting.ranges import check_values, fit_16_bits, headroom, ordinary_ranges
from evomatrix.signals.columns import COARSE_SPAN, INPUT_LIMITS, MAX_EXPONENT, Column, FrontEnd
from evomatrix.signals.measures import TOP
from evomatrix.signals.scaling import Scale

LEAST_REACH = 128  # a channel of whole numbers may move this far, however still it has been


def for_channels(data: Dataset) -> FrontEnd:
    """Scales that spread each channel of some recordings over a window's readings."""
    check_values(data)
    values = data.values
    lows, highs = ordinary_ranges(values)
    whole = ((values == np.rint(values)) & (np.abs(values) < INPUT_LIMITS[32][1] / 8)).all(axis=0)
    spans = highs - lows
    usual = np.median(spans[spans > 0]) if spans.any() else 1.0
    whole &= (spans > 0) | whole.all()
    reaches = np.where(spans > 0, spans, usual) * (3 + headroom(data)) / 2
    least, most = INPUT_LIMITS[16 if fit_16_bits(lows[whole], highs[whole]) else 32]
    columns = []
    for name, unit, centre, reach, is_whole in zip(
        data.columns, data.units, (lows + highs) / 2, reaches, whole, strict=True
    ):
        if is_whole:
            reach = max(reach, LEAST_REACH)
            low, high = max(round(centre - reach), least), min(round(centre + reach), most)
            shift = ((high - low) // (TOP + 1)).bit_length()
            columns.append(
                Column(name, unit, Scale(low, high - low, TOP // (high - low >> shift), shift))
            )
        else:
            exponent = min(math.floor(math.log2(TOP / 2 / reach)), MAX_EXPONENT)
            scale = Scale(-(TOP // 2), TOP, 1, 0)
            columns.append(Column(name, unit, scale, True, float(np.float32(centre)), exponent))
    return FrontEnd(tuple(columns), named=data.named, rate=data.rate and float(data.rate))


def for_spectra(data: Dataset) -> FrontEnd:
    """The one channel of some spectra. Its counts are summed as they are, so 0 stays 0."""
    check_values(data)
    peak = max(float(data.values.max()), 1e-20)
    scale = Scale(0, INPUT_LIMITS[32][1], 1, 15)  # 32 bits, or a longer exposure would saturate
    if (data.values == np.rint(data.values)).all() and peak < scale.high:
        column = Column("count", "", scale)
    else:
        column = Column("value", "", scale, True, 0.0, math.floor(math.log2(2**16 / peak)))
    return FrontEnd((column,), named=False)


def in_units(data: Dataset, units: Array, fewest: float) -> FrontEnd:
    """Scales for a window's vectors, on which one unit of every column moves a cell as far.

    Each spans at least `fewest` units.
    """
    lows, highs = ordinary_ranges(data.values)
    widest = max(((highs - lows) / units).max() * headroom(data), fewest)
    least, most = INPUT_LIMITS[16]
    columns = []
    spans = np.maximum(widest * units, COARSE_SPAN)
    for name, centre, span in zip(data.columns, (lows + highs) / 2, spans, strict=True):
        low, high = max(round(centre - span / 2), least), min(round(centre + span / 2), most)
        scale = Scale.filling(low, high)
        gain = max(int(scale.gain * min(scale.span / span, 1)), 1)
        columns.append(Column(name, "", replace(scale, gain=gain)))
    return FrontEnd(tuple(columns))
