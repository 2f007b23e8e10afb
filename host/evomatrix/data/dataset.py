"""Rows of numbers with their column names and labels."""

import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evomatrix.arithmetic.kind import Kind
from evomatrix.arithmetic.twin import Array
from evomatrix.data.cells import key
from evomatrix.data.spelling import NEAR_MISS, near_misses, respelled
from evomatrix.errors import EvomatrixError, quoted, some
from evomatrix.model.model import Model
from evomatrix.signals.columns import FrontEnd
from evomatrix.symbols.coding import Coding

RATE_TOLERANCE = 0.1
#: Names of files and folders that say what the data is for, and not what it shows.
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "data", "dataset"}
NO_LABEL_COLUMN = "There is no label column"  #: how the note on guessed labels begins


class Skipped(NamedTuple):
    """A line that gave no row."""

    file: str
    line: int
    reason: str


class Aside(NamedTuple):
    """A column of numbers that seemed to be a time, an id or a counter."""

    name: str
    unit: str
    place: int  #: how many features precede it
    values: Array


@dataclass(frozen=True)
class Dataset:
    values: Array  #: float64, a row for each sample
    columns: list[str]
    units: list[str]  #: "" where none was given
    named: bool  #: whether the columns' names came from a header
    labels: Array | None  #: a string for each row
    recordings: Array  #: for each row, the number of the unbroken recording that it is from
    rate: float | None = None  #: samples a second, where known
    series: bool = False  #: whether the data shows that its rows are samples in time
    rate_doubt: str | None = None  #: why windows of its files would not compare
    label_column: str | None = None  #: the column that the labels came from
    labels_guessed: bool = False  #: whether they came, unasked, from names of files or folders
    label_doubt: str | None = None  #: why there are no labels, where the data seems to have some
    labels_in_values: bool = False  #: whether that doubt is that a feature may be the label
    aside: tuple[Aside, ...] = ()
    notes: tuple[str, ...] = ()  #: what was skipped or inferred, in sentences
    choices: tuple[str, ...] = ()  #: the notes that do not matter once a model names its columns
    skipped: tuple[Skipped, ...] = ()
    strings: Array | None = None  #: the string that each row stands for, if the data is strings
    coding: Coding | None = None  #: how those became the values

    def __len__(self) -> int:
        return len(self.values)

    @property
    def classes(self) -> list[str]:
        """The distinct labels, numbers first and in their own order."""
        names = set() if self.labels is None else set(self.labels)
        return sorted(
            names, key=lambda name: (0, len(name), name) if name.isdigit() else (1, 0, name)
        )

    def take(self, rows: Array | slice) -> "Dataset":
        """Some of the rows: by a mask, by their numbers or by a slice."""
        return replace(
            self,
            values=self.values[rows],
            labels=None if self.labels is None else self.labels[rows],
            recordings=self.recordings[rows],
            strings=None if self.strings is None else self.strings[rows],
            aside=tuple(column._replace(values=column.values[rows]) for column in self.aside),
        )

    def require_labels(self) -> Array:
        if self.labels is None:
            raise EvomatrixError(
                self.label_doubt
                or "The data has no labels; add a column named label, name one with --label, "
                "or give every row one with --as."
            )
        return self.labels

    def require_one_rate(self) -> None:
        if self.rate_doubt:
            raise EvomatrixError(self.rate_doubt)

    def require_no_doubt(self, kind: Kind) -> None:
        """A kind that needs no labels must still not take them for an input."""
        if self.label_doubt and (self.labels_in_values or not kind.untaught):
            raise EvomatrixError(self.label_doubt)

    def is_untaught_for(self, kind: Kind) -> bool:
        """Whether a kind learns from these rows without labels, though nobody asked it to."""
        return kind.untaught or (kind.few_labels and self.labels is None and not self.label_doubt)

    def as_taken_by(self, taker: Model | Kind | None) -> "Dataset":
        """With labels as a model spells its classes, and none that the taker would not expect."""
        data = self._without_lone_name(taker) if self.labels_guessed else self
        if data.labels is None or not isinstance(taker, Model) or taker.front.target:
            return data
        known = [name for name in taker.labels if name]
        labels = respelled(data.labels, known)
        own = (note for note in data.notes if not note.startswith(NEAR_MISS))
        return replace(data, labels=labels, notes=(*own, *near_misses([*known, *labels])))

    def _without_lone_name(self, taker: Model | Kind | None) -> "Dataset":
        """To a kind that expects data without labels, a lone file's name is no new class."""
        kind, known = (taker.kind, taker.labels) if isinstance(taker, Model) else (taker, [])
        patterns = isinstance(taker, Kind) and taker.recalls  # `fit` names each row
        if not (kind and (kind.untaught or kind.few_labels or patterns)):
            return self
        if len(self.classes) > 1 or self.classes[0] in known:
            return self
        notes = [note for note in self.notes if not note.startswith(NO_LABEL_COLUMN)]
        if kind.few_labels:
            notes.append(f"{NO_LABEL_COLUMN}, so the rows have no class; --as gives them one.")
        return replace(self, labels=None, labels_guessed=False, notes=tuple(notes))

    def without_stray_labels(self, model: Model) -> "Dataset":
        """Drop labels that are only names of files, if the model has classes but none of those."""
        stray = self.labels_guessed and set(self.classes).isdisjoint(model.labels)
        if model.kind.untaught or not stray:
            return self
        doubt = (
            f"The data has no label column, and the name {quoted(self.classes[0])} is no class of "
            "the model; name the column with --label, or the rows' class with --as."
        )
        if model.front.target:
            doubt = f"The data has no label column; name {model.front.target.name} with --label."
        return replace(self, labels=None, labels_guessed=False, label_doubt=doubt)

    def labels_to_teach(self, model: Model) -> Array:
        """The labels, unless a file that only lacks its label column would become a class."""
        for name in self.classes if self.labels_guessed else ():
            if name not in model.labels and (model.label_column or key(name) in SPLITS):
                column = f"the column {model.label_column}" if model.label_column else "a column"
                raise EvomatrixError(
                    f"The data's labels should be in {column}, and its name would become a new "
                    f"class {quoted(name)}; pass --label COLUMN, --as CLASS, --label-from file "
                    "or --untaught."
                )
        return self.require_labels()

    def values_for(self, front: FrontEnd) -> Array:
        """The values in a model's order of columns. Data that disagrees with it is refused."""
        if front.coding or self.coding:
            return self._coded_for(front.coding)
        wanted = [column.name for column in front.columns]
        names = self.columns + [column.name for column in self.aside]
        units = self.units + [column.unit for column in self.aside]
        order = list(range(len(self.columns)))
        if self.named and front.named:
            places = {key(name): place for place, name in enumerate(names)}
            if missing := [name for name in wanted if key(name) not in places]:
                raise EvomatrixError(
                    f"The data lacks the model's column {some(missing)}; "
                    f"it has {some(self.columns)}."
                )
            order = [places[key(name)] for name in wanted]
        elif len(names) == len(wanted) and not self.named:
            for i, column in enumerate(self.aside):
                order.insert(column.place + i, len(self.columns) + i)
        elif len(order) != len(wanted):
            raise EvomatrixError(
                f"The model takes {len(wanted)} columns and the data has {len(self.columns)}; "
                "give it the columns that it was made for, with --columns or --label if need be."
            )
        for wanted_column, place in zip(front.columns, order, strict=True):
            if not same_unit(wanted_column.unit, units[place]):
                raise EvomatrixError(
                    f"The model takes {wanted_column.name} in {wanted_column.unit} and the data "
                    f"has it in {units[place]}; convert the column."
                )
        if front.rate and self.rate and abs(self.rate / front.rate - 1) > RATE_TOLERANCE:
            raise EvomatrixError(
                f"The model was made for {front.rate:.4g} samples a second and the data has "
                f"{self.rate:.4g}; record at the model's rate."
            )
        values = self.values
        if max(order) >= len(self.columns):
            values = np.column_stack([values, *(column.values for column in self.aside)])
        return np.take(values, order, axis=1)

    def _coded_for(self, coding: Coding | None) -> Array:
        if coding is None:
            raise EvomatrixError("The model takes numbers, and the data was read as strings.")
        if self.strings is None:
            raise EvomatrixError(f"The model takes {coding.description}, and the data is numbers.")
        if coding == self.coding:
            return self.values
        return coding.encode(self.strings.tolist()).astype(np.float64)


def default_names(count: int) -> list[str]:
    return [f"x{place}" for place in range(count)]


def same_unit(one: str, other: str) -> bool:
    """Whether units agree, as m/s² does with m/s^2 and any with none."""

    def plain(unit: str) -> str:
        unit = unicodedata.normalize("NFKC", unit).casefold()
        return unit.translate(str.maketrans("μ", "u", "^° "))

    return not one or not other or plain(one) == plain(other)
