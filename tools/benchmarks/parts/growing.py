"""The four growing kinds on an Uno, beside k-means."""

from collections.abc import Iterator

from sklearn.cluster import KMeans

import evomatrix
from benchmarks.bench import Bench, Row
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.fitting.score import purity

KINDS = "art1", "art2", "gar", "gcs"
FITTED_ROWS = 5000


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        fitted = train.values[:FITTED_ROWS]
        yield {"table": table, **{kind: _beside_k_means(kind, fitted, test) for kind in KINDS}}


def _beside_k_means(kind: str, train: Array, test: Dataset) -> str:
    """Units, purity with that of as many means, and the quantisation error over theirs."""
    unseen, truth = test.values, test.require_labels()
    if kind == "art1":
        train, unseen = (values > train.mean(axis=0) for values in (train, unseen))
    model = evomatrix.fit(train, kind=kind, board="uno")
    ours = evomatrix.evaluate(model, unseen, truth).measures
    seen, unseen = (model.front.to_cells(values * 1.0) * 1.0 for values in (train, unseen))
    gaps = KMeans(int(ours["units_in_use"]), random_state=0).fit(seen).transform(unseen)
    text = f"{ours['units_in_use']}: {ours['purity']:.0%} ({purity(truth, gaps.argmin(1)):.0%})"
    if error := ours.get("quantisation_error"):
        text += f", {error / gaps.min(axis=1).mean():.2f}"
    return text
