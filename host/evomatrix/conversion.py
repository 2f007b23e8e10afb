"""Convert a fitted scikit-learn net or linear model, and measure what quantising it loses."""

from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from evomatrix.api.keywords import make_recipe
from evomatrix.arithmetic.twin import Array
from evomatrix.data.cells import key, name_and_unit
from evomatrix.data.dataset import Dataset
from evomatrix.data.numeric_labels import read_numbers
from evomatrix.data.read import Data, as_dataset
from evomatrix.errors import EvomatrixError, some, warn
from evomatrix.fitting import create
from evomatrix.fitting.kinds.networks import layers_of
from evomatrix.fitting.kinds.quantise import FloatNet, quantise, signals_of
from evomatrix.model.model import Model

AGREEMENT = {"accuracy": 0.995, "r2": 0.9999}  # with this much, weights of 8 bits are enough
NOTABLE = 0.01  # a loss of accuracy or R² that is worth a warning
CHECKED_ROWS = 500
_ACTIVATIONS = {
    "relu": lambda x: x.clip(0),
    "identity": np.array,
    "tanh": np.tanh,
    "logistic": expit,
}


@dataclass(frozen=True)
class Conversion:
    """A frozen model beside the estimator that it came from, both scored on the same rows."""

    model: Model
    measure: str  #: "accuracy", or for a number "r2"
    before: float  #: scikit-learn's
    after: float  #: the integer emulator's
    agreement: float  #: the same measure, with scikit-learn's answers as the truth

    @property
    def lost(self) -> float:
        return self.before - self.after

    def __str__(self) -> str:
        return (
            f"{self.measure} {self.before:.4f} in floats and {self.after:.4f} with weights of "
            f"{8 * self.model.params['planes']} bits: {self.lost:.4f} lost"
        )


def convert(
    estimator: Any,
    data: Data,
    labels: ArrayLike | None = None,
    *,
    bits: int | None = None,
    board: str | None = None,
    flash: float | None = None,
) -> Conversion:
    """Make a frozen model of an MLP or a linear model, alone or behind scalers in a Pipeline.

    The data, in the estimator's own columns and units, sets the scales and measures the loss.
    Without labels, the estimator's answers count as right. `bits` is 8 or 16 for each weight; by
    default 8, unless 16 halve a notable difference from the estimator.
    """
    *scalers, last = _steps(estimator)
    dataset = _in_order(as_dataset(data, labels), estimator)
    theirs = _call(estimator, "predict", dataset.values)
    net = _unscaled(last, scalers, dataset.values, theirs)
    classes = [str(name) for name in last.classes_] if is_classifier(last) else []
    theirs = theirs.ravel().astype(str).astype(object)
    truth = theirs if dataset.labels is None or dataset.labels_guessed else dataset.labels
    if strangers := classes and sorted(set(truth) - set(classes)):
        raise EvomatrixError(
            f"The estimator has no class {strangers[0]!r}; give labels that are spelled as its own."
        )

    hidden = [len(biases) for biases in net.biases[:-1]]
    options: dict[str, object] = {"target": "class" if classes else "number"}
    options |= {"classes": len(classes)} if classes else {}
    options |= {"hidden": hidden} if hidden else {}
    recipe = make_recipe(kind="mlp" if hidden else "adaline", board=board, flash=flash, frozen=True)
    recipe = recipe.within(gauge=None)

    def with_bits(width: int) -> Conversion:
        sized = replace(recipe, options=options | {"bits": str(width)})
        empty = create.like(sized, replace(dataset, labels=None if classes else theirs))
        empty.add_classes(classes)
        signals = signals_of(empty, dataset.values)
        model = quantise(_on_signals(net, empty, dataset.values, signals), empty, signals, True)
        model.label_column = dataset.label_column
        ours = model.predict(dataset.values).labels
        pairs = (truth, theirs), (truth, ours), (theirs, ours)
        scores = [_score(*pair, bool(classes)) for pair in pairs]
        return Conversion(model, "accuracy" if classes else "r2", *scores)

    result = with_bits(bits or 8)
    if not bits and result.agreement < AGREEMENT[result.measure]:
        with suppress(EvomatrixError):  # wide weights may not fit the budget
            wide = with_bits(16)
            result = wide if 1 - wide.agreement < (1 - result.agreement) / 2 else result
    if result.lost > NOTABLE:
        warn(
            f"The conversion has {result}. Inputs become bytes, so transform columns with long "
            "tails first, or fit the estimator with more regularisation."
        )
    return result


