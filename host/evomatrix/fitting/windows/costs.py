"""What a window takes on an ATmega328P, and how much of that the budgets leave room for."""

from dataclasses import dataclass, replace

from evomatrix.fitting.budget import limits_of
from evomatrix.fitting.recipe import Recipe
from evomatrix.signals.features import Feature
from evomatrix.signals.features import Measure as M
from evomatrix.signals.window import Mix, Window

AVR_CLOCK = 16e6
CPU_SHARE = 0.08  # of a slow sensor's period, so that with the learner it stays under a tenth
BURST_CYCLES = 1100  # a sample may always take this many, which keeps up with 12 kHz
FLASH_SHARE = 0.3  # of a board, for the whole model, unless the user states a budget
USUAL_RAM = 3072  # with no budget, for a model that is too large for the usual board
FAIR_INPUTS = 12  # with fewer than these, many classes are not told apart
MAX_ROW_BYTES = 2048

#: Bytes of code, and the measures that need it.
_CODE = [
    (350, {measure for measure in M if measure < M.LEVEL}),
    (200, {M.SWING, M.ROUGHNESS, M.OCTAVE, M.SPREAD, M.BAND}),
    (400, {M.CROSSINGS, M.CORRELATION, M.BIN}),
    (1000, {M.SPREAD, M.CORRELATION}),
    (200, {M.HIGHEST, M.LOWEST, M.SWING}),
    (150, {M.ROUGHNESS}),
    (200, {M.CROSSINGS}),
    (350, {M.CORRELATION}),
    (350, {M.OCTAVE}),
    (850, {M.BIN}),
    (950, {M.SHAPE}),
    (1900, {M.BAND}),
]
#: Cycles for each sample: of each channel, and of each feature.
_CHANNEL_CYCLES = [(75, {M.SPREAD, M.CORRELATION}), (210, {M.SHAPE}), (20, {M.BAND, M.ROUGHNESS})]
_FEATURE_CYCLES = {M.ROUGHNESS: 100, M.CROSSINGS: 140, M.CORRELATION: 150, M.OCTAVE: 260, M.BIN: 90}


def flash_of(window: Window) -> int:
    code = 700 + sum(size for size, users in _CODE if users & window.measures)
    code += 300 * bool(window.hold) + 200 * bool(window.sizes["history"])
    tables = 7 * window.sizes["channels"] + 6 * len(window.features)
    tables += window.points // 2 * (M.BAND in window.measures)
    mix = 480 + (2 * len(window.features) + 4) * window.inputs if window.mix else 0
    return code + tables + mix


def cycles_of(window: Window) -> float:
    """For each sample, apart from measuring a finished window."""
    sizes = window.sizes
    a_channel = 25 + sum(cost for cost, users in _CHANNEL_CYCLES if users & window.measures)
    own = sum(_FEATURE_CYCLES.get(f.measure, 70) for f in window.features if f.measure < M.LEVEL)
    gathering = (40 + a_channel * sizes["channels"] + own) * max(window.length / window.hop, 1)
    return float(70 + 35 * sizes["channels"] + gathering)


def with_inputs(window: Window, inputs: int) -> Window:
    """The window with a mix of that size, for counting its costs."""
    return replace(window, mix=Mix((), (0,) * inputs, 0)) if inputs else window


@dataclass(frozen=True)
class Room:
    """What a window and the rows behind it may take together."""

    ram: int
    flash: float  #: less the learner's code
    cycles: float  #: for each sample
    frozen: bool
    classes: int

    @classmethod
    def of(cls, recipe: Recipe, classes: int, rate: float | None) -> "Room":
        budget, limits = recipe.budget, limits_of(recipe.budget)
        flash, cycles = limits.get("flash", float("inf")), float("inf")
        if budget.board and budget.flash is None:
            flash = FLASH_SHARE * budget.board.flash
        if budget.board and budget.board.target.startswith("atmega") and rate:
            cycles = max(CPU_SHARE * AVR_CLOCK / rate, BURST_CYCLES)
        learner = 1100 if recipe.frozen else 3800
        return cls(limits.get("ram", USUAL_RAM), flash - learner, cycles, recipe.frozen, classes)

    def rows_beside(self, window: Window) -> int:
        """About how many rows fit beside a window: 0 if it does not fit itself."""
        if cycles_of(window) > self.cycles or window.struct.size > self.ram:
            return 0
        space = min(self.flash - flash_of(window) - 7 * window.inputs, MAX_ROW_BYTES)
        if not self.frozen:
            space = min(space, self.ram - window.struct.size)
        return max(int(space - 12 - 2 * max(self.classes + 6, 16)) // (window.inputs + 3), 0)

    def is_ample(self, window: Window) -> bool:
        """Whether two rows a class, of fair width, fit beside each channel's level and spread."""
        channels = range(len(window.channels.columns))
        plain = tuple(Feature(measure, c) for measure in (M.LEVEL, M.SPREAD) for c in channels)
        least = with_inputs(replace(window, features=plain), FAIR_INPUTS)
        return self.rows_beside(least) >= 2 * self.classes
