"""The integer features against NumPy's and SciPy's answers, and the cutting of windows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from evomatrix.arithmetic.roots import logarithm, ratio, square_root
from evomatrix.signals.columns import Column, FrontEnd
from evomatrix.signals.features import Feature, Measure
from evomatrix.signals.scaling import Scale
from evomatrix.signals.window import MAX_LENGTH, Mix, Samples, Window

#: Readings equal samples here.
CHANNELS = FrontEnd(tuple(Column(name, "", Scale(0, 32767, 1, 0)) for name in "ab"))
QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def window(features, length, hop=None, least=None, **more):
    made = Window(CHANNELS, length, hop or length, least or length, tuple(features), **more)
    assert made.is_sound()
    return made


def cut(made, x, ends=()):
    marks = np.zeros(len(x), bool)
    marks[[*ends, -1]] = True
    return made.cut(Samples(x, marks))


def measured(x, *features, **more):
    (vector,) = cut(window(features, more.pop("length", len(x)), **more), x)[0]
    return vector


def signals():
    """Loud and faint, smooth and rough, with the second channel following the first."""
    rng = np.random.default_rng(0)
    for length, loudness in [(16, 3000), (100, 40), (256, 4000), (333, 600), (MAX_LENGTH, 2000)]:
        noise = rng.normal(size=(length, 2))
        tone = np.sin(np.arange(length) * rng.uniform(0.2, 2))[:, None] * [1, rng.uniform(-1, 1)]
        yield np.rint(16000 + loudness * (tone + 0.5 * noise)).astype(int)
    yield np.tile([[0, 32767], [32767, 0]], (MAX_LENGTH // 2, 1))
    yield np.repeat([[0, 0], [32767, 32767]], MAX_LENGTH // 2, axis=0)


each_signal = pytest.mark.parametrize("x", [*signals()], ids=lambda x: f"{len(x)}-{x.std():.0f}")


@QUICK
@given(st.integers(1, 2**32 - 1), st.integers(0, 2**56), st.integers(0, 2**56))
def test_roots(word, a, b):
    assert logarithm(word) == pytest.approx(256 * np.log2(word), abs=4)
    assert square_root(a) == pytest.approx(a**0.5, rel=2**-14, abs=1)
    assert ratio(a, b) == pytest.approx(16384 * min(a, b) / max(b, 1), abs=1.3)


@each_signal
def test_statistics(x):
    order = [m for m in Measure if m <= Measure.CROSSINGS]
    features = [Feature(m, 0) for m in order] + [Feature(Measure.CORRELATION, 0, 1)]
    features += [Feature(Measure.LEVEL, 0), Feature(Measure.SPREAD, 0)]
    high, low, swing, rough, crossings, correlation, level, spread = measured(x, *features)
    a = x[:, 0]
    above = a[1:] > np.cumsum(a)[:-1] / np.arange(1, len(a))
    assert (high, low) == (a.max(), a.min())
    assert level == pytest.approx(a.mean(), abs=0.5)
    assert 2 ** (swing / 256) == pytest.approx(np.ptp(a), rel=0.02)
    assert 2 ** (spread / 256) == pytest.approx(a.std() + 0.25, rel=0.02)
    assert 2 ** (rough / 256) == pytest.approx(abs(np.diff(a)).sum() / len(a) + 0.25, rel=0.02)
    assert crossings == 16384 * np.count_nonzero(np.diff(above, prepend=False)) // len(a)
    assert correlation / 16384 == pytest.approx(np.corrcoef(x.T)[0, 1], abs=0.002)


@each_signal
def test_bands_equal_a_floating_point_fft(x):
    points = 1 << (len(x) - 1).bit_length()
    edges = np.unique(np.linspace(1, points // 2, 9).astype(int))
    bands = [Feature(Measure.BAND, 0, *map(int, edges[i : i + 2])) for i in range(len(edges) - 1)]
    taper = 1 - ((2 * np.arange(len(x)) + 1) / len(x) - 1) ** 2
    power = abs(np.fft.rfft((x[:, 0] - x[:, 0].mean()) * taper, points) / points / 2) ** 2
    expected = np.sqrt(np.add.reduceat(power[:-1], edges[:-1]))
    noise = 0.002 * np.ptp(x[:, 0]) * max(len(x) / 1024, 0.25)
    assert 2 ** (measured(x, *bands) / 256) == pytest.approx(expected, rel=0.03, abs=noise)


@each_signal
@pytest.mark.parametrize("octave", [0, 2, 8])
def test_octaves_equal_a_floating_point_filter(x, octave):
    f = 2.0**-octave
    band = signal.lfilter([f, -f], [1, f * f + f / 2 - 2, 1 - f / 2], x[:, 0] - x[0, 0])
    (found,) = measured(x, Feature(Measure.OCTAVE, 0, octave))
    assert 2 ** (found / 256) == pytest.approx(2 * abs(band).mean() + 0.25, rel=0.03, abs=0.5)


@pytest.mark.parametrize("octave", range(6))
def test_an_octave_is_named_for_the_pitch_that_it_passes(octave):
    name = Feature(Measure.OCTAVE, 0, octave).name("a", 0, 1000.0)
    pitch = float(name.split()[-2]) / 1000
    tones = [16000 + 5000 * np.sin(2 * np.pi * pitch * k * np.arange(2000)) for k in (0.5, 1, 2)]
    heard = [measured(np.c_[t, t].astype(int), Feature(Measure.OCTAVE, 0, octave)) for t in tones]
    assert heard[1] > max(heard[0], heard[2]) + 200


@pytest.mark.parametrize("length", [24, 33, 64, 150, 529, MAX_LENGTH - 1])
def test_a_shape_does_not_depend_on_the_speed(length):
    along = (np.arange(length) + 0.5) / length
    x = np.rint(16000 + 8000 * np.sin(2 * np.pi * along))[:, None].repeat(2, 1).astype(int)
    shape = [Feature(Measure.SHAPE, 1, point) for point in range(8)]
    expected = -8000 * np.diff(np.cos(np.linspace(0, 2 * np.pi, 9))) * 8 / (2 * np.pi)
    assert measured(x, *shape, length=MAX_LENGTH, least=4) == pytest.approx(expected, abs=800)


@pytest.mark.parametrize("exposure", [1, 300])
def test_bins_are_roots_of_shares_at_any_exposure(exposure):
    counts = np.random.default_rng(0).integers(100, size=64) * exposure
    edges = [0, 1, 5, 20, 64]
    bins = [Feature(Measure.BIN, 0, *edges[i : i + 2]) for i in range(4)]
    shares = np.add.reduceat(counts, edges[:-1]) / counts.sum()
    assert measured(np.c_[counts, counts], *bins) / 16384 == pytest.approx(shares**0.5, abs=5e-4)


def test_a_mix_is_a_weighted_sum_that_saturates():
    x = np.array([[1000, 3000]] * 4)
    mix = Mix(((512, 32767, -32767), (-256, 32767, 0)), (40, 0, 0), 1)
    found = measured(x, Feature(Measure.LEVEL, 0), Feature(Measure.LEVEL, 1), mix=mix)
    assert found.tolist() == [(2 * 1000 - 3000 + 40) // 2, 32767, -32768]


@QUICK
@given(st.integers(8, 40), st.integers(1, 60), st.integers(0, 149))
def test_each_window_is_measured_as_if_it_were_alone(length, hop, end):
    x = np.random.default_rng(0).integers(32768, size=(150, 2))
    features = [Feature(m, 1) for m in Measure if m not in (Measure.BIN, Measure.BAND)]
    vectors, places = cut(window(features, length, hop), x, [end])
    starts = [*range(0, end + 2 - length, hop), *range(end + 1, 151 - length, hop)]
    assert places.tolist() == [start + length - 1 for start in starts]
    for vector, start in zip(vectors, starts, strict=True):
        assert vector.tolist() == measured(x[start : start + length], *features).tolist()


def test_only_the_fft_or_a_short_hop_keeps_the_samples():
    spread = window([Feature(Measure.SPREAD, 0)], 1024)
    assert spread.struct.size < 40
    assert replace(spread, hop=512).struct.size < 80
    assert replace(spread, hop=1).struct.size < 2 * 2 * 1024 + 40


def test_a_trigger_captures_each_movement_and_ignores_a_knock():
    x = np.full((700, 2), 9000)
    x[:, 1] += np.arange(700) * 5  # a drift is no movement
    for start, length in [(50, 40), (250, 1), (400, 90)]:
        x[start : start + length, 0] += np.resize([1500, -1500], length)
    made = window([Feature(Measure.SWING, 0)], 200, least=20, triggers=(500, 500), hold=10)
    assert cut(made, x)[1].tolist() == [50 + 39 + 10, 400 + 89 + 10]
