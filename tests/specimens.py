"""A model of every kind and variant. Tests of what all models share run over these."""

from functools import cache
from pathlib import Path

import numpy as np

import evomatrix
from evolution_support import sparse_specimen
from evomatrix.data.read import as_dataset
from evomatrix.fitting.budget import Costs
from evomatrix.fitting.frozen.assemble import Regions, assemble
from evomatrix.fitting.frozen.designs import Design, Style
from evomatrix.fitting.frozen.draft import fit_draft
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.signals.features import Measure
from signal_support import STREAMED, recordings, windowed
from string_support import string_families
from support import blobs, fit_by_estimates

NETS = Path(__file__).parent / "nets"
RULES = Path(__file__).parents[1] / "examples" / "diagnosis" / "rules.csv"


def _taught(scale=1, inputs=6, **recipe):
    values, labels = blobs(inputs=inputs, noise=90)
    values = values * scale
    model = evomatrix.new(values, labels, **{"ram": 400, **recipe})
    model.learn(values, labels)
    return model


def _numeric(**recipe):
    values = blobs()[0]
    return evomatrix.fit(values, values @ [0.3, -0.01, 0.2, 0.05], **recipe)


def _bits(**options):
    values, labels = blobs(inputs=9, noise=200)
    return evomatrix.fit(values > 500, labels, kind="accumulator", ram=400, options=options)


def _mapped(kind, inputs=5, **options):
    """Units that have seen only a few vectors, so that most of their learning is to come."""
    values, labels = blobs(inputs=inputs, noise=200)
    model = evomatrix.new(values, labels, kind=kind, options=options)
    model.observe(values[:5])
    return model


def _grown(kind, inputs, **options):
    values = blobs(rows=60, inputs=inputs, noise=90)[0]
    values = values > 500 if kind == "art1" else values
    model = evomatrix.new(values, kind=kind, options={"rows": 20, **options})
    model.observe(values)
    return model


def _windowed(measures, scale=1, frozen=False, **settings):
    model = windowed(recordings(scale=scale), measures, **settings)
    return model.copy(frozen=frozen)


