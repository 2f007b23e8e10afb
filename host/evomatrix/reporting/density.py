"""How densely the examples fill the cells that can be told apart."""

import math
from collections import Counter

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.reporting.section import Cell, Line, Section, Table, percent
from evomatrix.reporting.study import Study

MAX_DENSITIES = 12


def section(study: Study) -> Section | None:
    if study.data is None:
        return None
    groups = [(Cell("all"), np.arange(len(study.cells)))]
    if study.labelled:
        truth = study.truth
        groups += [
            (study.tag(study.classes[c]), np.flatnonzero(truth == c)) for c in np.unique(truth)
        ]
    lines = [(name, len(chosen), distinguishable_cells(study, chosen)) for name, chosen in groups]
    densest = sorted(lines[1:], key=lambda line: math.log10(line[2]) - math.log10(line[1]))
    table: list[Line] = [
        [name, f"{size:,}", _power(cells, 1), _power(size, cells)]
        for name, size, cells in [lines[0], *densest[:MAX_DENSITIES]]
    ]
    caption = (
        "Density is examples over distinguishable cells, the product of each input's range. Near "
        "or above 1, examples must share cells. Far below it, the inputs have resolution to spare."
    )
    if len(densest) > MAX_DENSITIES:
        caption += f" These are the {MAX_DENSITIES} densest classes."
    result = Section("Density", [Table(["class", "examples", "cells", "density"], table, caption)])

    if study.labelled:
        seen = Counter(zip(map(bytes, study.cells), truth.tolist(), strict=True))
        best = {cell: count for (cell, _), count in reversed(seen.most_common())}
        if (lost := 1 - sum(best.values()) / len(truth)) > 0.01:
            result.findings.append(
                "Examples of different classes fall in the very same cell, so no model of these "
                f"inputs can score above {percent(1 - lost)} here. Check the labels."
            )
    return result


def distinguishable_cells(study: Study, chosen: Array) -> int:
    """The product of each column's range, in the steps that both sensor and model resolve."""
    assert study.data is not None
    values, front = study.data.values[chosen], study.model.front
    ends = np.array([values.min(axis=0), values.max(axis=0)])
    spans = [np.ptp(f(ends).astype(np.int64), axis=0) for f in (front.from_float, front.to_cells)]
    return math.prod((np.min(spans, axis=0) + 1).tolist())


def _power(part: int, whole: int) -> str:
    """A ratio of numbers that may have thousands of digits."""
    exponent = math.log10(part) - math.log10(whole)
    if -3 <= exponent < 7:
        return f"{part / whole:,.0f}" if exponent >= 2 else f"{part / whole:.3g}"
    return "10" + str(round(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
