"""A net as the search holds it: with named nodes, and weights that are not yet rounded."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.frozen.examples import places_among_equals
from evomatrix.network.firing import Firing
from evomatrix.network.sparse import MAX_FAN_IN, MAX_HIDDEN, MAX_LINKS

#: A name says which node of a parent this one descends from. A bias of NaN marks a new node.
NODE = np.dtype([("name", "i8"), ("bias", "f4"), ("firing", "i4")])
#: The source is a signal, and the target a node. A weight of NaN is yet to be chosen. Training
#: notes what the link is worth, and the mean of its signal.
LINK = np.dtype(
    [("source", "i4"), ("target", "i4"), ("weight", "f4"), ("worth", "f4"), ("mean", "f4")]
)
UNCHOSEN = -1  # a transfer function
_MIXER = np.int64(0x2545F4914F6CDD1D)


class Net(NamedTuple):
    """The signals are the inputs, then the nodes. The last nodes are the outputs."""

    inputs: int
    outputs: int
    nodes: Array
    links: Array

    @classmethod
    def of(cls, inputs: int, outputs: int, names: ArrayLike, links: Array) -> "Net":
        """A net of new nodes. The hidden ones' names must be large, as `scramble` makes them."""
        every = np.concatenate([np.asarray(names, np.int64), -1 - np.arange(outputs)])
        return cls(inputs, outputs, new_nodes(every), links)

    @property
    def hidden(self) -> int:
        return len(self.nodes) - self.outputs

    @property
    def signal_names(self) -> Array:
        return np.concatenate([np.arange(self.inputs), self.nodes["name"]])

    @property
    def link_names(self) -> Array:
        sources, targets = self.signal_names[self.links["source"]], self.links["target"]
        names: Array = sources * _MIXER + self.nodes["name"][targets]
        return names

    def copy(self) -> "Net":
        return self._replace(nodes=self.nodes.copy(), links=self.links.copy())

    def joined(self, links: Array) -> "Net":
        return self._replace(links=np.concatenate([self.links, links], dtype=LINK))

    def without(self, gone: Array) -> "Net":
        """Cut the links in a mask. Their targets keep what they added on average."""
        if not gone.any():
            return self
        cut, nodes = self.links.compress(gone), self.nodes.copy()
        carried = np.where(cut["mean"] > 0, cut["weight"] * cut["mean"] / 256, 0)
        nodes["bias"] += np.bincount(cut["target"], carried, len(nodes))
        return self._replace(nodes=nodes, links=self.links.compress(~gone))

    def inserting(self, place: int, nodes: Array) -> "Net":
        """Put unlinked nodes ahead of the one at a place."""
        links = self.links.copy()
        links["source"] += len(nodes) * (links["source"] >= self.inputs + place)
        links["target"] += len(nodes) * (links["target"] >= place)
        parts = [self.nodes[:place], nodes, self.nodes[place:]]
        return self._replace(nodes=np.concatenate(parts, dtype=NODE), links=links)

    def weakness(self) -> Array:
        """The links' order, the least worth first. Untried ones are ranked by their names."""
        worth, size = self.links["worth"], np.abs(self.links["weight"])
        return np.lexsort((scramble(self.link_names), np.nan_to_num(size), worth))


def new_nodes(names: ArrayLike) -> Array:
    nodes = np.empty(np.size(names), NODE)
    nodes["name"], nodes["bias"], nodes["firing"] = names, np.nan, UNCHOSEN
    return nodes


def new_links(sources: ArrayLike, targets: ArrayLike, weights: ArrayLike = np.nan) -> Array:
    links = np.zeros(np.size(sources), LINK)
    links["source"], links["target"], links["weight"] = sources, targets, weights
    return links


def scramble(numbers: ArrayLike) -> Array:
    """Large numbers that look random, and are the same for the same ones."""
    mixed = (np.atleast_1d(np.asarray(numbers, np.int64)) + 1) * _MIXER
    scrambled: Array = (mixed ^ (mixed >> 29)) * _MIXER
    return scrambled


