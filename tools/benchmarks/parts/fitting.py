"""Seconds for `fit` to make each kind from an array. A dash is a size that the kind refuses."""

from collections.abc import Iterator
from functools import partial

import evomatrix
from benchmarks import sizes
from benchmarks.bench import Bench, Row
from evomatrix.arithmetic.kind import Kind
from evomatrix.data.read import Data, coding_of
from evomatrix.model.kinds import KINDS

#: `fit` makes neither of the first two, and the part `commands` has the third as `--frozen`.
LEFT_OUT = "sparse", "threshold", "routed"


def run(bench: Bench) -> list[Row]:
    def measure(size: str, kinds: list[str]) -> Iterator[str]:
        for kind in kinds:
            job = partial(evomatrix.fit, *_data(KINDS[kind], size), kind=kind)
            try:
                yield f"{bench.seconds(job):.2f}"
            except evomatrix.EvomatrixError:
                yield "-"

    return sizes.at_each_size(bench, [kind for kind in KINDS if kind not in LEFT_OUT], measure)


def _data(kind: Kind, size: str) -> tuple[Data, ...]:
    if coding_of(kind):
        return (sizes.strings(sizes.STRINGS.at(size)),)
    values, labels = sizes.table(sizes.TABLE.at(size))
    return values > 500 if kind.recalls or kind.name == "art1" else values, labels
