"""A job that the user's own function judges, such as a control task."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evomatrix.arithmetic.kind import MAX_CLASSES, Scaling
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset, default_names
from evomatrix.errors import EvomatrixError
from evomatrix.evolution.assemble import Frame
from evomatrix.evolution.jobs import Job, Verdict, jolted
from evomatrix.evolution.net import Net
from evomatrix.evolution.settings import Settings
from evomatrix.evolution.training import BATCH
from evomatrix.fitting import create, scales
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.model.model import Model

TRIES = 8  # of hill climbing, in one local search
MAX_FITNESS = 1e100  # well within what can be averaged, drawn and kept in a model file


class Controller:
    """An evolved net as a function from inputs, in the user's units, to the outputs' sums."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __call__(self, values: ArrayLike) -> Array:
        """One vector gives one row of outputs. Many are taken in order, and give a row each."""
        outputs = self.model.run(self.model.steps(Verb.PREDICT, values)).outputs
        return outputs if np.ndim(values) > 1 else outputs[0]

    def reset(self) -> None:
        """Clear the feedback, as `init` does on the board."""
        self.model.buffer[self.model.layout.state_start :] = 0


Fitness = Callable[[Controller], float]


class OwnJob(Job):
    measure = "fitness"

    def __init__(
        self,
        fitness: Fitness,
        ranges: Sequence[scales.Range],
        outputs: int | Sequence[str],
        feedback: bool,
        settings: Settings,
    ) -> None:
        if settings.selects("windows"):
            raise EvomatrixError("A fitness function has no training windows; select only inputs.")
        self.fitness, self.goal = fitness, settings.goal
        self.values = _vectors_within(ranges)
        examples = _examples(self.values)
        self.sample = np.array(examples.cells.T, np.uint8, order="C")
        self.frame = Frame(
            examples.front, _names(outputs), True, feedback, settings.selects("inputs")
        )

    def identity(self) -> bytes:
        return repr((self.frame, getattr(self.fitness, "__qualname__", ""))).encode()

    def has_changed(self, nets: list[Net], scores: list[float]) -> bool:
        """A function that does not repeat itself cannot be told from another."""

        def judged() -> list[float]:
            return [self.judge(net).score for net in nets]

        return (now := judged()) != scores and now == judged()

    def judge(self, net: Net) -> Verdict:
        said: Any = self.fitness(Controller(self.frame.model(net)))
        if not isinstance(said, Real | np.bool_) or not abs(float(said)) <= MAX_FITNESS:
            raise EvomatrixError(
                f"The fitness function gave {said!r}; "
                f"return one finite number, from {-MAX_FITNESS:g} to {MAX_FITNESS:g}."
            )
        solved = self.goal is not None and float(said) >= float(self.goal)
        return Verdict(float(said), float(said), solved)

    def improve(
        self, net: Net, effort: float, windows: Array | None, rng: Generator
    ) -> tuple[Net, float]:
        tries, fitness = round(effort * TRIES), self.judge(net).fitness
        for _ in range(tries):
            if (found := self.judge(tried := jolted(net, rng)).fitness) >= fitness:
                net, fitness = tried, found
        return net, tries + 1


def _names(outputs: int | Sequence[str]) -> list[str]:
    count = len(outputs) if isinstance(outputs, Sequence) else outputs
    if not 1 <= count <= MAX_CLASSES:
        raise EvomatrixError(f"Give `outputs` as a count up to {MAX_CLASSES}, or a list of names.")
    names = (
        [*map(str, outputs)] if isinstance(outputs, Sequence) else [f"y{i}" for i in range(count)]
    )
    if len(set(names)) < count:
        raise EvomatrixError("Two outputs have the same name; give each its own.")
    create.check_classes(names)
    return names


def _vectors_within(ranges: Sequence[scales.Range]) -> Array:
    """A batch that spans the ranges evenly, in whole numbers where a range is of two ints."""
    if not len(ranges):
        raise EvomatrixError("A fitness function needs `ranges`: a (low, high) for each input.")
    front = scales.from_ranges(default_names(len(ranges)), list(ranges), Scaling.SCALED, False)
    lows, highs = np.array(ranges, np.float64).T
    values = np.random.default_rng(0).permuted(np.linspace(lows, highs, BATCH), axis=0)
    return np.where([column.decimal for column in front.columns], values, np.rint(values))


def _examples(values: Array) -> Examples:
    names, labels = default_names(values.shape[1]), np.full(len(values), "any", object)
    return Examples.of(
        Dataset(values, names, [""] * len(names), False, labels, np.zeros(len(values)))
    )
