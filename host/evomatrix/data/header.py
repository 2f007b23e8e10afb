"""Work out from a file's first lines where its header is, and where its rows start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from evomatrix.data import cells
from evomatrix.data.cells import is_missing, is_number, key
from evomatrix.data.columns import LABEL_NAMES, Heading, choose_label, name_columns, type_columns
from evomatrix.data.delimiters import SPACES, split
from evomatrix.data.options import Options
from evomatrix.errors import EvomatrixError

MAX_COLUMNS = 20_000
TITLE_LINES = 20  # a telling header is looked for in this many lines
_TELLING = {"label", "date", "time", "timestamp"}  # a line of words with one of these is a header


@dataclass(frozen=True)
class Layout:
    delimiter: str
    headings: list[Heading]
    header: list[str] | None  #: the header's cells, by which its repeats are known
    header_line: int  #: the number of the header's line, or 0
    start: int  #: how many lines precede the data
    titles: list[int]  #: the numbers of those that are neither blank nor the header


def find_layout(
    source: str, lines: Sequence[tuple[int, str]], delimiter: str, options: Options, log: bool
) -> Layout:
    """`lines` are the first that are not blank, with their numbers."""
    rows = {number: split(line, delimiter) for number, line in lines}
    rows = {number: row for number, row in rows.items() if any(row)}
    if not rows:
        raise EvomatrixError(f"{source} is empty; give a file with rows of numbers.")
    _check_width(source, max(map(len, rows.values())))
    numeric = _numeric(rows)
    if not numeric:
        raise EvomatrixError(
            f"{source} has no rows of numbers; check that it is the right file or, if it holds "
            "strings of symbols, give --coding direct or exclusive."
        )
    width = _usual_width(rows, numeric)
    body = [row for row in numeric.values() if len(row) == width]
    counted = [place for place in range(width) if _mostly_values([row[place] for row in body])]
    first = next(
        (n for n, row in numeric.items() if _is_data(row, width, counted)), next(iter(numeric))
    )
    units: list[str]
    if _is_numbered_header(rows[first], body[1:]) and len(numeric) > 1:
        header_line, header, units, start = first, rows[first], [], first
    else:
        above = {number: row for number, row in rows.items() if number < first}
        if delimiter == SPACES:
            above = {number: _attach_units(row, width) for number, row in above.items()}
        for number, line in lines[: len(above)]:
            # A sketch may print its header with commas, and its rows with tabs.
            if (
                number in above
                and delimiter not in line.replace(", ", "")
                and len(names := split(line, ",")) == width
            ):
                above[number] = names
        header_line, header, units, start = _find_header(above, counted, body)
    body = [row for n, row in numeric.items() if n > start and len(row) == width] or body
    if not header and not (log or options.skip_bad) and delimiter != SPACES:
        _refuse_misfit_header(source, rows, first, delimiter == "," and options.decimal is None)

    headings = name_columns(source, (header + [""] * width)[: max(width, len(header))], units)
    columns = [[row[p] for row in body if p < width] for p in range(len(headings))]
    choose_label(source, headings, options)
    type_columns(headings, columns, delimiter, options.decimal)
    titles = [number for number in rows if number < header_line]
    return Layout(delimiter, headings, rows.get(header_line), header_line, start, titles)


def _check_width(source: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise EvomatrixError(
            f"{source} has {width:,} columns and the most is {MAX_COLUMNS:,}; "
            "put each sample on a line of its own."
        )


def _numeric(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """The rows with a value in them, less a title such as "Rate,100" above a telling header."""
    numeric = {number: row for number, row in rows.items() if any(map(_is_value, row))}
    worded = (number for number in list(rows)[:TITLE_LINES] if number not in numeric)
    header = next((n for n in worded if rows[n][1:] and _TELLING & set(map(key, rows[n]))), 0)
    return {n: row for n, row in numeric.items() if n > header or not row[0][:1].isalpha()}


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(cells.split_unit(cell)[1])


def _mostly_values(column: list[str]) -> bool:
    values = sum(map(_is_value, column))
    return values > 0 and (values == len(column) or 2 * values >= _filled(column))


def _filled(column: list[str]) -> int:
    return sum(not is_missing(cell) for cell in column)


def _usual_width(rows: dict[int, list[str]], numeric: dict[int, list[str]]) -> int:
    """The width that most cells are in. A line of names settles a tie."""
    counts = Counter(map(len, numeric.values()))
    worded = {len(row) for number, row in rows.items() if number not in numeric}
    return max(counts, key=lambda width: (counts[width] + 1.5 * (width in worded)) * width**0.5)


def _is_data(row: list[str], width: int, counted: list[int]) -> bool:
    return len(row) == width and 2 * sum(_is_value(row[p]) for p in counted) > len(counted)


def _is_numbered_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row names its columns by number: wavelengths, or the 0, 1, 2 of pandas."""
    if any(key(cell) in LABEL_NAMES for cell in row):
        place = next(p for p, cell in enumerate(row) if key(cell) in LABEL_NAMES)
        return key(row[place]) == "label" or all(row[place] != other[place] for other in below)
    names = row[1:] if row[0] == "" else row
    in_order = names == [str(place) for place in range(len(names))]
    fractions = bool(below) and all("." in cell for cell in below[0][-len(names) :])
    return in_order and (row[0] == "" or len(names) >= 8 or (len(names) > 1 and fractions))


