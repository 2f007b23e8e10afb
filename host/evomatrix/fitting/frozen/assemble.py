"""Write a draft as a routed model, with regions that give its rate of false alarms."""

from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting import prototypes
from evomatrix.fitting.budget import Costs
from evomatrix.fitting.frozen.designs import estimate, params_for
from evomatrix.fitting.frozen.draft import Draft
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.model.model import Model
from evomatrix.network.routed import HORIZON, TOP, Routed
from evomatrix.signals.columns import INPUT_LIMITS, FrontEnd
from evomatrix.signals.scaling import Scale

BULK = 0.98  # of the examples lie within the edge of their regions


class Regions:
    """How far the examples of each row lie from it, in levels: 8 for each doubling."""

    def __init__(self, draft: Draft, examples: Examples) -> None:
        self.draft = draft
        z, leaves, _ = draft.route(examples)
        rows = draft.winners(z, leaves)
        shared = np.bincount(rows)[rows] > 1
        if shared.any():
            levels = self._levels(prototypes.unseen_gaps(z, draft.rows.points, rows)[shared])
            self.spreads = prototypes.spreads_of(levels, rows[shared], len(draft.rows))
        else:  # nothing shows a spread, so guess
            guess = self._levels(np.full((1, z.shape[1]), TOP / 32))
            self.spreads = np.repeat(guess, len(draft.rows))
        self.own = self.excess(examples)
        #: Drafts of one design differ in their edges, and unseen examples pass each by about as
        #: much. So a trial's excess carries over to the final draft when taken from the edge.
        self.edge = float(np.quantile(self.own, BULK))

    def excess(self, examples: Examples) -> Array:
        """By how many levels each example is further from its row than the row's spread."""
        z, leaves, _ = self.draft.route(examples)
        rows = self.draft.winners(z, leaves)
        excess: Array = self._levels(z - self.draft.rows.points[rows]) - self.spreads[rows]
        return excess

    def reaches(self, slack: float, detour: float) -> Array:
        own = 2 ** ((self.spreads + slack) / 8) - self.draft.design.features
        reaches: Array = np.ceil(own.clip(0) + detour).clip(0, HORIZON - 1)
        return reaches

    @staticmethod
    def _levels(gaps: Array) -> Array:
        levels: Array = 8 * np.log2(np.maximum((gaps**2 + 1).sum(axis=1), 1))
        return levels


def assemble(draft: Draft, examples: Examples, reaches: Array | int) -> tuple[Model, Costs]:
    """The model, and an estimate of its costs on these examples."""
    design, inputs = draft.design, len(examples.front.columns)
    root, nodes, entries = _flatten(draft)
    params = params_for(
        design,
        inputs,
        nodes=len(nodes),
        entries=len(entries),
        rows=len(draft.rows),
        classes=len(examples.classes),
        doubtful=draft.doubtful,
        watched=len(draft.watched),
        trees=len(draft.forest.tops),
        forks=len(draft.forest.forks),
    )
    front = examples.front if design.features else _watching(examples.front, draft.watched)
    model = Model(Routed(), params, front, names=dict(enumerate(examples.classes, start=1)))
    m = model.view
    m.low[:], m.bits[:] = examples.low, examples.bits
    (m.table if m.dense else m.weights)[:, :inputs] = draft.features.weights
    m.offsets[:] = draft.features.offsets
    m.root[0] = root
    m.signal[:], m.threshold[:], m.below[:], m.above[:] = np.reshape(nodes, (-1, 4)).T
    m.cells[:], m.label[:], m.lists[:] = draft.rows.points, draft.rows.owners, entries
    draft.forest.install(m)
    if design.features:
        m.reach[:] = reaches

    _, leaves, depth = draft.route(examples[np.arange(0, len(examples), len(examples) // 2000 + 1)])
    read = float(np.mean([len(draft.lists[leaf]) for leaf in leaves.tolist()]))
    return model, estimate(front, params, read, depth, draft.forest.visits)


def _flatten(draft: Draft) -> tuple[int, list[tuple[int, int, int, int]], list[int]]:
    """The root, the nodes and the lists. Equal lists are kept once, and idle nodes not at all."""
    router = draft.router
    single = all(len(listed) == 1 for listed in draft.lists.values())
    nodes: list[tuple[int, int, int, int]] = []
    entries: list[int] = []
    starts: dict[frozenset[int], int] = {}

    def link(node: int) -> int:
        if router.below[node] < 0:
            listed = draft.lists[node]
            if not draft.design.features:
                return ~int(draft.rows.owners[listed[0]])
            if single:
                return ~listed[0]
            if starts.setdefault(frozenset(listed), len(entries)) == len(entries):
                entries.extend([len(listed), *listed])
            return ~starts[frozenset(listed)]
        below, above = link(router.below[node]), link(router.above[node])
        if below == above:
            return below
        nodes.append((router.signal[node], router.threshold[node], below, above))
        return len(nodes) - 1

    return link(0), nodes, entries


def _watching(front: FrontEnd, watched: tuple[int, ...]) -> FrontEnd:
    """A tree gives the same label with or without clamping, so other inputs need no range."""
    whole = Scale.filling(*INPUT_LIMITS[front.input_bits])
    columns = [c if i in watched else replace(c, scale=whole) for i, c in enumerate(front.columns)]
    return replace(front, columns=tuple(columns))
