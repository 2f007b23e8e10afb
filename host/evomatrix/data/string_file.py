"""Find the strings in one file: one a line, a column of a table, or FASTA records."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evomatrix.data import cells
from evomatrix.data.alphabets import stated_alphabet
from evomatrix.data.cells import key
from evomatrix.data.columns import (
    LABEL_NAMES,
    Heading,
    Holds,
    choose_label,
    describe,
    name_columns,
    no_such_column,
)
from evomatrix.data.delimiters import NO_DELIMITER, SPACES, split
from evomatrix.data.options import Options, places, terms
from evomatrix.data.roles import is_bookkeeping
from evomatrix.data.rows import TOTAL
from evomatrix.data.serial_log import undress
from evomatrix.data.table import Table
from evomatrix.data.text import CONTINUED, name_of, numbered_lines
from evomatrix.errors import EvomatrixError, quoted
from evomatrix.files import StrPath
from evomatrix.symbols.coding import spellings

SAMPLE_LINES = 200  # a file's form is judged from this many
LEAST_SPREAD = 4  # columns of one character each, to be taken for the symbols of a string
_STRING_NAME = re.compile(r"(string|sequence|seq|symbol|fresco|frescoe|word|text|pattern)s?")
_COMMENT = re.compile(r"(#+|//) *\w|```")
_SEPARATOR = re.compile(r"sep=.?")  # a first line that only Excel reads
_AS_TEXT = re.compile(r'="(.*)"')  # how a spreadsheet is told to keep leading zeros
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_string_file(path: StrPath, options: Options) -> Table:
    """A table of the strings, and then of their labels if the file has any."""
    table, alphabet = Table(name_of(path), [Heading("string", holds=Holds.TEXT)]), None
    if stated := stated_alphabet(options):
        alphabet = spellings(stated).keys()
    text = (line for _, block in numbered_lines(path, options.encoding) for line in block)
    lines = {n: line for n, line in enumerate(map(tidy, text), 1) if line not in ("", CONTINUED)}
    if _SEPARATOR.fullmatch(lines.get(1, "")):
        del lines[1]
    rows = _records(lines, alphabet or ()) or _rows(lines, alphabet or ())
    if not rows:
        raise _no_strings(table.source)

    judge = _Judge(rows, _widest(rows), alphabet)
    start = next((i for i, row in enumerate(rows) if not judge.is_title(row)), 0)
    named = [*terms(options.columns), *terms("" if options.label is None else options.label)]
    header = rows[start].cells if judge.is_header(rows[start:], named) else []
    table.remarks = [row.line for row in rows[:start]]
    rows = [row for row in rows[start:] if row.cells != header]
    if not rows:
        raise _no_strings(table.source)

    width = max(len(header), *(len(row.cells) for row in rows))
    headings = name_columns(table.source, header + [""] * (width - len(header)))
    choose_label(table.source, headings, options)
    columns = _string_columns(table.source, headings, rows, options)
    if len(columns) == 1:
        rows = _without_remarks(rows, _Judge(rows, columns[0], alphabet), table)
        _refuse_split_strings(table.source, rows, len(header))
    strings = [_as_written("".join(map(row.at, columns))) for row in rows]
    _check(table.source, strings, rows)
    table.lines, table.columns = np.array([row.line for row in rows]), [np.array(strings, object)]
    if (place := _label_column(headings, rows, columns)) is not None:
        table.headings.append(Heading(headings[place].name or str(place + 1), holds=Holds.LABELS))
        table.columns.append(np.array([cells.unguarded(row.at(place)) for row in rows], object))
    return table


def tidy(line: str) -> str:
    """A line without a terminal's prefix or outer spaces, and with one spelling of each accent."""
    line = line if line.isalnum() else undress(line).strip(" \r\n\xa0\u200b")
    return unicodedata.normalize("NFC", line)


def _no_strings(source: str) -> EvomatrixError:
    return EvomatrixError(f"{source} has no strings; give a file with one on each line.")


def _records(lines: dict[int, str], alphabet: Collection[str]) -> list[Row]:
    """The sequences of a FASTA file, in which each follows a line that starts with ">"."""
    if ">" in alphabet or not next(iter(lines.values()), "").startswith(">"):
        return []
    records: list[Row] = []
    for number, line in lines.items():
        if line.startswith(">"):
            records.append(Row(number, []))
        else:
            records[-1].cells.append(line.strip())
    whole = all(record.cells for record in records)
    return [Row(number, ["".join(parts)]) for number, parts in records if whole]


