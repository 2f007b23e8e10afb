"""The genome is the net: every connection and weight."""

import numpy as np
from numpy.random import Generator

from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.encodings.base import USUAL_FAN, Encoding, Site
from evomatrix.evolution.net import Net, new_links, new_nodes, places_in
from evomatrix.network.sparse import MAX_HIDDEN

DEEP = 0.25  # the share of new nodes that read other nodes, and not only inputs
CHANGE = 0.12  # the most of a net that one mutation adds or removes


class Direct(Encoding):
    remembers = True

    def random(self, site: Site, rng: Generator) -> Net:
        bare = Net.of(site.inputs, site.outputs, [], new_links([], []))
        net = _add_nodes(bare, max(round(site.hidden * 2 ** rng.uniform(-2, 0.5)), 1), site, rng)
        return _add_links(net, site.outputs, site, rng)

    def mutate(self, genome: Net, site: Site, rng: Generator) -> Net:
        def some(count: int) -> int:
            return 1 + int(rng.random() * CHANGE * count)

        net, (cut, drop, link, grow) = genome, rng.random(4) < (0.4, 0.2, 0.5, 0.4)
        if cut:
            gone = np.zeros(len(net.links), bool)
            gone[net.weakness()[: some(2 * len(gone))]] = True
            net = net.without(gone)
        if drop and net.hidden:
            sources = net.links["source"]
            worth = np.bincount(sources, net.links["worth"], net.inputs + net.hidden)[net.inputs :]
            luck = rng.random(len(worth))
            weakest = np.lexsort((luck, worth * luck))[: some(net.hidden)]
            net = net.without(np.isin(sources, net.inputs + weakest))
        if link:
            net = _add_links(net, some(2 * len(net.links)), site, rng)
        if grow and net.hidden < MAX_HIDDEN:
            net = _add_nodes(net, min(some(net.hidden), MAX_HIDDEN - net.hidden), site, rng)
        return net

    def cross(self, genome: Net, other: Net, rng: Generator) -> Net:
        """Graft on some of the other's nodes, each with its links to what both nets have."""
        foreign = np.flatnonzero(places_in(genome.nodes["name"], other.nodes["name"]) < 0)
        taken = np.sort(rng.permutation(foreign)[: 1 + int(rng.random() * CHANGE * other.hidden)])
        net = genome.inserting(genome.hidden, other.nodes.take(taken))
        places = places_in(net.signal_names, other.signal_names)
        links = other.links.copy()
        leaving = np.isin(links["source"], other.inputs + taken)
        entering = np.isin(links["target"], taken)
        links["weight"][leaving & ~entering] = np.nan
        links["source"] = places[links["source"]]
        links["target"] = places[other.inputs + links["target"]] - net.inputs
        known = (links["source"] >= 0) & (links["target"] >= 0)
        return net.joined(links.compress((leaving | entering) & known))

    def develop(self, genome: Net, site: Site) -> Net:
        return genome

    def accepts(self, genome: object, site: Site) -> bool:
        return isinstance(genome, Net) and site.holds(genome)

    def written_back(self, genome: Net, net: Net) -> Net:
        return net

    def length(self, genome: Net) -> int:
        return len(genome.links) + len(genome.nodes)


def _add_links(net: Net, count: int, site: Site, rng: Generator) -> Net:
    """Half go into outputs. Of the rest, most come from inputs."""
    targets = np.where(
        rng.random(count) < 0.5,
        rng.integers(net.hidden, len(net.nodes), count),
        rng.integers(len(net.nodes), size=count),
    )
    readable = net.hidden if site.feedback else np.minimum(targets, net.hidden)
    deep = (targets >= net.hidden) | (rng.random(count) < DEEP + site.feedback / 4)
    return net.joined(new_links(rng.integers(net.inputs + readable * deep), targets))


def _add_nodes(net: Net, count: int, site: Site, rng: Generator) -> Net:
    """New nodes side by side, which read what comes before them and feed the outputs."""
    place = net.hidden if rng.random() < DEEP else 0
    net = net.inserting(place, new_nodes(rng.integers(2**32, 2**62, count)))
    fan = USUAL_FAN * rng.uniform(0.4, 1.4)
    nodes, sources = _picks(count, net.inputs + place, fan, rng)
    feeding, outputs = _picks(count, net.outputs, fan * 2 / 3, rng)
    links = [
        new_links(sources, place + nodes),
        new_links(net.inputs + place + feeding, net.hidden + outputs),
    ]
    if site.feedback:
        nodes, sources = _picks(count, net.hidden, 1, rng)
        links.append(new_links(net.inputs + sources, place + nodes))
    return net.joined(np.concatenate(links))


def _picks(count: int, among: int, each: float, rng: Generator) -> tuple[Array, ...]:
    """Pairs in which each of `count` has about `each` partners."""
    return np.nonzero(rng.random((count, among)) < each / among)
