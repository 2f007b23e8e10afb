"""Read labels as numbers, for a model that predicts one."""

from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data import cells
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError, quoted
from evomatrix.signals.columns import FrontEnd


def spelled_for(front: FrontEnd, data: Dataset) -> Dataset:
    """The data with its labels as plain numbers, if that is what a model learns."""
    if front.target is None or data.labels is None:
        return data
    return replace(data, labels=read_numbers(data.labels).astype(str).astype(object))


def numbers_in(labels: Array) -> Array:
    """Each label's value, or NaN. They may have decimal commas or a unit."""
    texts = [cells.split_unit(str(label))[0] for label in labels]
    marks = cells.decimal_marks(texts)
    mark = marks.pop() if len(marks) == 1 else None
    return np.array([cells.number(text, mark) for text in texts])


def read_numbers(labels: Array) -> Array:
    values = numbers_in(labels)
    for row in np.flatnonzero(~np.isfinite(values)):
        label = str(labels[row])
        fault = "could be decimals or thousands" if cells.is_ambiguous(label) else "is no number"
        raise EvomatrixError(
            f"The labels are a number to predict, but {quoted(label)} in row {row + 1:,} "
            f"{fault}; correct it, or name the right column with --label."
        )
    return values
