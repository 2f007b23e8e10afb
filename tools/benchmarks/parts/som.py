"""A map beside MiniSom. Each learns the same stream in the same cells, and MiniSom scores both."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from minisom import MiniSom

import evomatrix
from benchmarks.bench import Bench, Row, cpu_seconds
from evomatrix.arithmetic.twin import Array
from evomatrix.model.model import Model

SIDE, STEPS, SEEDS = 10, 6000, 5
MAX_TESTS = 3000
#: At its default sigma of 1, a quarter of MiniSom's neighbours are wrong, so it gets our radius.
PEERS: dict[str, dict[str, Any]] = {
    "MiniSom": {"sigma": 3},
    "MiniSom, rate falling to 0": {"sigma": 3, "decay_function": "linear_decay_to_zero"},
}


def run(bench: Bench) -> Iterator[Row]:
    for name, train, test in bench.splits():
        empty = evomatrix.new(train, kind="som", options={"grid": (SIDE, SIDE), "steps": STEPS})
        empty.copy().observe(train.values[:2])
        tests = empty.front.to_cells(test.values[:MAX_TESTS]).astype(np.float64)
        runs = np.array([_one_stream(empty, train.values, tests, seed) for seed in range(SEEDS)])
        seconds, (ours, *peers) = np.median(runs[..., 0], axis=0), runs[..., 1:].mean(axis=0)
        row: Row = {"table": name, "inputs": len(train.columns)}
        row["vectors a second"] = round(STEPS / seconds[0])
        row["times MiniSom"] = round(seconds[1:].min() / seconds[0], 1)
        for who, (error, broken) in zip(["som", *PEERS], [ours, *peers], strict=True):
            row[who] = f"{error:.1f} / {broken:.1%}"
        yield row


def _one_stream(empty: Model, values: Array, tests: Array, seed: int) -> list[list[float]]:
    """Seconds, quantisation error and topographic error: ours, and then each of MiniSom's."""
    stream = values[np.random.default_rng(seed).integers(len(values), size=STEPS)]
    cells, model = empty.front.to_cells(stream).astype(np.float64), empty.copy()
    maps = [
        MiniSom(SIDE, SIDE, cells.shape[1], random_seed=seed, **k) for k in ({}, *PEERS.values())
    ]
    seconds = [cpu_seconds(partial(model.observe, stream))]
    maps[0].get_weights()[:] = model.view.cells.reshape(SIDE, SIDE, -1)
    for peer in maps[1:]:
        peer.random_weights_init(cells)
        seconds.append(cpu_seconds(partial(peer.train, cells, STEPS)))
    return [
        [took, som.quantization_error(tests), som.topographic_error(tests)]
        for took, som in zip(seconds, maps, strict=True)
    ]
