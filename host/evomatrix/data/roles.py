"""Decide which columns are features, and which only say when or where a row was taken."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data import clock
from evomatrix.data.cells import key
from evomatrix.data.columns import Heading, Holds, describe, no_such_column
from evomatrix.data.options import Options, places, terms
from evomatrix.data.table import Table
from evomatrix.errors import EvomatrixError

MIN_EVIDENCE = 20  # rows that it takes to judge a column by its values alone
MAX_VOTERS = 5  # of many files, the longest judge for all

_TIME = {"time", "timestamp", "timestamps", "date", "datetime", "millis", "micros", "uptime"}
_WITH_TIME = {"stamp", "elapsed", "unix", "epoch", "utc", "local", "of", "day", *clock.UNIT_WORDS}
_MAYBE_TIME = {"t", "ts", "tick", "ticks", "times", "zeit", "tiempo", "temps", "tempo", "tijd"}
_IDS = {"id", "idx", "index", "uuid", "seq", "rowid", "#", "no.", "nr", "rownumber"}
_COUNTERS = {"n", "i", "no", "row", "line", "sample", "frame", "packet", "count", "counter", "step"}
_RUNS = {"window", "recording", "capture", "segment", "series", "sequence"}
_GROUPS = {"trial", "session", "subject", "person", "participant", "user"}


class Role(Enum):
    """The values are as a note gives them."""

    FEATURE = "a feature"
    LABEL = "the label"
    IGNORED = "ignored"  #: by the user's choice
    TIME = "time"
    ID = "an id"
    COUNTER = "a counter"
    RUN = "numbers the recordings"
    GROUP = "groups the rows"
    TEXT = "text"
    EMPTY = "empty"


def assign(tables: Sequence[Table], options: Options) -> dict[str, Role]:
    """Each column's role by its key, the same in every file. The features come in order."""
    votes: dict[str, Counter[Role]] = {}
    voters: Counter[str] = Counter()
    for table in sorted(tables, key=lambda table: -len(table.lines)):
        for place, name in enumerate(table.keys):
            if voters[name] < MAX_VOTERS:
                voters[name] += 1
                votes.setdefault(name, Counter())[_guess(table, place)] += len(table.lines)
    order = dict.fromkeys(name for table in tables for name in table.keys)
    roles = {name: _winner(votes[name]) for name in order}

    for term in terms(options.ignore):
        for name in _chosen(term, tables, "--ignore"):
            roles[name] = Role.IGNORED
    wanted = [name for t in terms(options.columns) for name in _chosen(t, tables, "--columns")]
    wanted = [name for name in wanted if roles[name] not in (Role.IGNORED, Role.LABEL)]
    if terms(options.columns):
        unwanted = (Role.FEATURE, Role.TEXT, Role.EMPTY, Role.ID, Role.COUNTER)
        rest = {name: Role.IGNORED if role in unwanted else role for name, role in roles.items()}
        features = dict.fromkeys(wanted, Role.FEATURE)
        roles = features | rest | features
    elif Role.FEATURE not in roles.values():
        # A ramp is all that there is, so it is the signal.
        roles = {name: Role.FEATURE if r is Role.COUNTER else r for name, r in roles.items()}
    if Role.FEATURE not in roles.values():
        raise EvomatrixError(
            f"{tables[0].source} has no column of sensor values among "
            f"{describe(tables[0].headings)}; name them with --columns."
        )
    return roles


def _winner(votes: Counter[Role]) -> Role:
    """A column that some file fills in is not empty."""
    return max(votes, key=lambda role: (role is not Role.EMPTY, votes[role]))


def _chosen(term: str, tables: Sequence[Table], flag: str) -> list[str]:
    for table in tables:
        if found := places(term, table.name_keys):
            return [table.keys[place] for place in found]
    raise no_such_column(tables[0].source, term, flag, tables[0].headings)


def _guess(table: Table, place: int) -> Role:
    heading, values = table.headings[place], table.columns[place]
    name, words = key(heading.name), clock.words(heading.name)
    if heading.holds is Holds.LABELS:
        return Role.LABEL
    if heading.holds is Holds.MOMENTS or _is_time(words):
        return Role.TIME
    if words and words[0] in _GROUPS | _RUNS and words[1:] in ([], ["id"], ["no"], ["number"]):
        if words[0] in _RUNS and _in_runs(values):
            return Role.RUN
        if words[0] in _GROUPS and not name[-1].isdigit():
            return Role.GROUP
    if heading.holds is Holds.TEXT:
        return Role.ID if _is_id(name, words) else Role.TEXT
    if np.isnan(values).all():
        if place in table.first_bad:
            return Role.FEATURE  # so that the cell is named in an error
        return Role.EMPTY
    if _is_id(name, words) and not (values % 1 > 0).any():
        return Role.ID
    return _by_values(heading, values[~np.isnan(values)], place, table.named)


def is_bookkeeping(name: str) -> bool:
    """Whether a column's name alone shows that it is no sensor."""
    words = clock.words(name)
    return _is_time(words) or _is_id(key(name), words) or key(name) in _RUNS | _GROUPS


def _is_time(words: list[str]) -> bool:
    return not _TIME.isdisjoint(words) and set(words) <= _TIME | _WITH_TIME


def _is_id(name: str, words: list[str]) -> bool:
    return name in _IDS or (len(words) > 1 and words[-1] == "id")


def _in_runs(values: Array) -> bool:
    """Whether values stay for a while and then move on, unlike a window that opens and shuts."""
    runs = 1 + np.count_nonzero(values[1:] != values[:-1])
    return bool(2 * runs <= len(values) and (runs <= 2 or len(set(values.tolist())) > 2))


def _by_values(heading: Heading, values: Array, place: int, named: bool) -> Role:
    words = set(clock.words(heading.name))
    timely = words & (_TIME | _MAYBE_TIME | {"elapsed"}) or (words and words <= _WITH_TIME)
    if timely and clock.ticks_steadily(values):
        return Role.TIME
    if timely and len(values) >= MIN_EVIDENCE and clock.mostly_rises(values):
        return Role.TIME
    unnamed_index = named and place == 0 and not heading.name
    if len(values) < (2 if words & _COUNTERS or unnamed_index else MIN_EVIDENCE):
        return Role.FEATURE
    if unnamed_index and not (values % 1).any() and len(np.unique(values)) == len(values):
        return Role.TIME if clock.ticks_steadily(values) and values[1] > values[0] + 1 else Role.ID
    if np.mean(values[1:] == values[:-1] + 1) >= 0.85 and not (values % 1).any():
        return Role.COUNTER
    if place == 0 and not heading.unit and len(values) >= 5 and clock.ticks_steadily(values):
        return Role.TIME if not heading.name or values[0] > 1e9 else Role.FEATURE
    return Role.FEATURE
