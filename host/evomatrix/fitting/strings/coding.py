"""What fitting has in common for the kinds that compare strings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from evomatrix.arithmetic.kind import Kind
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError, quoted
from evomatrix.fitting import scales
from evomatrix.fitting.budget import Budget, estimate, limits_of, too_small
from evomatrix.model.model import Model
from evomatrix.symbols.coding import Coding
from evomatrix.symbols.kind import HAMMING, LEVENSHTEIN


def coding_for(data: Dataset, method: str) -> Coding:
    """The data's alphabet, with the lengths that a method can compare."""
    if data.coding is None or data.strings is None:
        raise EvomatrixError("This kind takes strings of symbols, and the data is numbers.")
    if method == LEVENSHTEIN:
        return replace(data.coding, even=False)
    if method != HAMMING:
        return data.coding
    ((length, _),) = Counter(map(len, data.strings)).most_common(1)
    for number, string in enumerate(data.strings, 1):
        if len(string) != length:
            raise EvomatrixError(
                f"Hamming's distance needs equal lengths, but string {number}, {quoted(string)}, "
                f"has {len(string):,} symbols and not {length:,}; correct it, or use levenshtein."
            )
    return replace(data.coding, length=length, even=True)


def string_model(kind: Kind, coding: Coding, params: Mapping[str, int]) -> Model:
    """A model with a zeroed state."""
    shape = {"inputs": coding.length, "symbols": len(coding.alphabet), "even": coding.even}
    model = Model(kind, {**shape, **params}, scales.for_strings(coding, kind.scaling))
    model.names = dict(enumerate(kind.unit_names(model.params), start=1))
    return model


def overrun(model: Model, budget: Budget) -> EvomatrixError | None:
    """What to tell the user, if a model's estimated needs exceed the budgets."""
    needs = estimate(model.kind, model.params, model.front, frozen=True)
    for excess in needs.over(limits_of(budget)):
        return too_small(model.params["inputs"], model.params["symbols"], *excess, noun="symbols")
    return None
