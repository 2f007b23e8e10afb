"""The designs worth trying within a budget, and how large each can be."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from evomatrix.fitting.budget import Costs
from evomatrix.network import forest
from evomatrix.network.routed import GROUP, MAX_DEPTH, MAX_ENTRIES, MAX_NODES, cost_of
from evomatrix.signals.columns import FrontEnd

MAX_ROWS = 1000  # more would make the search slow
LISTINGS = 2.5  # how many leaves name each row, on average
OWN_ROWS = 0.4  # the share of a tree's leaves that have a row of their own
USUAL_DEPTH = 6
FOREST_SHAPES = (11, 21)  # numbers of trees
LEAST_FORKS = 8  # of each tree in a forest
WATCHING = 0.15  # of the flash, for the range checks of a tree without rows
ROW_FEATURES = (4, 8, 12, 16, 24, 32)


class Style(Enum):
    TREE = "tree"  #: the router alone finds the class, and one row checks it
    TAUGHT_TREE = "tree taught by a forest"
    FOREST = "forest"  #: trees vote on the class, and a small router's row checks it
    PLAIN = "plain"  #: each feature is the top bits of one input
    SPARSE = "sparse"  #: each is a few weighted inputs
    DENSE = "dense"  #: each weighs every input


@dataclass(frozen=True)
class Design:
    style: Style
    features: int
    terms: int = 0  #: for a sparse projection
    leaves: int = MAX_NODES + 1  #: the most that a tree may have
    trees: int = 0  #: of a forest
    watches: bool = False  #: whether a tree without features checks its inputs' ranges

    @property
    def is_tree(self) -> bool:
        return self.style in (Style.TREE, Style.TAUGHT_TREE, Style.FOREST)


class Shape(NamedTuple):
    rows: int
    leaves: int
    rows_read: float  #: the mean for one prediction
    depth: float = MAX_DEPTH  #: the most that a tree's mean may be
    watched: int = 0
    forest: tuple[int, int] = (0, 0)  #: its trees, and the leaves of each


def estimate(
    front: FrontEnd, params: dict[str, int], rows_read: float, depth: float, visits: float = 0
) -> Costs:
    """A model's costs on an ATmega328P, with those of checking its inputs' ranges."""
    flash, cycles = cost_of(params, rows_read, depth, visits)
    scales = [column.scale for column in front.columns]
    checked = [scale for scale in scales if (scale.span + 1) >> front.input_bits == 0]
    if not checked or not params["features"]:
        return Costs(flash, cycles)
    by_top_byte = sum(scale.span >= 255 and scale.low % 256 == 0 for scale in checked)
    read = 2 * len(checked) - by_top_byte if front.input_bits == 16 else 4 * len(checked)
    per_byte = 3 + any(scale.low for scale in checked)
    if len(set(scales)) == 1:
        return Costs(flash + 200, cycles + per_byte * read + 10)
    table = len(scales) * front.input_bits // 4
    return Costs(flash + 160 + table + (2 * per_byte - 2) * read, cycles + per_byte * read + 10)


def params_for(design: Design, inputs: int, **counts: int) -> dict[str, int]:
    """A design's parameters, with no nodes, entries or rows apart from those in `counts`."""
    return {
        "inputs": inputs,
        "width": inputs + -inputs % GROUP,
        "features": design.features,
        "dense": design.style is Style.DENSE,
        "terms": design.terms,
        "raw_router": design.is_tree,
        "trees": design.trees,
        "sides": 2,
        **dict.fromkeys(("nodes", "entries", "rows", "classes", "watched", "forks"), 0),
        **counts,
    }


def _bare(
    design: Design,
    front: FrontEnd,
    rows_read: float = 1,
    depth: float = USUAL_DEPTH,
    visits: float = 0,
    **counts: int,
) -> Costs:
    params = params_for(design, len(front.columns), **counts)
    return estimate(front, params, rows_read, depth, visits)


def _each(design: Design, front: FrontEnd, what: str) -> Costs:
    """What one more of something adds."""
    more, bare = _bare(design, front, **{what: 1}), _bare(design, front, **{what: 0})
    return Costs(more.flash - bare.flash, more.cycles - bare.cycles)


def _tree_within(design: Design, front: FrontEnd, room: Costs) -> Shape:
    a_node, a_row = (_each(design, front, what).flash for what in ("nodes", "rows"))
    a_leaf = a_node + (1 if design.trees else OWN_ROWS) * a_row
    watched = 0
    if design.watches:
        spare, a_check = room.cycles - _bare(design, front).cycles, _each(design, front, "watched")
        affords = min(WATCHING * room.flash / a_check.flash, 0.8 * spare / a_check.cycles)
        watched = min(max(int(affords), 1), len(front.columns))
    bare = _bare(design, front, depth=0, watched=watched)
    free = max(room.flash - bare.flash, 0)
    if design.trees:
        forks = (free - design.leaves * a_leaf) / _each(design, front, "forks").flash / design.trees
        leaves = int(min(max(forks, 1) + 1, forest.LEAF))
        return Shape(design.leaves, design.leaves, 1, forest=(design.trees, leaves))
    leaves = max(int(min(free / a_leaf, design.leaves)), 1)
    depth = (room.cycles - bare.cycles) / _each(design, front, "depth").cycles
    return Shape(leaves, leaves, 1, depth, watched)


