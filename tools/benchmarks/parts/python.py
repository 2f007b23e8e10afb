"""Milliseconds for each call of the Python API, once its modules are loaded."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sklearn.neural_network import MLPClassifier

import evomatrix
from benchmarks import sizes
from benchmarks.bench import Bench, Row

#: Each is run as it stands, with the names of the package and of `_names`.
JOBS = [
    "read('table.csv')",
    "new(X, y)",
    "learn(model, X, y)",
    "observe(model, X)",
    "predict(model, X)",
    "evaluate(model, X, y)",
    "model.learn(X, y)",
    "model.predict(X)",
    "list(map(model.learn, X, y))",
    "list(map(model.predict, X))",
    "inspect(model)",
    "save(model, 'out.evm')",
    "load('m.evm')",
    "merge(model, model)",
    "ask(expert, {'x0': 500, 'x1': 200}, learn=False)",
    "select(texts, share=0.25)",
    "export(model, 'c')",
    "verify(model, X, y, targets=['host'])",
    "report(model, 'm.html', X, y)",
    "fit(X, y)",
    "fit('recording.csv')",
    "convert(net, X)",
    "evolve(X, y, generations=3)",
    "EvolutiveClassifier().fit(X, y)",
    "AccumulatorClassifier().fit(X, y)",
    "ExpertClassifier().fit(X, y)",
    "MlpClassifier().fit(X, y)",
    "classifier.predict(X)",
    "classifier.partial_fit(X, y)",
    "[classifier.predict([x]) for x in X[:100]]",
    "list(map(EvolutiveClassifier().partial_fit, X[:100, None], y[:100, None]))",
]


def run(bench: Bench) -> list[Row]:
    def measure(size: str, calls: list[str]) -> Iterator[str]:
        with sizes.workplace(size):
            names = _names(size)
            for call in calls:
                names["model"] = evomatrix.load("m.evm")
                taken = 1000 * bench.seconds(partial(exec, call, names))
                yield f"{taken:,.{int(taken < 10)}f}"

    return sizes.at_each_size(bench, JOBS, measure)


def _names(size: str) -> dict[str, Any]:
    values, labels = sizes.table(sizes.TABLE.at(size))
    return {name: getattr(evomatrix, name) for name in evomatrix.__all__} | {
        "X": values,
        "y": labels,
        "texts": sizes.strings(sizes.STRINGS.at(size)),
        "expert": evomatrix.load("expert.evm"),
        "classifier": evomatrix.EvolutiveClassifier().fit(values, labels),
        "net": MLPClassifier(16, max_iter=3, random_state=0).fit(values, labels),
    }
