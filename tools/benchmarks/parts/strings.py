"""Bytes and cycles for strings on an ATmega328P, and the speed of `select` beside rapidfuzz."""

from collections.abc import Callable

import numpy as np
from rapidfuzz.distance import Levenshtein

import evomatrix
from benchmarks import chip
from benchmarks.bench import Bench, Row, cpu_seconds
from evomatrix.arithmetic.twin import Verb
from evomatrix.model.model import Model
from evomatrix.symbols.thresholds import METHODS

REPEATS = 2000  # of the frescoes, on the PC
#: The textbook's edit distance in one row of memory, between each string and the one before.
TABLE = """
void peer_init(peer_t *state) { (void)state; }
evm_result_t peer_predict(peer_t *state, const int16_t *x)
{
    uint8_t row[PEER_INPUTS], left = 0;
    for (uint8_t j = 0; j < PEER_INPUTS; j++) row[j] = j + 1;
    for (uint8_t i = 0; i < PEER_INPUTS; i++) {
        uint8_t corner = i, symbol = x[i];
        left = i + 1;
        for (uint8_t j = 0; j < PEER_INPUTS; j++) {
            const uint8_t above = row[j], changed = corner + (symbol != state->last[j]);
            left = (above < left ? above : left) + 1;
            row[j] = left = changed < left ? changed : left;
            corner = above;
        }
    }
    for (uint8_t i = 0; i < PEER_INPUTS; i++) state->last[i] = x[i];
    return (evm_result_t){left, left, 0};
}
evm_outcome_t peer_learn(peer_t *state, const int16_t *x, int label) { return EVM_OK; }
"""


def run(bench: Bench) -> list[Row]:
    frescoes = evomatrix.read(bench.folder / "frescoes.txt", alphabet="hex")
    strings = list(frescoes.strings)
    models = {f"select, {m}": evomatrix.select(frescoes, method=m).model for m in METHODS}
    for metric in METHODS[:2]:
        options = {"grid": "3x4", "metric": metric}
        models[f"string-som 3x4, {metric}"] = evomatrix.fit(
            frescoes, kind="string-som", options=options
        )
    long_run = strings * REPEATS
    rows = [_ours(title, model, strings, long_run) for title, model in models.items()]

    steps = models["select, levenshtein"].steps(Verb.PREDICT, strings)
    table = chip.measure_peer(TABLE, steps, state="uint8_t last[PEER_INPUTS];")
    if not np.array_equal(table.labels[1:], list(map(Levenshtein.distance, strings, strings[1:]))):
        raise RuntimeError("the plain table gives wrong distances")
    rate = _rate(lambda: list(map(Levenshtein.distance, long_run, long_run[1:])), len(long_run))
    return [
        *rows,
        {
            "": "a plain table of edits",
            "flash B": table.flash,
            "cycles": round(table.mean["predict"]),
        },
        {"": "rapidfuzz, edits", "strings a second on the PC": rate},
    ]


def _ours(title: str, model: Model, strings: list[str], long_run: list[str]) -> Row:
    measured = chip.measure_model(model, model.steps(Verb.PREDICT, strings))
    return {
        "": title,
        "state B": len(model.state),
        "flash B": measured.flash,
        "cycles": round(measured.mean["predict"]),
        "strings a second on the PC": _rate(lambda: model.predict(long_run), len(long_run)),
    }


def _rate(work: Callable[[], object], count: int) -> int:
    return int(round(count / cpu_seconds(work, runs=2), -3))
