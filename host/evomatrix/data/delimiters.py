"""Find what parts the cells of some lines, and split a line at it."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from evomatrix.data.cells import is_number, is_unit, split_unit

SPACES = " "  #: as a delimiter, any run of white space
NO_DELIMITER = "\x1f"
MARKS = "\t;|,"  #: the other delimiters; the earlier wins a tie
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d]{2}")
_FURTHER_NUMBER = re.compile(r"[\t;|,][-+]?\d")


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
    """The delimiter that leaves the most digits in cells that make sense.

    A general sniffer looks for regular counts of a character, so decimal commas and the chatter
    in a serial log mislead it.
    """
    rows = [line.strip(" ") for line in lines if has_digit(line)]
    rows = rows[len(rows) // 2 :]  # titles come first
    present = [d for d in MARKS + SPACES if 2 * sum(d in row for row in rows) >= max(len(rows), 1)]
    if decimal == "," and present == [","] and not any('"' in row for row in rows):
        return NO_DELIMITER
    if present in ([","], [";"], ["\t"]):
        return present[0]

    # "23 C" is one value with its unit, though a space splits it into a number and a word.
    units = {split_unit(row)[1] for row in rows}
    if present == [SPACES] and len(units) == 1 and all(unit and is_unit(unit) for unit in units):
        return NO_DELIMITER
    rivals, votes = [*present, NO_DELIMITER], Counter[str]()
    for row in rows[:30]:  # a vote each, so that a footer cannot outweigh them
        digits = [_digits(row, delimiter) for delimiter in rivals]
        votes[rivals[digits.index(max(digits))]] += any(digits)
    return max(rivals, key=votes.__getitem__)


def _digits(line: str, delimiter: str) -> int:
    """How many digits are in numbers, or in words beside them, such as the label "speed 1"."""
    cells = split(line, delimiter)
    sound = [is_number(split_unit(cell)[0]) for cell in cells]
    if any(sound) and delimiter != SPACES:
        sound = [is_sound or _is_words(cell) for is_sound, cell in zip(sound, cells, strict=True)]
    return len(_DIGIT.findall("".join(compress(cells, sound))))


def _is_words(cell: str) -> bool:
    return _LETTERS.search(cell) is not None and _FURTHER_NUMBER.search(cell) is None