def _routed(style, features, inputs, scale=1, room=(1800, 800), **design):
    """One design, without the search."""
    values, labels = blobs(inputs=inputs, classes=4, noise=330)
    examples = Examples.of(as_dataset(values // 16 * scale, labels))
    design, rng = Design(Style(style), features, **design), np.random.default_rng(0)
    draft = fit_draft(design, examples, Costs(*room), rng, effort=0.2)
    return assemble(draft, examples, Regions(draft, examples).reaches(8, 0))[0]


def _memory(kind, inputs, frozen=False, **options):
    values, labels = blobs(rows=60, inputs=inputs, noise=150)
    return evomatrix.fit(values, labels, kind=kind, frozen=frozen, options=options)


def _behind():
    values, labels = blobs(inputs=5, noise=150)
    net = evomatrix.fit(values, labels, kind="mlp", options={"hidden": "9,7"})
    return evomatrix.fit(values, labels, front=net, ram=200)


_MAKERS = {
    "evolutive": lambda: _taught(inputs=13),
    "evolutive-empty": lambda: evomatrix.new(inputs=3, ranges=[(-32768, 32767)], ram=120),
    "evolutive-decimal": lambda: _taught([1e-7, 0.013, 1, 1, 2.5, 1e9]),
    "evolutive-wide": lambda: _taught([1, 1, 1, 120, 1000, 1]),
    "evolutive-ellipsoid": lambda: _taught(options={"region": "ellipsoid"}),
    "evolutive-frozen": lambda: _taught(inputs=8).copy(frozen=True),
    "window-lanes": lambda: _windowed(STREAMED, length=40, hop=30, scale=[0.01, 1]),
    "window-fft": lambda: _windowed([Measure.BAND], length=24, hop=3, mixed=True, frozen=True),
    "window-capture": lambda: _windowed(STREAMED, length=40, least=9, hold=3, scale=[1, 9000]),
    "window-spectrum": lambda: _windowed([Measure.BIN], length=20, hop=23),
    "accumulator": lambda: _taught(kind="accumulator"),
    "accumulator-original": lambda: _bits(score="original"),
    "accumulator-frozen": lambda: _bits(region="ellipsoid").copy(frozen=True),
    "expert": lambda: evomatrix.new(kind="expert", table=RULES, ram=300),
    "expert-frozen": lambda: evomatrix.fit(*blobs(), kind="expert", ram=120).copy(frozen=True),
    "competitive": lambda: _mapped("competitive", 7, rows=6, cells="coarse"),
    "lvq": lambda: _taught(kind="lvq", ram=120, options={"rule": "lvq3"}),
    "som": lambda: _mapped("som", grid="3x2x4", steps=64, neighbourhood="mexican-hat"),
    "feature-map": lambda: _mapped("feature-map", grid="9", steps=64, neighbourhood="bubble"),
    "lateral-som": lambda: _mapped("lateral-som", 3, grid="3x4", steps=64),
    "evolving-som": lambda: _mapped("evolving-som", grid="4x5", steps=64, cells="coarse"),
    "art1": lambda: _grown("art1", 19, vigilance=0.6),
    "art2": lambda: _grown("art2", 7, vigilance=0.96, noise=0.5),
    "gar": lambda: _grown("gar", 5, waking=2),
    "gcs": lambda: _grown("gcs", 5, interval=4, drag=0.003),
    "routed-sparse": lambda: _routed("sparse", 8, 7, [1e-7, 0.013, 1, -1, 40, 3, 1], terms=20),
    "routed-dense": lambda: _routed("dense", 8, 6, [1, 1, 1, 120, 70000, 0.5], (1800, 9000)),
    "routed-forest": lambda: _routed("forest", 4, 20, room=(1700, 9000), leaves=8, trees=6),
    "routed-tree": lambda: _routed("tree", 0, 3, room=(400, 90), watches=True),
    "select": lambda: evomatrix.select(string_families()[0], threshold=25).model,
    "sparse": sparse_specimen,
    "perceptron": lambda: _taught(kind="perceptron", inputs=5),
    "adaline": lambda: _numeric(kind="adaline"),
    "madaline": lambda: _taught(kind="madaline", inputs=3, options={"rate": 30}),
    "mlp": lambda: _taught(kind="mlp", inputs=7, options={"hidden": "9,5", "classes": 4}),
    "mlp-frozen": lambda: fit_by_estimates(*blobs(60), kind="mlp", frozen=True, ram=200),
    "reward": lambda: _taught(kind="reward", ram=60),
    "hopfield": lambda: _memory("hopfield", 19, order=4, sweeps=2),
    "bam": lambda: _memory("bam", 24, order=1, left=13),
    "bsb-frozen": lambda: _memory("bsb", 11, frozen=True, order=2, sweeps=6),
    "boltzmann": lambda: _memory("boltzmann", 9, hidden=2, sweeps=3, classes=4),
    "cauchy": lambda: _memory("cauchy", 35, lateral="no", sweeps=3, classes=4),
    "cognitron": lambda: _memory("cognitron", 14, cells=9),
    "pca": lambda: _memory("pca", 7, components=3, memory=32),
    "string-som": lambda: evomatrix.fit(
        string_families()[0], kind="string-som", options={"grid": "2x2"}
    ),
    "evolutive-behind": _behind,
    "threshold": lambda: evomatrix.new(kind="threshold", table=NETS / "example.csv"),
}
SPECIMENS = list(_MAKERS)
#: Those that learn. Their names say so, so that collecting the tests compiles no kind.
_FIXED = ("frozen", "fft", "routed", "select", "string-som", "sparse", "threshold")
LEARNERS = [name for name in SPECIMENS if not any(word in name for word in _FIXED)]


@cache
def _made(name):
    return _MAKERS[name]()


def specimen(name):
    return _made(name).copy()


def first_specimen(kind):
    """A specimen's name is its kind's, perhaps followed by a hyphen and a variant."""
    return specimen(next(name for name in SPECIMENS if f"{name}-".startswith(f"{kind}-")))


def data_for(model):
    """Data that a specimen takes: any values in its scales, and one class that it lacks."""
    if model.front.window:
        return recordings()
    if model.front.coding:
        return as_dataset(string_families()[0], taker=model)
    lows, highs = np.array([column.range for column in model.front.columns]).T
    values = np.random.default_rng(0).uniform(lows, highs, (40, len(lows)))
    values = np.where([c.decimal for c in model.front.columns], values, values.round())
    if target := model.front.target:
        return as_dataset(values, np.linspace(*target.range, 40))
    return as_dataset(values, np.resize([*filter(None, model.labels), "other"], 40))
