"""Label each row: from a column, an index, or the name of its file or folder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.cells import key
from evomatrix.data.dataset import NO_LABEL_COLUMN
from evomatrix.data.file_labels import Doubt, labels_from_names
from evomatrix.data.options import Options
from evomatrix.data.roles import Role
from evomatrix.data.sources import Source
from evomatrix.data.spelling import near_misses, respelled
from evomatrix.data.table import Table
from evomatrix.data.text import STDIN
from evomatrix.errors import EvomatrixError, quoted, some

MAX_JUDGED = 100_000  # rows by which a column is judged
_LIKE_LABELS = {
    "target",
    "category",
    "activity",
    "gesture",
    "digit",
    "outcome",
    "output",
    "species",
}
_WAYS = {"file": "file names", "prefix": "file names, less their numbers", "folder": "folder names"}


@dataclass(frozen=True)
class Labels:
    rows: Array | None = None
    column: str | None = None  #: the column that gave them
    guessed: bool = False  #: from the names of files or folders, unasked
    doubt: str | None = None  #: why there are none
    in_values: bool = False  #: whether that is because a feature may be the label


class _FeatureDoubt(Doubt):
    """A column of numbers looks like the label."""


def adopt_text_column(
    tables: Sequence[Table], roles: dict[str, Role], options: Options, notes: list[str]
) -> None:
    """Where nothing is called label, make a lone column of classes at either end the label."""
    table, keys = tables[0], tables[0].keys
    texts = [place for place, name in enumerate(keys) if roles[name] is Role.TEXT]
    if not texts or Role.LABEL in roles.values():
        return
    if not table.named and (len(texts) > 1 or Role.TIME in roles.values()):
        raise EvomatrixError(
            f"{table.source} has no header, and its {len(keys)} columns mix times, text and "
            "numbers; choose the sensors by number with --columns (as 2-4) and the label with "
            f"--label{_varying(table, roles)}."
        )
    used = [place for place, name in enumerate(keys) if roles[name] in (Role.FEATURE, Role.TEXT)]
    place = texts[0]
    varies = len(set(table.columns[place])) > 1
    if len(texts) > 1 or place not in (used[0], used[-1]) or options.label_as or options.label_from:
        return
    if not table.named or (varies and len(tables) == 1):
        roles[keys[place]] = Role.LABEL
        notes.append(f"Labels come from column {table.title(place)}; --label names another column.")


def _varying(table: Table, roles: dict[str, Role]) -> str:
    """The columns to choose among, with their ranges."""
    spans = [
        f"{place} from {np.nanmin(values):g} to {np.nanmax(values):g}"
        for place, (name, values) in enumerate(zip(table.keys, table.columns, strict=True), 1)
        if roles[name] is Role.FEATURE and values.dtype != object and len(np.unique(values)) > 1
    ]
    return f" (these vary: {some(spans, 8)})" if spans else ""


def find_labels(
    tables: Sequence[Table],
    sources: Sequence[Source],
    roles: dict[str, Role],
    options: Options,
    notes: list[str],
) -> Labels:
    lengths = [len(table.lines) for table in tables]
    if options.label_from == "none":
        return Labels()
    if options.label_as:
        return Labels(np.repeat(np.array([options.label_as], object), sum(lengths)))
    try:
        found: list[Array | str | None] = [None] * len(tables)
        column = None
        for i, table in enumerate(() if options.label_from else tables):
            if (place := _label_place(table, roles)) is not None:
                found[i], column = table.columns[place], table.title(place)
            elif sources:
                found[i] = sources[i].label
        if lacking := [i for i, labels in enumerate(found) if labels is None]:
            if len(lacking) < len(tables):
                raise Doubt(
                    f"{tables[lacking[0]].source} has no labels, though other files do; "
                    "add a label column to it, or use the names of all with --label-from file."
                )
            found = list(_by_name(tables[0], sources, roles, options, notes))
    except Doubt as doubt:
        return Labels(doubt=str(doubt), in_values=isinstance(doubt, _FeatureDoubt))
    if not found:
        return Labels()
    parts = [np.broadcast_to(np.asarray(f, object), n) for f, n in zip(found, lengths, strict=True)]
    rows = respelled(np.concatenate(parts))
    notes += near_misses(rows)
    return Labels(rows, column, bool(lacking) and not options.label_from)


def _label_place(table: Table, roles: dict[str, Role]) -> int | None:
    for place, name in enumerate(table.keys):
        labels = table.columns[place]
        if roles[name] is Role.LABEL and labels.dtype == object and any(labels):
            if not all(labels):
                line = table.lines[np.argmax(labels == "")]
                raise Doubt(
                    f"{table.source}, {table.unit} {line}, column {table.title(place)}: "
                    "the label is missing; fill it in or delete the row."
                )
            return place
    return None


def _numbered_classes(table: Table, roles: dict[str, Role]) -> str | None:
    """The last feature's name or number, if its name or its few small values suggest labels."""
    features = [p for p, name in enumerate(table.keys) if roles[name] is Role.FEATURE]
    name, values = table.headings[features[-1]].name, table.columns[features[-1]][:MAX_JUDGED]
    if len(features) < 2 or not np.isin(values, np.arange(-1, 31)).all():
        return None
    if name:
        return name if key(name) in _LIKE_LABELS else None
    *others, own = (len(np.unique(table.columns[p][:MAX_JUDGED])) for p in features[-8:])
    return str(features[-1] + 1) if own > 1 and max(others) > 3 * own else None


def _by_name(
    first: Table,
    sources: Sequence[Source],
    roles: dict[str, Role],
    options: Options,
    notes: list[str],
) -> list[str]:
    texts = [
        first.title(place) for place, name in enumerate(first.keys) if roles[name] is Role.TEXT
    ]
    if texts and Role.LABEL not in roles.values() and not options.label_from:
        raise Doubt(
            f"{first.source} has no column named label, but has text in {some(texts)}; pass "
            f"--label {quoted(texts[0])} if that is the label, or --label-from file."
        )
    if len(sources) == 1 and not options.label_from and (title := _numbered_classes(first, roles)):
        raise _FeatureDoubt(
            f"{first.source} has no column named label, but column {title} looks like one; pass "
            f"--label {title} if it is, or --label-from file if it is a feature."
        )
    if not sources or any(source.path == STDIN for source in sources):
        return []
    names, way = labels_from_names(sources, options.label_from)
    if not options.label_from:
        notes.append(
            f"{NO_LABEL_COLUMN}, so labels come from {_WAYS[way]}: "
            f"{some(dict.fromkeys(names))}; see --label and --label-from."
        )
    return names
