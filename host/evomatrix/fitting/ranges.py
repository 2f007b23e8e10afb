"""How far the columns of some data reach, spikes aside, and how far later data may."""

import math

import numpy as np

from evomatrix.arithmetic.kind import MAX_CLASSES
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.signals.columns import INPUT_LIMITS

NORMAL = "normal"  # the class that `fit` gives data without labels
TAIL = 0.005  # this share of the rows at each end may be spikes
FENCE = 0.25  # a value further than this share of the range beyond the rest is one
WILD = 30  # so is one this many times the central range away, even if a tenth of the rows are
UNLABELLED_CLASSES = 3  # how many data without labels is taken to hold
MAX_MAGNITUDE = 1e30


def check_values(data: Dataset) -> None:
    if not (usable := np.abs(data.values) < MAX_MAGNITUDE).all():
        row, place = np.argwhere(~usable)[0]
        raise EvomatrixError(
            f"Row {row + 1} has {data.values[row, place]} for {data.columns[place]}; "
            "drop the row or correct the value."
        )


def headroom(data: Dataset) -> float:
    """The fewer classes have been seen, the further outside them the next will lie."""
    classes = 0 if data.classes == [NORMAL] else len(data.classes)
    return 1.25 + 12 / (classes or UNLABELLED_CLASSES) ** 2


def fit_16_bits(*wholes: Array) -> bool:
    """Whether these values do, since headroom alone is no reason to need a wider input type."""
    least, most = INPUT_LIMITS[16]
    return all(((least <= values) & (values <= most)).all() for values in wholes)


def ordinary_ranges(values: Array) -> tuple[Array, Array]:
    """Each column's least and greatest value, spikes aside."""
    if len(values) < 5:
        return values.min(axis=0), values.max(axis=0)
    ordered = np.sort(values, axis=0)

    def fenced(share: float, times: float) -> tuple[Array, Array]:
        tail = math.ceil(share * len(values))
        low, high = ordered[tail], ordered[-1 - tail]
        fence = np.where(high > low, times * (high - low), np.inf)
        return low - fence, high + fence

    low, high = fenced(0.1, WILD)
    tame = (low <= ordered) & (ordered <= high)
    lows, highs = (
        ordered.min(0, initial=np.inf, where=tame),
        ordered.max(0, initial=-np.inf, where=tame),
    )
    low, high = fenced(TAIL, FENCE) if len(values) >= 8 else (low, high)
    return np.maximum(lows, low), np.minimum(highs, high)


def ranges_of_every_class(data: Dataset) -> tuple[Array, Array]:
    """The ordinary ranges, widened so that a rare class is not mistaken for spikes."""
    lows, highs = ordinary_ranges(data.values)
    outside = ((data.values < lows) | (data.values > highs)).any(axis=1)
    if data.labels is not None and len(data.classes) <= MAX_CLASSES:
        for name in set(data.labels[outside]):
            own = data.values[data.labels == name]
            lows = np.minimum(lows, np.quantile(own, 0.25, axis=0, method="higher"))
            highs = np.maximum(highs, np.quantile(own, 0.75, axis=0, method="lower"))
    return lows, highs
