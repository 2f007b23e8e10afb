"""What a user can say about how to read data."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from evomatrix.data.cells import key, name_and_unit
from evomatrix.errors import EvomatrixError
from evomatrix.symbols.coding import Coding

LABEL_SOURCES = ("file", "prefix", "folder", "none")

#: Names, numbers from 1, ranges such as "6-8" and patterns such as "ch*": a list, or one string.
Choice = str | int | Sequence[str | int]


@dataclass(frozen=True)
class Options:
    label: str | int | None = None  #: the column that holds the labels
    label_as: str | None = None  #: one label for every row
    label_from: str | None = None  #: one of LABEL_SOURCES
    columns: Choice = ()  #: the features, in this order
    ignore: Choice = ()
    rate: float | None = None  #: samples a second
    axes: int | None = None  #: each line is a whole window of this many interleaved axes
    decimal: str | None = None  #: "." or ","
    encoding: str | None = None
    skip_bad: bool = False  #: skip and report bad rows even in a clean table
    #: The data is strings, to be coded "direct", "exclusive" or "plain", or as a model codes them.
    coding: str | Coding | None = None
    alphabet: str | None = None  #: the symbols in order, or a name such as "hex"
    length: int | None = None  #: of the longest string to allow for

    @property
    def of_strings(self) -> bool:
        return any(said is not None for said in (self.coding, self.alphabet, self.length))

    def __post_init__(self) -> None:
        faults = {
            "Give only one of --label and --as": self.label is not None and self.label_as,
            "--as needs the name of a class": self.label_as == "",
            f"--label-from takes one of {', '.join(LABEL_SOURCES)}": (
                self.label_from not in (None, *LABEL_SOURCES)
            ),
            "--rate takes a number of samples a second, above 0": (
                self.rate is not None and not 0 < self.rate < math.inf
            ),
            "--axes takes a whole number from 1": self.axes is not None and self.axes < 1,
            "--length takes a whole number from 1": self.length is not None and self.length < 1,
            "Strings take no --axes or --rate": self.of_strings and bool(self.axes or self.rate),
            "--decimal takes a point or a comma": self.decimal not in (None, ".", ","),
        }
        for message, faulty in faults.items():
            if faulty:
                raise EvomatrixError(f"{message}.")


def terms(choice: Choice) -> list[str]:
    listed = [choice] if isinstance(choice, str | int) else choice
    return [term.strip() for entry in listed for term in str(entry).split(",") if term.strip()]


def places(term: str, keys: Sequence[str]) -> list[int]:
    """The columns that a term chooses, given the `key` of each name. A name wins over a number."""
    for wanted in (key(term), key(name_and_unit(term)[0])):
        if wanted in keys:
            return [keys.index(wanted)]
    if span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", term):
        first, last = int(span[1]), int(span[2] or span[1])
        return list(range(first - 1, last)) if first >= 1 and last <= len(keys) else []
    return [place for place, name in enumerate(keys) if fnmatchcase(name, key(term))]
