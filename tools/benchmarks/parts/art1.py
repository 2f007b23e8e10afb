"""art1 beside artlib's C++, in one pass from empty."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from artlib.optimized.backends.cpp.ART1 import ART1
from sklearn.datasets import load_digits

import evomatrix
from benchmarks.bench import Bench, Row, cpu_seconds, percent
from evomatrix.arithmetic.twin import Array
from evomatrix.model.model import Model

VIGILANCES = (0.3, 0.45, 0.55, 0.7)
REPEATS = 7  # of which the quickest counts


def run(bench: Bench) -> Iterator[Row]:
    """artlib's inputs are complement coded beforehand, for nothing."""
    bits = (load_digits().data > 7).astype(np.int16)
    for vigilance in VIGILANCES:
        peer = ART1(vigilance / 2, L=2.0)  # its match counts the 128 coded bits, and ours the 64
        theirs = cpu_seconds(partial(peer.fit, peer.prepare_data(bits)), REPEATS)
        options = {"vigilance": vigilance, "rows": len(peer.W)}
        empty = evomatrix.new(bits, kind="art1", options=options)
        ours = cpu_seconds(partial(_learn_afresh, empty, bits), REPEATS)
        same = empty.observe(bits).labels == np.array(empty.labels)[peer.labels_]
        yield {
            "vigilance": vigilance,
            "categories": len(peer.W),
            "same category %": percent(same),
            "artlib, a second": round(len(bits) / theirs),
            "art1, a second": round(len(bits) / ours),
            "times as fast": round(theirs / ours, 1),
        }


def _learn_afresh(empty: Model, bits: Array) -> None:
    empty.copy().observe(bits)
