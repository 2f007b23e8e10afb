"""The number that a model gives in place of a class, and how the C takes and gives it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arithmetic.twin import Array
from evomatrix.errors import EvomatrixError

LIMIT = 32767  # of a lesson's argument
STEPS = 2048  # a decimal number has at least these on each side of its middle
MAX_EXPONENT = 100


@dataclass(frozen=True)
class Target:
    """A lesson's argument is `round((value - centre) * 2**exponent)`, in 32-bit floats.

    A prediction's distance is the same quantity in 256ths.
    """

    name: str
    middle: int  #: the usual argument
    reach: int  #: how far from that the others are expected
    decimal: bool = False  #: when false, C takes the value as it is
    centre: float = 0.0
    exponent: int = 0

    @classmethod
    def around(cls, name: str, mean: float, reach: float, whole: bool) -> "Target":
        if whole and abs(mean) + reach <= LIMIT:
            return cls(name, round(mean), math.ceil(reach))
        if not 16 * float(np.spacing(np.float32(min(abs(mean), 1e30)))) < reach < 1e30:
            raise EvomatrixError(
                f"A 32-bit float cannot show how {name} varies around {mean:g}; "
                "subtract a constant from it, or change its unit."
            )
        exponent = min(math.ceil(math.log2(STEPS / reach)), MAX_EXPONENT)
        steps = math.ceil(reach * 2.0**exponent)
        return cls(name, 0, steps, True, float(np.float32(mean)), exponent)

    @property
    def range(self) -> tuple[float, float]:
        """The values that it was made for, in the user's units."""
        low, high = (self.middle + side * self.reach for side in (-1, 1))
        return self.centre + low * 2.0**-self.exponent, self.centre + high * 2.0**-self.exponent

    @property
    def digits(self) -> int:
        """How many decimal places say something."""
        return max(math.ceil(-math.log10(self.reach * 2.0**-self.exponent / 4096)), 0)

    def is_sound(self) -> bool:
        whole = self.centre == 0 and self.exponent == 0
        finite = abs(self.centre) < 1e31 and abs(self.exponent) <= MAX_EXPONENT
        inside = abs(self.middle) <= LIMIT and 0 < self.reach < 2**31
        return finite and inside and (self.decimal or whole)

    def arguments(self, labels: ArrayLike) -> Array:
        """Check the user's numbers, and convert them as `NAME_target` does."""
        try:
            values = np.ravel(np.asarray(labels, object)).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise EvomatrixError(f"The model learns {self.name}, a number: {error}.") from error
        with np.errstate(over="ignore"):
            scaled = (values.astype(np.float32) - np.float32(self.centre)) * 2.0**self.exponent
        within = (np.abs(scaled - self.middle) <= 4 * self.reach) & (np.abs(scaled) <= LIMIT)
        for value in values[~within]:
            low, high = self.range
            raise EvomatrixError(
                f"The model learns {self.name} from about {low:.4g} to {high:.4g}, and {value:g} "
                "is far outside that; check its unit, or make a model with --set target=LO:HI."
            )
        for value in values[values % 1 != 0] if not self.decimal and self.reach < 64 else ():
            raise EvomatrixError(
                f"The model learns {self.name} from whole numbers, not {value:g}; make a model "
                "from data with decimals, or write its range with them, as in target=0.0:9.0."
            )
        return np.asarray(scaled + np.copysign(0.5, scaled.astype(np.float64))).astype(np.int32)

    def values(self, distances: Array) -> Array:
        """What predictions mean in the user's units."""
        values = self.centre + distances * 2.0 ** (-8 - self.exponent)
        return np.asarray(np.round(values, self.digits))
