"""What `verify` needs of something that can run C."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from evomatrix.targets.tools import Image

INIT, CONVERT, FEED, END = range(100, 104)  # the harness's own verbs
REPLY = struct.Struct("<3i")
PAINT = b"\xa5"


class Stopped(Exception):
    """The C crashed, or did not return."""


class TooLarge(Exception):
    """The program does not fit the chip. The message gives the numbers."""


class Call(NamedTuple):
    verb: int
    argument: int
    inputs: bytes
    floats: bytes = b""  #: for CONVERT
    timed: bool = True  #: a target for which counting is slow may count only these


class Reply(NamedTuple):
    result: tuple[int, ...]
    inputs: bytes
    state: bytes
    cost: int | None


class Session(Protocol):
    """A running harness."""

    def answer(self, calls: Sequence[Call]) -> Iterator[Reply]:
        """Make the calls in order. It may run ahead of the replies that have been taken."""

    def peak_stack(self) -> int | None: ...


@dataclass(frozen=True)
class Target(ABC):
    name: str
    runs_in: str  #: what really executes the code
    unit: str | None  #: what a call's cost is counted in, if it is counted
    checks_floats: ClassVar[bool] = True

    def missing(self) -> str | None:
        """How to install what this target lacks, or None if it is ready."""
        return None

    @abstractmethod
    def build(self, sources: Sequence[Path], flags: Sequence[str], program: Path) -> None: ...

    @abstractmethod
    def start(self, program: Path, state_size: int) -> AbstractContextManager[Session]: ...


class Chip(ABC):
    """A simulated chip whose memory the PC reads and writes between calls."""

    def __init__(self, image: Image, state_size: int, stack: range) -> None:
        self.image, self.state_size, self.stack = image, state_size, stack

    @abstractmethod
    def read(self, address: int, size: int) -> bytes: ...

    @abstractmethod
    def write(self, address: int, content: bytes) -> None: ...

    @abstractmethod
    def step(self, timed: bool) -> int | None:
        """Run the harness's `step` once, and return its cost."""

    def paint_stack(self) -> None:
        self.write(self.stack.start, PAINT * len(self.stack))

    def peak_stack(self) -> int:
        return len(self.read(self.stack.start, len(self.stack)).lstrip(PAINT))

    def answer(self, calls: Sequence[Call]) -> Iterator[Reply]:
        return map(self._call, calls)

    def _call(self, call: Call) -> Reply:
        at = self.image.symbols
        self.write(at["call"], pack(call))
        if call.floats:
            self.write(at["values"], call.floats)
        cost = self.step(call.timed)
        return Reply(
            REPLY.unpack(self.read(at["reply"], REPLY.size)),
            self.read(at["call"] + 8, len(call.inputs)),
            self.read(at["state"], self.state_size),
            cost,
        )


def pack(call: Call) -> bytes:
    """The harness's `call` struct."""
    return struct.pack("<2i", call.verb, call.argument) + call.inputs
