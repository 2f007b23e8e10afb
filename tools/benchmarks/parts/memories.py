"""The memories on an Uno, repairing patterns with some of their bits flipped."""

import numpy as np

import evomatrix
from benchmarks.bench import ROOT, Bench, Row, percent
from benchmarks.chip import costs_of
from evomatrix.arithmetic.twin import Array, Verb

NOISE = 0.08
CUES, TIMED = 1000, 30


def run(bench: Bench) -> list[Row]:
    text = (ROOT / "examples/glyphs.py").read_text().split('"""')[3]
    glyphs = np.array(
        [[dot == "#" for dot in line if dot != " "] for line in text.split("\n")[1:-1]]
    )
    digits = glyphs.reshape(7, 10, 5).transpose(1, 0, 2).reshape(10, 35).astype(int)
    random = np.random.default_rng(1).integers(2, size=(10, 256))
    pairs = np.hstack([digits, random[:, :21]])
    cases = [
        (kind, "10 digits, 5x7", digits) for kind in ("hopfield", "bsb", "boltzmann", "cauchy")
    ]
    cases += [("hopfield", "5 random, 256 bits", random[:5]), ("bam", "10 digits and codes", pairs)]
    return [_recall(*case) for case in cases]


def _recall(kind: str, title: str, stored: Array) -> Row:
    options = {"left": 35} if kind == "bam" else {}
    model = evomatrix.fit(stored, kind=kind, board="uno", options=options)
    which = np.arange(CUES) % len(stored)
    cues = stored[which] ^ (np.random.default_rng(0).random(stored[which].shape) < NOISE)
    recalled = np.column_stack(list(model.predict(cues).outputs.values())) > 0
    return {
        "kind": kind,
        "patterns": title,
        "order": model.params.get("order", ""),
        "repaired %": percent((recalled == stored[which]).all(axis=1)),
        **costs_of(model, cues[:TIMED], Verb.LEARN, which[:TIMED]),
    }
