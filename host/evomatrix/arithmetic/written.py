"""Kinds whose models the user writes as a table, and the words that such tables share."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from evomatrix.arithmetic.kind import Kind
from evomatrix.arithmetic.twin import Array

#: The headings of a column that is only for people to read.
NOTES = ("note", "notes", "comment", "comments")


def says_total(cell: str) -> bool:
    """Whether a cell is what a spreadsheet's row of sums begins with."""
    return cell.lower().removesuffix(":") in ("total", "totals", "sum", "sums")


class Names(NamedTuple):
    """The names that a hand-written table gives."""

    inputs: list[str]
    labels: list[str]
    outputs: list[str]
    vectors: Array | None = None  #: any rows of input values that it holds, in the user's units
    treatments: Mapping[str, str] | None = None  #: by label


class WrittenKind(Kind):
    """A kind whose model the user writes as a table."""

    @abstractmethod
    def usual_range(self, table: list[list[str]]) -> tuple[float, float]:
        """The range of the inputs, when the user states none."""

    @abstractmethod
    def names(self, table: list[list[str]]) -> Names:
        """Check a table, and say what it calls things."""