def _attach_units(words: list[str], width: int) -> list[str]:
    """Undo what splitting at spaces does to "# Time (s) Temp (C)"."""
    if len(words) == width and words[0] != "#":
        return words
    return re.findall(r"[^\s#]+(?: [(\[]\S*)?", " ".join(words)) or words


def _find_header(
    above: dict[int, list[str]], counted: list[int], body: list[list[str]]
) -> tuple[int, list[str], list[str], int]:
    """The header's line and cells, the cells of a line of units, and the last line of the two."""
    width = len(body[0])
    used = max(place for row in body for place, cell in enumerate(row) if cell) + 1
    found: dict[int, list[str]] = {}
    for number, row in above.items():
        named = max((place for place, cell in enumerate(row, 1) if cell), default=0)
        if len(row) == width - 1 and named < used and _rises([row[0] for row in body]):
            row, named = ["", *row], named + 1  # a sketch that prints the time and omits its name
        if len(row) >= used and named <= width:
            words = sum(not is_number(row[p]) and not is_missing(row[p]) for p in counted)
            if 2 * words > len(counted) or (words and words == len(counted) - (row[0] == "")):
                found[number] = row[:width]
    if not found:
        return 0, [], [], 0
    labelled = [n for n, row in found.items() if "label" in map(key, row)]
    of_names = [n for n, row in found.items() if n == min(found) or not _is_units(row)]
    line = (labelled or of_names)[-1]
    below = next((number for number in above if number > line), None)
    if below is not None and _is_units(above[below]):
        return line, found[line], above[below], below
    return line, found[line], [], line


def _is_units(row: list[str]) -> bool:
    return all(map(cells.is_unit, row))


def _rises(column: list[str]) -> bool:
    values = [cells.number(cell) for cell in column]
    return len(values) >= 5 and all(earlier < later for earlier, later in pairwise(values))


def _refuse_misfit_header(
    source: str, rows: dict[int, list[str]], first: int, comma_in_doubt: bool
) -> None:
    """Names over rows of another width must not pass for a title."""
    above = [number for number in rows if number < first]
    if not above or any(map(is_number, names := rows[above[-1]])) or not all(names):
        return
    row = rows[first]
    if len(names) == 1 and len(row) == 2 and comma_in_doubt:
        name, unit = cells.name_and_unit(names[0])
        is_name = unit or re.fullmatch(r"\w+( \d+)?", name)
        if is_name and re.fullmatch(r"-?\d+,\d+", ",".join(row)):
            raise EvomatrixError(
                f"{source}, line {first}: {','.join(row)} under one name may be one number or "
                "two; say which with --decimal comma or --decimal point."
            )
    elif len(names) > 1 and all(len(name.split()) < 3 for name in names):
        raise EvomatrixError(
            f"{source}, line {first}: there are {len(row)} values under the {len(names)} names of "
            f"line {above[-1]}; correct the header, or pass --skip-bad to read without it."
        )
