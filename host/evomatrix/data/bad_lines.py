"""Refuse a table's bad lines, or skip a log's and say which they were."""

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data import cells
from evomatrix.data.columns import Holds
from evomatrix.data.dataset import Skipped
from evomatrix.data.recordings import MIN_CAPTURE, has_captures
from evomatrix.data.table import Table
from evomatrix.errors import EvomatrixError, quoted, some


def drop_bad_rows(table: Table, features: list[int], skip_bad: bool) -> list[Skipped]:
    """Leave only the rows whose features are all numbers, or raise at the first that is not."""
    bad = np.zeros(len(table.lines), bool)
    for place in features:
        bad |= np.isnan(table.columns[place])
    first, last = table.lines[0], table.lines[-1]
    amid = [line for line in table.chatter if first < line < last]
    if bad.any() or table.ragged or amid:
        hopeless = bad.all() or (not skip_bad and 2 * bad.sum() > len(bad))
        if hopeless or not (skip_bad or table.log or _seems_captured(table, amid, bad)):
            raise _first_fault(table, features, bad, [] if hopeless else [*table.ragged, *amid])
    reasons = {
        "not data": table.remarks + table.chatter,
        "the header again": table.headers,
        "no values": table.hollow,
        "too few or too many values": list(table.ragged),
        "a value that is not a number": table.lines[bad].tolist(),
    }
    if bad.any():
        table.lines, table.columns = table.lines[~bad], [column[~bad] for column in table.columns]
    return sorted(Skipped(table.source, n, why) for why, lines in reasons.items() for n in lines)


def _seems_captured(table: Table, chatter: list[int], bad: Array) -> bool:
    """Whether a file has the marks of a serial capture. Nobody types labels into one."""
    if any(
        heading.holds is Holds.LABELS and any(column)
        for heading, column in zip(table.headings, table.columns, strict=True)
    ):
        return False
    width = len(table.headings)
    fused = width > 2 and any(n in (2 * width - 1, 2 * width) for n in table.ragged.values())
    cut = any(line < table.lines[0] and n < width for line, n in table.ragged.items())
    booted = any(line < table.lines[0] for line in table.chatter)
    began_midway = (cut or booted) and not table.named
    return bool(chatter or fused or began_midway or _broke_off(table, bad) or has_captures(table))


def _broke_off(table: Table, bad: Array) -> bool:
    """Whether the only fault is a last line that stops short, as when the cable is pulled."""
    last, width = table.lines[-1], len(table.headings)
    short = all(line > last and count < width for line, count in table.ragged.items())
    return len(bad) >= MIN_CAPTURE and short and not bad[:-1].any()


def _first_fault(table: Table, features: list[int], bad: Array, odd: list[int]) -> EvomatrixError:
    line = min([*odd, *table.lines[bad][:1].tolist()])
    where, width = f"{table.source}, {table.unit} {line}", len(table.headings)
    fix = "correct it, or pass --skip-bad to skip such rows"
    if line in table.ragged:
        count = table.ragged[line]
        return EvomatrixError(
            f"{where}: the row has {count} value{'s' * (count != 1)} and the table has {width} "
            f"columns; {fix}."
        )
    if line in odd:
        return EvomatrixError(f"{where}: the line is not a row of {width} values; {fix}.")
    row = int(bad.argmax())
    place = next(place for place in features if np.isnan(table.columns[place][row]))
    name = table.headings[place].name
    where += f", column {place + 1}" + (f" ({name})" if name else "")
    bad_line, cell = table.first_bad.get(place, (0, ""))
    if 2 * bad.sum() > len(bad) > 2:
        fix = f"fill the column in, or leave it out with --ignore {place + 1}"
    if bad_line != line:
        return EvomatrixError(f"{where}: the value is missing; {fix}.")
    if cells.is_ambiguous(cell):
        return EvomatrixError(
            f"{where}: the comma in {cell} may mark decimals or thousands; "
            "say which with --decimal comma or --decimal point."
        )
    return EvomatrixError(f"{where}: {quoted(cell)} is not a number; {fix}.")


def report(skipped: list[Skipped]) -> list[str]:
    """A sentence for each file, which gives the lines as ranges."""
    spans: dict[str, dict[str, list[list[int]]]] = {}
    for entry in skipped:
        runs = spans.setdefault(entry.file, {}).setdefault(entry.reason, [])
        if runs and runs[-1][1] == entry.line - 1:
            runs[-1][1] = entry.line
        else:
            runs.append([entry.line, entry.line])

    def lines(runs: list[list[int]]) -> str:
        plural = "s" * (len(runs) > 1 or runs[0][0] != runs[0][1])
        listed = (str(start) if start == end else f"{start}-{end}" for start, end in runs)
        return f"line{plural} {some(listed, 100)}"

    return [
        f"{file}: skipped {'; '.join(f'{lines(runs)} ({why})' for why, runs in reasons.items())}."
        for file, reasons in spans.items()
    ]
