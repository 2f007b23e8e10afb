"""Fit one design to examples."""

from dataclasses import dataclass, replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.budget import Costs
from evomatrix.fitting.descent import Rows, descend
from evomatrix.fitting.frozen import teachers
from evomatrix.fitting.frozen.boosting import NO_FOREST, Forest, boost
from evomatrix.fitting.frozen.designs import Design, Shape, Style, shape_within
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.fitting.frozen.features import WHOLE, Features, by_telling, fit_features
from evomatrix.fitting.frozen.router import Router, choose_lists, members
from evomatrix.fitting.prototypes import most_rows
from evomatrix.network.routed import MAX_ENTRIES, MAX_NODES, TOP

FEW = 4  # with fewer rows to read than these, the router parts classes and not rows
OVERGROWN = 4  # a tree grows this many times too large, and is pruned
OWN_ROW = 10  # a tree's leaf with fewer examples borrows a row
CONTESTED = 0.66  # a leaf is uncertain if a second class has this many for each of the first


@dataclass(frozen=True)
class Draft:
    """A fitted design that has no regions yet."""

    design: Design
    features: Features
    router: Router  #: its signals are the inputs followed by the features
    rows: Rows
    lists: dict[int, list[int]]  #: the rows that each leaf names
    doubtful: int = 0  #: the first so many rows stand for contested leaves
    watched: tuple[int, ...] = ()  #: the inputs whose range is checked, if there are no features
    forest: Forest = NO_FOREST

    def route(self, examples: Examples) -> tuple[Array, Array, float]:
        """Each example's features and leaf, and the mean depth."""
        z = self.features.of(examples.cells)
        return z, *self.router.follow(np.hstack([examples.inputs, z.astype(np.int64)]))

    def winners(self, z: Array, leaves: Array) -> Array:
        """The nearest row to each vector among those of its leaf."""
        found = np.empty(len(z), np.int64)
        for leaf, own in members(leaves).items():
            listed = np.array(self.lists[leaf])
            found[own] = listed[Rows(self.rows.points[listed], listed).nearest(z[own])]
        return found


def fit_draft(
    design: Design, examples: Examples, room: Costs, rng: np.random.Generator, effort: float
) -> Draft:
    classes = len(examples.classes)
    shape = shape_within(design, examples.front, room, int(most_rows(examples.labels).sum()))
    if design.is_tree:
        draft = _tree(design, examples, shape, rng)
        if design.style is Style.FOREST:
            return replace(draft, doubtful=0, forest=boost(examples, *shape.forest, rng))
        return draft
    draft = _rows(design, examples, shape._replace(rows=max(shape.rows, classes)), rng, effort)
    used = sorted({row for listed in draft.lists.values() for row in listed})
    return replace(
        draft,
        rows=Rows(np.rint(draft.rows.points[used]).clip(0, TOP), draft.rows.owners[used]),
        lists={leaf: np.searchsorted(used, rows).tolist() for leaf, rows in draft.lists.items()},
    )


def _rows(
    design: Design, examples: Examples, shape: Shape, rng: np.random.Generator, effort: float
) -> Draft:
    cells, labels = examples.cells, examples.labels
    features, rows = fit_features(design, cells, labels, shape.rows, rng, effort)
    z = features.of(cells)
    rows = descend(z, labels, rows, rng, effort=effort / 3)[0]
    if len(rows) <= shape.rows_read:
        router = Router.grow(z, labels, 1, rng)
        return Draft(design, features, router, rows, {0: [*range(len(rows))]})

    z, labels = teachers.by_rows(z, labels, rows, rng)
    targets = labels if shape.rows_read < FEW else rows.nearest(z)
    router = Router.grow(z, targets, max(shape.leaves, 2), rng)
    leaves = router.follow(z)[0]
    entries = min(int(shape.leaves * (1 + 1.2 * shape.rows_read)), MAX_ENTRIES)
    for _ in range(2):
        lists = choose_lists(z, labels, leaves, rows, shape.rows_read, entries)
        named = np.zeros((len(router), len(rows)), bool)
        for leaf, listed in lists.items():
            named[leaf, listed] = True
        rows = descend(z, labels, rows, rng, effort=effort / 2, routes=(leaves, named))[0]
    router = replace(router, signal=router.signal + cells.shape[1])
    return Draft(design, features, router, rows, lists)


def _tree(design: Design, examples: Examples, shape: Shape, rng: np.random.Generator) -> Draft:
    inputs, labels, classes = examples.inputs, examples.labels, len(examples.classes)
    if design.style is Style.TAUGHT_TREE:
        inputs, labels = teachers.by_forest(inputs, labels, rng)
    most = min(OVERGROWN * max(shape.leaves, classes), MAX_NODES)
    router = Router.grow(inputs, labels, most if shape.leaves else 1, rng)
    router = router.pruned(inputs, labels, shape.leaves, shape.depth)
    cells = replace(examples, inputs=inputs).cells
    telling = by_telling(cells, labels)
    features = Features.copies(telling[: design.features], WHOLE, design.features, inputs.shape[1])
    z, groups = features.of(cells), members(router.follow(inputs)[0])
    rows, lists, doubtful = _rows_of_leaves(z, labels, groups, len(examples))
    read_first = dict.fromkeys([*router.signal[router.below >= 0].tolist(), *telling.tolist()])
    return Draft(design, features, router, rows, lists, doubtful, (*read_first,)[: shape.watched])


def _rows_of_leaves(
    z: Array, labels: Array, groups: dict[int, Array], real: int
) -> tuple[Rows, dict[int, list[int]], int]:
    """A row at each leaf's centre, which small leaves share. Also counts the contested rows.

    The first `real` vectors are examples, which show overlap better than made-up ones do.
    """
    leaves, least = [], OWN_ROW * len(z) / real
    for leaf, own in groups.items():
        first = int(np.bincount(labels[own]).argmax())
        judges = own[own < real] if (own < real).sum() >= OWN_ROW else own
        votes = np.bincount(labels[judges], minlength=first + 2)
        clear = not z.shape[1] or np.delete(votes, first).max() < CONTESTED * votes[first]
        leaves.append((bool(clear), -len(own), first, leaf))
    points: list[Array] = []
    verdicts: list[tuple[int, bool]] = []
    lists = {}
    for clear, _, label, leaf in sorted(leaves):
        centre = np.rint(z[groups[leaf]].mean(axis=0))
        kin = [row for row, verdict in enumerate(verdicts) if verdict == (label, clear)]
        if kin and len(groups[leaf]) < least:
            lists[leaf] = [min(kin, key=lambda row: ((points[row] - centre) ** 2).sum())]
        else:
            lists[leaf] = [len(points)]
            points.append(centre)
            verdicts.append((label, clear))
    owners, sure = np.array(verdicts).T
    return Rows(np.array(points), owners), lists, int((sure == 0).sum())
