"""Hold out whole recordings, and set a model's regions by how it fares on them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evomatrix.arithmetic.twin import UNKNOWN, Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import ends_of, lengths
from evomatrix.matrix.regions import MAX_SLACK
from evomatrix.model.model import Model

STRETCHES = 4  # that a class with a single recording is cut into
TAIL_LEVELS = 4  # added to the slack where too few windows were held out to show the stated rate


def split(data: Dataset, least: int | None) -> tuple[Dataset, Array]:
    """Number the recordings, and return the fold of each. Fold -1 is never held out.

    Neighbouring recordings share a fold, since they tend to share a person or a day. A class with
    only one is cut into stretches of at least `least` samples, which no window then spans.
    """
    sizes = lengths(ends_of(data))
    labels = np.unique(data.require_labels()[np.cumsum(sizes) - 1], return_inverse=True)[1]
    counts = np.bincount(labels)
    folds = _fold_count(int(np.median(counts)))
    pieces = np.ones(len(sizes), np.int64)
    if least:
        pieces = np.where(counts[labels] == 1, np.clip(sizes // least, 1, folds), 1)
    labels = np.repeat(labels, pieces)
    sizes = np.concatenate(
        [np.diff(np.arange(n + 1) * size // n) for size, n in zip(sizes, pieces, strict=True)]
    )
    fold_of = np.full(len(sizes), -1)
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = labels == label
        fold_of[members] = np.arange(members.sum()) * folds // members.sum()
    return replace(data, recordings=np.repeat(np.arange(len(sizes)), sizes)), fold_of


def masks(folds: Array) -> Iterator[Array]:
    """For each fold that leaves something to learn from, which rows it holds out."""
    for fold in np.unique(folds[folds >= 0]):
        if not (held := folds == fold).all():
            yield held


def _fold_count(recordings: int) -> int:
    """Equal folds where that can be, so that pairs and triples of recordings stay together."""
    if recordings == 1:
        return STRETCHES
    return next((folds for folds in (5, 6, 7, 4) if recordings % folds == 0), min(recordings, 5))


def calibrate(
    model: Model, tests: Sequence[tuple[Model, Array]], rate: float, apart: float
) -> float:
    """Give a model the least slack at which its like call at most `rate` of unseen vectors unknown.

    Each test is a model that was made in the same way, and vectors that it has not seen. `apart`
    is the share of those that do not overlap. Returns the share that was called unknown.
    """
    steps = [(other, other.steps(Verb.PREDICT, vectors)) for other, vectors in tests]
    count = sum(len(vectors) for _, vectors in tests)

    def unknown(levels: int) -> float:
        alarms = 0
        for other, predictions in steps:
            other.view.slack[0] = levels * 256
            alarms += int(np.count_nonzero(other.run(predictions).results[:, 1] == UNKNOWN))
        return alarms / count

    most = MAX_SLACK // 256 - 1
    # The share that is seen here is only an estimate, so it must pass by a standard error.
    allowed = rate - np.sqrt(rate / (count * apart + 1))
    goal = max(allowed, unknown(most))
    levels = bisect_left(range(most), True, key=lambda levels: unknown(levels) <= goal)
    levels = min(levels + TAIL_LEVELS * bool(allowed < 0), most)
    model.view.slack[0] = levels * 256 + 128
    return unknown(levels)
