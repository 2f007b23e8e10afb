"""Frozen models beside emlearn's tree and forest, on the same chip and in the same flash."""

import time

import numpy as np

import evomatrix
from benchmarks import frozen_plot
from benchmarks.bench import ROOT, Bench, Row, numbered, percent
from benchmarks.chip import Measured, measure_model
from benchmarks.peers import emlearn_trees
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.model.boards import all_boards

FLASH = 4096
WHOLE_UNO = 32_256
ACCURATE = 10_000
#: Half the cycles of emlearn's most accurate forest, as measured earlier. Any other
#: table gets half of those of the forest in 4 KB.
FAST = {"pendigits": 650, "satimage": 1300, "segment": 330}
#: Half the instructions of CMSIS-NN's int8 net on a Cortex-M4.
M4 = {"pendigits": 1127, "satimage": 1267, "segment": 1105}
M4_FLASH = 16_384


def run(bench: Bench) -> list[Row]:
    """A run over all the tables also redraws the plot in the docs."""
    rows = [row for split in bench.splits() for row in _table(*split)]
    if not bench.tables:
        frozen_plot.draw(rows, ROOT / "docs/frozen.svg")
    return rows


def _table(table: str, train: Dataset, test: Dataset) -> list[Row]:
    labels, truth = numbered(train, train.classes), numbered(test, train.classes)
    x, questions = emlearn_trees.to_integers(train.values, test.values)

    def peer(title: str, measured: Measured) -> Row:
        return _row(table, f"emlearn, {title}", truth, measured)

    def ours(title: str, cycles: int, chip: str = "atmega328p", **options: str) -> Row:
        measured, more = _ours(train, test, cycles, chip, options)
        return _row(table, f"evomatrix, {title}", truth, measured) | more

    forest = emlearn_trees.forest(x, labels, questions, FLASH)
    rows = [
        peer("one tree", emlearn_trees.tree(x, labels, questions, FLASH)),
        peer("forest in 4 KB", forest),
    ]
    if table in FAST:
        rows.append(peer("forest in 32 KB", emlearn_trees.forest(x, labels, questions, WHOLE_UNO)))
    fast = FAST.get(table, int(forest.mean["predict"] / 2))
    rows += [
        ours("tree, unknown off", ACCURATE, design="tree", unknown="off"),
        ours(f"--cycles {fast}", fast),
        ours(f"--cycles {ACCURATE}", ACCURATE),
    ]
    if table in M4:
        rows.append(ours(f"Cortex-M4, --cycles {M4[table]}", M4[table], "cortex-m4"))
    return rows


def _row(table: str, model: str, truth: Array, measured: Measured) -> Row:
    return {
        "table": table,
        "model": model,
        "accuracy %": percent(measured.labels == truth, 2),
        "cycles": round(measured.mean["predict"]),
        "flash B": measured.flash,
    }


def _ours(
    train: Dataset, test: Dataset, cycles: int, chip: str, options: dict[str, str]
) -> tuple[Measured, Row]:
    board = next(board.name for board in all_boards() if board.target == chip)
    start = time.process_time()
    flash = M4_FLASH if chip == "cortex-m4" else FLASH
    model = evomatrix.fit(
        train, frozen=True, board=board, flash=flash, cycles=cycles, options=options, jobs=1
    )
    seconds = time.process_time() - start
    # Each input anywhere within its own range, which no check of ranges would notice.
    low, high = train.values.min(axis=0), train.values.max(axis=0)
    noise = np.random.default_rng(0).uniform(low, high, (2000, len(low)))
    noise = np.where((train.values % 1 == 0).all(axis=0), np.rint(noise), noise)
    return measure_model(model, model.steps(Verb.PREDICT, test.values), chip), {
        "false alarms %": percent(model.predict(test.values).statuses == "unknown"),
        "noise caught %": percent(model.predict(noise).statuses == "unknown"),
        "design": next(trial.design for trial in model.trials if trial.chosen),
        "fit s": round(seconds),
    }
