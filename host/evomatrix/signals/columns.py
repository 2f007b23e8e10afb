"""A model's input columns, and how their values become the integers that the C takes."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

import evomatrix.signals
from evomatrix.arithmetic.twin import Array
from evomatrix.errors import EvomatrixError
from evomatrix.signals import projection
from evomatrix.signals.projection import Stage
from evomatrix.signals.scaling import Scale, scale_rows
from evomatrix.signals.target import Target
from evomatrix.symbols.coding import Coding

if TYPE_CHECKING:
    import evomatrix.signals.window
    from evomatrix.arithmetic.layout import Struct

#: Inputs saturate here, by their width in bits. Twice the wide limit still fits 32 bits.
INPUT_LIMITS = {16: (-32768, 32767), 32: (-(10**9), 10**9)}
MAX_EXPONENT = 100
COARSE_SPAN = 12  # in a whole-number column narrower than this, rounding would lose too much


@dataclass(frozen=True)
class Column:
    """One input. C takes `round((value - centre) * 2**exponent)`."""

    name: str
    unit: str
    scale: Scale
    decimal: bool = False  #: when false, C takes the value as it is
    centre: float = 0.0  #: a 32-bit float
    exponent: int = 0

    @property
    def range(self) -> tuple[float, float]:
        """The values, in the user's units, that are not clamped."""
        step = 2.0**-self.exponent
        return self.centre + self.scale.low * step, self.centre + self.scale.high * step

    @property
    def step(self) -> float:
        """What one scaled cell is worth, in the user's units."""
        return 2.0 ** (self.scale.shift - self.exponent) * 256 / self.scale.gain


