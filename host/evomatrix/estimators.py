"""The learners as scikit-learn classifiers. Each answers from the integer emulator."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from evomatrix.api import making
from evomatrix.arithmetic.kind import Scaling
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.data.read import as_dataset
from evomatrix.errors import EvomatrixError, warn
from evomatrix.fitting.scales import Range
from evomatrix.model.kinds import find_kind
from evomatrix.model.model import Model

WARM_UP_ROWS = 2000  # until `partial_fit` has seen this many, it may choose the scales again


class _BadValue(EvomatrixError, ValueError):
    """A user's fault, as both evomatrix and scikit-learn name one."""


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except EvomatrixError as error:
        raise _BadValue(str(error)) from error


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`ranges` states the scales for `partial_fit`. The rest are the keywords of `evomatrix.fit`.

    After fitting, `model_` is the Model, ready to save or export.
    """

    _kind: ClassVar[str]
    model_: Model
    classes_: Array
    _early: tuple[Array, Array] | None  # every row and label so far, during the warm-up

    def __init__(
        self,
        *,
        board: str | None = None,
        ram: int | None = None,
        flash: int | None = None,
        cycles: int | None = None,
        frozen: bool = False,
        options: Mapping[str, object] | None = None,
        ranges: Sequence[Range] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.board = board
        self.ram = ram
        self.flash = flash
        self.cycles = cycles
        self.frozen = frozen
        self.options = options
        self.ranges = ranges
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self._takes_weights()
        return tags

    @_as_value_errors()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Make the best model that the PC can, as `evomatrix.fit` does."""
        values, labels = self._checked(X, y, reset=True)
        data = self._dataset(values, labels)
        self.model_ = making.fit(data, form="table", frozen=self.frozen, **self._recipe())
        self.classes_, self._early = np.unique(labels), None
        return self

    @_as_value_errors()
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn rows in order, with the board's own rule. A new class may come at any time.

        Without `ranges`, the scales come from the first rows. A first batch may be a single
        row, so for a while the model is made again whenever the rows outgrow its scales.
        """
        if self.frozen:
            raise EvomatrixError("A frozen model cannot learn; use fit, or set frozen=False.")
        first = not hasattr(self, "model_")
        values, labels = self._checked(X, y, reset=first)
        named = [labels] if classes is None else [labels, np.asarray(classes)]
        known = unique_labels(*named, *([] if first else [self.classes_]))

        early = (values[:0], labels[:0]) if first else self._early
        if early is not None and self.ranges is None:
            seen = len(early[0])
            early = np.concatenate([early[0], values]), np.concatenate([early[1], labels])
            doubled = len(early[0]).bit_length() > seen.bit_length()
            if doubled or len(known) > len(self.classes_) or not self._covers(values):
                self.model_ = self._taught(*early, len(known))
            else:
                self._teach(self.model_, values, labels)
            self._early = early if len(early[0]) < WARM_UP_ROWS else None
        elif first:
            self.model_, self._early = self._taught(values, labels, len(known)), None
        else:
            self._teach(self.model_, values, labels)
        self.classes_ = known
        return self

    @_as_value_errors()
    def predict(self, X: ArrayLike, return_status: bool = False) -> Array | tuple[Array, Array]:
        """The nearest class of each row, and if asked "known", "uncertain" or "unknown"."""
        check_is_fitted(self, "model_")
        said = self.model_.predict(validate_data(self, X, reset=False, dtype=np.float64))
        places = {name: place for place, name in enumerate(_names(self.classes_))}
        labels: Array = self.classes_[[places[name] for name in said.labels]]
        return (labels, said.statuses) if return_status else labels

    def _takes_weights(self) -> bool:
        return find_kind(self._kind).scaling is Scaling.WEIGHTS

    def _checked(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Array, Array]:
        values, labels = validate_data(self, X, y, reset=reset, dtype=np.float64)
        check_classification_targets(labels)
        if self._takes_weights():
            check_non_negative(values, type(self).__name__)
        return values, labels

    def _dataset(self, values: Array, labels: Array) -> Dataset:
        data = as_dataset(values, _names(labels))
        if hasattr(self, "feature_names_in_"):
            return replace(data, columns=list(self.feature_names_in_), named=True)
        return data

    def _recipe(self) -> dict[str, Any]:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        budgets = {name: getattr(self, name) for name in ("board", "ram", "flash", "cycles")}
        return {"kind": self._kind, "seed": int(seed), "options": self.options, **budgets}

    def _taught(self, values: Array, labels: Array, classes: int) -> Model:
        """A new model that has room for some classes and has learned these rows."""
        shape: dict[str, Any] = {"inputs": values.shape[1], "ranges": self.ranges}
        if self.ranges is None:
            shape = {"like": self._dataset(values, labels)}
        recipe = self._recipe()
        model = making.new(**shape, **recipe)
        if len(model.identities) < classes:
            recipe["options"] = {"classes": classes, **(recipe["options"] or {})}
            model = making.new(**shape, **recipe)
        self._teach(model, values, labels)
        return model

    def _covers(self, values: Array) -> bool:
        columns = self.model_.front.columns
        lows, highs = np.array([column.range for column in columns]).T
        whole = [not column.decimal for column in columns]
        return bool(
            ((lows <= values) & (values <= highs)).all() and not (values[:, whole] % 1).any()
        )

    @staticmethod
    def _teach(model: Model, values: Array, labels: Array) -> None:
        if model.learn(values, _names(labels)):
            warn(
                "Some rows lie far outside the model's scales and stay unknown; "
                "state wider ranges, or start with a batch that has every class."
            )


def _names(labels: Array) -> list[str]:
    """Class names for the model. 1 and 1.0 are one class."""
    return [
        str(int(label) if isinstance(label, float) else label)
        for label in np.asarray(labels).tolist()
    ]


class EvolutiveClassifier(_Classifier):
    """The evolutive matrix: several rows for a class, in bounded memory."""

    _kind = "evolutive"


class AccumulatorClassifier(_Classifier):
    """The original rule: the nearest class mean, from exact sums."""

    _kind = "accumulator"


class MlpClassifier(_Classifier):
    """A multilayer perceptron in bytes. `partial_fit` is the board's own backpropagation."""

    _kind = "mlp"

    def _recipe(self) -> dict[str, Any]:
        """Labels are classes, however many numbers they are."""
        return super()._recipe() | {"options": {**(self.options or {}), "target": "class"}}


class ExpertClassifier(_Classifier):
    """The rule that overlaps most, over weights of 0 or more."""

    _kind = "expert"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it sees a row's direction, and not its length
        return tags
