"""Rows from several models: which to fuse so that they fit one, and what fusing them gives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evomatrix.arithmetic.fixed import MAX_LEVEL, from_level, to_level
from evomatrix.arithmetic.twin import Array, View
from evomatrix.matrix import accumulator, expert
from evomatrix.matrix.rows import MAX_COUNT

#: Some rows: each per-row field of a kind by its name, but for the label.
Table = dict[str, Array]


class Pooling(NamedTuple):
    """What merging needs to know about a kind."""

    points: Callable[[Table], Array]  #: where rows lie, for measuring between them
    reach: Callable[[View, Table], Array]  #: the squared distance out to which each row knows
    room: Callable[[View, int], int]  #: the rows that so many classes may have
    fuse: Callable[[View, int, Table], None]  #: writes one row that stands for several


def group(points: Array, weights: Array, owners: Array, room: int) -> list[list[int]]:
    """Ward's clustering within each class, down to `room` groups. Near twins are joined first."""
    points, weights = points.astype(np.float64), weights.astype(np.float64)
    groups = {row: [row] for row in range(len(points))}
    owners = owners.copy()
    partner, cost = np.zeros(len(points), np.int64), np.full(len(points), np.inf)

    def find_partner(row: int) -> None:
        others = np.flatnonzero(owners == owners[row])
        costs = ((points[others] - points[row]) ** 2).sum(axis=1)
        costs /= 1 / weights[others] + 1 / weights[row]
        costs[others == row] = np.inf
        partner[row], cost[row] = others[costs.argmin()], costs.min()

    for row in range(len(points) if len(points) > room else 0):
        find_partner(row)
    while len(groups) > room:
        cheapest = int(cost.argmin())
        keep, drop = sorted((cheapest, int(partner[cheapest])))
        points[keep] = np.average(points[[keep, drop]], 0, weights[[keep, drop]])
        weights[keep] += weights[drop]
        groups[keep] += groups.pop(drop)
        owners[drop], cost[drop] = -1, np.inf
        bereft = (owners == owners[keep]) & ((partner == keep) | (partner == drop))
        for row in {keep, *np.flatnonzero(bereft).tolist()}:
            find_partner(row)
    return list(groups.values())


def _cells(rows: Table) -> Array:
    return rows["cells"].astype(np.float64)


def _region_reach(m: View, rows: Table) -> Array:
    levels = rows["spread"].astype(np.int64) + int(m.slack[0]) // 256 + 1
    return np.array([from_level(level) for level in levels.tolist()], np.float64)


def _spare_rows(m: View, classes: int) -> int:
    return int(classes + m.rows - m.classes)


def _fuse_regions(m: View, row: int, rows: Table, weights: Array) -> None:
    """A region that covers the examples of them all, about the row's new cells."""
    gaps = rows["cells"].astype(np.float64) - m.cells[row]
    spreads = np.array([from_level(level) for level in rows["spread"].tolist()], np.float64)
    spread = np.average(spreads + (gaps**2).sum(axis=1), weights=weights)
    m.spread[row] = min(to_level(round(spread)), MAX_LEVEL)
    m.count[row] = min(int(rows["count"].sum()), MAX_COUNT)
    if m.ellipsoid:
        widths = np.average(np.hypot(rows["widths"], 2 * gaps), 0, weights)
        m.widths[row] = np.minimum(np.rint(widths), 255)


def _fuse_means(m: View, row: int, rows: Table) -> None:
    m.cells[row] = np.rint(np.average(rows["cells"], 0, rows["count"].astype(np.float64)))
    _fuse_regions(m, row, rows, rows["count"].astype(np.float64))


def _added(sums: Array, counts: Array, most: int) -> tuple[Array, int]:
    """Totals, scaled down to `most` vectors if they hold more."""
    total, count = sums.sum(axis=0, dtype=np.int64), int(counts.sum(dtype=np.int64))
    return (total, count) if count <= most else (total * most // count, most)


def _fuse_sums(m: View, row: int, rows: Table) -> None:
    sums, seen = _added(rows["sums"], rows["seen"], accumulator.MAX_SEEN)
    m.sums[row], m.seen[row], m.cells[row] = sums, seen, (sums * m.zoom + seen // 2) // seen
    _fuse_regions(m, row, rows, rows["seen"].astype(np.float64))


def _directions(rows: Table) -> Array:
    sums = rows["sums"].astype(np.float64)
    directions: Array = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)
    return directions


def _rule_reach(m: View, rows: Table) -> Array:
    return np.full(len(rows["sums"]), 2 * (1 - m.cutoff / expert.WHOLE))


def _fuse_rules(m: View, row: int, rows: Table) -> None:
    sums, m.count[row] = _added(rows["sums"], rows["count"], expert.MAX_CASES)
    m.sums[row], m.length[row] = sums, expert.length_of(int((sums**2).sum()))


_MEANS = Pooling(_cells, _region_reach, lambda m, _: int(m.rows), _fuse_means)
POOLINGS = {
    "evolutive": _MEANS,
    "lvq": _MEANS,
    "accumulator": Pooling(_cells, _region_reach, _spare_rows, _fuse_sums),
    "expert": Pooling(_directions, _rule_reach, _spare_rows, _fuse_rules),
}
