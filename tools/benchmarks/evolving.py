"""What the parts that measure `evolve` share."""

import time
from typing import Any

import numpy as np

import evomatrix
from evomatrix.model.model import Model

SEEDS = range(3)
XOR_SEEDS = range(10)
TABLES = "segment", "pendigits"
_XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array(list("0110"))


def evolve(data: Any, labels: Any = None, **keywords: Any) -> tuple[Model, float]:
    """A model, and the processor's seconds for it, on one core."""
    start = time.process_time()
    model = evomatrix.evolve(data, labels, **{"jobs": 1, "form": "table", **keywords})
    return model, time.process_time() - start


def xor(seed: int, **keywords: Any) -> tuple[float, float]:
    """The evaluations and seconds until a net has all four rows right; infinite if none does."""
    rows, labels = _XOR
    model, seconds = evolve(rows, labels, seed=seed, patience=0, **keywords)
    assert model.lineage
    solved = (model.predict(rows).labels == labels).all()
    return (model.lineage.history[-1].evaluations, seconds) if solved else (np.inf, np.inf)


def spread(values: list[float]) -> str:
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"