def _rows(lines: dict[int, str], alphabet: Collection[str]) -> list[Row]:
    if not (sample := list(lines.values())[:SAMPLE_LINES]):
        return []
    delimiter = _delimiter(sample, alphabet)
    if delimiter == NO_DELIMITER and " " not in alphabet and _is_grouped(sample):
        lines = {n: "".join(s.split()) if _is_grouped([s]) else s for n, s in lines.items()}
    rows = (Row(number, split(line, delimiter)) for number, line in lines.items())
    return [row for row in rows if any(row.cells)]


def _delimiter(sample: list[str], alphabet: Collection[str]) -> str:
    later = sample[len(sample) // 2 :]  # titles come first
    for delimiter in "\t;,|":
        headed = any(delimiter in s and any(map(_is_name, split(s, delimiter))) for s in sample[:9])
        if 2 * sum(delimiter in s for s in later) > len(later) and (
            headed or delimiter not in alphabet
        ):
            return delimiter
    # Spaces are symbols like any other, unless they set a long string off from its number or label.
    words = [sorted(map(len, line.split())) for line in later]
    apart = sum(len(w) > 1 and w[-1] >= 2 * sum(w[:-1]) + 6 for w in words)
    return SPACES if " " not in alphabet and 2 * apart > len(later) else NO_DELIMITER


def _is_grouped(sample: list[str]) -> bool:
    """Whether spaces only make the strings easier to read, as in "a b c" or "E00C 0040"."""
    grouped = re.compile(r"\S( +\S)+|[\dA-F]{2,}( +[\dA-F]+)+|[\da-f]{2,}( +[\da-f]+)+").fullmatch
    return _mostly(grouped(line) is not None for line in sample)


def _is_name(cell: str) -> bool:
    return key(cell) in LABEL_NAMES or _STRING_NAME.fullmatch(key(cell)) is not None


def _is_value(cell: str) -> bool:
    return cells.is_number(cell) or cells.is_moment(cell)


def _mostly(answers: Iterable[bool]) -> bool:
    return fmean(answers) > 0.5


def _columns(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    """The cells of some typical rows, by column."""
    typical = rows[:SAMPLE_LINES][len(rows[:SAMPLE_LINES]) // 4 :]
    return list(zip_longest(*(row.cells for row in typical), fillvalue=""))


def _size(column: Sequence[str]) -> float:
    """The mean length of the cells that could be strings."""
    return fmean(
        0 if cells.is_moment(c) or re.fullmatch(r"-?\d+[.,]\d+", c) else len(c) for c in column
    )


def _widest(rows: Sequence[Row]) -> int:
    return int(np.argmax([_size(column) for column in _columns(rows)]))


class _Judge:
    """Tells what people write around the strings of a column from the strings themselves."""

    def __init__(self, rows: list[Row], column: int, alphabet: Collection[str] | None) -> None:
        self.column, self.stated = column, alphabet is not None
        texts = [row.at(column) for row in rows[:SAMPLE_LINES]]
        texts = [text for text in texts if not _COMMENT.match(text)] or texts
        plain = [text for text in texts if text and " " not in text]
        typical = plain if 2 * len(plain) >= len(texts) else texts
        self.symbols = set(alphabet or "".join(typical[1:] or typical))
        self.lengths = set(map(len, typical[1:]))

    def foreign(self, text: str) -> float:
        return fmean(symbol not in self.symbols for symbol in text.replace(" ", ""))

    def is_comment(self, row: Row) -> bool:
        first = row.cells[0]
        return first[:1] not in self.symbols and _COMMENT.match(first) is not None

    def is_title(self, row: Row) -> bool:
        text = row.at(self.column)
        prose = " " in text and " " not in self.symbols and self.foreign(text) > 0.1
        return not text or prose or self.is_comment(row)

    def is_header(self, rows: list[Row], named: list[str]) -> bool:
        first, text = rows[0].cells, rows[0].at(self.column)
        wanted = {key(name) for name in named if not name.isdecimal()}
        if any(_is_name(cell) or key(cell) in wanted for cell in first):
            return True
        if len(rows) == 1 or not text:
            return False
        if self.lengths == {1} and len(first) >= LEAST_SPREAD:
            return sum(len(cell) > 1 for cell in first) > 2
        # A name, or the gap that pandas leaves for its index, stands over a column of numbers.
        for column, (cell, below) in enumerate(zip(first, _columns(rows[1:]), strict=False)):
            if column != self.column and not _is_value(cell) and _mostly(map(_is_value, below)):
                return True
        regular = self.stated or (len(self.lengths) == 1 and len(rows) > 2)
        unlike = len(text) not in self.lengths and self.foreign(text) > 0.3
        return regular and unlike and text.isidentifier()


def _without_remarks(rows: list[Row], judge: _Judge, table: Table) -> list[Row]:
    """Drop comments, and what follows the last string. Other words are faults, for the caller."""

    def is_footer(row: Row) -> bool:
        total = len(row.cells) > 1 and TOTAL.match(f"{row.cells[0]},") is not None
        return total or (judge.is_title(row) and " " in row.cells[0] + row.at(judge.column))

    end = next((i for i in range(len(rows), 0, -1) if not is_footer(rows[i - 1])), len(rows))
    remarks = {row.line for row in rows[end:]} | {row.line for row in rows if judge.is_comment(row)}
    if len(remarks) == len(rows):
        return rows
    table.remarks += sorted(remarks)
    return [row for row in rows if row.line not in remarks]


def _string_columns(
    source: str, headings: list[Heading], rows: list[Row], options: Options
) -> list[int]:
    """The column of the strings, or the several that hold one symbol each."""
    names = [heading.name for heading in headings]

    def chosen(choice: str, flag: str) -> list[int]:
        if not (found := places(choice, [*map(key, names)])):
            raise no_such_column(source, choice, flag, headings)
        return found

    ignored = {place for term in terms(options.ignore) for place in chosen(term, "--ignore")}
    if stated := [place for term in terms(options.columns) for place in chosen(term, "--columns")]:
        return [place for place in stated if place not in ignored]
    free = [p for p, h in enumerate(headings) if h.holds is not Holds.LABELS and p not in ignored]
    if len(named := [place for place in free if _is_name(names[place])]) == 1:
        return named
    if any(names):
        free = [place for place in free if names[place] and not is_bookkeeping(names[place])]
    columns = dict(enumerate(_columns(rows)))
    sizes = {p: size for p in free if p in columns and (size := _size(columns[p]))}
    single = [place for place in free if all(len(cell) <= 1 for cell in columns.get(place, ()))]
    if len(single) >= LEAST_SPREAD or len(single) == len(free) > 0:
        return single
    # Beside a column of words, numbers are ids or counts.
    worded = [place for place in sizes if not all(map(cells.is_number, columns[place]))]
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    rivals = [sizes[place] for place in ranked[1:]] + [2] * (len(free) > 1)
    if ranked and (worded == ranked[:1] or sizes[ranked[0]] >= 2 * max(rivals, default=0)):
        return ranked[:1]
    raise EvomatrixError(
        f"{source} has {describe(headings)}, and none is plainly the strings; name it with "
        "--columns or, if the separator is itself a symbol, give --alphabet."
    )


def _label_column(headings: list[Heading], rows: list[Row], strings: list[int]) -> int | None:
    """The column so named or, with no header, the only other one that has recurring words."""
    for place, heading in enumerate(headings):
        if heading.holds is Holds.LABELS:
            return place
    worded = [
        place
        for place, column in enumerate(_columns(rows))
        if place not in strings
        and all(cell[:1].isalpha() for cell in column)
        and len({row.at(place) for row in rows}) < len(rows)
    ]
    return worded[0] if len(worded) == 1 and not any(h.name for h in headings) else None


def _refuse_split_strings(source: str, rows: list[Row], named: int) -> None:
    """Cells beyond the usual ones may be parts of a string that holds the delimiter."""
    usual = named or Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if any(row.cells[usual:]):
            raise EvomatrixError(
                f"{source}, line {row.line}: there are {len(row.cells)} cells and not {usual}; "
                "correct the line or, if the separator is itself a symbol, give --alphabet."
            )


def _as_written(cell: str) -> str:
    found = _AS_TEXT.fullmatch(cell)
    return found[1] if found else cells.unguarded(cell)


def _check(source: str, strings: list[str], rows: list[Row]) -> None:
    for string, row in zip(strings, rows, strict=True):
        if not string:
            raise EvomatrixError(
                f"{source}, line {row.line}: the string is missing; fill it in or delete the row."
            )
        if _ROUNDED.fullmatch(string):
            raise EvomatrixError(
                f"{source}, line {row.line}: {quoted(string)} is a string that a spreadsheet has "
                "rounded as a number; import the original with its column as text."
            )
