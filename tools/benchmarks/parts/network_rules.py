"""Each net's rule in one pass from empty, then nets fitted on the PC beside scikit-learn's."""

from collections.abc import Iterator

from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evomatrix
from benchmarks.bench import Bench, Row, accuracy, percent

RAM = 2048
HIDDEN = 16


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        row: Row = {"table": table}
        for kind in ("perceptron", "adaline", "madaline", "reward", "mlp"):
            model = evomatrix.new(train, kind=kind, ram=RAM, form="table")
            model.learn(train.values, train.require_labels())
            row[kind] = accuracy(model, test)
        options = {"hidden": HIDDEN}
        fitted = evomatrix.fit(train, kind="mlp", frozen=True, form="table", options=options)
        peer = make_pipeline(StandardScaler(), MLPClassifier(HIDDEN, random_state=0))
        peer.fit(train.values, train.labels)
        row["`fit`"] = accuracy(fitted, test)
        row["scikit-learn"] = percent(peer.score(test.values, test.labels))
        row["converted"] = accuracy(evomatrix.convert(peer, train).model, test)
        yield row
