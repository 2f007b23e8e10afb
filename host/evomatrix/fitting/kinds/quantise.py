"""Turn a net of floats into one of bytes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.model.model import Model
from evomatrix.network.layered import MAX_SHIFT, parts
from evomatrix.network.layers import CLOSE_CALL, CLOSED, TANH
from evomatrix.network.lessons import MAX_BIAS, MAX_LESSONS

MARGIN = 1.2  # a unit may exceed what it did on the examples by this factor
#: The largest weight. A net that goes on learning needs room to move.
LIMITS = {True: 127, False: 96}
SHIFTS = np.arange(MAX_SHIFT + 1)


@dataclass(frozen=True)
class FloatNet:
    """A net on a model's signals, whose answers are log-odds or a lesson's argument."""

    weights: list[Array]  #: for each layer, a row for each neuron
    biases: list[Array]
    activation: str = "relu"  #: or identity, tanh or logistic


def signals_of(model: Model, values: Array) -> Array:
    """What the first layer weighs."""
    return model.front.to_cells(values) - 128.0


def quantise(net: FloatNet, empty: Model, signals: Array, frozen: bool) -> Model:
    """A model of the same shape as an empty one, with scales that suit some examples' signals.

    The net answers for the first classes. Each layer is fitted to the bytes that the one below
    really gives, so that the mean of its rounding errors goes into its biases.
    """
    curved, limit = net.activation in ("tanh", "logistic"), LIMITS[frozen]
    params = empty.params | {"curve": int(curved), "rectified": int(not frozen)}
    resolution, floor = 256 if params["fine"] else 1, -128 if frozen else 0
    layers = []
    weights, biases = net.weights[0], net.biases[0]
    for number in range(1, len(net.weights)):
        if curved:
            coding = _curved(weights, biases, net.activation == "logistic", limit)
        else:
            sums, noise = signals @ weights.T + biases, signals.var(axis=0).sum() / resolution**2
            coding = _straight(weights, biases, sums, net.activation == "relu", noise, floor, limit)
        params[f"shift{number}"], scale = coding.shift, 2**coding.shift
        weights = weights * coding.gains[:, None] * scale
        biases = ((biases - coding.origins) * coding.gains + 0.5) * scale - 0.5
        layers.append(_rounded(weights, biases, signals, resolution, limit))
        signals = np.floor((signals @ layers[-1][0].T + layers[-1][1]) / scale).clip(floor, 127)
        signals = TANH[signals.astype(int) + 128].astype(np.float64) if curved else signals
        above = net.weights[number]
        weights, biases = above * coding.steps, net.biases[number] + above @ coding.zeros
    weights, biases, params["shift"] = _answers(weights, biases, params, limit)
    layers.append(_rounded(weights, biases, signals, resolution, limit))
    return _installed(empty, params, layers, frozen)


class _Coding(NamedTuple):
    """A hidden unit's byte is (sum - origin) * gain, and its signal means zero + step * signal."""

    shift: int
    gains: Array
    origins: Array
    steps: Array
    zeros: Array


def _curved(weights: Array, biases: Array, logistic: bool, limit: int) -> _Coding:
    """The logistic function is (1 + tanh(x / 2)) / 2."""
    scale = np.full(len(biases), 0.5 if logistic else 1)
    shift = _largest_shift(32 * scale[0] * weights, 32 * scale * biases, limit)
    return _Coding(shift, 32 * scale, 0 * scale, scale / 127, 1 - scale)


def _straight(
    weights: Array, biases: Array, sums: Array, relu: bool, noise: float, floor: int, limit: int
) -> _Coding:
    """Such a unit may have any gain. The shift trades coarse outputs against coarse weights."""
    lows = np.zeros(len(biases)) if relu else sums.min(axis=0)
    spans = np.maximum(sums.max(axis=0) - lows, 1e-12)
    lows, spans = lows - (0 if relu else spans * (MARGIN - 1) / 2), spans * MARGIN
    sizes = np.maximum(np.abs(weights).max(axis=1) / limit, np.abs(biases - lows) * 4 / MAX_BIAS)
    gains = np.minimum((127 - floor) / spans, 1 / (sizes + 1e-30) / 2.0 ** SHIFTS[:, None])
    live = spans > 1e-6 * spans.max()
    shift = int(np.argmin((gains[:, live] ** -2.0).sum(axis=1) * (1 + noise / 4.0**SHIFTS)))
    origins = lows - floor / gains[shift]
    return _Coding(shift, gains[shift], origins, 1 / gains[shift], origins)


def _largest_shift(weights: Array, biases: Array, limit: int) -> int:
    fits = (np.abs(weights).max() * 2.0**SHIFTS <= limit) & (
        np.abs(biases).max() * 2.0**SHIFTS <= MAX_BIAS / 2
    )
    return max(int(fits.sum()) - 1, 0)


def _answers(
    weights: Array, biases: Array, params: dict[str, int], limit: int
) -> tuple[Array, Array, int]:
    """The last layer in the units of its sums, and its shift."""
    if params["numeric"]:
        gain = 4096 / 2 ** params["magnitude"]
        weights, biases = weights * gain, (biases - params["middle"]) * gain + 0.5
        shift = _largest_shift(weights, biases, limit)
        return weights * 2**shift, biases * 2**shift, shift
    # What all classes share changes no answer, and their common scale only the certainty.
    weights = weights - (weights.max(axis=0) + weights.min(axis=0)) / 2
    biases = biases - biases.mean()
    gain = 1 / max(np.abs(weights).max() / limit, np.abs(biases).max() * 2 / MAX_BIAS, 1e-30)
    shift = round(math.log2(gain * math.log(2) / CLOSE_CALL))
    return weights * gain, biases * gain, min(max(shift, 0), MAX_SHIFT)


def _rounded(
    weights: Array, biases: Array, signals: Array, resolution: int, limit: int
) -> tuple[Array, Array]:
    rounded = np.rint(weights.clip(-limit, limit) * resolution) / resolution
    biases = np.rint(biases + (weights - rounded) @ signals.mean(axis=0))
    return rounded, biases.clip(-MAX_BIAS, MAX_BIAS)


def _installed(
    empty: Model, params: dict[str, int], layers: list[tuple[Array, Array]], frozen: bool
) -> Model:
    content = empty.buffer.tobytes()
    model = Model(
        empty.kind, params, empty.front, frozen=frozen, names=empty.names, content=content
    )
    for number, (weights, biases) in enumerate(layers):
        planes, own_biases = parts(model.view, number)
        whole = np.floor(weights + 0.5)
        planes[0, : len(biases)] = whole
        planes[1:, : len(biases)] = (weights - whole) * 256
        own_biases[:] = CLOSED
        own_biases[: len(biases)] = biases
    if not frozen:
        model.view.lessons[0] = MAX_LESSONS
    return model
