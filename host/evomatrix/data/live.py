"""Parse lines one at a time, as they come from a serial port or a pipe."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from evomatrix.data import cells
from evomatrix.data.cells import key
from evomatrix.data.columns import LABEL_NAMES
from evomatrix.data.delimiters import MARKS, SPACES, find_delimiter, split
from evomatrix.data.roles import is_bookkeeping
from evomatrix.data.serial_log import named_parts, undress
from evomatrix.data.spelling import as_seen
from evomatrix.data.string_file import tidy
from evomatrix.data.text import without_marks
from evomatrix.errors import some
from evomatrix.symbols.coding import Coding


class Parser(ABC):
    """Turns each line into a sample, or keeps the reason why it is none."""

    def __init__(self) -> None:
        #: The last sample's label, if its line had one.
        self.label: str | None = None
        #: The number of each line that was junk, and why.
        self.skipped: list[tuple[int, str]] = []
        self._count = 0

    def parse(self, line: str) -> list[float] | None:
        """The sample that a line completes, or None."""
        self._count += 1
        return self._parse(without_marks(line).strip("\r\n"))

    @abstractmethod
    def _parse(self, line: str) -> list[float] | None: ...

    def _labelled(self, values: list[float], label: str | None) -> list[float]:
        self.label = as_seen(cells.unguarded(label)) if label else None
        return values

    def _skip(self, reason: str) -> list[float] | None:
        self.skipped.append((self._count, reason))
        return None


class StringParser(Parser):
    """For lines that each hold a string, and perhaps then its label."""

    def __init__(self, coding: Coding) -> None:
        super().__init__()
        self._coding = coding
        self._delimiters = [d for d in "\t;," if d not in coding.alphabet]

    def _parse(self, line: str) -> list[float] | None:
        if not (line := tidy(line)):
            return None
        text, *rest = next((split(line, d) for d in self._delimiters if d in line), [line])
        for _, fault in self._coding.faults([text]):
            return self._skip(fault)
        return self._labelled(self._coding.encode([text])[0].tolist(), rest[0] if rest else None)


class LineParser(Parser):
    """For lines of numbers. It cannot look ahead, so it judges columns by name alone.

    Given `columns`, it returns just those, in that order: by name where the lines have names and
    `named` is true, and otherwise by position. Without them it returns every number but times and
    ids. The width is then settled by a header, or by two lines in a row that agree.
    """

    def __init__(self, columns: Sequence[str] | None = None, named: bool = True) -> None:
        super().__init__()
        #: The names of the values that `parse` returns, once they are known.
        self.columns = None if columns is None else list(columns)
        self._given = columns is not None
        self._by_name = self._given and named
        self._width = None if columns is None else len(columns)
        self._last_width = 0
        self._header: list[str] = []
        self._words: list[str] = []  # the last line of words, which may prove to be the header
        self._held: dict[str, str] = {}

    def _parse(self, line: str) -> list[float] | None:
        line = undress(line)
        if not line.strip():
            return None
        if parts := named_parts(line):
            return self._from_parts(*parts)
        row = split(line, find_delimiter([line]))
        if not any(map(cells.is_number, row)):
            self._from_words(line)
            return None
        if len(self._words) in (len(row), len(row) - (not row[-1])):
            self._header = self._words
        self._words = []
        if len(row) >= len(self._header) > 0 and not any(row[len(self._header) :]):
            return self._sample(self._header, row[: len(self._header)])
        if self._header:
            return self._skip("too few or too many values")
        return self._accept(row[:-1] if not row[-1] else row, None)

    def _from_words(self, line: str) -> None:
        delimiter = next((d for d in MARKS if d in line.strip()), SPACES)
        words = [cells.name_and_unit(word)[0] for word in split(line, delimiter) if word]
        has_columns = self._by_name and {*map(key, self.columns or ())} <= {*map(key, words)}
        if has_columns:
            self._header = words
        elif delimiter != SPACES and not self._header and not any(map(cells.is_missing, words)):
            self._words = words
        elif words != self._header:
            self._skip("not data")

    def _from_parts(self, names: Sequence[str], values: list[str]) -> list[float] | None:
        names = [cells.name_and_unit(name)[0] for name in names]
        values = [cells.split_unit(value)[0] for value in values]
        if not self._by_name:
            return self._sample(names, values)
        wanted = {key(name) for name in self.columns or ()}
        if wanted.isdisjoint(map(key, names)):
            return self._skip("none of the model's columns")
        if not wanted.isdisjoint(self._held.keys() & map(key, names)):
            self._held.clear()
            self.skipped.append((self._count - 1, "part of a sample"))
        self._held.update(zip(map(key, names), values, strict=True))
        if not wanted <= self._held.keys():
            return None
        held, self._held = self._held, {}
        return self._sample(list(held), list(held.values()))

    def _sample(self, names: Sequence[str], row: list[str]) -> list[float] | None:
        by_key = dict(zip(map(key, names), row, strict=True))
        label = next((by_key[name] for name in LABEL_NAMES if name in by_key), None)
        if self._given and (self._by_name or not names):
            chosen = self.columns or []
        else:
            chosen = [n for n in names if key(n) not in LABEL_NAMES and not is_bookkeeping(n)]
        if not self._given and self.columns is not None:
            chosen = self.columns
        if missing := [name for name in chosen if key(name) not in by_key]:
            return self._skip(f"no {some(missing)}")
        values = self._accept([by_key[key(name)] for name in chosen], label, bool(self._header))
        if values is not None and self.columns is None:
            self.columns = chosen
        return values

    def _accept(self, row: list[str], label: str | None, sure: bool = False) -> list[float] | None:
        values = [cells.number(cell, "," if "," in cell else ".") for cell in row]
        if not values or not all(map(math.isfinite, values)):
            return self._skip("a value that is not a number")
        if self._width is None:
            agrees, self._last_width = len(values) == self._last_width, len(values)
            if not (sure or agrees):
                return self._skip("perhaps only part of a line")
            self._width = len(values)
        if len(values) != self._width:
            return self._skip(f"{len(values)} values, not {self._width}")
        return self._labelled(values, label)
