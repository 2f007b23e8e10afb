"""Read a small hand-written table, such as an expert's rules or an index, as cells of text."""

import csv
import io

from evomatrix.data.delimiters import MARKS
from evomatrix.data.text import name_of, open_text, without_marks
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath

MAX_CHARS = 1 << 24


def read_table(path: StrPath) -> list[list[str]]:
    """The cells from the header on, without comments, empty rows or empty outer columns."""
    text = open_text(path).read(MAX_CHARS + 1)
    if len(text) > MAX_CHARS:
        raise EvomatrixError(f"{name_of(path)} is too large for a hand-written table.")
    text = without_marks(text).replace("\u2212", "-")
    try:
        rows = max((_rows(text, delimiter) for delimiter in MARKS), key=_regularity)
    except csv.Error as error:
        raise EvomatrixError(f"{name_of(path)} is not a table ({error}); save it as CSV.") from None
    if not rows:
        raise EvomatrixError(f"{name_of(path)} is empty; give a table with a header.")
    if all(len(row) == 1 for row in rows):
        rows = [row[0].split() for row in rows]

    filled = [sum(map(bool, row)) for row in rows]
    start = next(i for i, count in enumerate(filled) if count > min(max(filled) // 2, 2))
    header, *body = rows[start:]
    used = [place for row in rows[start:] for place, cell in enumerate(row) if cell]
    inner = slice(min(used), max(used) + 1)
    return [row[inner] for row in [header, *(r for r in body if r != header)]]


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row) and not row[0].startswith(("# ", "```"))]


def _regularity(rows: list[list[str]]) -> tuple[int, bool]:
    """How many rows share a width above one. Decimal commas split every row but the header."""
    widths = [len(row) for row in rows if len(row) > 1]
    return max(map(widths.count, set(widths)), default=0), bool(widths)
