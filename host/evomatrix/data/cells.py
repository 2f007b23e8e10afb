"""What one cell says: a number as people write it, a time of day, or a column's name."""

import math
import re
import unicodedata
from collections.abc import Iterable

#: Ways to write "no value". In a label column they are text like any other.
MISSING = frozenset(
    ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf", "ovf"]
)

_TRUTH = {"true": 1.0, "false": 0.0}
_SPELLINGS = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019\uff0d\uff0e", "--   '-.")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_HEX = re.compile(r"0[xX][\da-fA-F]{1,15}")
_WITH_UNIT = re.compile(r"(.*\d)\s?([^\W\d_]{1,4}(?:/\w\^?\w?)?|%|[°º*][CF]?)")
_UNIT = re.compile(
    r"[(\[].*[)\]]|-?|[%°].?|[mµunkh]?(s|g|m|v|a|t|w|pa|hz)|c|k|f|deg.?|rad|dps|rpm|lu?x|ppm|db"
    r"|[cm]m|sec|counts?|\w+/s.{0,2}",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?![\d:])")
_DATE = re.compile(r"\d{1,4}([-/.])(\d\d?|[^\W\d]{3})\1\d{2,4}\b|.*[^\W\d]{3}.*\b(19|20)\d\d$")
_NAME_AND_UNIT = re.compile(r"(.*?\S)\s*[(\[]\s*([^()\[\]]*[^()\[\]\d\s][^()\[\]]*?)\s*[)\]]")


def number(cell: str, mark: str | None = ".") -> float:
    """A cell's value, or NaN.

    `mark` is the decimal mark. It settles only cells such as 1,234 that can be read both ways.
    When it is None a point is decimal, and such a comma gives NaN.
    """
    if "_" in cell:
        return math.nan
    if mark != "," or "." not in cell:
        try:
            return float(cell.replace(",", ".") if mark == "," else cell)
        except ValueError:
            pass
    cell = cell.strip().translate(_SPELLINGS)
    if is_ambiguous(cell):
        if mark is None and "," in cell:
            return math.nan
        cell = cell.replace("." if mark == "," else ",", "")
    elif grouped := _GROUPED.fullmatch(cell):
        cell = f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}"
    elif _HEX.fullmatch(cell):
        return float(int(cell, 16))
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return _TRUTH.get(cell.lower(), math.nan)


def is_number(cell: str) -> bool:
    return math.isfinite(number(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_ambiguous(cell: str) -> bool:
    return _EITHER.fullmatch(cell.translate(_SPELLINGS)) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these numbers prove."""
    marks = set()
    for cell in cells:
        if ("," in cell or ("." in cell and "." not in marks)) and not is_ambiguous(cell):
            if grouped := _GROUPED.fullmatch(cell.translate(_SPELLINGS)):
                marks.add(grouped[3] or {",": ".", ".": ","}.get(grouped[2], ""))
            elif is_number(cell):
                marks.add("," if "," in cell else ".")
    return marks - {""}


def split_unit(cell: str) -> tuple[str, str]:
    """A value such as 23.5°C as its number and its unit. Any other cell has no unit."""
    found = _WITH_UNIT.fullmatch(cell) if len(cell) < 40 else None
    return (found[1], found[2]) if found and is_number(found[1]) else (cell, "")


def is_unit(cell: str) -> bool:
    """Whether a cell could stand in a row of units."""
    return _UNIT.fullmatch(cell) is not None


def is_moment(cell: str) -> bool:
    """Whether a cell is a date or a time of day, in any usual spelling."""
    return len(cell) < 60 and bool(_CLOCK.search(cell) or _DATE.match(cell))


def seconds_of_day(cell: str) -> float:
    found = _CLOCK.search(cell)
    if not found:
        return math.nan
    return int(found[1]) * 3600 + int(found[2]) * 60 + float((found[3] or "0").replace(",", "."))


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split a heading such as "Temp (C)". The 0 of "x[0]" is no unit."""
    heading = " ".join(heading.split())
    found = _NAME_AND_UNIT.fullmatch(heading) if len(heading) < 200 else None
    return (found[1], found[2]) if found else (heading, "")


def key(name: str) -> str:
    """Names with the same key are the same column: accX and "Acc X", but not p1_11 and p11_1."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()
    return _IDLE_SPACE.sub("", " ".join(words))


def as_text(name: str | None) -> str:
    """A name for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula."""
    if name and name[0] in "=+-@\t\r" and not re.fullmatch(r"[-+][\d.]*", name):
        return "'" + name
    return name or ""


def unguarded(text: str) -> str:
    """A cell without the apostrophe of `as_text`."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
