"""Turn recordings into the vectors that a model's learner takes."""

from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset, default_names
from evomatrix.data.numeric_labels import spelled_for
from evomatrix.errors import EvomatrixError
from evomatrix.signals.columns import FrontEnd
from evomatrix.signals.window import Samples, Window


def vectors_for(front: FrontEnd, data: Dataset) -> Dataset:
    """A table in the model's order of columns, or a row for each window of some recordings."""
    data = spelled_for(front, data)
    if front.window:
        return cut(front.window, data)
    columns = front.columns
    names, units = [c.name for c in columns], [c.unit for c in columns]
    return replace(
        data, values=data.values_for(front), columns=names, units=units, coding=front.coding
    )


def cut(window: Window, data: Dataset) -> Dataset:
    """A row for each window, with the label and the recording that it is from."""
    data = _as_samples(window, data)
    samples = _samples(window, data)
    vectors, places = window.cut(samples)
    if not len(vectors):
        longest = int(lengths(samples.ends).max())
        raise EvomatrixError(
            "Nothing in the data moves enough for long enough to make a capture; lower --trigger."
            if longest >= window.least
            else f"A window takes {window.least} samples and the longest recording has {longest}; "
            "give longer recordings, or fit with a smaller --window."
        )
    labels = None if data.labels is None else data.labels[places]
    names, units = window.input_names, [""] * window.inputs
    return Dataset(vectors.astype(np.float64), names, units, True, labels, data.recordings[places])


def samples_for(window: Window, data: Dataset) -> Samples:
    """The data as `NAME_feed` takes it."""
    return _samples(window, _as_samples(window, data))


def ends_of(data: Dataset) -> Array:
    """True at the last row of each recording. A change of label ends one too."""
    ends = data.recordings[1:] != data.recordings[:-1]
    if ends.all():  # a bare array or a table, whose rows follow one another
        ends[:] = False
    if data.labels is not None:
        ends |= data.labels[1:] != data.labels[:-1]
    return np.append(ends, True)


def lengths(ends: Array) -> Array:
    """Of each recording."""
    return np.diff(np.flatnonzero(ends), prepend=-1)


def unroll(data: Dataset, channels: int) -> Dataset:
    """Make a recording of each row, in which the channels take turns."""
    length = data.values.shape[1] // channels
    return Dataset(
        data.values.reshape(-1, channels),
        default_names(channels),
        [""] * channels,
        False,
        None if data.labels is None else np.repeat(data.labels, length),
        np.repeat(np.arange(len(data)), length),
    )


def excerpts(samples: Samples, length: int, total: int) -> Samples:
    """All the samples if they are few, or else the starts of recordings from all over them."""
    if len(samples.values) <= total:
        return samples
    sizes = lengths(samples.ends)
    starts = np.cumsum(sizes) - sizes
    count = min(max(total // int(np.minimum(sizes, length).mean()), 1), len(sizes))
    length = max(length, total // count)
    chosen = np.linspace(0, len(sizes) - 1, count, dtype=int)
    parts = [np.arange(min(sizes[i], length)) + starts[i] for i in chosen]
    rows = np.concatenate(parts)
    return Samples(samples.values[rows], np.isin(rows, [part[-1] for part in parts]))


def _as_samples(window: Window, data: Dataset) -> Dataset:
    data.require_one_rate()
    channels, width = len(window.channels.columns), data.values.shape[1]
    if not window.rows or width == channels:
        return data
    if width != channels * window.length:
        raise EvomatrixError(
            f"The model takes rows of {channels * window.length} values and the data has {width}; "
            "give it the columns that it was made for."
        )
    return unroll(data, channels)


def _samples(window: Window, data: Dataset) -> Samples:
    return Samples(window.channels.to_inputs(data.values_for(window.channels)), ends_of(data))
