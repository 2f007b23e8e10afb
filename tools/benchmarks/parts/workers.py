"""`evolve` on one worker and on two, by the wall clock, so the machine must be idle."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.bench import (
    Bench,
    Row,
)
from benchmarks.evolving import evolve

GENERATIONS = 300


def run(bench: Bench) -> Iterator[Row]:
    table, train, _ = next(bench.splits("pendigits"))
    evolve(train, generations=1)  # loads the compiled code
    seconds, models = [], []
    for jobs in (1, 2):
        start = time.perf_counter()
        models.append(evolve(train, generations=GENERATIONS, patience=GENERATIONS, jobs=jobs)[0])
        seconds.append(time.perf_counter() - start)
        yield {
            "table": table,
            "workers": jobs,
            "generations": GENERATIONS,
            "s": round(seconds[-1], 1),
            "times as fast": round(seconds[0] / seconds[-1], 2),
            "same model": np.array_equal(models[-1].buffer, models[0].buffer),
        }
