"""Marks the functions that also exist in C, and holds the names that both sides share."""

import logging
import zlib
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: A named tuple of one model's fields (as arrays) and parameters (as integers).
View: TypeAlias = Any
#: A label, a Status or an Outcome, and a distance.
Result: TypeAlias = tuple[int, int, int]

NONE = -1  # no row, or no class
FAR = 2**31 - 1  # the distance to nothing

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Verb(IntEnum):
    """What one step asks of a model."""

    PREDICT = 0
    LEARN = 1
    OBSERVE = 2
    FORGET = 3
    ADD_CLASS = 4


class Status(IntEnum):
    """How far a prediction can be trusted."""

    KNOWN = 0
    UNCERTAIN = 1
    UNKNOWN = 2


class Outcome(IntEnum):
    """How a lesson or a forgetting went."""

    OK = 0
    CLAMPED = 1
    BAD_LABEL = 2


# Compiled code returns plain integers, so it uses these.
KNOWN, UNCERTAIN, UNKNOWN = map(int, Status)
OK, CLAMPED, BAD_LABEL = map(int, Outcome)

#: Widens a stored value to 64 bits. numba would otherwise subtract two bytes as unsigned.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def twin(function: _Function) -> _Function:
    """Let compiled code call a function. The same name, behind `evm_`, is in the C runtime."""
    register_jitable(function)
    return function


def lean_twin(function: _Function) -> _Function:
    """A twin that makes no arrays, and nor does anything that it calls.

    numba then counts no references to the model's arrays, which can take most of a step's time.
    """
    register_jitable(_nrt=False)(function)
    return function


class _FirstUse(event.Listener):  # type: ignore[misc]
    """Logs that numba has something to compile, which it has only when its cache lacks it."""

    told = False

    def on_start(self, _: object) -> None:
        if not self.told:
            self.told = True
            logging.getLogger(__name__).info("Compiling for this PC, which is needed only once.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _FirstUse())


@cache
def source_stamp() -> int:
    """A checksum of every twin's source, since numba's cache watches only the calling file.

    It goes by the files, not by what is imported, so that workers find the same compiled code.
    """
    sources = map(Path.read_bytes, sorted(Path(__file__).parents[1].glob("*/*.py")))
    return zlib.crc32(b"".join(text for text in sources if b"twin\ndef " in text))
