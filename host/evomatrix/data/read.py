"""Make a dataset from files, folders or arrays. docs/data.md gives the rules."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from evomatrix.arguments import checked
from evomatrix.arithmetic.kind import Kind, Scaling
from evomatrix.data import arrays
from evomatrix.data.assemble import assemble
from evomatrix.data.dataset import Dataset
from evomatrix.data.hand_written import read_table
from evomatrix.data.number_file import read_number_file
from evomatrix.data.options import Options
from evomatrix.data.sources import SUFFIXES, find_sources
from evomatrix.data.strings import read_string_files, strings
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath
from evomatrix.model.model import Model
from evomatrix.symbols.coding import PLAIN, Coding

__all__ = ["Data", "as_dataset", "coding_of", "read", "read_table"]

Data: TypeAlias = Dataset | StrPath | Sequence[StrPath] | ArrayLike


def read(*paths: StrPath, **options: Any) -> Dataset:
    """Read files and folders, or "-" for standard input. The keywords are those of `Options`.

    What was skipped or inferred is in the dataset's `notes`.
    """
    chosen = checked(Options)(**options)
    notes: list[str] = []
    sources = find_sources(paths, notes)
    if chosen.of_strings:
        return read_string_files(sources, chosen, notes)
    tables = [read_number_file(source.path, chosen) for source in sources]
    return assemble(tables, sources, chosen, notes)


def coding_of(taker: Model | Kind | None) -> Coding | str | None:
    """The option `coding` with which to read for a model or a kind: None if it takes numbers."""
    if isinstance(taker, Model):
        return taker.front.coding
    return PLAIN if taker and taker.scaling is Scaling.SYMBOLS else None


def as_dataset(
    data: Data, labels: ArrayLike | None = None, taker: Model | Kind | None = None
) -> Dataset:
    """Accept a dataset, one or more paths, an array or a DataFrame. `labels` replace its own.

    For a `taker` of strings, a list holds the strings themselves unless it names data files.
    """
    if isinstance(data, Dataset):
        dataset = data
    elif coding := coding_of(taker):
        dataset = _as_strings(data, coding)
    elif isinstance(data, str | PathLike):
        dataset = read(data)
    elif isinstance(data, Sequence) and data and all(isinstance(p, str | PathLike) for p in data):
        dataset = read(*data)
    elif hasattr(data, "columns"):
        dataset = arrays.from_frame(data, labelled=labels is not None)
    else:
        dataset = arrays.from_array(data)  # type: ignore[arg-type]
    return dataset.as_taken_by(taker) if labels is None else arrays.with_labels(dataset, labels)


def _as_strings(data: Any, coding: Coding | str) -> Dataset:
    if isinstance(data, str | PathLike):
        return read(data, coding=coding)
    if hasattr(data, "columns") or not isinstance(data, Iterable):
        raise EvomatrixError("Give the strings as a list, or as one column of a DataFrame.")
    listed = list(data)
    if any(isinstance(p, PathLike) or str(p).lower().endswith(SUFFIXES) for p in listed):
        return read(*listed, coding=coding)
    return strings(listed, coding=coding)
