"""Read one file of numbers, be it a spreadsheet's or a serial log, into a table."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from evomatrix.data.cells import is_number, key
from evomatrix.data.columns import LABEL_NAMES
from evomatrix.data.delimiters import find_delimiter, has_digit, split
from evomatrix.data.header import TITLE_LINES, Layout, find_layout
from evomatrix.data.options import Options
from evomatrix.data.rows import RowReader
from evomatrix.data.serial_log import Gatherer, named_parts, undress
from evomatrix.data.table import Table
from evomatrix.data.text import CONTINUED, Numbered, name_of, numbered_lines
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath

SAMPLE_LINES = 200  # the layout is judged from this many lines with digits
SAMPLE_CELLS = 20_000  # or from fewer, when they are long
_CELL_END = re.compile(r'[\t;|,"]')
_NAMING = re.compile("[:=]")
_GATHERED = "\x1e"  # the delimiter of the rows that are built from name:value lines


def read_number_file(path: StrPath, options: Options) -> Table:
    table = Table(name_of(path), [], log=Path(path).suffix.lower() == ".log")
    if Path(path).suffix.lower() == ".json":
        raise EvomatrixError(f"{path} is JSON; export the data as CSV.")
    numbered = numbered_lines(path, options.encoding)
    sample, numbered = _peek(numbered)
    table.log |= any("PuTTY log" in line for _, line in sample[:1])
    if any(undress(line) != line for _, line in sample):
        table.log = True
        sample, numbered = _peek((n, list(map(undress, lines))) for n, lines in numbered)

    if seen := _named_lines([line for _, line in sample], options):
        table.log, delimiter = True, _GATHERED
        sample, numbered = _peek(_gathered(numbered, Gatherer(seen), table))
    else:
        delimiter = find_delimiter([line for _, line in sample], options.decimal)

    layout = find_layout(table.source, sample, delimiter, options, table.log)
    table.headings, table.remarks = layout.headings, layout.titles.copy()
    if layout.header is None and _starts_midway([line for _, line in sample], layout):
        table.ragged[sample[0][0]] = len(layout.headings) - 1
        layout = replace(layout, start=sample[0][0])
    RowReader(table, layout).read(numbered)
    return table


def _peek(numbered: Iterator[Numbered]) -> tuple[list[tuple[int, str]], Iterator[Numbered]]:
    """The first lines that are not blank, and all the blocks again."""
    head = list(itertools.islice(numbered, 4))
    sample, counted, size = [], 0, 0
    for number, line in (pair for block in head for pair in zip(*block, strict=True)):
        if line.strip() and line != CONTINUED:
            sample.append((number, line))
            counted += has_digit(line)
            size += len(line) // 4 + 1
            if counted >= SAMPLE_LINES or (size > SAMPLE_CELLS and counted >= 12):
                break
    return sample, itertools.chain(head, numbered)


def _named_lines(lines: list[str], options: Options) -> list[tuple[str, ...]]:
    """The names on each name:value line, if the file is made of such lines."""
    label_names = {*LABEL_NAMES, key(str(options.label or "label"))}
    plain = (_CELL_END.split(line) for line in lines[:TITLE_LINES] if not _NAMING.search(line))
    with_digits = [line for line in lines if has_digit(line)]
    if any(cells[1:] and label_names & set(map(key, cells)) for cells in plain):
        bare = sum(any(map(is_number, _CELL_END.split(line))) for line in with_digits)
        if 2 * bare > len(with_digits):
            return []  # a table under a header, whose labels may be such as rpm=100
    parts = [named_parts(line) for line in with_digits if _NAMING.search(line)]
    seen = [part[0] for part in parts if part and any(map(has_digit, part[1]))]
    # Settings above a table are name:value lines too, but no name recurs in them.
    recurring = len(set(seen)) < len(seen) or len(parts) == 1
    return seen if 2 * len(seen) > len(with_digits) and recurring else []


def _gathered(numbered: Iterator[Numbered], gatherer: Gatherer, table: Table) -> Iterator[Numbered]:
    """Name:value lines as a header and delimited rows."""
    yield [-1], [_GATHERED.join(gatherer.names)]
    for block in numbered:
        rows = {}
        for number, line in zip(*block, strict=True):
            if not line.strip():
                rows[number] = ""
            elif row := gatherer.add(number, named_parts(line)):
                rows[number] = _GATHERED.join(row)
        yield list(rows), list(rows.values())
    gatherer.abandon()
    table.chatter += gatherer.dropped


def _starts_midway(lines: list[str], layout: Layout) -> bool:
    """Whether a capture began inside its first number, which then lacks the others' decimals."""
    first, *others = [split(line, layout.delimiter) for line in lines]
    width = len(layout.headings)
    shapes = {len(row[0].partition(".")[2]) for row in others if len(row) == width}
    if len(first) != width or len(others) < 10 or len(shapes) != 1 or min(shapes) < 2:
        return False
    return (
        first[0].lstrip(".").isdecimal()
        and len(first[0].lstrip(".")) <= min(shapes)
        and (first[0] != "0")
    )
