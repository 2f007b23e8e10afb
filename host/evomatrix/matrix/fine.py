"""Move a row whose cells may have a second byte. The twin of `matrix/fine.c`.

Dither keeps a row of bytes moving at any rate, but leaves it trembling by a cell or two, which is
much where rows lie close. A remainder for each cell ends that, and the search never reads it.
"""

from abc import abstractmethod
from typing import ClassVar

from evomatrix.arithmetic.kind import Param, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, View, twin, wide
from evomatrix.matrix import units
from evomatrix.matrix.loop import move
from evomatrix.matrix.units import UnitKind

SMALL = 480  # more cells than these may not suit an Uno anyway, so they get remainders unasked


@twin
def move_unit(m: View, row: int, x: Array, rate: int, away: bool) -> None:
    """Move a row rate 256ths of the way to x, or as far away from it, stopping at 0 and 255."""
    cells = m.cells[row]
    if not m.fine:
        move(m, cells, x, rate, away)
        return
    remainders = m.remainders[row]
    for i in range(len(x)):
        value = wide(cells[i])
        exact, step = value * 256 + wide(remainders[i]), (wide(x[i]) - value) * rate
        exact = min(max(exact - step, 0), 0xFFFF) if away else exact + step
        cells[i], remainders[i] = exact >> 8, exact & 255


class FineKind(UnitKind):
    """Units that get remainders where that costs no rows: its largest size stands for that."""

    params: ClassVar = {**units.PARAMS, "fine": Param(0, 1, "whether each cell has a remainder")}
    options: ClassVar = {
        "cells": Option(None, "one byte or two; two if that costs no units", ("coarse", "fine")),
        **units.OPTIONS,
    }

    @abstractmethod
    def rows(self, task: Task) -> Sizes:
        """How few and how many units a model for this task can have."""

    def fields(self, params: Params) -> list[Field]:
        remainders = Field(
            "remainders",
            "u1",
            ("rows", "inputs"),
            "the 256ths of a step that each cell has yet to move",
            only_to_learn=True,
            present=bool(params["fine"]),
        )
        return [*units.FIELDS, remainders]

    def sizes(self, task: Task) -> Sizes:
        rows = self.rows(task)
        if task.options["cells"]:
            return rows
        large = rows.least == rows.most and rows.most * task.inputs > SMALL
        return Sizes(rows.least, rows.modest + large, rows.most + 1)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        most = self.rows(task).most
        fine = size > most or task.options["cells"] == "fine"
        return {**units.plan(task, min(size, most)), "fine": int(fine)}
