"""Fit the projection from cells to features, and round it to what the chip computes."""

from dataclasses import dataclass

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.descent import Projection, Rows, descend
from evomatrix.fitting.frozen.designs import Design, Style
from evomatrix.fitting.prototypes import seed_rows, sums_by
from evomatrix.network.routed import MAX_GAIN, TOP

MAX_READ = 128  # of more inputs than these, only the most telling are weighed
FILL = 0.85  # of a feature's range that the widest takes up, leaving room to lie outside
WHOLE = 128  # the weight under which a feature is its input's top seven bits


@dataclass(frozen=True)
class Features:
    weights: Array  #: whole numbers, by feature and input
    offsets: Array
    dense: bool = False

    def of(self, cells: Array) -> Array:
        """`routed.project` of many vectors."""
        sums = cells.astype(np.float64) @ self.weights.T + self.offsets
        z: Array = np.floor(sums / (128 if self.dense else 256)).clip(0, TOP).astype(np.float32)
        return z

    @classmethod
    def copies(cls, chosen: Array, weights: Array | int, count: int, inputs: int) -> "Features":
        """Features that are the top bits of one input each. Any left over are always 0."""
        matrix = np.zeros((count, inputs), np.int64)
        matrix[np.arange(len(chosen)), chosen] = weights
        return cls(matrix, np.zeros(count, np.int64))


def by_telling(cells: Array, labels: Array) -> Array:
    """The inputs, from the one that differs most between classes to the one that differs least."""
    sizes = np.bincount(labels)
    means = sums_by(cells, labels, len(sizes))[labels] / sizes[labels, None]
    return np.argsort(-means.var(axis=0) / (cells.var(axis=0) + 1), kind="stable")


def fit_features(
    design: Design, cells: Array, labels: Array, rows: int, rng: np.random.Generator, effort: float
) -> tuple[Features, Rows]:
    """Fit a projection together with rows among its features."""
    read = by_telling(cells, labels)[:MAX_READ]
    spreads = cells[:, read].std(axis=0)
    spreads = np.hypot(spreads, 0.3 * spreads.mean() + 1e-3)
    x = (cells[:, read] - cells[:, read].mean(axis=0)) / spreads
    start = _first_projection(design, x[:3000])
    seeds = seed_rows(x @ start.weights, labels, rows, rng)
    fitted, weights = descend(x, labels, seeds, rng, effort=effort, projection=start)

    # The features that vary most come first, so that a row can be given up early.
    projected = x @ weights
    order = np.argsort(-projected.var(axis=0), kind="stable")[: design.features]
    gains = np.zeros((design.features, cells.shape[1]))
    gains[: len(order), read] = (weights[:, order] / spreads[:, None]).T
    if design.style is Style.PLAIN:
        features = _round_to_shifts(gains)
    else:
        features = _round_to_bytes(gains, cells, dense=design.style is Style.DENSE)

    # Rounding stretched and moved each feature, and the rows follow.
    z, before = features.of(cells), projected[:, order]
    stretch = z.std(axis=0)[: len(order)] / (before.std(axis=0) + 1e-9)
    points = np.tile(z.mean(axis=0), (len(fitted), 1))
    points[:, : len(order)] += (fitted.points[:, order] - before.mean(axis=0)) * stretch
    return features, Rows(points, fitted.owners)


def _first_projection(design: Design, x: Array) -> Projection:
    inputs = x.shape[1]
    if design.style is Style.PLAIN:
        terms = design.features if design.features < inputs else None
        return Projection.diagonal(inputs, terms, least=0.1)
    axes = np.linalg.eigh(x.T @ x)[1][:, ::-1][:, : design.features]
    terms = design.terms if design.style is Style.SPARSE else None
    return Projection(axes, np.ones(axes.shape, bool), terms)


def _round_to_shifts(gains: Array) -> Features:
    features, chosen = np.nonzero(gains)
    sizes = np.abs(gains[features, chosen])
    shifts = np.rint(np.log2(np.quantile(sizes, 0.7) / sizes)).clip(0, 3).astype(np.int64)
    weights = np.zeros(gains.shape, np.int64)
    weights[features, chosen] = WHOLE >> shifts
    return Features(weights, np.zeros(len(gains), np.int64))


def _round_to_bytes(gains: Array, cells: Array, dense: bool) -> Features:
    unit = 128 if dense else 256
    projected = cells @ gains.T
    low, high = projected.min(axis=0), projected.max(axis=0)
    if dense:
        largest = 127 / (np.abs(gains).max() + 1e-9)
    else:
        rounding = np.count_nonzero(gains, axis=1) / 2
        largest = ((MAX_GAIN - rounding) / (np.abs(gains).sum(axis=1) + 1e-9)).min()
    zoom = min(largest, FILL * TOP * unit / ((high - low).max() + 1e-9))
    weights = np.rint(gains * zoom).astype(np.int64)
    sums = cells @ weights.T
    middles = (sums.min(axis=0) + sums.max(axis=0)) / 2
    return Features(weights, np.rint(unit * (TOP + 1) / 2 - middles).astype(np.int64), dense)
