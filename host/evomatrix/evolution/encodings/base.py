"""What an encoding supplies: a genome, its variation and its decoding."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.random import Generator

from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.net import Net, is_finished
from evomatrix.network.sparse import MAX_HIDDEN

Genome: TypeAlias = Any  #: an array or a Net, which is what a checkpoint can hold
USUAL_FAN = 12  # links into or out of a hidden node, where there are enough inputs and outputs


@dataclass(frozen=True)
class Site:
    """Where a genome develops."""

    inputs: int
    outputs: int
    links: int  #: about how many suit the job and the budget
    sample: Array  #: cells that the net will meet, with a row for each input
    feedback: bool = False
    best: Net | None = None  #: the best net so far
    stalled: int = 0  #: generations since that changed

    @property
    def hidden(self) -> int:
        """About how many hidden nodes those links make."""
        each = min(self.inputs, USUAL_FAN) + min(self.outputs, USUAL_FAN) * 2 / 3
        return int(np.clip(self.links / each, 4, MAX_HIDDEN // 2))

    def holds(self, net: Net) -> bool:
        """Whether a net from a file is one that could have lived here."""
        return (net.inputs, net.outputs) == (self.inputs, self.outputs) and is_finished(
            net, self.feedback
        )


class Encoding(ABC):
    """A decoded net may have links and nodes that cannot be used. The search drops them."""

    #: Whether the genome gives every weight. Otherwise weights are inherited beside it.
    weighs: ClassVar[bool] = False
    #: Whether what has been learned comes back through `develop`, and need not be inherited.
    remembers: ClassVar[bool] = False
    #: Whether `develop` needs the best net so far.
    builds_on_best: ClassVar[bool] = False

    @abstractmethod
    def random(self, site: Site, rng: Generator) -> Genome: ...

    @abstractmethod
    def mutate(self, genome: Genome, site: Site, rng: Generator) -> Genome: ...

    @abstractmethod
    def cross(self, genome: Genome, other: Genome, rng: Generator) -> Genome: ...

    @abstractmethod
    def develop(self, genome: Genome, site: Site) -> Net: ...

    @abstractmethod
    def accepts(self, genome: Genome, site: Site) -> bool:
        """Whether a genome from a checkpoint is one of its own."""

    def written_back(self, genome: Genome, net: Net) -> Genome:
        """The genome that passes on a net's weights, if it has room for them."""
        return genome

    def length(self, genome: Genome) -> int:
        """How many genes."""
        return int(genome.size)


class Tabular(Encoding):
    """A genome of rows of genes from 0 to 1. Crossover keeps each row whole."""

    @abstractmethod
    def shape(self, site: Site) -> tuple[int, int]: ...

    def random(self, site: Site, rng: Generator) -> Array:
        return rng.random(self.shape(site))

    def accepts(self, genome: Genome, site: Site) -> bool:
        shaped = isinstance(genome, np.ndarray) and genome.shape == self.shape(site)
        return shaped and genome.dtype == float and bool(((genome >= 0) & (genome < 1)).all())

    def mutate(self, genome: Array, site: Site, rng: Generator) -> Array:
        genes = genome.flatten()
        places = rng.integers(len(genes), size=rng.geometric(1 / (1 + len(genes) / 60)))
        steps = rng.normal(0, rng.choice([0.1, 1], len(places)))
        genes[places] = np.abs((genes[places] + steps + 1) % 2 - 1).clip(max=0.999999)  # reflected
        return genes.reshape(genome.shape)

    def cross(self, genome: Array, other: Array, rng: Generator) -> Array:
        start, end = np.sort(rng.choice(len(genome) + 1, 2, replace=False))
        return np.concatenate([genome[:start], other[start:end], genome[end:]])
