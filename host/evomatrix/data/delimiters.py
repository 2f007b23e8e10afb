"""Find what parts the cells of some lines, and split a line at it."""

import csv
import re
from collections.abc import Sequence

from evomatrix.data.cells import is_number, is_unit, split_unit

SPACES = " "  #: as a delimiter, any run of white space
NO_DELIMITER = "\x1f"
_DELIMITERS = ("\t", ";", "|", ",", SPACES)  # the earlier wins a tie
_DIGIT = re.compile(r"\d")


def has_digit(line: str) -> bool:
    return _DIGIT.search(line) is not None


def split(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split() if delimiter == SPACES else [c.strip() for c in line.split(delimiter)]
    if delimiter == SPACES:
        line = line.replace("\t", " ").strip()
    try:
        (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def find_delimiter(lines: Sequence[str], decimal: str | None = None) -> str:
    """The delimiter that leaves the most digits in cells that are numbers.

    A general sniffer looks for regular counts of a character, so decimal commas and the chatter
    in a serial log mislead it.
    """
    rows = [line.strip(" ") for line in lines if has_digit(line)]
    rows = rows[len(rows) // 2 :]  # titles come first
    present = [d for d in _DELIMITERS if 2 * sum(d in row for row in rows) >= max(len(rows), 1)]
    if decimal == "," and present == [","] and not any('"' in row for row in rows):
        return NO_DELIMITER
    if present in ([","], [";"], ["\t"]):
        return present[0]

    def digits_in_numbers(delimiter: str) -> int:
        cells = (split_unit(cell)[0] for row in rows[:30] for cell in split(row, delimiter))
        return sum(len(_DIGIT.findall(cell)) for cell in cells if is_number(cell))

    # "23 C" is one value with its unit, though a space splits it into a number and a word.
    units = {split_unit(row)[1] for row in rows}
    if present == [SPACES] and len(units) == 1 and all(unit and is_unit(unit) for unit in units):
        return NO_DELIMITER
    return max([*present, NO_DELIMITER], key=digits_in_numbers)
