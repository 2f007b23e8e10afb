"""The choices that a kind offers, and how the user's values for them are read."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evomatrix.errors import EvomatrixError


@dataclass(frozen=True)
class Option:
    """A choice that the user makes with `--set NAME=VALUE`."""

    default: Any
    doc: str
    choices: tuple[str, ...] = ()
    between: tuple[float, float] = (0, 0)  #: for a number; whole if both bounds are

    def parse(self, name: str, value: object) -> Any:
        if self.choices:
            if str(value) in self.choices:
                return str(value)
            raise EvomatrixError(f"{name} cannot be {value!r}; use {' or '.join(self.choices)}.")
        low, high = self.between
        whole = isinstance(low, int) and isinstance(high, int)
        try:
            number = int(str(value)) if whole else float(str(value))
            if low <= number <= high:
                return number
        except ValueError:
            pass
        noun = "a whole number" if whole else "a number"
        raise EvomatrixError(f"{name} cannot be {value!r}; give {noun} from {low} to {high}.")


class _TargetOption(Option):
    def parse(self, name: str, value: object) -> Any:
        if value in ("auto", "class", "number"):
            return value
        texts = map(str, value) if isinstance(value, tuple | list) else str(value).split(":")
        with suppress(ValueError):
            low, high = (int(t) if t.strip().lstrip("+-").isdecimal() else float(t) for t in texts)
            if -1e30 < low < high < 1e30:
                return low, high
        raise EvomatrixError(f"{name} cannot be {value!r}; use auto, class, number or LO:HI.")


#: A kind that has this option, under the name `target`, can give a number in place of a class.
TARGET = _TargetOption("auto", "what labels are: class, number, or a number within LO:HI")
