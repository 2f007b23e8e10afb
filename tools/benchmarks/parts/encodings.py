"""`evolve` with each encoding, and with each of its other options changed in turn."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from benchmarks.bench import (
    Bench,
    Row,
    accuracy,
)
from benchmarks.evolving import SEEDS, TABLES, XOR_SEEDS, evolve, spread, xor
from evomatrix.evolution.settings import CHOICES

VARIANTS = [
    *(("encoding", name) for name in CHOICES["encoding"]),
    ("local_search", "baldwin"),
    ("local_search", "off"),
    ("variation", "macromutation"),
    ("variation", "mutation"),
    ("weights", "trained"),
    ("transfer", "relu"),
    ("select", "both"),
]
COMPARED = {"cycles": 1000, "generations": 12}  # what each variant gets


def run(bench: Bench) -> Iterator[Row]:
    splits = list(bench.splits(*TABLES))
    for name, value in VARIANTS:
        variant = {name: value}
        solved = sum(np.isfinite(xor(seed, **variant)[0]) for seed in XOR_SEEDS)
        row: Row = {"option": f"`--{name.replace('_', '-')} {value}`", "XOR": f"{solved}/10"}
        for table, train, test in splits:
            runs = [evolve(train, seed=seed, **variant, **COMPARED) for seed in SEEDS]
            row[f"{table} %"] = spread([accuracy(model, test, 3) for model, _ in runs])
        row["genes"] = round(fmean(model.lineage.genes for model, _ in runs if model.lineage))
        yield row | {"s": round(fmean(seconds for _, seconds in runs), 1)}
