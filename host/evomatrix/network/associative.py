"""What the memories that store one pattern for each class have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import RANDOM, first_random
from evomatrix.arithmetic.kind import (
    MAX_CLASSES,
    MAX_INPUTS,
    Cost,
    Labels,
    Param,
    Scaling,
    Sizes,
    Task,
)
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, View
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import classes
from evomatrix.network.feedback import MIDDLE, WHOLE, patterns, pull

ORDERS = (1, 2, 4, 8, 16)
HEBB_LOAD = 0.14  # random patterns for each unit, beyond which Hebb's rule recalls none
NAMED = 5  # labels that a remark lists

PARAMS = {
    "inputs": Param(2, MAX_INPUTS, "units"),
    "octets": Param(1, MAX_INPUTS // 8, "bytes for a bit a unit"),
    "rows": Param(1, MAX_CLASSES, "patterns that it has room for"),
    **classes.PARAMS,
    "order": Param(1, ORDERS[-1], "a pattern pulls with its overlap to this power"),
    "sweeps": Param(1, 255, "the most times that each unit is updated"),
    "swing": Param(1, 127, "the magnitude of a signal that is fully on or off"),
}


def options(sweeps: int) -> dict[str, Option]:
    return {
        "order": Option(
            "1",
            "1 is Hebb's rule; higher holds more, and more alike; `fit` takes the least that does",
            choices=tuple(map(str, ORDERS)),
        ),
        "sweeps": Option(sweeps, "the most times that each unit is updated", between=(1, 255)),
        "classes": Option(None, "the most patterns it can ever hold", between=(1, MAX_CLASSES)),
    }


class AssociativeMemory(classes.ClassKind):
    scaling = Scaling.LEVELS
    recalls = True
    params: ClassVar[Mapping[str, Param]] = PARAMS
    swing: ClassVar[int] = 1

    @abstractmethod
    def holds(self, m: View, stored: Array) -> Array:
        """Whether each of the stored patterns is a state that the net would stay in."""

    def fields(self, params: Params) -> list[Field]:
        row = ("rows", "octets")
        return [
            RANDOM,
            *classes.fields(params),
            Field("count", "u1", ("rows",), "1 for a row that holds a pattern"),
            Field("bits", "u1", row, "each pattern, from the lowest bit up"),
            Field("ones", "u1", row, "how many votes each bit is ahead: units", only_to_learn=True),
            Field("twos", "u1", row, "and twos", only_to_learn=True),
            Field("outputs", "i1", ("inputs",), "the pattern that was recalled", live=True),
        ]

    def output_names(self, inputs: list[str]) -> list[str]:
        return inputs

    def sizes(self, task: Task) -> Sizes:
        if task.inputs < 2:
            raise EvomatrixError(f"A {self.name} memory needs at least 2 inputs; give it more.")
        if wanted := task.options["classes"]:
            return Sizes.only(wanted)
        needed = max(task.classes, 2)
        capacity = round(HEBB_LOAD * task.inputs * int(task.options["order"]))
        most = min(max(needed, capacity), MAX_CLASSES)
        return Sizes(needed, min(needed + 2, most), most)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "octets": -(-task.inputs // 8),
            "rows": size,
            "classes": size,
            "order": int(task.options["order"]),
            "sweeps": task.options["sweeps"],
            "swing": self.swing,
        }

    def start(self, m: View, task: Task) -> None:
        m.random[0] = first_random(task.seed)

    def accepts(self, params: Params) -> bool:
        return (
            params["rows"] == params["classes"]
            and params["octets"] == -(-params["inputs"] // 8)
            and params["swing"] == self.swing
            and params["order"] in ORDERS
        )

    def is_sound(self, m: View) -> bool:
        return classes.rows_are_classes(m)

    def rows_a_step(self, params: Params) -> int:
        return 1

    def scratch(self, params: Params) -> int:
        return 6 * params["rows"]

    def cost(self, params: Params, frozen: bool) -> Cost:
        usual_sweeps, update = (4, 80) if self.swing == 1 else (16, 200)
        sweeps = min(params["sweeps"] + 1, usual_sweeps)  # one more finds the first overlaps
        a_unit = (params["rows"] * (30 + 10 * params["order"].bit_length()) + update) * sweeps
        return Cost(flash=1400 if frozen else 2400, cycles=params["inputs"] * a_unit + 500)

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return {"share_of_units_changed": float(np.mean((cells > MIDDLE) != (outputs > 0)))}

    def lost(self, m: View) -> Array:
        """The labels whose patterns are not recalled even from themselves."""
        used = np.flatnonzero(m.count)
        if not used.size:
            return used
        stored = patterns(m)[used]
        repeats = np.ones(len(used), bool)
        repeats[np.unique(stored, axis=0, return_index=True)[1]] = False
        return used[repeats | ~self.holds(m, stored)]

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        if not (lost := self.lost(m).tolist()):
            return []
        which = ", ".join(repr(labels[label]) for label in lost[:NAMED])
        which += ", ..." if lost[NAMED:] else ""
        fix = "make them differ more" if m.order == ORDERS[-1] else "raise --set order (up to 16)"
        return [
            f"The memory cannot hold {len(lost)} of its {np.count_nonzero(m.count)} patterns "
            f"({which}), since they are too many or too alike for {m.inputs} units; "
            f"keep fewer, or {fix}."
        ]


def pulls(m: View, overlaps: Array, units: int) -> Array:
    """`pull` for an array of overlaps among so many units."""
    table = [pull(m, min(found, units) * (WHOLE // units)) for found in range(-units, units + 1)]
    return np.asarray(np.take(table, overlaps + units, mode="clip"))
