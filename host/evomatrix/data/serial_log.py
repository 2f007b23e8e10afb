"""What sketches print to a serial terminal: prefixes round a line, and name:value parts."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from evomatrix.data.cells import is_number

MAX_NAMED_CHARS = 16_000  #: a longer line is not searched for name:value parts

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_STAMP = r"(?:[\d/.-]{8,10}[ T])?\d\d?:\d\d:\d\d(?:[.:,]\d+)?"
#: Arduino's and PlatformIO's monitors, terminals that stamp in brackets, and ESP-IDF's log.
_PREFIX = re.compile(rf"\s*(?:{_STAMP} ?-?> ?|\[{_STAMP}\] ?|[IWD] \(\d+\) [\w.-]+: )")
_SEQUENCE = re.compile(r"\s*[(\[]([-+\d.][^()\[\]]*)[)\]],?\s*")  # as MicroPython prints one

_FURTHER = r"(?:[,;\s]+[-+]?\d[\d.]*(?:[eE][-+]?\d+)?(?=[,;\s]|$))*"
_VALUE = re.compile(
    rf"""[:=][ \t]*("[^"]*"|[-+\d.][^\s,;|}}]*{_FURTHER}|[^\s,;|:=}}]+(?!\S*[:=]))"""
)
_VALUE_GAP = re.compile(r"[,;\s]+")
_PART_GAP = re.compile(r"[,;|\t]")
_NAME = re.compile(r"[^\W\d][^:=]*")
_WITH_CLOCK = re.compile(r":(?:(?<=\b\d:)|(?<=\b\d\d:))\d\d")

Parts = tuple[tuple[str, ...], list[str]]  #: the names on a line, and their values


def undress(line: str) -> str:
    """A line without what a terminal or a print statement put around it."""
    if "\x1b" in line:
        line = _COLOUR.sub("", line)
    if prefix := _PREFIX.match(line):
        line = line[prefix.end() :]
    return found[1] if (found := _SEQUENCE.fullmatch(line)) else line


def named_parts(line: str) -> Parts | None:
    """The parts of a line such as "aX:0.2, aY:-1". "acc: 1 2 3" gives acc_1, acc_2 and acc_3."""
    pieces = _VALUE.split(line) if len(line) <= MAX_NAMED_CHARS else []
    names = _names(tuple(pieces[::2])) if len(pieces) > 1 else None
    if names is None or _WITH_CLOCK.search(line):
        return None
    values = pieces[1::2]
    if not _VALUE_GAP.search("".join(values)) and '"' not in line:
        return names, values
    spread: list[tuple[str, str]] = []
    for name, value in zip(names, values, strict=True):
        several = [value.strip('"')] if value[0] == '"' else _VALUE_GAP.split(value)
        spread += [(f"{name}_{i}" if several[1:] else name, v) for i, v in enumerate(several, 1)]
    return tuple(name for name, _ in spread), [value for _, value in spread]


@lru_cache(maxsize=256)
def _names(between: tuple[str, ...]) -> tuple[str, ...] | None:
    """The names in the text around a line's values, or None if numbers are left over in it."""
    names = []
    for text in between[:-1]:
        *units, name = _PART_GAP.split(text.rstrip())
        name = name.strip(" \"'{>")
        if not _NAME.fullmatch(name) or any(map(is_number, units)):
            return None
        names.append(name)
    return None if any(map(is_number, _VALUE_GAP.split(between[-1]))) else tuple(names)


class Gatherer:
    """Builds rows from name:value lines. A sketch may spread one sample over several."""

    def __init__(self, seen: Iterable[tuple[str, ...]]) -> None:
        """`seen` has the names on each of some lines. The kinds of line that recur make a row."""
        seen = list(seen)
        counts = Counter(map(frozenset, seen))
        most = max(counts.values())
        usual = [names for names in dict.fromkeys(seen) if 2 * counts[frozenset(names)] > most]
        self.names: list[str] = []
        self._places: dict[frozenset[str], dict[str, int]] = {}
        for names in usual:
            kind = frozenset(names)
            if kind not in self._places and not any(kind < set(other) for other in usual):
                self._places[kind] = {name: len(self.names) + i for i, name in enumerate(names)}
                # After "Accel X, Y, Z", the line "Gyro X, Y, Z" names "Gyro Y".
                first = names[0].rsplit(maxsplit=1)[0]
                self.names += [f"{first} {n}" if n in self.names else n for n in names]
        self._first = next(iter(self._places))
        self._whole = tuple(self.names)  # a line that is a row as it stands
        self._row = [""] * len(self.names)
        self._held: dict[frozenset[str], int] = {}
        #: The numbers of the lines that became part of no row.
        self.dropped: list[int] = []

    def add(self, number: int, parts: Parts | None) -> list[str] | None:
        """Take a line, and return the row that it completes."""
        if parts and parts[0] == self._whole:
            return parts[1]
        kind = frozenset(parts[0] if parts else ())
        if parts is None or kind not in self._places or len(parts[0]) > len(kind):
            self.dropped.append(number)
            return None
        if kind in self._held or kind == self._first:
            self.abandon()
        places = self._places[kind]
        for name, value in zip(*parts, strict=True):
            self._row[places[name]] = value
        self._held[kind] = number
        if len(self._held) < len(self._places):
            return None
        self._held.clear()
        return self._row.copy()

    def abandon(self) -> None:
        """Drop the lines of an unfinished row."""
        self.dropped += self._held.values()
        self._held.clear()
