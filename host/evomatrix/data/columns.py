"""What each column of a file is called, and what it holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial

from evomatrix.data import cells
from evomatrix.data.cells import is_missing, is_number, key
from evomatrix.data.options import Options, places
from evomatrix.errors import EvomatrixError, quoted, some

LABEL_NAMES = ("label", "labels", "class", "classlabel", "classname")


class Holds(Enum):
    NUMBERS = "numbers"
    MOMENTS = "dates or times"  #: kept as seconds of the day
    TEXT = "text"
    LABELS = "labels"


@dataclass
class Heading:
    name: str  #: "" where the file gives none
    unit: str = ""
    holds: Holds = Holds.NUMBERS
    #: Turns a cell into a number. None stands for plain decimal numbers, and for text.
    convert: Callable[[str], float] | None = None
    mark: str | None = "."


def name_columns(source: str, header: Sequence[str], units: Sequence[str] = ()) -> list[Heading]:
    """Units leave the names, unless they alone tell two columns apart."""
    header = [re.sub(r"^(#|//)\s*(?=\w)|^Unnamed: \d+$", "", cell) for cell in header]
    parts = [cells.name_and_unit(cells.unguarded(cell)) for cell in header]
    uses = Counter(key(name) for name, _ in parts)
    headings = [
        Heading(name if uses[key(name)] == 1 else " ".join(cell.split()), unit)
        for cell, (name, unit) in zip(header, parts, strict=True)
    ]
    for heading, unit in zip(headings, units, strict=False):
        heading.unit = heading.unit or unit.strip("()[]- ")
    seen: dict[str, int] = {}
    for place, heading in enumerate(headings, 1):
        if heading.name and seen.setdefault(key(heading.name), place) != place:
            raise EvomatrixError(
                f"{source} names both column {seen[key(heading.name)]} and column {place} "
                f"{quoted(heading.name)}; give each column a name of its own."
            )
    return headings


def choose_label(source: str, headings: list[Heading], options: Options) -> None:
    """Mark the label column, which must be known early because its cells stay text."""
    names = [heading.name for heading in headings]
    if options.label is not None:
        chosen = places(str(options.label), [*map(key, names)])
        if len(chosen) != 1:
            raise no_such_column(source, str(options.label), "--label", headings)
    else:
        keys = [key(name) for name in names]
        chosen = [keys.index(name) for name in LABEL_NAMES if name in keys]
    if chosen:
        headings[chosen[0]].holds = Holds.LABELS


def no_such_column(
    source: str, term: str, flag: str, headings: Sequence[Heading]
) -> EvomatrixError:
    has = describe(headings)
    return EvomatrixError(f"{source} has no column {quoted(term)} for {flag}; it has {has}.")


def describe(headings: Sequence[Heading]) -> str:
    names = [heading.name for heading in headings if heading.name]
    return some(names, 12) if names else f"{len(headings)} columns and no header"


def type_columns(
    headings: list[Heading], columns: list[list[str]], delimiter: str, decimal: str | None
) -> None:
    """Judge from some of each column's cells what it holds, and how its numbers are written."""
    numbers = []
    for heading, column in zip(headings, columns, strict=True):
        if heading.holds is Holds.LABELS:
            continue
        if not all(map(is_number, column)):
            column = [cell for cell in column if not is_missing(cell)]
            units = {cells.split_unit(cell)[1] for cell in column}
            if len(units) == 1 and "" not in units:
                numbers.append((heading, [cells.split_unit(c)[0] for c in column], units.pop()))
                continue
            if 2 * sum(map(is_number, column)) < len(column):
                moments = 2 * sum(map(cells.is_moment, column)) > len(column)
                heading.holds = Holds.MOMENTS if moments else Holds.TEXT
                heading.convert = cells.seconds_of_day if moments else None
                continue
        numbers.append((heading, column, ""))

    marks = [cells.decimal_marks(column) for _, column, _ in numbers]
    in_file: set[str] = set().union(*marks)
    for (heading, column, unit), own in zip(numbers, marks, strict=True):
        proven = own or in_file
        commas = any("," in cell for cell in column)
        if decimal or len(proven) == 1:
            heading.mark = decimal or next(iter(proven))
        else:
            heading.mark = "," if commas and (delimiter == ";" or proven) else None
        heading.unit = heading.unit or unit
        if unit:
            heading.convert = partial(_number_before, unit, heading.mark)
        elif heading.mark == "," or not all(map(_is_plain, column)):
            heading.convert = partial(cells.number, mark=heading.mark)


def _number_before(unit: str, mark: str | None, cell: str) -> float:
    return cells.number(cell.strip().removesuffix(unit), mark)


def _is_plain(cell: str) -> bool:
    return not cell.strip("0123456789+-.eE")