def _unwrapped(estimator: Any) -> list[Any]:
    """The steps inside any pipelines and searches, or the estimator alone."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = [step for _, step in estimator.steps if step not in (None, "passthrough")]
    return [inner for step in steps for inner in _unwrapped(step)]


def _steps(estimator: Any) -> list[Any]:
    """The same, if they end in a fitted model that has weights."""
    steps = _unwrapped(estimator)
    try:
        check_is_fitted(steps[-1])
    except (NotFittedError, TypeError) as error:
        raise EvomatrixError("Give a scikit-learn estimator that has been fitted.") from error
    if not hasattr(steps[-1], "coefs_") and not hasattr(steps[-1], "coef_"):
        raise EvomatrixError(
            f"A {type(steps[-1]).__name__} is neither an MLP nor a linear model; "
            "use `fit --frozen` on its data instead."
        )
    return steps


def _in_order(data: Dataset, estimator: Any) -> Dataset:
    """The data with the estimator's columns, by name if both have names."""
    wanted = list(getattr(estimator, "feature_names_in_", ()))
    if wanted and data.named:
        places = {key(name): place for place, name in enumerate(data.columns)}
        found = {n: places.get(key(n), places.get(key(name_and_unit(n)[0]))) for n in wanted}
        order = [place for place in found.values() if place is not None]
        if missing := [name for name in wanted if found[name] is None]:
            raise EvomatrixError(
                f"The data lacks the estimator's column {some(missing)}; "
                f"it has {some(data.columns)}."
            )
        columns, units = ([part[place] for place in order] for part in (data.columns, data.units))
        return replace(data, values=data.values[:, order], columns=columns, units=units)
    if len(data.columns) != (count := getattr(estimator, "n_features_in_", len(data.columns))):
        raise EvomatrixError(
            f"The estimator takes {count} columns and the data has {len(data.columns)}; "
            "give it the columns that it was fitted on."
        )
    return data


def _call(step: Any, method: str, values: Array) -> Array:
    """A step that was fitted on named columns gets them so, since it may pick them by name."""
    rows = values
    if hasattr(step, "feature_names_in_") and find_spec("pandas"):
        import pandas  # type: ignore[import-untyped]

        rows = pandas.DataFrame(values, columns=step.feature_names_in_)
    try:
        answer = getattr(step, method)(rows)
    except ValueError as error:
        raise EvomatrixError(f"The estimator cannot take rows of numbers: {error}") from error
    return np.asarray(answer.toarray() if issparse(answer) else answer)


def _unscaled(last: Any, scalers: list[Any], values: Array, theirs: Array) -> FloatNet:
    """The estimator as a net on the user's own values. It must give the estimator's answers."""
    weights, biases = layers_of(last)
    sample, mean, spread = values[:CHECKED_ROWS], values.mean(axis=0), values.std(axis=0)
    # Whatever its class, a step that is affine shows all of itself on one nudge to each column.
    nudges = np.where(spread > 0, spread / 16, 1e-3)
    probes = np.vstack([mean, mean + np.diag(nudges), sample])
    for scaler in scalers:
        probes = _call(scaler, "transform", probes).astype(np.float64)
        matrix = (probes[1 : len(mean) + 1] - probes[0]) / nudges[:, None]
        expected = probes[0] + (sample - mean) @ matrix
        if not np.allclose(expected, probes[-len(sample) :], atol=1e-3 * expected.std() + 1e-9):
            raise EvomatrixError(
                f"The pipeline's {type(scaler).__name__} is not linear, so it cannot be folded "
                "into the weights; apply it to the data first, and convert the rest."
            )
    if scalers:
        biases[0] = biases[0] + weights[0] @ (probes[0] - mean @ matrix)
        weights[0] = weights[0] @ matrix.T
    net = FloatNet(weights, biases, getattr(last, "activation", "relu"))

    answers, theirs = sample, theirs[:CHECKED_ROWS].reshape(len(sample), -1)
    for number, (layer, offsets) in enumerate(zip(weights, biases, strict=True)):
        answers = (_ACTIVATIONS[net.activation](answers) if number else answers) @ layer.T + offsets
    if theirs.shape[1] == 1 and is_classifier(last) and answers.shape[1] == len(last.classes_):
        same = np.mean(last.classes_[answers.argmax(axis=1)] == theirs[:, 0]) >= 0.99
    else:
        same = answers.shape[1] == 1 and not is_classifier(last)
        same = same and np.allclose(answers, theirs, rtol=0, atol=1e-2 * theirs.std() + 1e-9)
    if not same:
        raise EvomatrixError(
            f"This {type(last).__name__} does not answer with the largest of its sums or with one "
            "plain number, so it cannot be converted; use `fit --kind mlp` on its data instead."
        )
    return net


def _on_signals(net: FloatNet, model: Model, values: Array, signals: Array) -> FloatNet:
    """The same net, from a model's signals to its lessons' arguments."""
    weights, biases, columns = list(net.weights), list(net.biases), model.front.columns
    steps = np.array([column.step for column in columns])
    # The median makes a column's commonest value exact, which matters if it rarely has another.
    middles = np.median(values - signals * steps, axis=0)
    weights[0], biases[0] = weights[0] * steps, biases[0] + weights[0] @ middles
    if target := model.front.target:
        factor = 2.0**target.exponent
        weights[-1], biases[-1] = weights[-1] * factor, (biases[-1] - target.centre) * factor
    return FloatNet(weights, biases, net.activation)


def _score(truth: Array, said: Array, classes: bool) -> float:
    if classes:
        return float(np.mean(truth == said))
    return float(r2_score(read_numbers(truth), said.astype(np.float64)))
