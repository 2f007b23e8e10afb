"""A model's window: how samples are cut, what is measured, and the storage that this takes."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evomatrix.arithmetic.layout import Field, Struct
from evomatrix.arithmetic.twin import Array
from evomatrix.signals.columns import FrontEnd
from evomatrix.signals.features import WORDS, Feature, Measure
from evomatrix.signals.feed import Feeder, feeder
from evomatrix.signals.fourier import sine_table
from evomatrix.signals.measures import TOP, TRACE, Lanes

MIN_LENGTH, MAX_LENGTH = 4, 4096  # the longest keeps places in eighths within 16 bits
MAX_HOP = 65535
MAX_CHANNELS = 64
MAX_FEATURES = 256  # so that a mix's sum fits 32 bits
MAX_BIAS = 2**29


class Samples(NamedTuple):
    """Recordings, one after another."""

    values: Array  #: a row for each sample, as the C takes it
    ends: Array  #: true at each recording's last sample; one more than the values is `end` alone


@dataclass(frozen=True)
class Mix:
    """Each of the learner's inputs is `(bias + sum(feature * weight >> 8)) >> shift`."""

    weights: tuple[tuple[int, ...], ...]  #: a row for each feature
    biases: tuple[int, ...]
    shift: int


@dataclass(frozen=True)
class Window:
    """Turns the samples of some channels into the vectors that the learner takes."""

    channels: FrontEnd  #: each one's scale spreads it over the readings, with a whole gain
    length: int
    hop: int  #: samples from one window's start to the next
    least: int  #: a capture may end after this many samples; for fixed windows, the length
    features: tuple[Feature, ...]  #: in order
    mix: Mix | None = None
    triggers: tuple[int, ...] = ()  #: for each channel, the move in readings that starts a capture
    hold: int = 0  #: still samples that end a triggered capture
    rows: bool = False  #: whether each row of the user's files is one whole window

    @property
    def inputs(self) -> int:
        return len(self.mix.biases) if self.mix else len(self.features)

    @cached_property
    def measures(self) -> frozenset[Measure]:
        return frozenset(feature.measure for feature in self.features)

    @property
    def points(self) -> int:
        """The size of its FFT, if it has one."""
        return 1 << (self.length - 1).bit_length()

    @property
    def feature_names(self) -> list[str]:
        names = [column.name for column in self.channels.columns]
        return [feature.name(names, self.points, self.channels.rate) for feature in self.features]

    @property
    def input_names(self) -> list[str]:
        return [f"mix {i + 1}" for i in range(self.inputs)] if self.mix else self.feature_names

    @property
    def settings(self) -> list[Any]:
        """All that decides what a vector means. Names do not."""
        scales = [(*astuple(c.scale), c.centre, c.exponent) for c in self.channels.columns]
        cuts = self.length, self.hop, self.least, self.triggers, self.hold
        return [scales, cuts, self.features, self.mix and astuple(self.mix)]

    @property
    def facts(self) -> dict[str, Any]:
        """What `inspect` says."""
        return {
            "length": self.length,
            "hop": self.hop,
            "least": self.least,
            "triggered": self.hold > 0,
            "rows": self.rows,
            "features": self.feature_names,
            "mixed": self.mix is not None,
            "bytes": self.struct.size,
        }

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Overlapping windows get a lane each, unless keeping the readings takes less room."""
        channels = len(self.channels.columns)
        sizes = {
            "inputs": self.inputs,
            "channels": channels,
            "halves": 2 * channels,
            "words": sum(int(WORDS[feature.measure]) for feature in self.features),
            "trace": TRACE,
            "points": self.points,
        }
        ways = [
            sizes | {"lanes": -(-self.length // self.hop), "history": 0},
            sizes | {"lanes": 1, "history": self.length},
        ]
        return min(ways, key=lambda way: Struct(self._fields(), way).size)

    @cached_property
    def struct(self) -> Struct:
        return Struct(self._fields(), self.sizes)

    def _fields(self) -> list[Field]:
        def each(name: str, code: str, axes: str, doc: str, *users: Measure) -> Field:
            present = not users or not self.measures.isdisjoint(users)
            return Field(name, code, ("lanes", *axes.split()), doc, present=present)

        squared = Measure.SPREAD, Measure.CORRELATION
        transformed = Measure.BAND in self.measures
        return [
            Field("features", self.channels.input_type, ("inputs",), "the last window's vector"),
            each("filled", "u2", "", "samples in each window that is being gathered"),
            Field("wait", "u2", (), "samples until a window begins or ends"),
            Field("head", "u2", (), "the oldest place in a history"),
            Field("history", "u2", ("history", "channels"), "the last readings"),
            Field("rest", "u2", ("channels",), "resting readings", present=self.hold > 0),
            Field("gains", "u1", ("channels",), "doublings before the FFT", present=transformed),
            each("sums", "u4", "channels", "of each channel's readings"),
            each("squares", "i4", "halves", "of their squares, in two words each", *squared),
            each("words", "i4", "words", "what features keep to themselves"),
            each("parts", "u4", "channels", "sums for each trace's next mean", Measure.SHAPE),
            each("trace", "u2", "channels trace", "means along the window", Measure.SHAPE),
            each("points", "i2", "channels points", "readings, then their FFT", Measure.BAND),
            each("last", "u2", "channels", "the readings before these", Measure.ROUGHNESS),
        ]

    def is_sound(self) -> bool:
        """Whether the C can run it without overflow and within its arrays."""
        channels, count = len(self.channels.columns), len(self.features)
        fixed = self.least == self.length and not self.hold
        return (
            1 <= channels <= MAX_CHANNELS
            and self.channels.window is None
            and self.channels.is_sound()
            and all(
                (c.scale.span >> c.scale.shift) * c.scale.gain <= TOP for c in self.channels.columns
            )
            and MIN_LENGTH <= self.least <= self.length <= MAX_LENGTH
            and (1 <= self.hop <= MAX_HOP if fixed else self.hop == self.length)
            and 0 <= self.hold <= MAX_LENGTH
            and len(self.triggers) == (channels if self.hold else 0)
            and all(0 <= trigger <= TOP for trigger in self.triggers)
            and 1 <= count <= MAX_FEATURES
            and list(self.features) == sorted(self.features)
            and all(f.is_sound(channels, self.length, self.points) for f in self.features)
            and (fixed or Measure.BAND not in self.measures)
            and (
                Measure.BIN not in self.measures
                or (len(self.measures) == 1 and self.hop >= self.length)
            )
            and (self.mix is None or _is_sound(self.mix, count))
        )

    def feeder(self, storage: Array) -> Feeder:
        """The twin's view of this window, working in the bytes of its struct."""
        members = self.struct.arrays(storage)
        lanes = self.sizes["lanes"]
        for name in Lanes._fields:
            if not members[name].size:
                members[name] = members[name].reshape(lanes, *[0] * (members[name].ndim - 1))
        mix = self.mix or Mix(((),), (), 0)
        return Feeder(
            self.length,
            self.hop,
            self.least,
            self.hold,
            mix.shift,
            self.channels.scales,
            np.array(self.triggers, np.int64),
            np.array(self.features, np.int64),
            sine_table(self.points),
            np.array(mix.weights, np.int64),
            np.array(mix.biases, np.int64),
            np.empty(len(self.channels.columns), np.int64),
            np.empty(len(mix.biases), np.int64),
            lanes=Lanes(*(members.pop(name) for name in Lanes._fields)),
            **members,
        )

    def cut(self, samples: Samples, through: Feeder | None = None) -> tuple[Array, Array]:
        """The vectors that samples give, and the sample at which each was ready."""
        values = np.require(samples.values, np.int32, ["C", "W"])
        ends = np.require(samples.ends, bool, ["C", "W"])
        through = through or self.feeder(np.zeros(self.struct.size, np.uint8))
        most = len(ends) // min(self.hop, self.least) + 2
        vectors, places = np.empty((most, self.inputs), np.int32), np.empty(most, np.int64)
        found = feeder()(through, values, ends, vectors, places)
        return vectors[:found], places[:found]


def _is_sound(mix: Mix, features: int) -> bool:
    return (
        len(mix.weights) == features
        and 1 <= len(mix.biases) <= MAX_FEATURES
        and all(len(row) == len(mix.biases) and max(map(abs, row)) <= TOP for row in mix.weights)
        and max(map(abs, mix.biases)) <= MAX_BIAS
        and 0 <= mix.shift < 31
    )
