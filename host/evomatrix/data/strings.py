"""Make a dataset from strings of symbols. docs/strings.md gives the rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arguments import checked
from evomatrix.arithmetic.twin import Array
from evomatrix.data import arrays
from evomatrix.data.alphabets import choose_coding
from evomatrix.data.bad_lines import report
from evomatrix.data.dataset import Dataset, Skipped
from evomatrix.data.labels import find_labels
from evomatrix.data.options import Options
from evomatrix.data.roles import Role
from evomatrix.data.sources import Source
from evomatrix.data.string_file import read_string_file
from evomatrix.data.table import Table
from evomatrix.errors import EvomatrixError, counting, some
from evomatrix.symbols.coding import PLAIN, REMAKE, Coding, as_strings

MAX_VALUES = 1 << 27  #: strings times the inputs that each becomes


def strings(texts: Iterable[str], labels: ArrayLike | None = None, **options: Any) -> Dataset:
    """A dataset from strings in memory. The keywords are `coding`, `alphabet` and `length`."""
    if not (listed := as_strings(texts)):
        raise EvomatrixError("The data is empty or not all text; give strings of symbols.")
    chosen = checked(Options)(**options)
    dataset = _coded(listed, choose_coding(listed, chosen), chosen)
    return dataset if labels is None else arrays.with_labels(dataset, labels)


def read_string_files(sources: Sequence[Source], options: Options, notes: list[str]) -> Dataset:
    tables = [read_string_file(source.path, options) for source in sources]
    for table in tables:
        if table.remarks:
            lines = some(map(str, table.remarks))
            notes.append(f"{table.source}: took line {lines} for a title or a remark.")
    coding = choose_coding([text for table in tables for text in table.columns[0]], options)
    skipped = [entry for t in tables if options.skip_bad for entry in _drop_faults(t, coding)]
    texts = [text for table in tables for text in table.columns[0]]
    if not texts:
        raise EvomatrixError(f"No string is left, since {skipped[0].reason}; check --alphabet.")

    def where(place: int) -> str:
        lines = [f"{table.source}, line {line}" for table in tables for line in table.lines]
        return lines[place]

    dataset = _coded(texts, coding, options, where)
    roles = {name: Role.LABEL for table in tables for name in table.keys}
    if coding.scheme == PLAIN and len(sources) == 1 and not options.label_from:
        sources = []  # the kinds that compare strings have no use for a file's name as a class
    found = find_labels(tables, sources, roles | {"string": Role.FEATURE}, options, notes)
    if not isinstance(options.coding, Coding):
        notes.append(
            f"Read {counting(len(texts), coding.description)}; see --alphabet and --length."
        )
    return replace(
        dataset,
        labels=found.rows,
        label_column=found.column,
        labels_guessed=found.guessed,
        label_doubt=found.doubt,
        notes=(*notes, *report(skipped)),
        skipped=tuple(skipped),
    )


def _drop_faults(table: Table, coding: Coding) -> list[Skipped]:
    faults = dict(coding.faults(table.columns[0].tolist()))
    skipped = [Skipped(table.source, int(table.lines[i]), why) for i, why in faults.items()]
    table.lines, *table.columns = (
        np.delete(c, list(faults)) for c in (table.lines, *table.columns)
    )
    return skipped


def _coded(
    texts: list[str], coding: Coding, options: Options, where: Callable[[int], str] | None = None
) -> Dataset:
    if len(texts) * coding.inputs > MAX_VALUES:
        raise EvomatrixError(
            f"{len(texts):,} strings of {coding.inputs:,} inputs are over {MAX_VALUES:,} values; "
            "give fewer at a time."
        )
    fix = REMAKE if coding is options.coding else "give an --alphabet and a --length that allow it"
    values: Array = coding.encode(texts, where, fix).astype(np.float64)
    names, recordings = coding.input_names, np.zeros(len(texts), np.int64)
    listed = np.array(texts, object)
    return Dataset(
        values, names, [""] * len(names), True, None, recordings, strings=listed, coding=coding
    )
