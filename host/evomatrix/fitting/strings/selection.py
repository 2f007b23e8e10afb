"""Make a model that selects strings, and find the threshold that keeps a wanted share."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np

from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.strings.coding import coding_for, overrun, string_model
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.symbols.kind import HAMMING, LEVENSHTEIN, METRICS
from evomatrix.symbols.select import KEEP
from evomatrix.symbols.thresholds import METHODS, method_of, unit_of

USUAL_SHARE = 0.25
CURVE_POINTS = 130
SEARCH_SYMBOLS = 4_000_000  # how many are compared, about, in trying one threshold after another


class Selection:
    """What a model keeps of some strings, starting afresh. The model is not changed."""

    def __init__(self, model: Model, data: Dataset) -> None:
        self.model, self.unit, self._data = model, unit_of(model.view), data
        self._steps = Steps.of(Verb.PREDICT, data.values_for(model.front))
        self._count = cache(self._count_at)

    @property
    def threshold(self) -> float:
        """In the method's own unit."""
        return self.unit.threshold(int(self.model.view.threshold[0]))

    @cached_property
    def _results(self) -> Array:
        return self._run(int(self.model.view.threshold[0]))

    @property
    def kept(self) -> Array:
        """The places of the strings that are kept, from 0."""
        return np.flatnonzero(self._results[:, 0] == KEEP)

    @property
    def strings(self) -> list[str]:
        """The strings that are kept."""
        assert self._data.strings is not None
        return list(self._data.strings[self.kept])

    @property
    def distances(self) -> Array:
        """Of every string from the one that it was compared with. The first has NaN."""
        return np.append(np.nan, self._results[1:, 2] / self.unit.scale)

    def curve(self) -> list[tuple[float, int]]:
        """Thresholds in rising order, each with the number of strings that it would keep."""
        levels = self._telling_levels()
        points = min(CURVE_POINTS, max(self._trials, 16))
        spaced = levels[:: -(-len(levels) // points)]
        chosen = sorted({*spaced, levels[-1], int(self.model.view.threshold[0])})
        return [(self.unit.threshold(level), self._count(level)) for level in chosen]

    def level_for(self, share: float) -> int:
        """The chip's threshold that keeps nearest to a share. Of two as near, the more generous."""
        wanted, levels = share * len(self._steps), self._telling_levels()
        edge = bisect_left(levels, True, key=lambda level: self._count(level) <= wanted)
        # Against the last one kept, a higher threshold can keep more, so look around too.
        reach = min(self._trials, CURVE_POINTS)
        near = levels[max(edge - reach, 0) : edge + reach]
        best = min(near, key=lambda level: (abs(self._count(level) - wanted), -self._count(level)))
        # A round number reads better, where it keeps as many.
        threshold = self.unit.threshold(best)
        rounder = (
            self.unit.level(way(threshold * 10**n) / 10**n)
            for n in range(6)
            for way in (math.floor, math.ceil)
        )
        return next((level for level in rounder if self._count(level) == self._count(best)), best)

    @property
    def _trials(self) -> int:
        return SEARCH_SYMBOLS // self._steps.inputs.size + 1

    def _telling_levels(self) -> range:
        """From the last threshold that keeps all that it can, to one that keeps only the first."""
        levels = self.unit.levels
        end = bisect_left(levels, True, key=lambda level: self._count(level) == 1)
        if self.unit.sign > 0:
            return levels[: end + 1]
        start = bisect_left(levels, True, key=lambda level: self._count(level) < len(self._steps))
        return levels[max(min(start - 1, end), 0) : end + 1]

    def _count_at(self, level: int) -> int:
        if self.model.params["previous"]:  # the distances then do not depend on the threshold
            sign = self.unit.sign
            return 1 + int(np.count_nonzero(sign * self._distances > sign * level))
        return int(np.count_nonzero(self._run(level)[:, 0] == KEEP))

    @cached_property
    def _distances(self) -> Array:
        return self._run(0)[1:, 2]

    def _run(self, level: int) -> Array:
        model = self.model.copy()
        model.view.threshold[0], model.view.started[0] = level, 0
        return model.run(self._steps).results


def fit(recipe: Recipe, data: Dataset) -> Model:
    options = recipe.kind.choose(recipe.options)
    method = options["method"]
    against = options["against"] or ("kept" if method in METRICS else "previous")
    params = {name: name == method for name in METHODS} | {"previous": against == "previous"}
    model = string_model(recipe.kind, coding_for(data, method), params)
    if error := overrun(model, recipe.budget):
        raise error
    model.view.threshold[0] = _level(model, data, options)
    return model


def _level(model: Model, data: Dataset, options: Mapping[str, Any]) -> int:
    threshold, share, unit = options["threshold"], options["share"], unit_of(model.view)
    if threshold is None:
        return Selection(model, data).level_for(USUAL_SHARE if share is None else share)
    if share is not None:
        raise EvomatrixError("Give a threshold or a share to keep, not both.")
    least, most = (end / unit.scale for end in (min(unit.sign * unit.most, 0), unit.most))
    if not least <= threshold <= most:
        example = ", such as 0.52 or 52%" if model.params[HAMMING] else ""
        raise EvomatrixError(
            f"The threshold of {method_of(model.view)} is in {unit.name}, and cannot be "
            f"{threshold:g}; give {least:g} to {most:g}{example}."
        )
    if model.params[LEVENSHTEIN] and 0 < threshold < 1:
        raise EvomatrixError(
            f"The threshold of {LEVENSHTEIN} is a number of edits, not the share {threshold:g}; "
            "give a whole number, or use the method hamming."
        )
    return unit.level(threshold)
