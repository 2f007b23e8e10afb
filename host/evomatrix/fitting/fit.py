"""Make the best model that the PC can from data."""

from collections.abc import Callable

from evomatrix.data.dataset import Dataset
from evomatrix.fitting.kinds import components, evolutive, memories, networks, own_rule, units
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.strings import selection
from evomatrix.model.model import Model


def fit(recipe: Recipe, data: Dataset) -> Model:
    return FITTERS.get(recipe.kind.name, own_rule.fit)(recipe, data)


def _by_search(recipe: Recipe, data: Dataset) -> Model:
    from evomatrix.fitting.frozen import search  # scikit-learn is slow to import

    return search.fit(recipe, data)


def _by_medians(recipe: Recipe, data: Dataset) -> Model:
    from evomatrix.fitting.strings import string_map  # SciPy is slow to import

    return string_map.fit(recipe, data)


#: Kinds that the PC can fit better than their own rule learns.
FITTERS: dict[str, Callable[[Recipe, Dataset], Model]] = {
    "evolutive": evolutive.fit,
    "competitive": units.by_kmeans,
    **dict.fromkeys(("som", "feature-map", "lateral-som", "evolving-som"), units.as_if_fine),
    "routed": _by_search,
    "pca": components.by_eigenvectors,
    **dict.fromkeys(("hopfield", "bam", "bsb"), memories.by_consensus),
    **dict.fromkeys(("boltzmann", "cauchy"), memories.by_rehearsal),
    "select": selection.fit,
    "mlp": networks.fit,
    **dict.fromkeys(("perceptron", "adaline", "madaline", "reward"), networks.in_mixed_lessons),
    "string-som": _by_medians,
}