@dataclass(frozen=True)
class FrontEnd:
    """Everything between a row of the user's data and a loop's vector."""

    columns: tuple[Column, ...]
    raw: bool = False  #: clamp, but do not scale
    binary: bool = False  #: take only 0 and 1
    named: bool = True  #: when false, the names were made up and data is matched by position
    rate: float | None = None  #: samples a second, where known
    #: If there is one, the columns are what it measures. Its channels are a front end in turn.
    window: "evomatrix.signals.window.Window | None" = None
    coding: Coding | None = None  #: if there is one, the columns are what it makes of a string
    target: Target | None = None  #: if there is one, labels are numbers and so are the answers
    projection: tuple[Stage, ...] = ()  #: fixed layers that the scaled columns then pass through

    @property
    def width(self) -> int:
        """How many cells the loop gets."""
        return len(self.projection[-1].biases if self.projection else self.columns)

    @cached_property
    def behind(self) -> "FrontEnd":
        """A front end that takes the projection's cells as they are."""
        names = (f"feature {number + 1}" for number in range(self.width))
        return FrontEnd(tuple(Column(name, "", Scale(0, 255, 256, 0)) for name in names))

    @property
    def sensors(self) -> "FrontEnd":
        """The columns of the user's own data: a window's channels, or else these."""
        return self.window.channels if self.window else self

    @property
    def storage(self) -> "Struct | None":
        """What it adds to the state."""
        return self.window.struct if self.window else None

    @cached_property
    def input_bits(self) -> int:
        if self.window:
            return self.window.channels.input_bits
        low, high = INPUT_LIMITS[16]
        narrow = all(low <= c.scale.low and c.scale.high <= high for c in self.columns)
        return 16 if narrow else 32

    @property
    def input_type(self) -> str:
        return f"i{self.input_bits // 8}"

    @property
    def cell_type(self) -> str:
        return self.input_type if self.raw else "u1"

    @property
    def top(self) -> int:
        """The largest magnitude of a cell."""
        if self.projection:
            return 255
        scales = [column.scale for column in self.columns]
        return max(max(-s.low, s.high) if self.raw else s.top for s in scales)

    @cached_property
    def decimal(self) -> bool:
        """Whether any column needs converting."""
        return any(column.decimal for column in self.columns)

    @cached_property
    def scales(self) -> Array:
        return np.array([astuple(column.scale) for column in self.columns], np.int64)

    @cached_property
    def _conversion(self) -> tuple[Array, Array, Array]:
        return (
            np.array([column.decimal for column in self.columns]),
            np.array([column.centre for column in self.columns], np.float32),
            np.array([2.0**column.exponent for column in self.columns], np.float32),
        )

    @cached_property
    def _coarse(self) -> list[int]:
        return [
            i for i, c in enumerate(self.columns) if not c.decimal and c.scale.span < COARSE_SPAN
        ]

    def is_sound(self) -> bool:
        """Whether the C can scale these columns without overflow."""
        if self.window and not (
            self.window.is_sound() and self.window.inputs == len(self.columns) and not self.decimal
        ):
            return False
        if self.coding and (self.window or self.decimal or self.coding.inputs != len(self.columns)):
            return False
        if (self.target and not self.target.is_sound()) or not (self.rate is None or self.rate > 0):
            return False
        stages = self.projection
        if stages and (self.raw or not projection.is_sound(stages, len(self.columns))):
            return False
        low, high = INPUT_LIMITS[self.input_bits]
        return all(
            low <= c.scale.low < c.scale.high <= high
            and 0 <= c.scale.shift < self.input_bits
            and c.scale.span >> c.scale.shift > 0
            and c.scale.gain > 0
            and c.scale.top <= 255
            and abs(c.exponent) <= MAX_EXPONENT
            and abs(c.centre) <= float(np.finfo(np.float32).max)
            for c in self.columns
        )

    def from_float(self, values: Array) -> Array:
        """Convert rows of values as `signals/floats.c` does, in 32-bit floats."""
        low, high = INPUT_LIMITS[self.input_bits]
        if self.decimal:
            decimal, centres, factors = self._conversion
            with np.errstate(over="ignore"):
                values = np.where(decimal, (values.astype(np.float32) - centres) * factors, values)
        bounded = np.fmax(values, low, dtype=np.float64)
        np.fmin(bounded, high, out=bounded)  # in place: fresh pages cost more than the arithmetic
        bounded += np.copysign(0.5, bounded, dtype=np.float32)
        inputs: Array = bounded.astype(np.int32)
        return inputs

    def to_inputs(self, values: Array) -> Array:
        """Check rows of the user's values, and convert them."""
        if values.ndim != 2 or values.shape[1] != len(self.columns):
            raise EvomatrixError(
                f"The model takes rows of {len(self.columns)} values, "
                f"but the data has the shape {values.shape}."
            )
        if self.binary:
            return to_bits(values, [column.name for column in self.columns])
        if not np.isfinite(values).all():
            row, i = np.argwhere(~np.isfinite(values))[0]
            raise EvomatrixError(
                f"Row {row + 1} has {values[row, i]} for {self.columns[i].name}; "
                "drop the row or fill in a number."
            )
        if self._coarse and (broken := values[:, self._coarse] % 1 != 0).any():
            row, i = np.argwhere(broken)[0]
            raise EvomatrixError(
                f"The model takes whole numbers for {self.columns[self._coarse[i]].name}, but row "
                f"{row + 1} has {values[row, self._coarse[i]]:g}; make a model from data with "
                "decimals, or write its range with them, as in 0.0:1.0."
            )
        return self.from_float(values)

    def to_cells(self, values: Array) -> Array:
        """What the loop will see for rows of the user's values."""
        return self.convert(self.to_inputs(values))[0]

    def convert(self, inputs: Array) -> tuple[Array, Array]:
        """The same for rows as the C takes them, and whether each is far out of range."""
        cells, far = np.empty(inputs.shape, self.cell_type), np.empty(len(inputs), bool)
        scale_rows(self.scales, self.raw, np.ascontiguousarray(inputs), cells, far)
        return projection.project(self.projection, cells) if self.projection else cells, far


def to_bits(values: Array, names: list[str]) -> Array:
    """Check that rows of values are all 0 or 1, and convert them."""
    ones: Array = values == 1
    if not (bits := ones | (values == 0)).all():
        row, i = np.argwhere(~bits)[0]
        raise EvomatrixError(
            f"This kind takes only 0 and 1, and row {row + 1} has {values[row, i]:g} for "
            f"{names[i]}; threshold the values first, or choose another --kind."
        )
    return ones.astype(np.int32)
