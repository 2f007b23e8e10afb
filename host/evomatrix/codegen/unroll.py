"""The expressions in which a kind's template writes out a model's scales and weights."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evomatrix.arithmetic.twin import View
from evomatrix.network.firing import Firing
from evomatrix.network.routed import TOP, sum_range
from evomatrix.network.sparse import band_ends, inputs_read
from evomatrix.signals.columns import INPUT_LIMITS, FrontEnd

BLOCK = 18  # a loop over inputs that share a scale takes up to this many in each turn
#: Of a router in one function, by the inputs' bits. This keeps it under 4 KB, since avr-gcc 5.4
#: takes a jump of exactly that length for a short one, and the program then fails to link.
MOST_NODES = {16: 180, 32: 100}


class RangeCheck(NamedTuple):
    """Inputs whose offsets are all in range if none has a bit of `mask`."""

    type: str
    mask: int
    offsets: list[str]


class Neuron(NamedTuple):
    """A feature: the top byte of a 16-bit sum, less `floor`, clamped if it can leave the range."""

    start: int
    terms: list[tuple[int, str]]  #: a weight and a cell
    floor: int
    clamps: tuple[bool, bool]  #: at the bottom and at the top


class Band(NamedTuple):
    """Nodes of a sparse net that are summed together."""

    nodes: list[tuple[int, str]]  #: a node's number, and its transfer function unless an output
    links: dict[int, list[tuple[int, int]]]  #: by the signal's place: a sum's, and a weight


def block(front: FrontEnd) -> int:
    """How many inputs to write out. The rest repeat them in a loop."""
    inputs = len(front.columns)
    if len({column.scale for column in front.columns}) > 1:
        return inputs
    return max(size for size in range(1, BLOCK + 1) if inputs % size == 0)


def range_checks(front: FrontEnd) -> list[RangeCheck]:
    """Tests that pass only if a block of inputs needs no clamping."""
    groups = defaultdict(list)
    for i, column in enumerate(front.columns[: block(front)]):
        low, bits = column.scale.low, (column.scale.span + 1).bit_length() - 1
        if bits < front.input_bits:
            skipped = 8 if bits >= 8 and low % 256 == 0 and front.input_bits == 16 else 0
            width = front.input_bits - skipped
            mask = (1 << width) - (1 << (bits - skipped))
            groups[width, mask].append(_offset(i, low, skipped, width))
    return [RangeCheck(f"uint{width}_t", mask, parts) for (width, mask), parts in groups.items()]


def _offset(i: int, low: int, skipped: int, width: int) -> str:
    """`width` bits of an input's offset from `low`, after some whole bytes that `low` lacks."""
    value = f"(uint{width}_t)" + (f"((evm_offset_t)x[{i}] >> {skipped})" if skipped else f"x[{i}]")
    rest, suffix = (low >> skipped) % (1 << width), "u" * (width > 8)
    if rest > 1 << (width - 1):
        return f"(uint{width}_t)({value} + {(1 << width) - rest}{suffix})"
    return f"(uint{width}_t)({value} - {rest}{suffix})" if rest else value


def cell(m: View, i: int, kept: int = 8) -> str:
    """The top `kept` bits of an input's cell."""
    low, bits = int(m.low[i]), int(m.bits[i])
    skipped = 8 if bits - kept >= 8 and low % 256 == 0 else 0
    width = next(width for width in (8, 16, 32) if bits - skipped <= width)
    offset, shift = _offset(i, low, skipped, width), bits - kept - skipped
    if shift == 0:
        return offset if width == 8 else f"(uint8_t){offset}"
    offset = f"evm_byte({offset})" if width == 8 else offset
    return f"(uint8_t)({offset} {'>>' if shift > 0 else '<<'} {abs(shift)})"


def is_below(front: FrontEnd, m: View, node: int) -> str:
    """The test at a node of the router. It reads one byte, wherever that is enough."""
    number, threshold = int(m.signal[node]), int(m.threshold[node])
    if number >= m.inputs:
        low, high, signal = 0, TOP, f"z[{number - m.inputs}]"
    else:
        low, high = front.columns[number].scale.low, front.columns[number].scale.high
        clamped_to_a_byte = m.features and low >= 0 and high <= 255
        signal = f"(uint8_t)x[{number}]" if clamped_to_a_byte else f"x[{number}]"
    return f"{signal} <= {threshold}" if low <= threshold < high else str(threshold >= high).lower()


def subtrees(front: FrontEnd, m: View) -> list[int]:
    """The nodes of the router that begin functions of their own, callees first."""
    found: list[int] = []

    def size(node: int) -> int:
        if node < 0:
            return 0
        sides = sorted((size(child), child) for child in (int(m.below[node]), int(m.above[node])))
        while sum(nodes for nodes, _ in sides) >= MOST_NODES[front.input_bits]:
            found.append(sides.pop()[1])
        return 1 + sum(nodes for nodes, _ in sides)

    size(int(m.root[0]))
    return found


def far_tests(front: FrontEnd) -> list[str]:
    """For each input that can be out of its range by more than half of it, the test for that."""
    (least, most), tests = INPUT_LIMITS[front.input_bits], []
    for i, scale in enumerate(column.scale for column in front.columns):
        low, high = scale.low - scale.span // 2, scale.high + scale.span // 2
        if sides := [f"x[{i}] < {low}"] * (low > least) + [f"x[{i}] > {high}"] * (high < most):
            tests.append(" || ".join(sides))
    return tests


def neuron(m: View, feature: int) -> Neuron | str:
    """A sparse feature, or the whole expression of one that is only an input's top bits."""
    weights, offset = m.weights[feature], int(m.offsets[feature])
    used = [(int(weights[i]), i) for i in np.flatnonzero(weights).tolist()]
    if not used:
        return str(min(offset >> 8, TOP))
    weight, i = used[0]
    if len(used) == 1 and offset == 0 and weight > 0 and weight.bit_count() == 1:
        return cell(m, i, weight.bit_length() - 1)
    low, high = sum_range(weights, offset)
    floor = -(low >> 8)
    terms = [(weight, cell(m, i)) for weight, i in used]
    return Neuron(offset + 256 * floor, terms, floor, (low < 0, high >> 8 > TOP))


def bands(m: View) -> tuple[list[int], list[Band]]:
    """The inputs that a sparse net reads, whose cells are its first signals, and its bands."""
    read = inputs_read(m)
    places = {signal: i for i, signal in enumerate([*read, *range(m.inputs, m.inputs + m.hidden)])}
    firings = [Firing(firing).name for firing in m.firing] + [""] * m.classes
    starts, written = [0, *m.ends.tolist()], []
    for first, end in pairwise([0, *band_ends(m)]):
        links = defaultdict(list)
        for node in range(first, end):
            for link in range(starts[node], starts[node + 1]):
                links[places[int(m.source[link])]].append((node - first, int(m.weight[link])))
        nodes = [(node, firings[node]) for node in range(first, end)]
        written.append(Band(nodes, dict(sorted(links.items()))))
    return read, written
