"""Parse the lines below a header into a table's columns."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data import cells
from evomatrix.data.columns import Holds
from evomatrix.data.delimiters import SPACES, has_digit, split
from evomatrix.data.header import Layout
from evomatrix.data.table import Table
from evomatrix.data.text import CONTINUED, Numbered
from evomatrix.errors import EvomatrixError

TOTAL = re.compile(r'"?(total|sum|average)s?:?"?[,;\t]', re.IGNORECASE)  # a spreadsheet's last row


class RowReader:
    """NumPy parses whole blocks of good rows. Any other block is taken a line at a time."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.headings = layout.headings
        self.worded = [h.holds in (Holds.TEXT, Holds.LABELS) for h in self.headings]
        self.counted = [p for p, h in enumerate(self.headings) if h.holds is Holds.NUMBERS]
        self.dtype = np.dtype([("", object if worded else float) for worded in self.worded])
        self.converters: dict[int | str, Callable[[str], float]] = {
            place: heading.convert for place, heading in enumerate(self.headings) if heading.convert
        }
        self.words: dict[str, str] = {}  # one copy of each distinct text
        self.header = [cells.key(cell) for cell in layout.header or ()]
        named = [place for place, heading in enumerate(self.headings) if heading.name]
        #: A line may lack the unnamed columns at the end, which a trailing delimiter makes.
        self.least = named[-1] + 1 if named else len(self.headings)

    def read(self, numbered: Iterator[Numbered]) -> None:
        pieces: list[list[Array]] = [[] for _ in range(len(self.headings) + 1)]
        for numbers, lines in numbered:
            if numbers and numbers[0] <= self.layout.start:
                kept = [i for i, number in enumerate(numbers) if number > self.layout.start]
                numbers, lines = [numbers[i] for i in kept], [lines[i] for i in kept]
            if "" in lines:
                self.table.blank += [n for n, line in zip(numbers, lines, strict=True) if not line]
                numbers = list(itertools.compress(numbers, lines))
                lines = list(filter(None, lines))
            if lines and self._is_total(lines[-1]):
                self.table.remarks.append(numbers[-1])
                numbers, lines = numbers[:-1], lines[:-1]
            if parsed := self._parse(numbers, lines):
                *of_columns, of_lines = pieces
                of_lines.append(np.concatenate([np.array(n, np.int32) for n, _ in parsed]))
                for place, piece in enumerate(of_columns):
                    column = np.concatenate([rows[f"f{place}"] for _, rows in parsed])
                    piece.append(self._shared(column) if self.worded[place] else column)
        if not pieces[-1]:
            raise EvomatrixError(
                f"{self.table.source} has no rows of numbers; check that it is the right file."
            )
        self.table.lines = np.concatenate(pieces.pop())
        for piece in pieces:
            self.table.columns.append(np.concatenate(piece))
            piece.clear()

    def _is_total(self, line: str) -> bool:
        """In a column of words, "average" may well be a class."""
        found, holds = TOTAL.match(line), self.headings[0].holds
        if not found or holds is Holds.LABELS:
            return False
        return holds is not Holds.TEXT or found[1].lower() == "total"

    def _shared(self, texts: Array) -> Array:
        for text in set(texts).difference(self.words):
            self.words[text] = cells.unguarded(text.strip())
        return np.array([self.words[text] for text in texts], object)

    def _parse(self, numbers: Sequence[int], lines: list[str]) -> list[tuple[Sequence[int], Array]]:
        if not lines:
            return []
        if (rows := self._all_at_once(lines)) is not None:
            return [(numbers, rows)]
        if len(lines) > 256:  # one stray line should not slow thousands
            counts = np.array([line.count(self.layout.delimiter) for line in lines])
            cuts = np.flatnonzero(np.diff(counts)) + 1
            if not 0 < len(cuts) < len(lines) // 8:
                cuts = np.arange(128, len(lines), 128)
            parts = [slice(*ends) for ends in itertools.pairwise([0, *cuts.tolist(), len(lines)])]
            return [parsed for part in parts for parsed in self._parse(numbers[part], lines[part])]
        found = {
            n: row for n, line in zip(numbers, lines, strict=True) if (row := self._one(n, line))
        }
        return [(list(found), np.array(list(found.values()), self.dtype))] if found else []

    def _all_at_once(self, lines: list[str]) -> Array | None:
        delimiter = self.layout.delimiter
        joined = "".join(lines)
        if not self.counted or not joined.strip() or (delimiter != SPACES and ' "' in joined):
            return None
        try:
            rows = np.loadtxt(
                lines,
                self.dtype,
                delimiter=None if delimiter == SPACES else delimiter,
                converters=self.converters,
                comments=None,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None
        sound = all(np.isfinite(rows[f"f{place}"]).all() for place in self.counted)
        return rows if sound and len(rows) == len(lines) else None

    def _one(self, number: int, line: str) -> tuple[float | str, ...] | None:
        table, width = self.table, len(self.headings)
        row = split(line, self.layout.delimiter)
        if line == CONTINUED:
            return None
        if not any(row):
            (table.hollow if len(row) > 1 else table.blank).append(number)
            return None
        fits = len(row) >= self.least and not any(row[width:])
        values: list[float | str] = []
        bad = []
        for place, cell in enumerate((row + [""] * width)[:width] if fits else ()):
            heading = self.headings[place]
            if self.worded[place]:
                values.append(cell)
                continue
            value = heading.convert(cell) if heading.convert else cells.number(cell, heading.mark)
            values.append(value if math.isfinite(value) else math.nan)
            if cell and not math.isfinite(value):
                bad.append((place, cell))
        padded = width > 2 and not any(row[1:])
        if bad or padded or not fits:
            if [cells.key(cell) for cell in row] == self.header:
                table.headers.append(number)
                return None
            if line.lstrip().startswith(("#", "//")) and not line.startswith(("#N/A", "#DIV")):
                table.remarks.append(number)
                return None
            filled = [cell for cell in row if not cells.is_missing(cell)]
            words = 2 * sum(map(cells.is_number, filled)) < len(filled)
            if words and (padded or not fits) and not (len(filled) == 1 and _is_cut(filled[0])):
                table.chatter.append(number)
                return None
        if not fits:
            table.ragged[number] = len(row)
            return None
        for place, cell in bad:
            table.first_bad.setdefault(place, (number, cell))
        return tuple(values)


def _is_cut(cell: str) -> bool:
    """Whether a lone cell is a row with the wrong delimiter, or part of a number."""
    return not any(map(str.isalpha, cell)) and has_digit(cell)
