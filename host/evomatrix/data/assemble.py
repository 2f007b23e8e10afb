"""Make one dataset from the tables of one or more files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evomatrix.data import bad_lines, labels, recordings
from evomatrix.data.columns import Holds, describe
from evomatrix.data.dataset import Aside, Dataset, default_names, same_unit
from evomatrix.data.options import Options
from evomatrix.data.roles import MIN_EVIDENCE, Role, assign
from evomatrix.data.sources import Source
from evomatrix.data.table import Table
from evomatrix.data.windows import unroll
from evomatrix.errors import EvomatrixError, quoted, some

WINDOW_WIDTH = 64  # an unnamed row this wide may be a whole window
_GUESSED = (Role.TIME, Role.ID, Role.COUNTER, Role.RUN, Role.GROUP)


def assemble(
    tables: Sequence[Table], sources: Sequence[Source], options: Options, notes: list[str]
) -> Dataset:
    """`sources` has an entry for each table, or none if they are not from files."""
    _share_header(tables, notes)
    roles = assign(tables, options)
    labels.adopt_text_column(tables, roles, options, notes)
    features = [name for name, role in roles.items() if role is Role.FEATURE]
    places = [_feature_places(table, features, tables) for table in tables]
    headings = [tables[0].headings[place] for place in places[0]]
    units = _common_units(tables, places)
    skipped = [
        entry
        for table, own in zip(tables, places, strict=True)
        for entry in bad_lines.drop_bad_rows(table, own, options.skip_bad)
    ]
    choices = _column_notes(tables, roles)
    notes += bad_lines.report(skipped) + choices
    found = labels.find_labels(tables, sources, roles, options, notes)

    clocks = [recordings.best_clock(table, roles) for table in tables]
    rate_notes: list[str] = []
    rates = [] if options.rate else recordings.find_rates(tables, sources, clocks, rate_notes)
    rate = options.rate or (rates[len(rates) // 2][0] if rates else None)
    starts = np.concatenate(
        [recordings.first_rows(t, roles, c) for t, c in zip(tables, clocks, strict=True)]
    )
    if found.rows is not None:
        starts[1:] |= found.rows[1:] != found.rows[:-1]
    captured = found.column is None and any(map(recordings.has_captures, tables))

    values = np.empty((len(starts), len(features)))
    row = 0
    for table, own in zip(tables, places, strict=True):
        for column, place in enumerate(own):
            values[row : row + len(table.lines), column] = table.columns[place]
        row += len(table.lines)
    made_up = default_names(len(features))
    dataset = Dataset(
        values,
        [heading.name or name for heading, name in zip(headings, made_up, strict=True)],
        units,
        any(heading.name for heading in headings),
        found.rows,
        np.cumsum(starts) - 1,
        None if rate is None else float(rate),
        series=rate is not None or captured or Role.RUN in roles.values(),
        rate_doubt=recordings.rate_doubt(rates),
        label_column=found.column,
        labels_guessed=found.guessed,
        label_doubt=found.doubt,
        labels_in_values=found.in_values,
        aside=_aside(tables, roles),
        notes=(*notes, *rate_notes),
        choices=(*choices, *rate_notes),
        skipped=tuple(skipped),
    )
    return _unfold(dataset, options.axes) if options.axes else _with_hints(dataset, tables[0])


def _share_header(tables: Sequence[Table], notes: list[str]) -> None:
    """A capture that missed the header takes that of a file like it."""
    headed = next((table for table in tables if table.named), None)
    for table in tables:
        if headed and not table.named and len(table.headings) == len(headed.headings):
            for own, heading in zip(table.headings, headed.headings, strict=True):
                own.name, own.unit = heading.name, heading.unit
            notes.append(f"{table.source} has no header, so it takes that of {headed.source}.")


def _feature_places(table: Table, features: list[str], tables: Sequence[Table]) -> list[int]:
    places = {name: place for place, name in enumerate(table.keys)}
    for name in features:
        if name not in places:
            other = next(other for other in tables if name in other.keys)
            raise EvomatrixError(
                f"{table.source} has {describe(table.headings)}, but {other.source} has "
                f"{describe(other.headings)}; choose the columns that they share with --columns."
            )
        place = places[name]
        if table.headings[place].holds is not Holds.NUMBERS:
            column = table.columns[place]
            what = quoted(column[0]) if column.dtype == object else "a date or a time of day"
            raise EvomatrixError(
                f"{table.source}, {table.unit} {table.lines[0]}, column "
                f"{table.title(place)}: {what} is not a number; correct the column, or "
                "leave it out with --ignore."
            )
    return [places[name] for name in features]


def _common_units(tables: Sequence[Table], places: list[list[int]]) -> list[str]:
    units = [""] * len(places[0])
    for table, own in zip(tables, places, strict=True):
        for column, heading in enumerate(table.headings[place] for place in own):
            if not same_unit(units[column], heading.unit):
                raise EvomatrixError(
                    f"{table.source} has {heading.name} in {heading.unit} and an earlier file has "
                    f"it in {units[column]}; convert the column."
                )
            units[column] = units[column] or heading.unit
    return units


def _column_notes(tables: Sequence[Table], roles: dict[str, Role]) -> list[str]:
    left: dict[str, str] = {}
    for table in tables:
        for place, name in enumerate(table.keys):
            role, title = roles[name], table.headings[place].name
            if role in (*_GUESSED, Role.TEXT) or (role is Role.EMPTY and title):
                left.setdefault(name, f"{title or f'column {place + 1}'} ({role.value})")
    if not left:
        return []
    return [f"Not used as features: {some(left.values(), 20)}; --columns chooses otherwise."]


def _aside(tables: Sequence[Table], roles: dict[str, Role]) -> tuple[Aside, ...]:
    """The columns of numbers that were left out by a guess, for a model that was made with them."""
    by_key = [dict(zip(t.keys, t.columns, strict=True)) for t in tables]
    aside, before = [], 0
    for name, heading in zip(tables[0].keys, tables[0].headings, strict=True):
        parts = [own[name] for own in by_key if name in own and own[name].dtype != object]
        if roles[name] in _GUESSED and heading.holds is Holds.NUMBERS and len(parts) == len(tables):
            aside.append(Aside(heading.name, heading.unit, before, np.concatenate(parts)))
        before += roles[name] is Role.FEATURE
    return tuple(aside)


def _unfold(dataset: Dataset, axes: int) -> Dataset:
    """Make each row, which is a window of interleaved axes, a recording."""
    if len(dataset.columns) % axes:
        raise EvomatrixError(
            f"A row has {len(dataset.columns)} values, which {axes} axes do not divide; "
            "correct --axes, or leave columns out with --ignore."
        )
    samples = unroll(dataset, axes)
    rows = ("values", "columns", "units", "named", "labels", "recordings")
    return replace(dataset, series=True, aside=(), **{f: getattr(samples, f) for f in rows})


def _with_hints(dataset: Dataset, table: Table) -> Dataset:
    """Point out features that may be something else."""
    hints = []
    if not dataset.named and len(dataset.columns) >= WINDOW_WIDTH and not dataset.label_column:
        hints.append(
            f"Each line is one example of {len(dataset.columns)} values; "
            "if it is a window of N interleaved axes, pass --axes N."
        )
    if table.log and len(dataset) >= MIN_EVIDENCE:
        still = np.flatnonzero(np.ptp(dataset.values, axis=0) == 0)
        if names := [dataset.columns[place] for place in still if dataset.named]:
            hints.append(
                f"{some(names)} never changes, so it may be a setting and not a sensor; "
                "it is used as a feature unless you --ignore it."
            )
    return replace(dataset, notes=(*dataset.notes, *hints))
