"""Make a dataset from an array, a list or a pandas DataFrame."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arithmetic.twin import Array
from evomatrix.data import cells
from evomatrix.data.assemble import assemble
from evomatrix.data.columns import Holds, choose_label, name_columns
from evomatrix.data.dataset import Dataset, default_names
from evomatrix.data.options import Options
from evomatrix.data.table import Table
from evomatrix.errors import EvomatrixError, quoted
from evomatrix.model.names import as_labels


def from_array(data: ArrayLike) -> Dataset:
    """Every column is a feature. A flat list is one row."""
    try:
        given = np.atleast_2d(np.asarray(data))
    except ValueError:
        raise EvomatrixError("The rows have different lengths; give each the same.") from None
    if given.ndim != 2 or given.size == 0:
        what = "is empty" if given.size == 0 else f"has the shape {given.shape}"
        raise EvomatrixError(f"The data {what}; give a row of numbers for each example.")
    values = _numbers(given)
    if not np.isfinite(values).all():
        row, place = np.argwhere(~np.isfinite(values))[0]
        raise EvomatrixError(
            f"Row {row + 1}, column {place + 1}: {quoted(str(given[row, place]))} is not a "
            "number; correct it or drop the row."
        )
    width = values.shape[1]
    return Dataset(
        values, default_names(width), [""] * width, False, None, np.zeros(len(values), np.int64)
    )


def from_frame(frame: Any, labelled: bool) -> Dataset:
    """Read a DataFrame as if it were a file. With `labelled`, the labels come from elsewhere."""
    if 0 in frame.shape or not any(isinstance(name, str) for name in frame.columns):
        return from_array(frame)
    options = Options(label_from="none" if labelled else None)
    names = [str(name) for name in frame.columns]
    table = Table("The DataFrame", name_columns("The DataFrame", names), unit="row")
    table.lines = np.arange(1, len(frame) + 1)
    choose_label(table.source, table.headings, options)
    for place, (heading, name) in enumerate(zip(table.headings, frame.columns, strict=True)):
        given = np.asarray(frame[name])
        if heading.holds is Holds.LABELS:
            column = _texts(given)
        elif given.dtype.kind in "mM":
            heading.holds = Holds.MOMENTS
            column = (given - given[0]) / np.timedelta64(1, "s")
        else:
            column = _numbers(given)
            bad = np.flatnonzero(~np.isfinite(column))
            words = [str(cell) for cell in given[bad] if not _is_absent(cell)]
            if 2 * len(words) > len(words) + len(given) - len(bad):
                moments = cells.is_moment(words[0])
                heading.holds = Holds.MOMENTS if moments else Holds.TEXT
                column = _texts(given)
                column = np.array([*map(cells.seconds_of_day, column)]) if moments else column
            elif len(bad):
                column = np.where(np.isfinite(column), column, np.nan)
                table.first_bad[place] = int(bad[0]) + 1, str(given[bad[0]])
        table.columns.append(column)
    return assemble([table], [], options, [])


def with_labels(dataset: Dataset, labels: ArrayLike) -> Dataset:
    """Give each row its label, or all of them one."""
    given = as_labels(labels)
    if given.ndim == 0:
        given = np.repeat(given, len(dataset))
    if given.size != len(dataset) or len(given) != len(dataset):
        count = f"{len(given):,}" if given.size == len(given) else f"the shape {given.shape} of"
        raise EvomatrixError(
            f"There are {len(dataset):,} rows and {count} labels; give one label for each row."
        )
    names = _texts(given.ravel())
    if not all(names):
        raise EvomatrixError(
            f"Row {np.argmax(names == '') + 1} has no label; fill it in or drop the row."
        )
    changes = (names[1:] != names[:-1]) | (np.diff(dataset.recordings) != 0)
    return replace(
        dataset,
        labels=names,
        recordings=np.concatenate([[0], np.cumsum(changes)]),
        label_column=None,
        labels_guessed=False,
        label_doubt=None,
    )


def _numbers(given: Array) -> Array:
    """Cells that are no real numbers become NaN."""
    if given.dtype.kind in "biuf":
        return given.astype(np.float64, copy=False)
    return np.array([cells.number(str(cell), None) for cell in given.flat]).reshape(given.shape)


def _is_absent(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")


def _texts(given: Array) -> Array:
    return np.array(["" if _is_absent(cell) else str(cell) for cell in given.tolist()], object)
