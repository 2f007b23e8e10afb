"""Fixed layers between the scales and a matrix. The twin of `signals/projection.c`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.network.layers import TANH

MAX_LAYERS = 4
MAX_SHIFT = 16
MAX_BIAS = 2**30  # which leaves room in 32 bits for any sum of products


@dataclass(frozen=True)
class Stage:
    """One dense layer, from signed bytes to signed bytes."""

    weights: tuple[tuple[int, ...], ...]  #: a row for each neuron
    biases: tuple[int, ...]
    shift: int
    rectified: bool = False
    curve: bool = False  #: whether it ends with the hyperbolic tangent

    @classmethod
    def of(cls, weights: Array, biases: Array, shift: int, **how: bool) -> "Stage":
        return cls(tuple(map(tuple, weights.tolist())), tuple(biases.tolist()), shift, **how)

    @cached_property
    def matrix(self) -> Array:
        return np.array(self.weights, np.int64)

    @cached_property
    def offsets(self) -> Array:
        return np.array(self.biases, np.int64)

    def is_sound(self, inputs: int) -> bool:
        return (
            len(self.weights) == len(self.biases) > 0
            and all(
                len(row) == inputs and -128 <= min(row) <= max(row) <= 127 for row in self.weights
            )
            and max(map(abs, self.biases)) <= MAX_BIAS
            and 0 <= self.shift <= MAX_SHIFT
        )


def fire_stage(stage: Stage, signals: Array) -> Array:
    # Sums of byte products are exact in floats, whose product of matrices is far quicker.
    products = signals.astype(np.float64) @ stage.matrix.T.astype(np.float64)
    sums = products.astype(np.int64) + stage.offsets
    return np.asarray(np.clip(sums >> stage.shift, 0 if stage.rectified else -128, 127))


def bend_stage(outputs: Array) -> Array:
    return np.asarray(TANH[outputs + 128], np.int64)


def as_cells(signals: Array) -> Array:
    """The last layer's signals as cells, whose middle is 128."""
    return (signals + 128).astype(np.uint8)


def project(stages: tuple[Stage, ...], cells: Array) -> Array:
    """What a matrix sees for rows of scaled cells. In C it is written out for each model."""
    signals = cells - 128.0
    for stage in stages:
        signals = fire_stage(stage, signals)
        signals = bend_stage(signals) if stage.curve else signals
    return as_cells(signals)


def is_sound(stages: tuple[Stage, ...], inputs: int) -> bool:
    widths = [inputs, *(len(stage.biases) for stage in stages)]
    return len(stages) <= MAX_LAYERS and all(map(Stage.is_sound, stages, widths))


def flash_of(stages: tuple[Stage, ...]) -> int:
    """An upper estimate for an ATmega328P, like the next."""
    return sum(s.matrix.size + 4 * len(s.biases) + 300 + 256 * s.curve for s in stages)


def cycles_of(stages: tuple[Stage, ...]) -> int:
    return sum(13 * s.matrix.size + 90 * len(s.biases) + 10 * s.matrix.shape[1] for s in stages)
