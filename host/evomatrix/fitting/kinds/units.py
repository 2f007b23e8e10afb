"""What the PC can do for competing units that their own rule cannot."""

import numpy as np

from evomatrix.arithmetic.fixed import MAX_LEVEL
from evomatrix.arithmetic.twin import Array, View
from evomatrix.data.dataset import Dataset
from evomatrix.fitting import create
from evomatrix.fitting.kinds.own_rule import rehearse
from evomatrix.fitting.prototypes import false_alarms_of, levels_of, slack_for
from evomatrix.fitting.recipe import Recipe
from evomatrix.matrix.rows import MAX_COUNT
from evomatrix.matrix.schedule import spread_now
from evomatrix.model.model import Model

EXAMPLES_A_UNIT = 200  # k-means looks at no more than these
STARTS = 3
MAX_DISTANCES = 2_000_000  # between examples and units, to calibrate the reach on


def as_if_fine(recipe: Recipe, data: Dataset) -> Model:
    """A map's own rule, without the trembling of cells that have no remainders."""

    def fill(model: Model) -> None:
        fine = Model(model.kind, {**model.params, "fine": 1}, model.front, names=model.names)
        _copy_fields(model, fine, model)
        rehearse(fine, data, recipe)
        _copy_fields(fine, model, model)
        model.names = fine.names
        cells = model.front.to_cells(data.values)
        _widen_reach(model.view, model.view.hits, cells, recipe.generator())

    return create.filled(recipe, data, fill)


def by_kmeans(recipe: Recipe, data: Dataset) -> Model:
    def fill(model: Model) -> None:
        cells, rng = model.front.to_cells(data.values), recipe.generator()
        _place_by_kmeans(model.view, cells, rng)
        _widen_reach(model.view, model.view.count, cells, rng)

    return create.filled(recipe, data, fill)


def _copy_fields(source: Model, target: Model, shaped_as: Model) -> None:
    for member in shaped_as.layout.memory.members:
        if member.size:
            getattr(target.view, member.field.name)[:] = getattr(source.view, member.field.name)


def _place_by_kmeans(m: View, cells: Array, rng: np.random.Generator) -> None:
    """Put the units at k-means' centres."""
    from sklearn.cluster import KMeans  # slow to import

    x = cells[rng.permutation(len(cells))[: EXAMPLES_A_UNIT * (m.rows + 20)]].astype(np.float64)
    used = min(m.rows, len(np.unique(x, axis=0)))
    means = KMeans(used, n_init=STARTS, random_state=rng.integers(2**31)).fit(x)
    sizes = np.bincount(means.labels_, minlength=used)
    m.cells[:used], m.count[:used] = np.rint(means.cluster_centers_), sizes.clip(1, MAX_COUNT)


def _widen_reach(m: View, wins: Array, cells: Array, rng: np.random.Generator) -> None:
    """Make the reach wide enough for vectors that, unlike these, have not drawn their units."""
    from sklearn.metrics.pairwise import euclidean_distances  # slow to import

    if not (used := np.flatnonzero(wins)).size:
        return
    x = rng.permutation(cells)[: MAX_DISTANCES // len(used)]
    distances = euclidean_distances(x, m.cells[used], squared=True)
    winners = used[distances.argmin(axis=1)]
    drawn_by = _examples_behind(m, np.bincount(winners, minlength=m.rows) * len(cells) / len(x))
    widening = drawn_by[winners] / np.maximum(drawn_by[winners] - 1, 1e-3)
    nearest = np.sort(distances)[:, :2]
    unseen = np.minimum((nearest[:, 0] + 1) * widening**2, nearest[:, -1])
    levels = levels_of(unseen + m.inputs)
    reach = levels.mean() + slack_for(levels - levels.mean(), false_alarms_of(m), m.inputs)
    m.reach[0] = max(256 * min(round(reach), MAX_LEVEL) + 128, int(m.reach[0]))


def _examples_behind(m: View, won: Array) -> Array:
    """How many examples each unit is the mean of, with those of its neighbours on a grid."""
    if not hasattr(m, "sides"):
        return won
    counts = won.reshape(m.sides)
    for axis, side in enumerate(counts.shape):
        gaps = np.subtract.outer(np.arange(side), np.arange(side))
        shares = np.exp(-(gaps**2) * 128 / spread_now(m))
        counts = np.moveaxis(np.tensordot(shares, counts, (1, axis)), 0, axis)
    return counts.ravel()
