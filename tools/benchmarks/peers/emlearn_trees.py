"""emlearn's tree and forest, each at its best within a budget of flash."""

from dataclasses import dataclass
from itertools import product

import emlearn
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.chip import Measured, measure_peer
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.model.steps import Steps
from evomatrix.targets.target import TooLarge

BYTES_A_LEAF = 13  # a first guess, which compiling corrects
TOP = 30_000  # decimals are spread over the whole numbers up to this
MAX_EXAMPLES = 12_000  # for choosing settings
CRITERIA = ("gini", "entropy")
FEATURES: tuple[float | str, ...] = ("sqrt", 0.5, 1.0)
GLUE = """
void peer_init(peer_t *state) {}
evm_result_t peer_predict(peer_t *state, const int16_t *x)
{
    evm_result_t result = {0, CALL(x, PEER_INPUTS), 0};
    return result;
}
"""


@dataclass(frozen=True)
class Settings:
    trees: int
    criterion: str
    max_features: float | str
    leaves: int  #: of all the trees together

    def fit(self, x: Array, labels: Array, share: float = 1) -> RandomForestClassifier:
        forest = RandomForestClassifier(
            self.trees,
            criterion=self.criterion,
            max_features=self.max_features,
            max_leaf_nodes=max(int(share * self.leaves / self.trees), 2),
            bootstrap=self.max_features == 1.0 and self.trees > 1,
            random_state=0,
        )
        # emlearn compares x < int(t) where scikit-learn means x <= t. This makes them agree.
        return forest.fit(x + 1, labels)


def to_integers(train: Array, test: Array) -> tuple[Array, Array]:
    """Inputs from 0 upward that fit 16 bits. The peer is not charged for this."""
    low, span = train.min(axis=0), np.ptp(train, axis=0)
    kept = (train % 1 == 0).all(axis=0) & (span <= TOP)
    gain = np.where(kept, 1, TOP / np.where(span > 0, span, 1))
    a, b = (np.rint((part - low) * gain).clip(0, 32766).astype(int) for part in (train, test))
    return a, b


def tree(train: Array, labels: Array, test: Array, flash: int) -> Measured:
    """One tree, called directly and not through the vote."""
    most = flash // BYTES_A_LEAF
    choices = [Settings(1, c, 1.0, most // part) for part, c in product((8, 4, 2, 1), CRITERIA)]
    return _best(choices, train, labels, test, flash)


def forest(train: Array, labels: Array, test: Array, flash: int) -> Measured:
    counts = (3, 5, 8) if flash < 10_000 else (8, 16)
    choices = [
        Settings(trees, criterion, features, flash // BYTES_A_LEAF)
        for trees, criterion, features in product(counts, CRITERIA, FEATURES)
    ]
    return _best(choices, train, labels, test, flash)


def _best(
    choices: list[Settings], train: Array, labels: Array, test: Array, flash: int
) -> Measured:
    """Choose on held-out training rows, then shrink the choice until its code fits."""
    x, y = train[:MAX_EXAMPLES], labels[:MAX_EXAMPLES]
    held = np.arange(len(x)) % 4 == 0

    def accuracy(settings: Settings) -> float:
        trees = settings.fit(x[~held], y[~held]).estimators_
        said = np.array([tree.predict(x[held] + 1) for tree in trees])
        classes = np.unique(y[~held])
        votes = (said[:, :, None] == np.arange(len(classes))).sum(axis=0)
        return float(np.mean(classes[votes.argmax(axis=1)] == y[held]))

    best, share = max(choices, key=accuracy), 1.1
    call = "model_tree_0" if best.trees == 1 else "model_predict"
    while True:
        converted = emlearn.convert(
            best.fit(train, labels, share), method="inline", dtype="int16_t"
        )
        source = converted.save(name="model", include_proba=False) + GLUE.replace("CALL", call)
        try:
            measured = measure_peer(source, Steps.of(Verb.PREDICT, test))
        except TooLarge:
            share *= 0.9
            continue
        if measured.flash <= flash:
            return measured
        share *= 0.99 * flash / measured.flash
