"""Fit a layered net: an mlp in floats, to be quantised, and the others by their own rule."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.data.numeric_labels import spelled_for
from evomatrix.errors import EvomatrixError, some, warn
from evomatrix.fitting import create
from evomatrix.fitting.kinds import own_rule
from evomatrix.fitting.kinds.quantise import FloatNet, quantise, signals_of
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.settling import settle
from evomatrix.model.model import Model
from evomatrix.network.layered import hidden_of

SIGMA = 32  # a signal's usual size
BATCH = 128
#: Adam's rate, and for how many batches.
STAGES = ((0.01, 4000), (0.002, 1500), (0.0004, 500))
MAX_EPOCHS = 300  # in the longest stage; small data needs no more
#: With this many examples the decay is chosen by trial. Fewer are a table to reproduce.
FEW_EXAMPLES = range(40, 2000)
DECAYS = (0.1, 1.0, 10.0)


def fit(recipe: Recipe, data: Dataset) -> Model:
    def make(sized: Recipe) -> Model:
        empty = create.like(sized, data)
        labels = spelled_for(empty.front, data).require_labels()
        goals = empty.lessons(data.values, labels).arguments
        if len(np.unique(goals)) < 2:
            raise EvomatrixError(
                "An mlp needs more than one class or value; name the labels' column with --label, "
                "add another class, or use --kind evolutive."
            )
        signals = signals_of(empty, data.values)
        net = _trained(signals, goals, empty, abs(recipe.seed))
        return quantise(net, empty, signals, recipe.frozen)

    return _checked(settle(recipe, make, data.values), data)


def in_mixed_lessons(recipe: Recipe, data: Dataset) -> Model:
    model = own_rule.fit(recipe, data)
    model.view.streak[0] = 0  # a run among shuffled lessons only shows that a class is common
    return _checked(model, data)


def _checked(model: Model, data: Dataset) -> Model:
    """Warn of classes that a fitted net gives for none of its examples, as it may a rare one."""
    given = set(model.predict(data.values).labels)
    if ignored := [repr(name) for name in model.labels if name not in given]:
        warn(
            f"The net never answers {some(ignored)}, even on the examples; give more of those, "
            "or try a larger net or another --kind."
        )
    return model


def _trained(signals: Array, goals: Array, empty: Model, seed: int) -> FloatNet:
    from sklearn.base import clone  # scikit-learn is slow to import
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    numeric = empty.front.target is not None
    mean, spread = (goals.mean(), goals.std()) if numeric else (0, 1)
    x, y = (signals / SIGMA).astype(np.float32), (goals - mean) / spread if numeric else goals
    net = (MLPRegressor if numeric else MLPClassifier)(
        hidden_layer_sizes=hidden_of(empty.view),
        n_iter_no_change=2**31,
        random_state=np.random.RandomState(seed % 2**32),
        warm_start=True,
    )

    def loss(decay: float) -> float:
        """The squared error on a quarter of the examples, after the first stage on the rest."""
        held = np.random.default_rng(seed).permutation(len(y)) % 4 == 0
        trial = _descend(clone(net), x[~held], y[~held], decay, STAGES[:1])
        if numeric:
            return float(np.square(trial.predict(x[held]) - y[held]).sum())
        truth = y[held, None] == trial.classes_
        return float(np.square(trial.predict_proba(x[held])[:, : truth.shape[1]] - truth).sum())

    decay = min(DECAYS, key=loss) if len(y) in FEW_EXAMPLES else min(len(y) / FEW_EXAMPLES.stop, 1)
    weights, biases = layers_of(_descend(net, x, y, decay, STAGES))
    weights[0] = weights[0] / SIGMA
    weights[-1], biases[-1] = weights[-1] * spread, biases[-1] * spread + mean
    return FloatNet(weights, biases)


def _descend(
    net: Any, x: Array, y: Array, decay: float, stages: Sequence[tuple[float, int]]
) -> Any:
    """The decay is the weights' penalty, beside the summed loss of all examples."""
    from sklearn.exceptions import ConvergenceWarning

    batch = min(BATCH, len(y))
    net.set_params(batch_size=batch, alpha=decay * batch / len(y))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for rate, batches in stages:
            epochs = batches * min(batch / len(y), MAX_EPOCHS / STAGES[0][1])
            net.set_params(learning_rate_init=rate, max_iter=max(round(epochs), 1)).fit(x, y)
    return net


def layers_of(estimator: Any) -> tuple[list[Array], list[Array]]:
    """A scikit-learn net's or linear model's weights and biases, with a row for each class."""
    if hasattr(estimator, "coefs_"):
        weights = [layer.T.astype(np.float64) for layer in estimator.coefs_]
        biases = [layer.astype(np.float64) for layer in estimator.intercepts_]
    else:
        coefficients = estimator.coef_
        dense = coefficients.toarray() if hasattr(coefficients, "toarray") else coefficients
        weights = [np.atleast_2d(np.array(dense, np.float64))]
        biases = [np.zeros(len(weights[0])) + estimator.intercept_]
    if len(getattr(estimator, "classes_", ())) == 2 and len(biases[-1]) == 1:
        weights[-1], biases[-1] = weights[-1] * [[-0.5], [0.5]], biases[-1] * [-0.5, 0.5]
    return weights, biases
