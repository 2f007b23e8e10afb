"""Gruau's cellular encoding: trees of divisions and changes, which every cell reads for itself.

One ancestor starts out linked to all inputs and to the outputs. The cells take turns to act on
one symbol each. A tree can be read again, or call the next tree, so one subnetwork can be used
many times. The genome is the ancestor's life, then each tree in prefix order.
"""

from collections import deque
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.encodings.base import Encoding, Site
from evomatrix.evolution.net import Net, new_links, scramble
from evomatrix.network.sparse import MAX_HIDDEN

TREES = 3
MAX_SYMBOLS = 100  # in a tree; a variation that would pass this is not made
MAX_LIFE = 16
UNIT = 127  # what a link of weight 1 adds when its source is on


class Symbol(IntEnum):
    SEQUENTIAL = 0  #: the first child takes the inputs and feeds the second
    PARALLEL = 1  #: both children take the inputs and the outputs
    SPLIT = 2  #: as SEQUENTIAL, but the second child keeps the last input
    RAISE = 3  #: the threshold
    LOWER = 4
    NEXT = 5  #: point at the next input link
    NEGATE = 6  #: the link that is pointed at
    CUT = 7
    WAIT = 8  #: a turn
    LOOP = 9  #: link the cell to itself, where there is feedback
    END = 10  #: become a neuron
    RECUR = 11  #: read this tree again at the cost of a life, or end on the last
    CALL = 12  #: read the next tree, or end on the last


_BRANCHES = [2] * 3 + [1] * 7 + [0] * 3
_OFTEN = np.array([3, 4, 2, 2, 1, 2, 3, 1, 0.5, 0.5, 8, 3, 2])
Tree = list[int]


@dataclass(eq=False)
class _Cell:
    name: int  #: from its lineage
    reads: "list[tuple[_Cell | int, int]]"  #: a cell or an input, and a weight
    life: int
    tree: int = 0
    place: int = 0
    pointer: int = 0
    threshold: int = 0
    loops: bool = False


class Cellular(Encoding):
    weighs = True

    def random(self, site: Site, rng: Generator) -> Array:
        trees = [_random_tree(4, rng, leaf=False) for _ in range(TREES)]
        return genome_of(int(rng.integers(1, MAX_LIFE + 1)), trees)

    def mutate(self, genome: Array, site: Site, rng: Generator) -> Array:
        life, trees = int(genome[0]), trees_of(genome)
        which = _some_tree(trees, rng)
        tree, how = trees[which], rng.integers(9)
        start = int(rng.integers(len(tree))) if rng.random() < 0.85 else 0
        part = tree[start : _end(tree, start)]
        if how < 2:
            part = _random_tree(3, rng)
        elif how < 5:  # a new symbol above it
            symbol, other = _symbol(rng, (1, 2)), _random_tree(int(rng.integers(2)), rng)
            sides = [part] if _BRANCHES[symbol] == 1 else [part, other][:: rng.choice([1, -1])]
            part = [symbol, *(symbol for side in sides for symbol in side)]
        elif how == 5:
            part = [_symbol(rng, (_BRANCHES[part[0]],)), *part[1:]]
        elif how == 6:  # a branch of it in its place
            inner = int(rng.integers(len(part)))
            part = part[inner : _end(part, inner)]
        elif how == 7 and which + 1 < TREES:  # make it a subnetwork
            trees[which + 1], part = part, [Symbol.CALL]
        else:
            life = int(rng.integers(1, MAX_LIFE + 1))
        trees[which] = _grafted(tree, start, part)
        return genome_of(life, trees)

    def cross(self, genome: Array, other: Array, rng: Generator) -> Array:
        trees = trees_of(genome)
        which = _some_tree(trees, rng)
        tree, donor = trees[which], trees_of(other)[which]
        start, taken = int(rng.integers(len(tree))), int(rng.integers(len(donor)))
        trees[which] = _grafted(tree, start, donor[taken : _end(donor, taken)])
        return genome_of(int(genome[0]), trees)

    def accepts(self, genome: object, site: Site) -> bool:
        if not (isinstance(genome, np.ndarray) and genome.dtype == np.int64 and genome.ndim == 1):
            return False
        if len(genome) < 2 or not np.isin(genome[1:], list(Symbol)).all():
            return False
        # A tree ends where its leaves first outnumber its forks.
        ended = np.cumsum(1 - np.take(_BRANCHES, genome[1:]))
        whole = ended[-1] == TREES and ended.argmax() == len(ended) - 1
        return bool(whole and 1 <= genome[0] <= MAX_LIFE and len(ended) <= TREES * MAX_SYMBOLS)

    def develop(self, genome: Array, site: Site) -> Net:
        cells, sink = _grow(genome, site.inputs, min(2 * site.hidden + 16, MAX_HIDDEN))
        signals: dict[_Cell | int, int] = {i: i for i in range(site.inputs)}
        signals |= {cell: site.inputs + node for node, cell in enumerate(cells)}
        links = [
            (signals[source], node, weight)
            for node, cell in enumerate(cells)
            for source, weight in cell.reads + [(cell, 1)] * cell.loops
        ]
        # The cells that reach the outputs take one each in turn. Learning may use the other links.
        links += [
            (signals[source], len(cells) + output, (turn + 1) % site.outputs == output)
            for turn, (source, _) in enumerate(sink.reads)
            for output in range(site.outputs)
        ]
        sources, targets, signs = np.array(links).T
        on = np.concatenate([site.sample.max(axis=1), np.full(len(cells), 255)]).clip(UNIT + 1)
        weights = signs * np.ceil(256 * UNIT / on[sources])
        names = scramble([cell.name for cell in cells])
        net = Net.of(site.inputs, site.outputs, names, new_links(sources, targets, weights))
        thresholds = [cell.threshold for cell in cells] + [0] * site.outputs
        net.nodes["bias"] = -UNIT * (np.array(thresholds) + 0.5)
        net.nodes["bias"][len(cells)] = 0  # the first output wins unless another is on
        return net


