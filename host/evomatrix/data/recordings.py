"""Find where a table's recordings start, and how many samples a second they have."""

from collections.abc import Sequence

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.clock import Clock, read_clock
from evomatrix.data.columns import Holds
from evomatrix.data.dataset import RATE_TOLERANCE
from evomatrix.data.roles import Role
from evomatrix.data.sources import Source
from evomatrix.data.table import Table

MIN_CAPTURE = 8  # blank lines that part fewer rows than this are only spacing


def best_clock(table: Table, roles: dict[str, Role]) -> Clock | None:
    """The time column that says the most: one with a known unit, and numbers before dates."""
    clocks = [
        clock
        for name, heading, times in zip(table.keys, table.headings, table.columns, strict=True)
        if roles[name] is Role.TIME
        and times.dtype != object
        and (clock := read_clock(heading, times))
    ]
    return min(clocks, key=lambda c: (c.guessed, c.heading.holds is Holds.MOMENTS), default=None)


def find_rates(
    tables: Sequence[Table],
    sources: Sequence[Source],
    clocks: list[Clock | None],
    notes: list[str],
) -> list[tuple[float, str]]:
    """The rate and the name of each file that has one, the slowest first."""
    stated = [source.rate for source in sources] or [None] * len(clocks)
    rates = sorted(
        (rate, table.source)
        for table, own, clock in zip(tables, stated, clocks, strict=True)
        if (rate := own or (clock and clock.rate))
    )
    if timed := [clock for own, clock in zip(stated, clocks, strict=True) if clock and not own]:
        first = timed[0]
        unit = f", taken to be in {first.unit}," if first.guessed else ""
        notes.append(
            f"{first.heading.name or 'The time column'}{unit} gives "
            f"{rates[len(rates) // 2][0]:,.5g} samples a second; --rate sets another."
        )
    return rates


def rate_doubt(rates: list[tuple[float, str]]) -> str | None:
    if not rates or rates[-1][0] <= rates[0][0] * (1 + 2 * RATE_TOLERANCE):
        return None
    (slowest, one), (fastest, other) = rates[0], rates[-1]
    return (
        f"{one} has {slowest:.4g} samples a second and {other} has {fastest:.4g}, so their windows "
        "would not compare; use files of one rate, or take them all as one with --rate HZ."
    )


def first_rows(table: Table, roles: dict[str, Role], clock: Clock | None) -> Array:
    """Whether each row is the first of a recording."""
    starts = np.zeros(len(table.lines) + 1, bool)
    starts[0] = True
    # Where a clock shows the breaks, a stray empty row makes none.
    breaks = _capture_starts(table) if clock is None or has_captures(table) else table.headers
    starts[np.searchsorted(table.lines, breaks, "right")] = True
    for name, column in zip(table.keys, table.columns, strict=True):
        if roles[name] in (Role.RUN, Role.GROUP):
            starts[1:-1] |= column[1:] != column[:-1]
    if clock:
        starts[1:-1] |= clock.pauses
    return starts[:-1]


def has_captures(table: Table) -> bool:
    """Whether empty lines part the rows into runs of like length, as a gesture recorder's do."""
    cuts = np.searchsorted(
        table.lines, np.setdiff1d(_capture_starts(table), table.headers), "right"
    )
    lengths = np.diff([0, *cuts, len(table.lines)])
    usual = np.median(lengths)
    alike = np.mean((lengths > usual / 1.5) & (lengths < usual * 1.5))
    return bool(len(lengths) > 1 and usual >= MIN_CAPTURE and (alike > 0.6 or len(lengths) > 4))


def _capture_starts(table: Table) -> Array:
    """The lines that precede a new capture: more blank lines than usual, or a repeated header.

    A spreadsheet saves blank lines as rows of commas, so those count where blank lines do not.
    """
    starts = np.array(table.headers, np.int64)
    for empty in (table.blank, table.hollow):
        if empty and len(table.lines) > 1:
            gaps = _gaps(np.sort(empty), table.lines)
            if (wide := gaps > np.sort(gaps)[(len(gaps) - 1) // 2]).any():
                return np.concatenate([starts, table.lines[1:][wide] - 1])
    return starts


def _gaps(empty: Array, rows: Array) -> Array:
    """The longest run of empty lines between each row and the next."""
    firsts = np.flatnonzero(np.diff(empty, prepend=-1) > 1)
    gaps = np.zeros(len(rows) + 1, np.int64)
    np.maximum.at(gaps, np.searchsorted(rows, empty[firsts]), np.diff(firsts, append=len(empty)))
    return gaps[1:-1]
