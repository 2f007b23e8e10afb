"""Move labelled rows, and the projection ahead of them, by gradient descent.

Each row draws an example in proportion to a falling power of its distance, and the loss is the
logarithm of the share that the example's own class draws. The power grows until only the nearest
row counts, as on the chip.
"""

from dataclasses import dataclass

import numpy as np

from evomatrix.arithmetic.twin import Array

BATCH = 192
POWERS = (5.0, 16.0)  # at the first step and at the last
HOPELESS = 0.05  # an example whose own class draws less than this stops pulling: it may be wrong
ANCHOR = 0.04  # how strongly rows are held inside their data, which keeps regions tight
BREADTH = 0.04  # how strongly features are kept from collapsing onto a few
JITTER = 0.5  # the noise added to examples, relative to their distance from the first rows
ROW_RATE = 0.06  # in noises, a step
WEIGHT_RATE = 0.012
LEAST_WEIGHT = 0.25  # of an input, so that a change in any can still make a vector unknown
RARE = 0.1  # every class gets at least this much of an equal share of the steps
_NOISES = 4096  # vectors of noise are drawn once, and reused


@dataclass(frozen=True)
class Rows:
    points: Array
    owners: Array  #: each row's label

    def __len__(self) -> int:
        return len(self.owners)

    def distances(self, x: Array) -> Array:
        """Squared, with a row for each vector."""
        w = self.points
        found: Array = (x * x).sum(axis=1)[:, None] + (w * w).sum(axis=1) - x @ (2 * w.T)
        return found

    def nearest(self, x: Array) -> Array:
        """The number of the row that is closest to each vector."""
        parts = np.array_split(x, len(x) * len(self) // 4_000_000 + 1)
        return np.concatenate([self.distances(part).argmin(axis=1) for part in parts])


@dataclass(frozen=True)
class Projection:
    """Weights to fit, by input and feature. The inputs must spread by about 1."""

    weights: Array
    free: Array  #: which of them may be other than zero
    terms: int | None = None  #: how many are left at the end
    least: float = 0.0  #: the smallest that a free weight may be, as a share of the largest

    @classmethod
    def diagonal(
        cls, inputs: int, terms: int | None = None, least: float = LEAST_WEIGHT
    ) -> "Projection":
        """One weight for each input."""
        return cls(np.eye(inputs), np.eye(inputs, dtype=bool), terms, least)


class _Adam:
    """Kingma and Ba's optimiser, for one array that it changes in place."""

    def __init__(self, values: Array, rate: float) -> None:
        self.values, self.rate, self.steps = values, rate, 0
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Array, pace: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient - self.square)
        size = np.sqrt(self.square / (1 - 0.99**self.steps)) + 1e-8
        self.values -= self.rate * pace * self.mean / size


@np.errstate(under="ignore")  # whatever another library has asked for
def descend(
    x: Array,
    labels: Array,
    rows: Rows,
    rng: np.random.Generator,
    *,
    effort: float = 1.0,
    jitter: float = JITTER,
    projection: Projection | None = None,
    routes: tuple[Array, Array] | None = None,
) -> tuple[Rows, Array]:
    """Return better rows, and the projection's weights if there is one.

    `routes` gives each example's leaf, and for each leaf which rows it may be compared with. Such
    examples get no noise, which would move them to other leaves.
    """
    x = x.astype(np.float32)
    rows = Rows(rows.points.astype(np.float32), rows.owners)
    w = rows.points
    weights = projection.weights.astype(np.float32) if projection else np.zeros(0, np.float32)
    if len(set(rows.owners.tolist())) < 2:
        return rows, weights
    free = projection.free.copy() if projection else np.zeros(0, bool)
    some = x[rng.integers(len(x), size=500)]
    reach = rows.distances(some @ weights if projection else some).min(axis=1).mean()
    noise = float(np.sqrt(max(reach, 0) / w.shape[1]) + 1e-3 * w.std() + 1e-6)
    noises = rng.standard_normal((_NOISES + BATCH, x.shape[1]), np.float32)
    noises *= 0 if routes else jitter * noise
    own = (np.arange(max(labels.max(), rows.owners.max()) + 1)[:, None] == rows.owners).astype("f")
    work = len(rows) * (w.shape[1] + 100) + 2 * weights.size
    steps = round(effort * max(min(40e6 / work, 100 + len(x) / 2, 900), 100))
    by_row, by_weight = _Adam(w, ROW_RATE * noise), _Adam(weights, WEIGHT_RATE)

    for step, batch in enumerate(draw(labels, steps * BATCH, rng).reshape(steps, BATCH)):
        done = step / steps
        inputs = x[batch] + noises[rng.integers(_NOISES) :][:BATCH]
        z = inputs @ weights if projection else inputs
        distances = np.maximum(rows.distances(z), 0) + 0.01 * noise**2
        if routes:
            distances[~routes[1][routes[0][batch]]] = 1e12
        forces = _forces(distances, own[labels[batch]], POWERS[0] + done * (POWERS[1] - POWERS[0]))
        pace = min(1, 2 * (1 - done))
        if projection:
            gradient = inputs.T @ (forces.sum(axis=1)[:, None] * z - forces @ w)
            gradient -= BREADTH * BATCH * _widening(weights)
            by_weight.step(gradient * free, pace)
            _constrain(weights, free, projection, done)
        by_row.step(forces.sum(axis=0)[:, None] * w - forces.T @ z, pace)
    return rows, weights


def draw(labels: Array, count: int, rng: np.random.Generator) -> Array:
    """Examples at random, those of a rare class more often."""
    sizes = np.bincount(labels)
    odds = np.maximum(RARE * len(labels) / np.count_nonzero(sizes) / sizes[labels], 1)
    return rng.choice(len(labels), count, p=odds / odds.sum())


def _forces(distances: Array, own: Array, power: float) -> Array:
    """The slope of the loss by each distance."""
    logs = np.log(distances)
    draws = np.exp(np.maximum(power * (logs.min(axis=1, keepdims=True) - logs), -30))
    mine = draws * own
    total, my_total = draws.sum(axis=1, keepdims=True), mine.sum(axis=1, keepdims=True)
    urge = power * my_total / (my_total + HOPELESS * total)
    anchor = ANCHOR * my_total / total
    forces: Array = (mine * ((urge + anchor) / my_total) - draws * (urge / total)) / distances
    return forces


def _widening(weights: Array) -> Array:
    """The slope of the mean logarithm of the projection's stretches, which the anchor shrinks."""
    gram = weights.T @ weights
    gram += 1e-3 * gram.trace() / len(gram) * np.eye(len(gram), dtype=np.float32)
    slope: Array = weights @ np.linalg.inv(gram) / len(gram)
    return slope


def _constrain(weights: Array, free: Array, projection: Projection, done: float) -> None:
    """Keep weights above their floor, and drop the smallest during the middle of the descent."""
    if projection.least:
        np.maximum(weights, projection.least * weights.max(), out=weights)
    if projection.terms is not None:
        left = float(np.clip((0.6 - done) / 0.5, 0, 1))
        wanted = projection.terms + round(left**3 * (projection.free.sum() - projection.terms))
        if left:
            weights -= np.clip(weights, -0.1 * WEIGHT_RATE, 0.1 * WEIGHT_RATE)
        if (surplus := int(free.sum()) - wanted) > 0:
            sizes = np.where(free, np.abs(weights), np.inf)
            free.flat[np.argpartition(sizes, surplus - 1, axis=None)[:surplus]] = False
    weights *= free
