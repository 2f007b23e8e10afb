"""A map whose nodes are strings. The twin of `symbols/string_som.c`.

The chip only finds the nearest node. `fitting/strings/string_map.py` places the nodes.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import MAX_ROWS, Cost, Param, Rule
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import FAR, KNOWN, NONE, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.matrix import grid
from evomatrix.symbols.coding import Coding
from evomatrix.symbols.distances import hamming, length_of, levenshtein
from evomatrix.symbols.kind import LEVENSHTEIN, METRICS, StringKind, comparison_cycles
from evomatrix.symbols.table import distance_table

MEASURED = 2000  # strings that the topographic error is taken from


@twin
def predict(m: View, x: Array) -> Result:
    """The label is the nearest node, or the first of several."""
    length = length_of(m, x)
    if length == NONE:
        return NONE, UNKNOWN, FAR
    best, least = NONE, m.inputs + 1
    for node in range(m.rows):
        string = m.strings[node]
        if m.levenshtein:
            distance = levenshtein(m, x, length, string, length_of(m, string), least)
        else:
            distance = hamming(x, string)
        if distance < least:
            best, least = node, distance
    return best, KNOWN if least <= wide(m.reach[0]) else UNKNOWN, least


@dataclass(frozen=True)
class _GridOrOne(grid.GridOption):
    def parse(self, name: str, value: object) -> grid.Sides:
        return (1,) if str(value) in ("1", "1x1", "(1, 1)") else super().parse(name, value)


class StringSom(StringKind):
    name = "string-som"
    summary = "a map whose nodes are strings, fitted on the PC and matched on the chip"
    paper = "Kohonen's batch map, with set medians"
    source = "symbols/string_som.c"
    rule = Rule(predict)
    params: ClassVar = {
        **StringKind.params,
        "rows": Param(1, MAX_ROWS, "nodes of the map"),
        **{name: param._replace(low=1) for name, param in grid.PARAMS.items()},
    }
    options: ClassVar = {
        "metric": Option(LEVENSHTEIN, "the distance between strings", choices=METRICS),
        "grid": _GridOrOne(None, "sides, such as 20 or 8x6; 1 gives the median of all"),
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            Field("reach", "u2", (), "a string further than this from every node is unknown"),
            Field("strings", "u1", ("rows", "inputs"), "each symbol's number plus 1, then zeros"),
            *(replace(field, only_to_learn=True) for field in grid.FIELDS),
        ]

    def unit_names(self, params: Params) -> list[str]:
        return grid.unit_names(params)

    def holds(self, m: View, coding: Coding) -> list[str]:
        return [coding.spell(cells) for cells in m.strings]

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        figures = {"quantisation_error": float(results[:, 2].mean())}
        if m.rows > 1:
            apart = distance_table(cells[:: len(cells) // MEASURED + 1], m.strings, m.levenshtein)
            # Distances are small whole numbers, so ties are common. The grid breaks them.
            places = grid.places(grid.sides_of(m))
            away = np.abs(places[apart.argmin(axis=1), None] - places).max(axis=2)
            figures["topographic_error"] = grid.topographic_error(
                grid.sides_of(m), apart + away / (away + 1)
            )
        return figures

    def accepts(self, params: Params) -> bool:
        return bool(params[LEVENSHTEIN] or params["even"])

    def is_sound(self, m: View) -> bool:
        spelt = m.even <= m.strings.min() and m.strings.max() <= m.symbols
        return bool(spelt) and grid.grid_is_sound(m)

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(flash=1200, cycles=(params["rows"] + 1) * comparison_cycles(params))
