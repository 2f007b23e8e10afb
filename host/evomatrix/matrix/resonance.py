"""What `art1` and `art2` share on the PC: a vigilance, and how it is chosen from data."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Sizes, Task
from evomatrix.arithmetic.layout import Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, View
from evomatrix.matrix.growing import MAX_UNITS, Growing

VIGILANCE = Option(
    None, "how well a vector must match a category; by default, from the data", between=(0.0, 1.0)
)
FILL = 0.75  # of the rows that a sample may take, since more data finds more categories
EASING = 1.02  # each vigilance that is tried allows this much more mismatch than the last


class Resonance(Growing):
    when_full = (
        "a vector that matches none is not learned; lower the vigilance, or allow more --ram"
    )
    observing = (
        "Returns the category that takes x, with the status and distance of a prediction. A vector "
        "that matches none is EVM_UNKNOWN and founds one. If none is free, the label is EVM_NONE."
    )
    usual_vigilance: ClassVar[float]  #: when there is no data to choose from

    @abstractmethod
    def vigilance(self, m: View) -> float:
        """From 0 to 1."""

    @abstractmethod
    def set_vigilance(self, m: View, vigilance: float) -> None:
        """Store it, as nearly as the state can."""

    @abstractmethod
    def class_mismatch(self, m: View, examples: Array) -> float:
        """Guess one less the match within which two of these vectors are of one class."""

    def sizes(self, task: Task) -> Sizes:
        """Rows to spare do no harm, since the vigilance decides how many are used."""
        sizes = super().sizes(task)
        return sizes if task.options["rows"] else sizes._replace(most=MAX_UNITS)

    def unit_names(self, params: Params) -> list[str]:
        return [f"category-{row}" for row in range(params["rows"])]

    def start(self, m: View, task: Task) -> None:
        stated = task.options["vigilance"]
        self.set_vigilance(m, self.usual_vigilance if stated is None else stated)

    def tune(self, m: View, task: Task, rehearse: Callable[[], View]) -> None:
        """Start from the data's own grain, and ease the vigilance until the categories fit."""
        if task.options["vigilance"] is not None or task.examples is None or len(task.examples) < 2:
            return
        least = min(self.class_mismatch(m, task.examples), 1.0)
        tries = 1 - least * EASING ** np.arange(np.log(1 / least) // np.log(EASING) + 1)

        def fits(vigilance: float) -> bool:
            self.set_vigilance(m, vigilance)
            return bool(np.count_nonzero(rehearse().count) <= FILL * m.rows)

        self.set_vigilance(m, tries[bisect_left(tries[:-1], True, key=fits)])

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return {"units_in_use": int(np.count_nonzero(m.count)), "vigilance": self.vigilance(m)}