def genome_of(life: int, trees: list[Tree]) -> Array:
    return np.array([life, *(symbol for tree in trees for symbol in tree)], np.int64)


def trees_of(genome: Array) -> list[Tree]:
    rest, trees = genome[1:].tolist(), []
    while rest:
        end = _end(rest, 0)
        trees.append(rest[:end])
        rest = rest[end:]
    return trees


def _grow(genome: Array, inputs: int, most: int) -> tuple[list[_Cell], _Cell]:
    """The cells, each after those that it reads, and one that stands for the outputs."""
    trees = trees_of(genome)
    ancestor = _Cell(0, [(i, 1) for i in range(inputs)], int(genome[0]))
    sink = _Cell(0, [(ancestor, 1)], 0)
    cells, waiting = [ancestor], deque([ancestor])
    while waiting:
        cell = waiting.popleft()
        symbol = trees[cell.tree][cell.place]
        cell.place += 1
        if _BRANCHES[symbol] == 2:
            if len(cells) == most or (symbol == Symbol.SPLIT and len(cell.reads) < 2):
                continue
            first = _divide(cell, symbol, [*cells, sink])
            cell.place = _end(trees[cell.tree], cell.place)
            cells.insert(cells.index(cell), first)
            waiting.append(first)
        elif _BRANCHES[symbol] == 1:
            _change(cell, symbol)
        elif symbol == Symbol.RECUR and cell.life > 1:
            cell.life, cell.place = cell.life - 1, 0
        elif symbol == Symbol.CALL and cell.tree + 1 < len(trees):
            cell.tree, cell.place = cell.tree + 1, 0
        else:
            continue
        waiting.append(cell)
    return cells, sink


def _divide(cell: _Cell, symbol: int, readers: list[_Cell]) -> _Cell:
    """Return the first child. The mother becomes the second."""
    first = replace(cell, name=(cell.name * 8 + 1 + symbol) % (2**61 - 1), reads=list(cell.reads))
    cell.name = (cell.name * 8 + 4 + symbol) % (2**61 - 1)
    if symbol == Symbol.PARALLEL:
        for reader in readers:
            for place, (source, weight) in enumerate(reader.reads):
                if source is cell:
                    reader.reads.insert(place, (first, weight))
                    break
    else:
        cell.reads = [(first, 1), *([first.reads.pop()] if symbol == Symbol.SPLIT else [])]
        cell.pointer = cell.threshold = 0
    return first


def _change(cell: _Cell, symbol: int) -> None:
    pointed = cell.pointer % len(cell.reads)
    source, weight = cell.reads[pointed]
    match symbol:
        case Symbol.RAISE | Symbol.LOWER:
            cell.threshold += 1 if symbol == Symbol.RAISE else -1
        case Symbol.NEXT:
            cell.pointer += 1
        case Symbol.NEGATE:
            cell.reads[pointed] = source, -weight
        case Symbol.CUT if len(cell.reads) > 1:
            del cell.reads[pointed]
        case Symbol.LOOP:
            cell.loops = True


def _end(tree: Tree, start: int) -> int:
    """Where the subtree that starts at a place ends."""
    open_branches = 1
    while open_branches:
        open_branches += _BRANCHES[tree[start]] - 1
        start += 1
    return start


def _grafted(tree: Tree, start: int, part: Tree) -> Tree:
    grafted = tree[:start] + part + tree[_end(tree, start) :]
    return grafted if len(grafted) <= MAX_SYMBOLS else tree


def _some_tree(trees: list[Tree], rng: Generator) -> int:
    """One of the trees that are read."""
    return int(
        rng.integers(next((i + 1 for i, t in enumerate(trees) if Symbol.CALL not in t), TREES))
    )


def _symbol(rng: Generator, branches: tuple[int, ...]) -> int:
    ladder = np.cumsum(_OFTEN * [count in branches for count in _BRANCHES])
    return int(np.searchsorted(ladder, rng.random() * ladder[-1], side="right"))


def _random_tree(depth: int, rng: Generator, leaf: bool = True) -> Tree:
    tree = [_symbol(rng, (0,) if depth == 0 else (0, 1, 2) if leaf else (2,))]
    for _ in range(_BRANCHES[tree[0]]):
        tree += _random_tree(depth - 1, rng)
    return tree
