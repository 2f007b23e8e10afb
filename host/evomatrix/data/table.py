"""One file's columns, with an account of every line that is not a row."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.cells import key
from evomatrix.data.columns import Heading


@dataclass
class Table:
    """A file's rows. A cell that should be a number and is not is NaN."""

    source: str
    headings: list[Heading]
    columns: list[Array] = field(default_factory=list)
    lines: Array = field(default_factory=lambda: np.zeros(0, np.int32))  #: each row's number
    unit: str = "line"  #: what those numbers count
    #: The first cell of each column that is no number, by the column's place.
    first_bad: dict[int, tuple[int, str]] = field(default_factory=dict)
    blank: list[int] = field(default_factory=list)
    hollow: list[int] = field(default_factory=list)  #: lines of delimiters alone
    headers: list[int] = field(default_factory=list)  #: lines that repeat the header
    remarks: list[int] = field(default_factory=list)  #: titles and comments
    chatter: list[int] = field(default_factory=list)  #: other lines of words
    ragged: dict[int, int] = field(default_factory=dict)  #: how many cells such lines have
    log: bool = False  #: whether the file is plainly from a serial terminal

    @cached_property
    def named(self) -> bool:
        return any(heading.name for heading in self.headings)

    @cached_property
    def name_keys(self) -> list[str]:
        return [key(heading.name) for heading in self.headings]

    @cached_property
    def keys(self) -> list[str]:
        """What matches each column with its like in other files: its name, or else its place."""
        return [name or f"\0{place}" for place, name in enumerate(self.name_keys)]

    def title(self, place: int) -> str:
        """A column as the user would choose it: by its name, or else by its number."""
        return self.headings[place].name or str(place + 1)
