"""What a section of the report is made of. All of its text is plain, and the page escapes it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evomatrix import errors

NOTHING_LEARNED = "The model has learned nothing yet. Teach it with learn, or use fit."


class Picture(NamedTuple):
    address: str  #: a data URL
    caption: str


class Cell(NamedTuple):
    """A cell of a table that is more than its text."""

    text: str
    swatch: str = ""  #: a class's colour
    bar: float | None = None  #: from 0 to 1
    shade: float = 0  #: from 0 to 1
    bad: bool = False  #: whether the bar or the shade shows a fault


Line = list[Cell | str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    matrix: bool = False  #: narrow columns under upright headings


class Legend(NamedTuple):
    entries: Sequence[Cell]


@dataclass
class Section:
    title: str
    blocks: list[str | Picture | Table | Legend] = field(default_factory=list)
    #: For the top of the page: figures by their names, and what the maker should act on.
    headlines: dict[str, str] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)


def percent(share: float) -> str:
    """A share that is never rounded to all or nothing."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def some(names: Sequence[str], most: int = 3) -> str:
    return errors.some((f"“{name[:100]}”" for name in names), most)


def commonest(labels: Iterable[str]) -> str:
    """As in "walk (93%)", or nothing if there are none."""
    counts = Counter(labels)
    return "".join(f"{name} ({percent(n / counts.total())})" for name, n in counts.most_common(1))
