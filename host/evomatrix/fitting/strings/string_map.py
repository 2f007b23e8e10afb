"""Fit a map of strings in batches. Each node becomes the set median of the strings around it."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from evomatrix.arithmetic.kind import Task
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting import scales
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.settling import settle
from evomatrix.fitting.strings.coding import coding_for, overrun, string_model
from evomatrix.matrix import grid
from evomatrix.model.model import Model
from evomatrix.symbols.kind import LEVENSHTEIN
from evomatrix.symbols.table import distance_table

MAX_MEMBERS = 4000  # different strings; of more, a sample is fitted
MAX_SYMBOLS = 1_000_000  # in all of those, since the time grows as the square of this
USUAL_NODES = 100  # at most, unless the user states a grid
ROUNDS = 30
LAST_RADIUS = 0.5  # of the Gaussian neighbourhood, in steps of the grid
KNOWN_SHARE = 0.99  # of strings like those fitted


def fit(recipe: Recipe, data: Dataset) -> Model:
    options = recipe.kind.choose(recipe.options)
    coding, edits = coding_for(data, options["metric"]), options["metric"] == LEVENSHTEIN
    front = scales.for_strings(coding, recipe.kind.scaling)
    values, rng = data.values_for(front), recipe.generator()
    members, counts = _members(front.to_cells(values), rng)
    distances = distance_table(members, members, edits)

    def make(sized: Recipe) -> Model:
        for sides in _grids(Task(coding.length, 0, options, front.top), len(members)):
            model = string_model(recipe.kind, coding, {LEVENSHTEIN: edits, **grid.plan(sides)})
            if not (error := overrun(model, sized.budget)):
                break
        if error and sized.budget.gauge is None:
            raise error
        nodes = place_nodes(distances, counts, sides)
        model.view.sides[:], model.view.strings[:] = sides, members[nodes]
        model.view.reach[0] = _reach(distances, counts, nodes)
        return model

    return settle(recipe, make, values)


def _members(cells: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The different strings in sorted order, and how often each occurs."""
    whole = cells.view(f"S{cells.shape[1]}").ravel()
    _, firsts, counts = np.unique(whole, return_index=True, return_counts=True)
    most = min(MAX_MEMBERS, MAX_SYMBOLS * len(cells) // max(int(np.count_nonzero(cells)), 1))
    if len(firsts) > most:
        drawn = rng.choice(np.repeat(firsts, counts), most, replace=False)
        firsts, counts = np.unique(drawn, return_counts=True)
    return cells[firsts], counts


def _grids(task: Task, members: int) -> Iterator[grid.Sides]:
    """The stated grid, or else ever smaller ones."""
    if stated := task.options["grid"]:
        if math.prod(stated) > members:
            raise EvomatrixError(
                f"A grid of {math.prod(stated):,} nodes needs as many different strings, and "
                f"there are {members:,} to fit; give a smaller grid."
            )
        yield stated
        return
    for size in range(min(round(5 * members**0.5), (members + 1) // 2, USUAL_NODES), 0, -1):
        yield grid.sides_for(task, size) if size >= 4 else (size,)


def place_nodes(distances: Array, counts: Array, sides: grid.Sides) -> Array:
    """The member that each node of a grid holds, from the distances between all members."""
    places = grid.places(sides)
    apart = ((places[:, None] - places) ** 2).sum(axis=2)
    winners = _spread(distances, sides)
    for radius in np.geomspace(max(max(sides) / 3, 1), LAST_RADIUS, ROUNDS):
        near = np.exp(-apart / (2 * radius**2)).astype(np.float32)
        nodes = set_medians(distances, counts, winners, near)
        # Of equally near nodes, the one whose neighbours are nearest wins.
        to_nodes = distances[:, nodes]
        around = to_nodes @ (near / near.sum(axis=0))
        winners = (to_nodes + around / (around.max() + 1)).argmin(axis=1)
    return nodes


def set_medians(distances: Array, counts: Array, winners: Array, near: Array) -> Array:
    """For each node, the member with the least sum of distances to all, weighted by `near`.

    Two nodes with one string would leave one of them dead, so the sum over all nodes settles which
    takes its next best.
    """
    shape = len(near), len(winners)
    owns = csr_array((counts.astype(np.float32), (winners, np.arange(len(winners)))), shape)
    sums = near.astype(np.float64) @ (owns @ distances)
    means = sums / np.maximum(near @ owns.sum(axis=1), 1e-30)[:, None]
    return np.asarray(linear_sum_assignment(means)[1])


def _spread(distances: Array, sides: grid.Sides) -> Array:
    """A first node for each member, from its rank along the main axes of classical scaling."""
    landmarks = distances[:, :: len(distances) // 200 + 1].astype(np.float64) ** 2
    landmarks -= landmarks.mean(axis=0)
    landmarks -= landmarks.mean(axis=1, keepdims=True)
    axes = np.linalg.svd(landmarks, full_matrices=False)[0].T
    ranks = np.argsort(np.argsort(axes[: len(sides)], kind="stable"))
    longest_first = np.argsort(np.argsort(np.negative(sides), kind="stable"))
    along = ranks[longest_first] * np.array(sides)[:, None] // len(distances)
    return np.asarray(np.ravel_multi_index(tuple(along), sides))


def _reach(distances: Array, counts: Array, nodes: Array) -> int:
    """A string that occurs once is not judged by its own node, as a new one could not be."""
    to_nodes = distances[:, nodes]
    to_nodes[nodes, np.arange(len(nodes))] = np.where(counts[nodes] > 1, 0, np.inf)
    nearest = np.repeat(to_nodes.min(axis=1), counts)
    nearest[np.isinf(nearest)] = 0
    return int(np.quantile(nearest, KNOWN_SHARE, method="higher"))