def places_in(known: Array, wanted: Array) -> Array:
    """Where each wanted name is among the known ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = np.argsort(known, kind="stable")
    places = order[np.searchsorted(known, wanted, sorter=order) % len(known)]
    return np.where(known[places] == wanted, places, -1)


def tidy(net: Net, feedback: bool) -> Net:
    """Sort the links, and drop repeated ones, idle nodes and all that the kind cannot hold."""
    source, target = net.links["source"].astype(np.int64), net.links["target"].astype(np.int64)
    hidden = min(net.hidden, MAX_HIDDEN)
    readable = hidden if feedback else np.minimum(target, hidden)
    legal = np.flatnonzero(
        (source < net.inputs + readable) & ((target < hidden) | (target >= net.hidden))
    )
    firsts = np.unique(target[legal] << 32 | source[legal], return_index=True)[1]
    net = net._replace(links=net.links.take(legal[firsts]))
    if (
        len(net.links) > MAX_LINKS
        or np.bincount(net.links["target"], minlength=1).max() > MAX_FAN_IN
    ):
        net = _cut_off(net)
    net = without_idle_nodes(net)
    return net if feedback else _in_layers(net)


def is_finished(net: Net, feedback: bool) -> bool:
    """Whether a net is within what `tidy` leaves, and has no choice left open."""
    nodes, links = net.nodes, net.links
    if (nodes.dtype, nodes.ndim, links.dtype, links.ndim) != (NODE, 1, LINK, 1):
        return False
    source, target = links["source"], links["target"]
    readable = net.hidden if feedback else np.minimum(target, net.hidden)
    numbers = np.concatenate([nodes["bias"], links["weight"], links["mean"]])
    return bool(
        0 <= net.hidden <= MAX_HIDDEN
        and len(links) <= MAX_LINKS
        and (np.diff(target.astype(np.int64), prepend=0, append=len(nodes) - 1) >= 0).all()
        and np.bincount(target, minlength=1).max() <= MAX_FAN_IN
        and ((source >= 0) & (source < net.inputs + readable)).all()
        and np.isin(nodes["firing"], list(Firing)).all()
        and (np.abs(numbers) < 1e9).all()
        and (links["worth"] >= 0).all()
    )


def _cut_off(net: Net) -> Net:
    """Keep each node's strongest links: as many as a sum and the whole net have room for."""
    order, rank = net.weakness()[::-1], np.empty(len(net.links), np.int64)
    rank[order] = places_among_equals(net.links["target"][order])
    most = int(np.searchsorted(np.bincount(rank).cumsum(), MAX_LINKS, side="right"))
    return net.without(rank >= min(most, MAX_FAN_IN))


def without_idle_nodes(net: Net) -> Net:
    """Drop the hidden nodes that hear nothing or that nothing hears."""
    count = len(net.nodes)
    while True:
        source, target = net.links["source"], net.links["target"]
        kept = np.bincount(source, minlength=net.inputs + count) > 0
        kept[net.inputs :] &= np.bincount(target, minlength=count) > 0
        kept[: net.inputs] = kept[net.inputs + net.hidden :] = True
        if kept.all():
            return net
        gone = ~(kept[source] & kept[net.inputs + target])
        if not gone.any():
            break
        net = net.without(gone)
    places, links = np.cumsum(kept) - 1, net.links.copy()
    links["source"], links["target"] = places[source], places[net.inputs + target] - net.inputs
    return net._replace(nodes=net.nodes.compress(kept[net.inputs :]), links=links)


def inheriting(net: Net, parents: list[Net], weights: bool) -> Net:
    """Take each node's transfer function, and if asked its weights, from the first that has it.

    A link that is new to an inherited node starts at 0, so that the node behaves as it did.
    """
    net, names = net.copy(), net.link_names
    for parent in reversed(parents):
        places = places_in(parent.nodes["name"], net.nodes["name"])
        shared = places >= 0
        for field in ("firing", "bias") if weights else ("firing",):
            net.nodes[field][shared] = parent.nodes[field][places[shared]]
        if weights:
            into = np.flatnonzero(shared[net.links["target"]])
            places = places_in(parent.link_names, names[into])
            for field in ("weight", "worth", "mean"):
                net.links[field][into] = np.append(parent.links[field], 0)[places]
    return net


def _in_layers(net: Net) -> Net:
    """Order a layered net's nodes by their depth, so that the C can sum many at once."""
    between = net.links.compress(
        (net.links["source"] >= net.inputs) & (net.links["target"] < net.hidden)
    )
    depths, before = np.zeros(net.hidden, np.int64), -1
    while before != (before := depths.sum()):
        np.maximum.at(depths, between["target"], depths[between["source"] - net.inputs] + 1)
    if (np.diff(depths) >= 0).all():
        return net
    order = np.concatenate(
        [np.argsort(depths, kind="stable"), np.arange(net.hidden, len(net.nodes))]
    )
    places, links = np.argsort(order), net.links.copy()
    links["source"] = np.concatenate([np.arange(net.inputs), net.inputs + places])[links["source"]]
    links["target"] = places[links["target"]]
    links = links.take(np.argsort(links["target"], kind="stable"))
    return net._replace(nodes=net.nodes.take(order), links=links)
