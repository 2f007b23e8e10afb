"""Scale and clamp each input into a cell. The twin of `signals/scaling.c`."""

from dataclasses import dataclass

import numba

from evomatrix.arithmetic.twin import Array, twin, wide

MAX_STEPS = 1023  # a span is shifted down to this, so that its product with a gain fits 16 bits
LOW, SPAN, GAIN, SHIFT = range(4)  # the columns of a table of scales


@dataclass(frozen=True)
class Scale:
    """Inputs from `low` to `low + span` become cells; the rest are clamped to those ends."""

    low: int
    span: int
    gain: int  #: cells for each input step after the shift, in 256ths
    shift: int

    @classmethod
    def filling(cls, low: int, high: int) -> "Scale":
        """The scale that spreads a range over the cells 0 to 255."""
        span = max(high - low, 1)
        shift = (span // (MAX_STEPS + 1)).bit_length()
        return cls(low, span, 255 * 256 // (span >> shift), shift)

    @property
    def high(self) -> int:
        return self.low + self.span

    @property
    def top(self) -> int:
        """The largest cell."""
        return ((self.span >> self.shift) * self.gain + 128) >> 8


@twin
def scale(scales: Array, raw: bool, x: Array, cells: Array) -> bool:
    """Fill the cells, and say whether an input was out of range by more than half its span."""
    far = False
    for i in range(len(x)):
        low, span = scales[i, LOW], scales[i, SPAN]
        offset = wide(x[i]) - low
        clamped = min(max(offset, 0), span)
        far |= abs(offset - clamped) > span // 2
        if raw:
            cells[i] = low + clamped
        else:
            cells[i] = ((clamped >> scales[i, SHIFT]) * scales[i, GAIN] + 128) >> 8
    return far


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def scale_rows(scales: Array, raw: bool, inputs: Array, cells: Array, far: Array) -> None:
    for row in range(len(inputs)):
        far[row] = scale(scales, raw, inputs[row], cells[row])
