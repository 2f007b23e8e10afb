"""Designs for a windowed model: which features it measures, and how it weighs them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting import prototypes
from evomatrix.fitting.descent import Projection, descend
from evomatrix.fitting.windows import features
from evomatrix.fitting.windows.costs import Room, with_inputs
from evomatrix.signals.features import Feature, Measure
from evomatrix.signals.measures import TOP
from evomatrix.signals.window import MAX_BIAS, Mix, Window

SHRINKAGE = 0.1  # of the scatter within classes, toward a sphere
MIX_SPREAD = 512  # what a mixed input spreads by, within and between classes
EFFORT = 0.4

STREAMED = frozenset(Measure) - {Measure.BAND}
SPECTRAL = frozenset({Measure.BAND, Measure.SPREAD, Measure.SWING, Measure.ROUGHNESS})
#: What shows a fault of any kind, in the order in which it gets room.
TELLING = (
    Measure.BIN,
    Measure.SPREAD,
    Measure.LEVEL,
    Measure.BAND,
    Measure.OCTAVE,
    Measure.ROUGHNESS,
    Measure.CORRELATION,
)
#: What tells gestures apart. Only the shape shows which way one went.
MOVING = (Measure.SPREAD, Measure.LEVEL, Measure.SHAPE, Measure.OCTAVE, Measure.CORRELATION)
OUTLINE = (1, 3, 5)  # the points of a shape that show its direction


class Metric(Enum):
    """How features become the learner's inputs."""

    NOISE = "each scaled by its noise"
    WEIGHTS = "each weighed by its use"
    DISCRIMINANTS = "mixed by discriminant analysis"


@dataclass(frozen=True)
class Design:
    measures: frozenset[Measure]
    metric: Metric
    most: int  #: features
    rows_a_class: float  #: that the features must leave room for
    general: tuple[Measure, ...] = TELLING  #: what it measures if it is watchful

    @property
    def mixed(self) -> bool:
        return self.metric is Metric.DISCRIMINANTS

    @property
    def jitter(self) -> float:
        """The noise to fit rows under. A mix makes its own examples look tighter than new ones."""
        return 1.0 if self.mixed else 0.5

    @property
    def watchful(self) -> bool:
        """Whether it measures what would show a fault, rather than what parts the classes."""
        return self.metric is Metric.NOISE


#: Those that would best show something new come first.
DESIGNS = [
    Design(SPECTRAL | {Measure.LEVEL}, Metric.NOISE, 48, 1),
    Design(STREAMED, Metric.NOISE, 48, 2),
    Design(STREAMED, Metric.WEIGHTS, 20, 2),
    Design(SPECTRAL, Metric.WEIGHTS, 20, 1),
    Design(frozenset({Measure.BAND}), Metric.DISCRIMINANTS, 64, 1),
    Design(STREAMED, Metric.DISCRIMINANTS, 48, 2),
]
#: Only for captures, since in a sliding window a shape is at the mercy of the phase.
GESTURES = Design(STREAMED, Metric.NOISE, 48, 2, MOVING)


def for_captures(window: Window) -> list[Design]:
    """Captures that vary in length are movements. Equal ones may be bursts of a vibration."""
    place = 0 if window.least < window.length else sum(design.watchful for design in DESIGNS)
    return [*DESIGNS[:place], GESTURES, *DESIGNS[place:]]


@dataclass(frozen=True)
class Draft:
    """A design that has been fitted in floating point."""

    design: Design
    window: Window
    units: Array  #: for each input, the change that counts as much as any other's
    rows: int
    #: The class of each row of the whole pool of features.
    classify: Callable[[Array], Array]


