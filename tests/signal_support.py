"""Synthetic recordings, and windows that are set by hand."""

from dataclasses import replace

import numpy as np

import evomatrix
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import cut
from evomatrix.fitting.windows import scales
from evomatrix.model.model import Model
from evomatrix.signals.features import Feature, Measure
from evomatrix.signals.window import Mix, Window

STREAMED = [measure for measure in Measure if measure not in (Measure.BIN, Measure.BAND)]


def dataset(parts, labels=None, rate=None):
    """One recording for each array of samples by channels."""
    sizes = [len(part) for part in parts]
    width = parts[0].shape[1]
    return Dataset(
        np.concatenate(parts).astype(float),
        [f"s{i}" for i in range(width)],
        [""] * width,
        True,
        None if labels is None else np.repeat(np.array(labels, object), sizes),
        np.repeat(np.arange(len(parts)), sizes),
        rate,
        series=rate is not None,
    )


def hum(rng, period, length, loudness=100, noise=20):
    """Two channels of a tone in noise, as a converter's counts."""
    phase = 2 * np.pi * np.arange(length)[:, None] / period + rng.uniform(0, 7) + [0, 1]
    return np.rint(500 + loudness * np.sin(phase) + rng.normal(0, noise, phase.shape))


def recordings(each=2, length=400, scale=1, seed=0, periods=(5, 9, 23), rate=None):
    """Classes that differ only in pitch, so that no single sample tells them apart."""
    rng = np.random.default_rng(seed)
    parts = [hum(rng, period, length) * scale for period in periods * each]
    return dataset(parts, [f"p{period}" for period in periods * each], rate)


def window_of(data, measures, length, hop=None, least=None, hold=0, mixed=False):
    """A window with one or two features of each measure."""
    others = {
        Measure.CORRELATION: [(0, 1, 0)],
        Measure.OCTAVE: [(0, 0, 0), (1, 3, 0)],
        Measure.SHAPE: [(0, 0, 0), (1, 7, 0)],
        Measure.BAND: [(0, 1, 3), (0, 3, length // 2), (1, 6, 7)],
        Measure.BIN: [(0, 0, 1), (0, 1, 7), (0, 7, length)],
    }
    features = sorted(Feature(m, *rest) for m in measures for rest in others.get(m, [(m % 2,)]))
    weights = np.random.default_rng(0).integers(-32767, 32768, (len(features), 2)).tolist()
    return Window(
        scales.for_channels(data),
        length,
        hop or length,
        least or length,
        tuple(features),
        Mix(tuple(map(tuple, weights)), (1000, -77), 4) if mixed else None,
        (2000, 3000) if hold else (),
        hold,
    )


def windowed(data, measures, **settings):
    """A model with such a window, taught the recordings."""
    window = window_of(data, measures, **settings)
    plain = evomatrix.new(cut(window, data), options={"rows": 6})
    front = replace(plain.front, window=window)
    content = plain.buffer.tobytes() + bytes(window.struct.size)
    model = Model(plain.kind, plain.params, front, names=plain.names, content=content)
    evomatrix.learn(model, data)
    return model
