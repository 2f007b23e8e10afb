"""Get a sample rate, and the breaks between recordings, from a column of times."""

import re
from dataclasses import dataclass

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.columns import Heading, Holds

PAUSE = 20  # a step this many times the usual one ends a recording
_WRAPS = (60, 1000, 1 << 16, 86_400, 1 << 32)
_SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "min": 60.0}
_SPELLINGS = {
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "µs": ("us", "µs", "μs", "usec", "micros", "microseconds"),
    "ns": ("ns", "nanos", "nanoseconds"),
    "min": ("min", "minutes"),
}
UNIT_WORDS = {word: unit for unit, words in _SPELLINGS.items() for word in words}


@dataclass(frozen=True)
class Clock:
    heading: Heading
    rate: float
    unit: str
    guessed: bool  #: whether the unit was judged from the size of the steps
    pauses: Array  #: for each row after the first, whether time jumps before it


def words(name: str) -> list[str]:
    """The words of a name such as "sampleTime_ms"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z]\w)", " ", name).lower())


def steps(times: Array) -> Array:
    """The steps between times, through any wrap of the clock."""
    gaps: Array = np.diff(times)
    if (gaps < 0).any():
        top = np.nanmax(times)
        wrap = next((wrap for wrap in _WRAPS if 0.9 * wrap <= top < wrap), 0)
        gaps[gaps < -0.8 * wrap] += wrap
    return gaps


def ticks_steadily(times: Array) -> bool:
    """Whether values rise as a clock's do, which no sensor keeps up."""
    gaps = steps(times)
    if len(gaps) < 4 or np.mean(gaps > 0) < 0.9:
        return False
    usual = np.nanmedian(gaps)
    return bool(np.mean(np.abs(gaps - usual) <= usual / 2) > 0.8)


def mostly_rises(times: Array) -> bool:
    gaps = steps(times)
    return bool(len(gaps) > 1 and np.mean(gaps < 0) <= 0.03 and np.mean(gaps > 0) > 0.5)


def read_clock(heading: Heading, times: Array) -> Clock | None:
    """None if the times are out of order or too coarse to give a rate."""
    gaps = steps(times)
    if len(gaps) < 2 or np.mean(gaps >= 0) < 0.9 or not (gaps > 0).any():
        return None
    if heading.holds is Holds.MOMENTS and not (times % 1 > 0).any():
        return None
    usual = float(np.median(gaps[gaps > 0]))
    step = float(gaps[(gaps >= 0) & (gaps <= 3 * usual)].mean())
    unit = _stated_unit(heading) or _epoch_unit(float(np.nanmax(times)))
    guessed = unit is None
    if unit is None:
        if usual == 1 and heading.name.lower() != "timestamp":
            return None  # it may as well count samples
        if "date" in heading.name.lower() or (usual < 8e-4 and 36_000 < np.nanmax(times) < 55_000):
            return None  # a spreadsheet's count of days, from 1998 to 2050
        unit = "s" if usual < 1 else "ms" if usual <= 2000 else "µs"
    rate = float(f"{1 / (step * _SECONDS[unit]):.4g}")
    return Clock(heading, rate, unit, guessed, (gaps < -usual) | (gaps > PAUSE * usual))


def _stated_unit(heading: Heading) -> str | None:
    if heading.holds is Holds.MOMENTS:
        return "s"
    said = [heading.unit.lower(), *words(heading.name)]
    return next((UNIT_WORDS[word] for word in said if word in UNIT_WORDS), None)


def _epoch_unit(latest: float) -> str | None:
    """The unit in which this is a Unix time between 2011 and 2039."""
    return next((unit for unit, size in _SECONDS.items() if 1.3e9 < latest * size < 2.2e9), None)