def draft(
    design: Design, pool: Window, x: Array, labels: Array, room: Room, rng: np.random.Generator
) -> Draft | None:
    """Choose among the features of `pool`, whose values are `x`. None if it cannot be made."""
    inputs = min(max(room.classes + 1, 8), 16) if design.mixed else 0
    columns = _choose(design, pool, x, labels, room, inputs)
    window = features.measuring(pool, [pool.features[i] for i in columns])
    spectral = Measure.BAND in design.measures
    if len(columns) <= inputs or spectral != (Measure.BAND in window.measures):
        return None
    centres, noises = x[:, columns].mean(axis=0), features.residuals(x[:, columns], labels).std(0)
    noises = np.hypot(noises, [features.least_noise(feature) for feature in window.features])
    noises *= ((x[:, columns] - centres) / noises).std() + 1e-9
    z = (x[:, columns] - centres) / noises

    weights = _discriminants(z, labels, inputs) if inputs else np.eye(len(columns))
    count = room.rows_beside(with_inputs(window, inputs))
    rows = prototypes.seed_rows(z @ weights, labels, count, rng)
    if design.metric is Metric.WEIGHTS:
        free = Projection.diagonal(len(columns))
        rows, weights = descend(z, labels, rows, rng, effort=EFFORT, projection=free)
    else:
        rows = descend(z @ weights, labels, rows, rng, effort=EFFORT, jitter=design.jitter)[0]

    def classify(pooled: Array) -> Array:
        found: Array = rows.owners[rows.nearest((pooled[:, columns] - centres) / noises @ weights)]
        return found

    if not inputs:
        return Draft(design, window, noises / weights.diagonal(), count, classify)
    mix = _mix(weights / noises[:, None] * MIX_SPREAD / ((z @ weights).std() + 1e-9), centres)
    return Draft(design, replace(window, mix=mix), np.ones(inputs), count, classify)


def _choose(
    design: Design, pool: Window, x: Array, labels: Array, room: Room, inputs: int
) -> list[int]:
    """The places of the chosen features in the pool, in order."""
    bands = set(features.bands(pool) if design.mixed else features.wide_bands(pool))
    offered = [
        i
        for i, feature in enumerate(pool.features)
        if feature.measure in design.measures
        and (feature.measure != Measure.BAND or feature in bands)
    ]

    def allowed(columns: list[int]) -> bool:
        if len(columns) > design.most:
            return False
        window = features.measuring(pool, [pool.features[i] for i in columns])
        rows = room.rows_beside(with_inputs(window, inputs))
        return rows >= max(design.rows_a_class * room.classes, room.classes + 1)

    if not design.watchful:
        return sorted(features.by_separation(x, labels, offered, allowed))

    def rank(feature: Feature) -> tuple[int, ...]:
        return (*design.general, *Measure).index(feature.measure), -feature.a, feature.channel

    def tells(feature: Feature) -> bool:
        needless = feature.measure == Measure.SHAPE and feature.a not in OUTLINE
        return feature.measure in design.general and not needless

    telling = [i for i in offered if tells(pool.features[i])] or offered
    chosen: list[int] = []
    for i in sorted(telling, key=lambda i: rank(pool.features[i])):
        chosen += [i] * allowed([*chosen, i])
    # Half a spectrum would be blind to the other half.
    taken = {pool.features[i] for i in chosen}
    partial = Measure.BAND in design.measures and not bands <= taken
    return [] if partial else sorted(chosen)


def _discriminants(z: Array, labels: Array, count: int) -> Array:
    """Fisher's directions. Beyond the classes' own come those of least noise, to show novelty."""
    inside = features.residuals(z, labels)
    within = inside.T @ inside / len(z)
    sphere = (within.trace() / len(within) + 1e-9) * np.eye(len(within))
    whiten = np.linalg.inv(np.linalg.cholesky((1 - SHRINKAGE) * within + SHRINKAGE * sphere)).T
    directions = whiten @ np.linalg.eigh((z @ whiten).T @ (z @ whiten))[1][:, : -count - 1 : -1]
    scaled: Array = directions / np.sqrt((directions**2).sum(axis=0).mean())
    return scaled


def _mix(weights: Array, centres: Array) -> Mix:
    """Whole weights with as many bits as fit."""
    largest = max(256 * np.abs(weights).max() / TOP, np.abs(centres @ weights).max() / MAX_BIAS)
    shift = int(np.clip(np.floor(-np.log2(largest + 1e-9)), 0, 20))
    whole = np.rint(weights * 256 * 2**shift / max(largest, 1)).astype(np.int64)
    biases = np.rint(-centres @ whole / 256).astype(np.int64).clip(-MAX_BIAS, MAX_BIAS)
    return Mix(tuple(map(tuple, whole.tolist())), tuple(biases.tolist()), shift)
