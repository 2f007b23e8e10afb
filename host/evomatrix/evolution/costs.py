"""What a net's C takes on an ATmega328P, without compiling it, and how to cut it down to a budget.

The nodes are assembly, whose instructions are counted here. The figures for the C around them were
fitted to simavr's.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evomatrix.arithmetic.layout import ALIGNMENT
from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.assemble import Frame, feeds_back
from evomatrix.evolution.compiling import stamped
from evomatrix.evolution.net import Net, without_idle_nodes
from evomatrix.evolution.training import Wiring, wiring_of
from evomatrix.fitting.budget import Costs
from evomatrix.fitting.windows.costs import flash_of
from evomatrix.network.sparse import band_ends
from evomatrix.signals.columns import FrontEnd

# Each is bytes of flash, then cycles.
CALL = np.array([245, 76])
LINK = np.array([8, 5])
TAKE = np.array([2, 2])  # of a signal, by a band of nodes
PAGE = np.array([4, 2])  # of 64 signals, when the last was taken from another
NODE = np.array([4.9, 2.4])
FIRINGS = np.array([[10, 6], [8, 5], [30, 17], [16, 9]])
VOTE = np.array([37, 4.5])
REPORT = np.array([10, 14])
FEEDBACK, HOLD = np.array([70, 20]), np.array([0, 16])  # for the net, and for each hidden node
BYTE_CELL, SHIFT, WORD_CELL = np.array([6.3, 5.8]), np.array([3.3, 1.1]), np.array([21.7, 14])
LOOPED_CHECK, CHECK = np.array([0.8, 4.2]), np.array([9.7, 4.6])  # of each byte of an input
OFFSET = np.array([0.2, 1.3])


@dataclass(frozen=True)
class CostModel:
    """Costs in the terms of the budget's chip, and the limits that they are held to."""

    frame: Frame
    limits: Costs
    ram: float
    rates: tuple[float, float] = 1, 1  #: what that chip takes for each byte and cycle of these

    @cached_property
    def _inputs(self) -> tuple[Array, Array]:
        """What any net costs, and what each input adds if it is read."""
        front, drops = self.frame.front, self.frame.drops_unread
        checks, cells = _input_costs(front, looped=not drops)
        fixed = CALL + np.array([flash_of(front.window) if front.window else 0, 0])
        return (fixed, checks + cells) if drops else (fixed + checks.sum(axis=0), cells)

    def of(self, net: Net) -> Costs:
        read, takes, pages = _count_reads(wiring_of(net))
        fixed, cells = self._inputs
        total = fixed + read @ cells + LINK * len(net.links) + TAKE * takes
        total += PAGE * pages + NODE * len(net.nodes) + VOTE * net.outputs
        total += FIRINGS[net.nodes["firing"][: net.hidden]].sum(axis=0)
        if self.frame.reported:
            total += REPORT * net.outputs + (FEEDBACK + HOLD * net.hidden) * feeds_back(net)
        flash, cycles = total * self.rates
        return Costs(round(flash), round(cycles))

    def share(self, net: Net) -> float:
        """How much of the tighter limit a net takes."""
        flash, cycles = self.of(net)
        shares = flash / self.limits.flash, cycles / self.limits.cycles
        return max(*shares, self.state_of(net) / self.ram)

    def state_of(self, net: Net) -> int:
        held = self.frame.reported and 2 * net.outputs + net.hidden * feeds_back(net)
        window = self.frame.front.storage
        return max(held + -held % ALIGNMENT + (window.size if window else 0), 1)

    def cut(self, net: Net, share: float = 1) -> Net:
        """Drop the weakest links until the net takes no more than a share of the limits."""
        each = (2 * LINK * self.rates / self.limits).max()  # a link's share is seldom more
        while len(net.links) and (excess := self.share(net) - share) > 0:
            gone = np.zeros(len(net.links), bool)
            gone[net.weakness()[: min(math.ceil(excess / each), len(gone) // 2 + 1)]] = True
            net = without_idle_nodes(net.without(gone))
        return net


def _input_costs(front: FrontEnd, looped: bool) -> tuple[Array, Array]:
    """Of checking each input's range, and of making its cell."""
    low, span = front.scales[:, [0]], front.scales[:, [1]]
    bits, words = np.log2(span + 1), front.input_bits // 16
    checked = (2 * words - ((words == 1) & (bits >= 8) & (low % 256 == 0))) * (bits < 16 * words)
    looped &= len({column.scale for column in front.columns}) == 1
    checks = checked * (LOOPED_CHECK if looped else CHECK) + (low != 0) * OFFSET
    cells = np.where(
        bits > 8, WORD_CELL * np.ceil(bits / 16), BYTE_CELL + SHIFT * (8 - bits).clip(0, 3)
    )
    return checks, cells


@stamped
def _count_reads(m: Wiring) -> tuple[Array, int, int]:
    """Which inputs are read, how often a signal is taken, and how often from another page."""
    places = np.zeros(m.inputs + len(m.ends), np.int64)
    for source in m.source:
        places[source] = 1
    read = places[: m.inputs] > 0
    places[m.inputs :] = 1
    places = np.cumsum(places) - 1
    takes, pages, page, start = 0, 0, 0, 0
    for end in band_ends(m):
        taken = np.zeros(len(places), np.bool_)
        for link in range(start, m.ends[end - 1]):
            taken[m.source[link]] = True
        for signal in range(len(taken)):
            if taken[signal]:
                takes += 1
                pages += places[signal] // 64 != page
                page = places[signal] // 64
        start = m.ends[end - 1]
    return read, takes, pages
