"""Place the rows of a labelled matrix, and calibrate their regions."""

import numpy as np

from evomatrix.arithmetic.twin import Array, View
from evomatrix.fitting.descent import Rows
from evomatrix.matrix import regions
from evomatrix.matrix.rows import MAX_COUNT

EXAMPLES_A_ROW = 5  # fewer would leave nothing to measure a row's spread on
SEEDING_EXAMPLES = 40  # k-means looks at no more than these for each row
FEW = 30  # a row of more examples than this hardly moves for any one of them
PRIOR = 2  # a row's spread counts the usual one as this many examples


def most_rows(labels: Array) -> Array:
    """How many rows each class has the examples for."""
    return np.maximum(np.unique(labels, return_counts=True)[1] // EXAMPLES_A_ROW, 1)


def seed_rows(x: Array, labels: Array, rows: int, rng: np.random.Generator) -> Rows:
    """Share at most `rows` among the classes, at least one each, and place them by k-means."""
    classes, sizes = np.unique(labels, return_counts=True)
    most = most_rows(labels)
    shares = np.ones(len(classes), np.int64)
    for _ in range(min(rows, most.sum()) - len(classes)):
        shares[np.argmax(np.where(shares < most, np.sqrt(sizes) / shares, 0))] += 1
    points = []
    for label, share in zip(classes, shares.tolist(), strict=True):
        members = rng.permutation(np.flatnonzero(labels == label))
        points.append(_centres(x[members[: SEEDING_EXAMPLES * (share + 10)]], share, rng))
    return Rows(np.concatenate(points), np.repeat(classes, list(map(len, points))))


def _centres(x: Array, count: int, rng: np.random.Generator) -> Array:
    """k-means from Arthur and Vassilvitskii's start. Repeated examples make fewer centres.

    scikit-learn has one, but importing it takes longer than most fits do.
    """
    x = x.astype(np.float64)
    chosen, gaps = [0], ((x - x[0]) ** 2).sum(axis=1)
    while len(chosen) < count and gaps.any():
        chosen.append(int(np.searchsorted(gaps.cumsum(), rng.random() * gaps.sum())))
        gaps = np.minimum(gaps, ((x - x[chosen[-1]]) ** 2).sum(axis=1))
    centres = x[chosen]
    for _ in range(6):
        _, groups = np.unique(Rows(centres, centres[:, 0]).nearest(x), return_inverse=True)
        centres = sums_by(x, groups, groups.max() + 1) / np.bincount(groups)[:, None]
    return centres


def sums_by(x: Array, groups: Array, count: int) -> Array:
    places = np.add.outer(groups.astype(np.intp) * x.shape[1], np.arange(x.shape[1]))
    return np.bincount(places.ravel(), x.ravel(), count * x.shape[1]).reshape(count, -1)


def spreads_of(levels: Array, rows: Array, count: int) -> Array:
    """Each row's mean level, drawn toward the mean of all where it has few examples."""
    totals = np.bincount(rows, levels, count) + PRIOR * levels.mean()
    spreads: Array = totals / (np.bincount(rows, minlength=count) + PRIOR)
    return spreads


def _excess(levels: Array, rows: Array) -> Array:
    """How far each level is above the spread that its row would have had without it."""
    others = np.bincount(rows, levels)[rows] - levels + PRIOR * levels.mean()
    excess: Array = levels - others / (np.bincount(rows)[rows] - 1 + PRIOR)
    return excess


def false_alarms_of(m: View) -> float:
    """The share of vectors that a model's slack settles at calling unknown."""
    return float(m.leak / (m.leak + regions.SLACK_RISE * 256))


def slack_for(excess: Array, false_alarms: float, inputs: int) -> float:
    """How far past their spreads regions must reach to leave out a share of unseen examples."""
    slack = float(np.quantile(excess, 1 - false_alarms, method="weibull"))
    if len(excess) * false_alarms < 2:  # too few examples to have shown the tail
        slack = max(slack, regions.first_slack(inputs))
    return max(slack, 0)


def unseen_gaps(x: Array, points: Array, rows: Array) -> Array:
    """Each example's gaps from its row, widened to what they would be had it not drawn the row."""
    sizes = np.bincount(rows)[rows, None]
    gaps: Array = np.abs(x - points[rows]) * (sizes / np.maximum(sizes - 1, 1))
    return gaps


def _or_next_row(gaps: Array, x: Array, points: Array, doubtful: Array) -> Array:
    """An example that had not drawn its own row might have found the next one nearer."""
    if len(points) > 1 and doubtful.any():
        from scipy.spatial import KDTree  # slow to import

        others = np.abs(x[doubtful] - points[KDTree(points).query(x[doubtful], [2])[1][:, 0]])
        nearer = (others**2).sum(axis=1) < (gaps[doubtful] ** 2).sum(axis=1)
        gaps[np.flatnonzero(doubtful)[nearer]] = others[nearer]
    return gaps


def install(m: View, cells: Array, fitted: Rows) -> None:
    """Write rows into a model's memory, with regions that give its rate of false alarms."""
    count = len(fitted)
    points = np.rint(fitted.points).clip(0, 255).astype(np.float64)
    m.cells[:count], m.label[:count] = points, fitted.owners
    rows = Rows(points, fitted.owners).nearest(cells.astype(np.float64))
    sizes = np.bincount(rows, minlength=count)
    m.count[:count] = np.clip(sizes, 1, MAX_COUNT)
    gaps = _or_next_row(unseen_gaps(cells, points, rows), cells, points, sizes[rows] < FEW)
    shared = sizes[rows] > 1  # an example that has a row to itself says nothing of its spread
    if not shared.any():
        m.spread[:count] = m.usual[0]
        if m.ellipsoid:
            m.widths[:count] = 255 // 8
        return
    gaps, rows = gaps[shared], rows[shared]
    if m.ellipsoid:
        levels = _fit_widths(m, gaps, rows, count)
    else:
        levels = levels_of((gaps**2).sum(axis=1) + m.inputs + regions.LEAN)
    m.usual[0], m.spread[:count] = round(levels.mean()), np.rint(spreads_of(levels, rows, count))
    slack = slack_for(_excess(levels, rows), false_alarms_of(m), m.inputs)
    m.slack[0] = min(round(slack) * 256 + 128, regions.MAX_SLACK)


def levels_of(values: Array) -> Array:
    """`fixed.to_level` of many values."""
    halvings = np.maximum(np.frexp(values)[1] - 4, 0)
    levels: Array = 8 * halvings + np.floor(values / 2.0**halvings)
    return levels


def _fit_widths(m: View, gaps: Array, rows: Array, count: int) -> Array:
    """Set the widths, and return the level of each example under widths fitted without it."""
    sums = sums_by(gaps, rows, count) + PRIOR * gaps.mean(axis=0)
    sizes = np.bincount(rows, minlength=count)[:, None] + PRIOR
    m.widths[:count] = np.minimum(np.rint(2 * sums / sizes), 255)
    widths = np.minimum(np.rint(2 * (sums[rows] - gaps) / (sizes[rows] - 1)), 255)
    mean = widths.sum(axis=1, keepdims=True) // m.inputs + 1
    stretched = np.minimum(gaps * mean // (widths + mean // 4 + 1), 511)
    return levels_of((stretched**2).sum(axis=1) + m.inputs + regions.LEAN)
