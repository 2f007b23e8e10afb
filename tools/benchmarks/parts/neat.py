"""`evolve` beside neat-python, on XOR and on tables in equal time."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from benchmarks.bench import (
    Bench,
    Row,
    accuracy,
    numbered,
    percent,
)
from benchmarks.evolving import SEEDS, TABLES, XOR_SEEDS, evolve, spread, xor
from benchmarks.peers import neat_python

RACED = 12  # generations, in whose time neat-python runs


def run(bench: Bench) -> Iterator[Row]:
    xor(0)  # loads the compiled code
    for name, solve in (("neat-python", neat_python.xor), ("evomatrix", xor)):
        evaluations, seconds = np.median([solve(seed) for seed in XOR_SEEDS], axis=0).tolist()
        yield {"job": "XOR", "by": name, "evaluations": int(evaluations), "s": round(seconds, 3)}
    for table, train, test in bench.splits(*TABLES):
        labels, truth = numbered(train, train.classes), numbered(test, train.classes)
        theirs, ours, times = [], [], []
        for seed in SEEDS:
            model, seconds = evolve(train, seed=seed, generations=RACED)
            said = neat_python.classify(train.values, labels, test.values, seconds, seed)
            theirs.append(percent(said != truth, 3))
            ours.append(100 - accuracy(model, test, 3))
            times.append(seconds)
        for name, errors in (("neat-python", theirs), ("evomatrix", ours)):
            yield {"job": table, "by": name, "s": round(fmean(times), 1), "error %": spread(errors)}
