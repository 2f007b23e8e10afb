"""One life: variation, development, learning and judgement. This is what a worker does."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.assemble import stripped
from evomatrix.evolution.costs import CostModel
from evomatrix.evolution.encodings import ENCODINGS
from evomatrix.evolution.encodings.base import Encoding, Genome, Site
from evomatrix.evolution.jobs import Job, Verdict, jolted
from evomatrix.evolution.net import UNCHOSEN, Net, inheriting, tidy
from evomatrix.evolution.settings import Settings
from evomatrix.evolution.training import prime, wiring_of
from evomatrix.fitting.budget import Costs
from evomatrix.network.firing import RELU, SIGMOID, STEP, TENT, Firing

CROSSED = 0.3  # the share of children that have a second parent
REFIRED = 0.2  # the share in which a node changes its transfer function
CUT_SHARE, CUT_EFFORT = 0.6, 0.3  # a net over its budget learns a little, and shrinks to this
FRESH_EFFORT = 2  # for weights that owe nothing to a parent's learning


class Member(NamedTuple):
    genome: Genome
    heritage: Net  #: with the weights that children get
    net: Net  #: as it was judged
    verdict: Verdict
    costs: Costs
    evaluations: float
    windows: Array | None  #: a mask of those that it learned from


class Order(NamedTuple):
    """All that makes one child differ from another."""

    number: tuple[int, int]  #: the generation, and the place in it; these seed its luck
    parents: list[tuple[Genome, Net]]  #: none, one or two, each with its heritage
    inputs: Array | None = None  #: the outer level's masks
    windows: Array | None = None
    best: Net | None = None
    stalled: int = 0


@dataclass(frozen=True)
class Nursery:
    job: Job
    settings: Settings
    costs: CostModel
    site: Site

    @property
    def encoding(self) -> Encoding:
        return ENCODINGS[self.settings.encoding]

    def __call__(self, order: Order) -> Member:
        settings, encoding = self.settings, self.encoding
        rng = settings.generator(*order.number)
        site = replace(self.site, best=order.best, stalled=order.stalled)
        genome = self._vary([genome for genome, _ in order.parents], site, rng)
        grown = self._develop(genome, site, order, rng)

        lives = []
        for _ in range(settings.starts if settings.weights == "trained" else 1):
            born = self._with_weights(grown, bool(order.parents), rng)
            net, evaluations = self._learn(born, order, rng)
            lives.append((self.job.judge(net), born, net, evaluations + 1))
        verdict, born, net, _ = max(lives, key=lambda life: (life[0].solved, life[0].fitness))
        verdict = verdict._replace(fitness=float(np.mean([life[0].fitness for life in lives])))
        heritage = net if settings.inherits_learning else self._cut_as(born, net)
        genome = encoding.written_back(genome, heritage)
        spent = sum(life[3] for life in lives)
        return Member(genome, heritage, net, verdict, self.costs.of(net), spent, order.windows)

    def _vary(self, parents: list[Genome], site: Site, rng: Generator) -> Genome:
        """A macromutation is a crossover with a random genome."""
        if not parents:
            return self.encoding.random(site, rng)
        if len(parents) == 1:
            return self.encoding.mutate(parents[0], site, rng)
        macro = self.settings.variation == "macromutation"
        mate = self.encoding.random(site, rng) if macro else parents[1]
        return self.encoding.cross(parents[0], mate, rng)

    def _develop(self, genome: Genome, site: Site, order: Order, rng: Generator) -> Net:
        """The genome's net, with what it inherits beside the genome."""
        encoding, settings = self.encoding, self.settings
        net = encoding.develop(genome, site)
        if order.inputs is not None:
            allowed = np.concatenate([order.inputs, np.ones(len(net.nodes), bool)])
            net = net.without(~allowed[net.links["source"]])
        net = tidy(net, site.feedback).copy()
        if encoding.weighs and settings.learns:  # learning starts from a scale that suits it
            net.nodes["bias"] = np.nan
        if not encoding.remembers:
            parents = order.parents[: 1 if settings.variation == "macromutation" else 2]
            weights = settings.inherits_learning or not encoding.weighs
            net = inheriting(net, [heritage for _, heritage in parents], weights)
        self._choose_firings(net.nodes["firing"], rng)
        return net

    def _choose_firings(self, firings: Array, rng: Generator) -> None:
        if self.settings.transfer != "evolved":
            firings[:] = Firing[self.settings.transfer.upper()]
            return
        if rng.random() < REFIRED:
            firings[rng.integers(len(firings))] = UNCHOSEN
        firings[firings == UNCHOSEN] = rng.choice([RELU, RELU, TENT, TENT, SIGMOID, STEP])

    def _with_weights(self, net: Net, has_parents: bool, rng: Generator) -> Net:
        """Choose the weights that are open, and mutate any that genes and learning leave be."""
        settings, net = self.settings, net.copy()
        weights, biases = net.links["weight"], net.nodes["bias"]
        if settings.weights == "trained":
            weights[:], biases[:] = np.nan, np.nan
        new, luck = np.isnan(biases)[net.links["target"]], rng.normal(size=len(weights))
        chosen = ~np.isnan(weights)
        weights[~chosen] = luck[~chosen] * (3 if settings.inherits_learning else 50)
        weights[chosen & new] += 25 * luck[chosen & new]  # or like nodes would never come apart
        if new.any() or np.isnan(biases).any():
            offsets = rng.normal(0, 0.5, len(biases)) * (np.arange(len(biases)) < net.hidden)
            prime(wiring_of(net), net.nodes, net.links, self.site.sample, offsets)
        mutates = has_parents and settings.weights == "evolved" and not self.encoding.weighs
        return jolted(net, rng) if mutates and not settings.inherits_learning else net

    def _learn(self, net: Net, order: Order, rng: Generator) -> tuple[Net, float]:
        """Search locally, and cut the net down to the budget on the way."""
        if not self.settings.learns:
            return stripped(self.costs.cut(net)), 0
        spent = 0.0
        while self.job.rows and (share := self.costs.share(net)) > 1:
            net, passes = self.job.improve(net, CUT_EFFORT, order.windows, rng)
            net, spent = self.costs.cut(net, max(CUT_SHARE * share, 1)), spent + passes
        effort = 1 if self.settings.weights == "evolved" else FRESH_EFFORT
        net, passes = self.job.improve(self.costs.cut(net), effort, order.windows, rng)
        return stripped(net), spent + passes

    def _cut_as(self, born: Net, net: Net) -> Net:
        """A net as it was born, less the links that the budget took from it."""
        if self.costs.share(born) <= 1:
            return born
        return tidy(born.without(~np.isin(born.link_names, net.link_names)), self.site.feedback)
