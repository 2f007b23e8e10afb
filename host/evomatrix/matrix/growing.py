"""What the kinds share whose units come and go. The twin of `matrix/growing.c`.

A unit is a row, and its number is the label. A count of 0 marks a free one.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import MAX_CLASSES, Labels, Sizes, Task
from evomatrix.arithmetic.layout import Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import BAD_LABEL, OK, Array, View, twin
from evomatrix.matrix.rows import counts_are_sound
from evomatrix.matrix.units import UnitKind, most_for, quantisation

MAX_UNITS = MAX_CLASSES
ROWS = Option(None, "the most units; by default, what the budgets allow", between=(1, MAX_UNITS))


@twin
def forget(m: View, label: int) -> int:
    if not 0 <= label < m.rows:
        return BAD_LABEL
    m.count[label] = 0
    return OK


class Growing(UnitKind):
    """A kind that starts empty and finds its own units."""

    when_full: ClassVar[str]  #: what then becomes of a new vector

    def sizes(self, task: Task) -> Sizes:
        rows = task.options["rows"]
        return Sizes.only(rows) if rows else Sizes(4, 12, most_for(task))

    def is_sound(self, m: View) -> bool:
        return counts_are_sound(m)

    def rows_a_step(self, params: Params) -> int:
        return 1

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        used, figures = int(np.count_nonzero(m.count)), quantisation(m, results)
        if figures:
            figures["dead_units"] -= m.rows - used
        return {"units_in_use": used, **figures}

    def is_full(self, m: View) -> bool:
        return bool(m.count.all())

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        if frozen or not self.is_full(m):
            return []
        return [f"The model is full at {len(self.learned(m)):,} units, so {self.when_full}."]
