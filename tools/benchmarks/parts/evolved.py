"""`evolve` beside the dense `mlp`, whose width is chosen on the test rows, which favours it."""

from collections.abc import Iterator

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, accuracy
from benchmarks.chip import measure_model
from benchmarks.evolving import SEEDS, evolve, spread
from evomatrix.arithmetic.twin import Verb
from evomatrix.data.dataset import Dataset
from evomatrix.model.model import Model

DENSE_TABLES = "wall_robot", "shuttle", "segment", "pendigits", "dry_bean", "satimage"
WIDTHS = 8, 16, 32, 64, 128  # of the dense nets' hidden layer


def run(bench: Bench) -> Iterator[Row]:
    for table, train, test in bench.splits(*DENSE_TABLES):
        recipe = {"kind": "mlp", "frozen": True, "form": "table"}
        nets = [evomatrix.fit(train, options={"hidden": width}, **recipe) for width in WIDTHS]
        scores = [accuracy(net, test, 3) for net in nets]
        best = int(np.argmax(scores))
        cycles, flash = _costs(nets[best], test)
        yield {
            "table": table,
            "model": f"mlp, {WIDTHS[best]} hidden",
            "accuracy %": round(scores[best], 1),
            "cycles": cycles,
            "flash B": flash,
            "by width": " ".join(f"{score:.1f}" for score in scores),
        }
        allowed = cycles // 2
        models = [evolve(train, seed=seed, board="uno", cycles=allowed)[0] for seed in SEEDS]
        cycles, flash = np.mean([_costs(model, test) for model in models], axis=0).round()
        yield {
            "table": table,
            "model": f"evolve --cycles {allowed}",
            "accuracy %": spread([accuracy(model, test, 3) for model in models]),
            "cycles": int(cycles),
            "flash B": int(flash),
        }


def _costs(model: Model, test: Dataset) -> tuple[int, int]:
    measured = measure_model(model, model.steps(Verb.PREDICT, test.values[:200]))
    return round(measured.mean["predict"]), measured.flash