def shape_within(design: Design, front: FrontEnd, room: Costs, most_rows: int) -> Shape:
    """Share what the projection leaves of a budget between the rows and the router."""
    if design.is_tree:
        return _tree_within(design, front, room)
    bare = _bare(design, front)
    free = max(room.flash - bare.flash, 0)
    a_row, a_node = (_each(design, front, what).flash for what in ("rows", "nodes"))
    read = 1 + max(room.cycles - bare.cycles, 0) / (_bare(design, front, 2).cycles - bare.cycles)
    most_rows = min(most_rows, MAX_ROWS)
    if (rows := _within_an_index(free, a_row, 1, most_rows)) <= read:
        return Shape(rows, 1, read)
    rows = _within_an_index(
        free, a_row + LISTINGS * a_node / read, LISTINGS * (1 + 1 / read), most_rows
    )
    leaves = int((free - rows * a_row) / (a_node + (1 + read) * (1 + (rows > 255))))
    return Shape(rows, max(min(leaves, MAX_NODES, int(MAX_ENTRIES / 4 / read)), 2), read)


def _within_an_index(free: float, a_row: float, entries: float, most: int) -> int:
    """How many rows fit, given that an entry takes two bytes once there are 256."""
    narrow, wide = int(free / (a_row + entries)), int(free / (a_row + 1 + 2 * entries))
    return min(max(min(narrow, 255), wide), most)


def candidates(front: FrontEnd, classes: int, room: Costs, guarded: bool) -> list[Design]:
    """Designs that leave room for a row for each class. The first is the likeliest."""
    inputs = len(front.columns)
    widths = [count for count in ROW_FEATURES if count < inputs + GROUP]

    def fits(design: Design, share: float = 1) -> bool:
        least = _bare(design, front, rows=classes, nodes=classes)
        return least.flash <= room.flash * share and least.cycles <= room.cycles * share

    plain = [d for count in widths if fits(d := Design(Style.PLAIN, count))][-2:]
    dense = [d for count in widths[1:5] if fits(d := Design(Style.DENSE, count), 0.8)][-3:]
    sparse = []
    for count in widths[: 4 if dense else 5]:
        spare = room.cycles - _bare(Design(Style.SPARSE, count), front).cycles
        terms = int(min(0.45 * spare / 9, room.flash / 50, count * min(inputs / 2, 8)))
        if terms >= 1.5 * count and fits(design := Design(Style.SPARSE, count, terms)):
            sparse.append(design)
    guard = max([GROUP, *(count for count in widths[:4] if fits(Design(Style.TREE, count), 0.75))])
    trees = _trees(guard * guarded, classes)
    least = _bare(trees[0], front, depth=math.log2(classes) + 2, rows=classes, nodes=classes)
    if guarded and (least.flash > room.flash or least.cycles > room.cycles):
        return []
    forests = _forests(min(guard, 12) * guarded, front, classes, room)
    return [*plain[::-1], *dense, *sparse[-1 if dense else -3 :], *trees, *forests]


def last_resorts(front: FrontEnd, classes: int, room: Costs, guarded: bool) -> list[Design]:
    """Trees without rows, for a budget that none of the candidates can meet."""
    return [replace(tree, watches=guarded) for tree in _trees(0, classes)]


def _trees(features: int, classes: int) -> list[Design]:
    sizes = 2 * classes, 5 * classes, MAX_NODES
    taught = Design(Style.TAUGHT_TREE, features, leaves=MAX_NODES)
    return [*(Design(Style.TREE, features, leaves=leaves) for leaves in sizes), taught]


def _forests(features: int, front: FrontEnd, classes: int, room: Costs) -> list[Design]:
    if front.input_bits > 16 or len(front.columns) > forest.MAX_READ or classes > forest.LEAF:
        return []
    designs = []
    for trees in FOREST_SHAPES:
        design = Design(Style.FOREST, features, leaves=3 * classes if features else 0, trees=trees)
        leaves = _tree_within(design, front, room).forest[1]
        visits = 0.7 * trees * math.log2(leaves)
        cycles = _bare(design, front, visits=visits, classes=classes).cycles
        if leaves > max(LEAST_FORKS, classes) and cycles <= room.cycles:
            designs.append(design)
    return designs
