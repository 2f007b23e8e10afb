"""The ways to cut data into windows that are worth trying, given what the user has said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import ends_of, lengths, unroll
from evomatrix.errors import EvomatrixError
from evomatrix.fitting.windows import scales
from evomatrix.signals.features import Measure
from evomatrix.signals.measures import TOP
from evomatrix.signals.window import MAX_CHANNELS, MAX_HOP, MAX_LENGTH, MIN_LENGTH, Window

FORMS = ("table", "windows", "captures", "spectra")
LENGTHS = (16, 32, 64, 128, 256, 512, 1024)
MAX_SECONDS = 3  # nobody waits longer for a window, unless they ask to
LEAST_WINDOWS = 9  # of each class, side by side, for a length to be tried
LONGEST_CAPTURE = 1024  # longer recordings are not taken whole unless the user says so
WIDE = 100  # a table with this many columns may be spectra or windows
SENSOR_CHANNELS = 12  # more columns than these are seldom raw samples
SLOWEST = 5  # samples a second; a slower log is a table of readings
HOLD_SECONDS = 0.25


@dataclass(frozen=True)
class Cutting:
    """What the user said about the data. `fit` chooses the rest."""

    form: str | None = None  #: one of FORMS
    window: int | None = None
    hop: int | None = None
    trigger: float | None = None  #: in the data's units
    features: Sequence[str] = ()  #: names of measures

    def __post_init__(self) -> None:
        if self.form not in (None, *FORMS):
            raise EvomatrixError(f"The data cannot be {self.form!r}; use {' or '.join(FORMS)}.")
        for name, low, high in (("window", MIN_LENGTH, MAX_LENGTH), ("hop", 1, MAX_HOP)):
            if (value := getattr(self, name)) is not None and value not in range(low, high + 1):
                raise EvomatrixError(f"--{name} cannot be {value}; give {low} to {high} samples.")
        if self.trigger is not None and not 0 < self.trigger < np.inf:
            raise EvomatrixError(f"--trigger cannot be {self.trigger}; give a move above 0.")
        if bad := [name for name in self.features if name.upper() not in Measure.__members__]:
            known = ", ".join(measure.name.lower() for measure in Measure)
            raise EvomatrixError(f"There is no feature {bad[0]!r}; use some of {known}.")
        given = [n for n in ("window", "hop", "trigger", "features") if getattr(self, n)]
        takes = {"table": [], "spectra": [], "windows": ["window", "hop", "features"]}
        form = self.form or ("captures" if self.trigger else "windows")
        if extra := [
            n for n in given if n not in takes.get(form, ["window", "trigger", "features"])
        ]:
            raise EvomatrixError(f"--{extra[0]} does not apply to {form}; leave it out.")

    @property
    def stated(self) -> bool:
        """Whether the user has said that the data is not a table."""
        return bool(self.form or self.window or self.hop or self.trigger or self.features)

    @property
    def measures(self) -> frozenset[Measure]:
        return frozenset(Measure[name.upper()] for name in self.features) or frozenset(Measure)


@dataclass(frozen=True)
class Cut:
    window: Window  #: without features yet
    samples: Dataset
    spectra: bool = False
    captures: bool = False  #: whether each window is one whole movement


def cuts_of(data: Dataset, cutting: Cutting) -> list[Cut]:
    """The cuts to try, the likeliest first. There are none for what is plainly a table."""
    width = data.values.shape[1]
    if data.coding and cutting.stated and cutting.form != "table":
        raise EvomatrixError("Strings are not cut into windows; leave out the options for those.")
    if cutting.form == "table" or data.coding:
        return []
    if cutting.form == "spectra" or width > MAX_CHANNELS:
        return _of_rows(data, cutting) if cutting.stated or _ordered_rows(data) else []
    if not cutting.stated and not (is_timed(data) or _oscillates(data)):
        return []
    sizes = lengths(ends_of(data))
    if not cutting.stated and np.median(np.repeat(sizes, sizes)) < LENGTHS[0]:
        return []
    if not cutting.stated and _stamped_table(data, sizes):
        return []
    data.require_one_rate()
    channels = scales.for_channels(data)

    def sliding(length: int) -> Window:
        return Window(channels, length, cutting.hop or length, length, ())

    if cutting.form == "captures" or cutting.trigger:
        return [Cut(_capture(sliding(MIN_LENGTH), sizes, cutting), data, captures=True)]
    if cutting.window:
        return [Cut(sliding(cutting.window), data)]
    cuts = [Cut(sliding(length), data) for length in _lengths(data, sizes, cutting.stated)]
    each = len(sizes) / max(len(data.classes), 1)
    few = each < (3 if len(data.classes) > 1 else 30)
    if not few and not cutting.form and not cutting.hop and sizes.max() <= LONGEST_CAPTURE:
        whole = Cut(_capture(sliding(MIN_LENGTH), sizes, cutting), data, captures=True)
        return [whole] if each >= 30 else [whole, *cuts] if each >= 5 else [*cuts, whole]
    return cuts


def is_timed(data: Dataset) -> bool:
    """Whether the files themselves show that rows are samples of a signal."""
    return data.series and (data.rate or SLOWEST) >= SLOWEST


def _oscillates(data: Dataset) -> bool:
    """Whether rows resemble their neighbours, but in a way that is more than a slow drift."""
    sizes = lengths(ends_of(data))
    start = int(sizes[: sizes.argmax()].sum())
    x = data.values[start : start + min(int(sizes.max()), 20_000)]
    if len(x) < 256 or (data.rate or SLOWEST) < SLOWEST:
        return False
    blocks = x[: len(x) // 128 * 128].reshape(-1, 128, x.shape[1])
    blocks = blocks - blocks.mean(axis=1, keepdims=True)
    power = blocks.var(axis=(0, 1))
    alike = np.max([abs((blocks[:, k:] * blocks[:, :-k]).mean(axis=(0, 1))) for k in (1, 2, 3)], 0)
    return bool(np.mean((alike > 0.3 * power) & (power > 0.5 * x.var(axis=0))) >= 0.5)


def _stamped_table(data: Dataset, sizes: Array) -> bool:
    """Whether rows are examples that only happen to have a time.

    Windows of a table that is sorted by class would score well, by averaging its examples. Such
    rows owe nothing to their neighbours. Nor do samples of noise, but a sensor has few channels,
    and its noise tells classes apart by its size more than by its level.
    """
    run = LENGTHS[0]
    ends = np.cumsum(sizes)
    starts = np.concatenate(
        [np.arange(end - size, end - run + 1, run) for size, end in zip(sizes, ends, strict=True)]
    )
    rows = starts[:: len(starts) // 2000 + 1, None] + np.arange(run)
    x = data.values[rows]
    gaps = x - x.mean(axis=1, keepdims=True)
    power = gaps.var(axis=(0, 1)) + 1e-30
    # Taking the mean off a run makes its rows seem unlike, by one part in its length less one.
    alike = [(gaps[:, k:] * gaps[:, :-k]).mean(axis=(0, 1)) / power for k in (1, 2, 3)]
    if np.max(abs(np.array(alike) + 1 / (run - 1))) > 0.1 + 3 / np.sqrt(rows.size):
        return False
    if x.shape[2] > SENSOR_CHANNELS or not data.label_column:
        return bool(x.shape[2] > SENSOR_CHANNELS)
    labels = data.require_labels()[rows[:, 0]]
    levels = np.array([x[labels == name].mean(axis=(0, 1)) for name in set(labels)])
    return bool((levels.var(axis=0) > 0.05 * power).any())


def _ordered_rows(data: Dataset) -> bool:
    """Whether rows are long, and their values resemble their neighbours along them."""
    if not WIDE <= data.values.shape[1] <= MAX_LENGTH or len(set(data.units)) > 1:
        return False
    x = data.values[:: len(data) // 200 + 1]
    x = x - x.mean(axis=1, keepdims=True)
    return bool(max(abs((x[:, k:] * x[:, :-k]).mean()) for k in (1, 2, 3)) > 0.3 * x.var())


def _of_rows(data: Dataset, cutting: Cutting) -> list[Cut]:
    """Take each row as one whole spectrum or window."""
    length = data.values.shape[1]
    if not MIN_LENGTH <= length <= MAX_LENGTH:
        raise EvomatrixError(
            f"A spectrum or a window in one row has {MIN_LENGTH} to {MAX_LENGTH} values, and "
            f"these rows have {length}; leave out --form, or sum neighbouring values."
        )
    if cutting.window not in (None, length) or cutting.hop or cutting.trigger:
        raise EvomatrixError(
            f"A sample has at most {MAX_CHANNELS} channels and the data has {length} columns; "
            "if each row is a recording, give --axes N."
        )
    samples, cuts = unroll(data, 1), []
    counts = data.values.min() >= 0
    if cutting.form == "spectra" or (counts and not cutting.stated):
        window = Window(scales.for_spectra(samples), length, length, length, (), rows=True)
        cuts.append(Cut(window, samples, spectra=True))
    if cutting.form != "spectra":
        window = Window(scales.for_channels(samples), length, length, length, (), rows=True)
        # A spectrum has its peaks in the same places in every row, and a signal does not.
        steady = data.values.mean(axis=0).var() > 0.2 * data.values.var(axis=1).mean()
        cuts.insert(len(cuts) if steady else 0, Cut(window, samples))
    return cuts


def _lengths(data: Dataset, sizes: Array, stated: bool) -> list[int]:
    """The lengths that the recordings can fill, from the nearest to a second's worth."""
    ends = np.cumsum(sizes) - 1
    labels = np.unique(data.require_labels()[ends], return_inverse=True)[1]
    longest = max(MAX_SECONDS * data.rate, LENGTHS[0]) if data.rate else 256
    usable = [
        length
        for length in LENGTHS
        if length <= longest
        and np.bincount(labels, sizes // length).min() >= LEAST_WINDOWS
        and sizes[sizes >= length].sum() >= 0.8 * sizes.sum()
    ]
    usual = np.clip(data.rate or 128, 64, 256)
    likeliest = sorted(usable, key=lambda length: abs(np.log(length / usual / 1.01)))[:3]
    return likeliest or ([int(np.clip(sizes.min(), MIN_LENGTH, LENGTHS[0]))] if stated else [])


def _capture(window: Window, sizes: Array, cutting: Cutting) -> Window:
    """A window that takes each recording, or each movement, whole."""
    usual, rate = int(np.median(sizes)), window.channels.rate
    if cutting.trigger:
        hold = int(np.clip(HOLD_SECONDS * (rate or 100), 2, 1024))
        length = cutting.window or int(np.clip(min(sizes.max(), 5 * (rate or 100)), 16, MAX_LENGTH))
        moves = [
            cutting.trigger * 2.0**c.exponent * c.scale.gain / 2**c.scale.shift
            for c in window.channels.columns
        ]
        window = replace(window, hold=hold, triggers=tuple(round(min(m, TOP)) for m in moves))
        least = min(hold + max(hold // 2, 2), length)
    elif cutting.window is None and np.mean(sizes == usual) > 0.8:  # a few may have lost a row
        length, least = usual, usual if sizes.min() >= usual else usual * 3 // 4
    else:
        length = cutting.window or min(int(sizes.max()) * 5 // 4, max(MAX_LENGTH, usual))
        least = min(int(np.quantile(sizes, 0.02)), length) // 2
    if length > MAX_LENGTH:
        raise EvomatrixError(
            f"A capture has at most {MAX_LENGTH} samples and these have {usual}; "
            "use --form windows, or --trigger to cut out each movement."
        )
    length = max(length, MIN_LENGTH)
    return replace(window, length=length, hop=length, least=max(least, MIN_LENGTH))
