"""How `evolve` came by a model, which the model keeps so that it can be reported."""

from typing import Annotated, NamedTuple

from msgspec import Meta

# The bounds are for a model file's numbers, which must be ones that can be plotted.
Count = Annotated[int, Meta(ge=0, lt=2**62)]
Figure = Annotated[float, Meta(gt=-1e300, lt=1e300)]


class Generation(NamedTuple):
    number: Count  #: from 1
    evaluations: Count  #: so far; a pass of training over the rows counts as one
    best: Figure  #: the score of the best net so far
    median: Figure  #: of this generation's nets
    cycles: Count  #: the best net's, estimated


class Point(NamedTuple):
    """A net on the Pareto front. Its costs are estimates."""

    score: Figure
    fitness: Figure
    cycles: Count
    flash: Count
    hidden: Count
    links: Count
    chosen: bool


class Lineage(NamedTuple):
    encoding: str
    genes: Count  #: in the winner's genome
    measure: str  #: what a score is: "accuracy" on held-out rows, or the user's own "fitness"
    history: Annotated[list[Generation], Meta(min_length=1)]  #: of a long search, evenly thinned
    front: Annotated[list[Point], Meta(min_length=1)]
    windows: list[bool]  #: which stretches of the data the winner learned from, if it had a choice

    @property
    def winner(self) -> Point:
        return next(point for point in self.front if point.chosen)
