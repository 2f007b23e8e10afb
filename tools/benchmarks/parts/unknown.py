"""Leave each class out in turn, and count the % of it, and of the rest, called unknown."""

from collections.abc import Iterator

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row
from evomatrix.data.dataset import Dataset

RECIPES = {
    "one pass, 1,024 B": (False, 1024),
    "one pass, 4,096 B": (False, 4096),
    "fit, 4,096 B": (True, 4096),
}
FALSE_ALARMS = 0.04  # asked for; data from other people raises a little more
MAX_LEFT_OUT = 10


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits():
        row: Row = {"table": table}
        for title, (fitted, ram) in RECIPES.items():
            rates = [
                _rates(train, test, name, fitted, ram) for name in train.classes[:MAX_LEFT_OUT]
            ]
            caught, false_alarms = 100 * np.mean(rates, axis=0)
            row[title] = f"{caught:.1f} / {false_alarms:.1f}"
        yield row


def _rates(train: Dataset, test: Dataset, name: str, fitted: bool, ram: int) -> tuple[float, float]:
    kept = train.require_labels() != name
    values, labels = train.values[kept], train.require_labels()[kept]
    model = (evomatrix.fit if fitted else evomatrix.new)(
        values, labels, ram=ram, options={"false_alarms": FALSE_ALARMS}
    )
    if not fitted:
        model.learn(values, labels)
    unknown = model.predict(test.values).statuses == "unknown"
    stranger = test.require_labels() == name
    return unknown[stranger].mean(), unknown[~stranger].mean()
