"""A connected board, and what can be asked of the models in its sketch."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from evomatrix.codegen.glue import linked_bytes, memory_crc
from evomatrix.codegen.text import MAX_MODEL_NAME
from evomatrix.errors import EvomatrixError, warn
from evomatrix.link.channel import PATIENCE, Channel
from evomatrix.link.errors import LinkLost, Nonsense, WrongFirmware
from evomatrix.link.frames import MAX_STATE, PIECE, VERSION, Code, Op, Reply, Request, pieces
from evomatrix.link.line import Line, open_line
from evomatrix.model.model import Model

SAVE_PATIENCE = 60.0  #: seconds; rewriting all of a Mega's EEPROM twice takes about half of this
ATTEMPTS = 20  #: at something that needs one unbroken hold
_DESCRIPTION = struct.Struct("<BBIII")
_STATUS = struct.Struct("<BHII")
_WORD = struct.Struct("<I")
_HELD, _ON_TRIAL, _SAVING, _SAVE_FAILED, _NO_STORE = 1, 2, 4, 8, 16
ASK_STATUS = Request(Op.STATUS, reply_size=_STATUS.size)


@dataclass(frozen=True)
class Resident:
    """One of the models in a board's sketch."""

    slot: int
    name: str
    fingerprint: int
    state_size: int
    memory_crc: int  #: of the memory that it was exported with


class Status(NamedTuple):
    flags: int
    steps: int  #: how many the board has taken since the hold began
    digest: int  #: the CRC of their results
    crc: int  #: of the state

    @property
    def held(self) -> bool:
        return bool(self.flags & (_HELD | _ON_TRIAL))

    @property
    def on_trial(self) -> bool:
        return bool(self.flags & _ON_TRIAL)

    @property
    def stored(self) -> bool:
        return not self.flags & _NO_STORE


class Device:
    """Make one with `connect`. Requests go to the resident that was chosen last.

    While the PC *holds* a model, the sketch's loop waits. A hold ends by itself after a second of
    silence, so whatever needs one checks afterwards that it lasted.
    """

    def __init__(self, line: Line, patience: float) -> None:
        self.line, self.channel = line, Channel(line)
        count, first = self._describe(1, self.channel.open(1, booting=True, patience=patience))
        others = [self._describe(slot, self.channel.open(slot))[1] for slot in range(2, count + 1)]
        self.residents = [first, *others]
        self.chosen = self.residents[-1]

    def _describe(self, slot: int, description: bytes) -> tuple[int, Resident]:
        if description and description[0] != VERSION:
            raise WrongFirmware(
                f"The board speaks version {description[0]} of the protocol and this evomatrix "
                f"speaks {VERSION}; upgrade evomatrix."
            )
        name = description[_DESCRIPTION.size :].decode("ascii", "replace")
        if not name.isidentifier() or len(name) > MAX_MODEL_NAME:
            raise Nonsense
        _, count, fingerprint, state_size, exported = _DESCRIPTION.unpack_from(description)
        if state_size > MAX_STATE:
            raise Nonsense
        return count, Resident(slot, name, fingerprint, state_size, exported)

    def find(self, model: Model, name: str | None = None) -> Resident:
        """The resident that is this model. `name` is needed only to choose among equals."""
        named = [r for r in self.residents if name in (None, r.name)]
        shaped = [r for r in named if r.fingerprint == model.fingerprint]
        found = [r for r in shaped if not model.frozen or r.memory_crc == memory_crc(model)]
        if any(r.state_size != len(model.buffer[linked_bytes(model)]) for r in found):
            raise Nonsense
        if len(found) == 1:
            return found[0]
        if found:
            raise EvomatrixError(
                f"The board has this model as {' and as '.join(r.name for r in found)}; "
                "choose one with --name."
            )
        if shaped:
            raise WrongFirmware(
                "The board holds another frozen model of the same shape; flash this one."
            )
        runs = ", ".join(f"{r.name} (fingerprint {r.fingerprint:08x})" for r in self.residents)
        raise WrongFirmware(
            f"The board runs {runs}, not {name or 'this model'} ({model.fingerprint:08x}); "
            "use the file that it was flashed from, or flash this one."
        )

    def choose(self, resident: Resident) -> None:
        """Address a resident. This also ends any hold, and recovers from an interruption."""
        self.channel.open(resident.slot)
        self.chosen = resident

    def tell(self, op: Op, argument: int = 0) -> None:
        self.channel.exchange([Request(op, argument)])

    def status(self, after: Sequence[Request] = ()) -> Status:
        return self.status_from(self.channel.exchange([*after, ASK_STATUS])[-1])

    def status_from(self, reply: Reply | None) -> Status:
        """Read the reply to ASK_STATUS, and ask again if it was lost."""
        attempts = self.attempts()
        while reply is None:
            next(attempts)
            (reply,) = self.channel.exchange([ASK_STATUS])
        if len(reply.data) != _STATUS.size:
            raise Nonsense
        return Status(*_STATUS.unpack(reply.data))

    def hold(self) -> Status:
        return self.status(after=[Request(Op.HOLD, 0, _WORD.pack(self.chosen.fingerprint))])

    def attempts(self) -> Iterator[int]:
        """Count tries at something that a broken hold spoils, and give up in the end."""
        yield from range(ATTEMPTS)
        raise LinkLost("The line to the board keeps stalling; try another cable or USB socket.")

    def hold_and_read(self, likely: bytes | None = None) -> bytes:
        """Hold the model and return its state, which is not sent if it is the likely one."""
        attempts = self.attempts()
        while True:
            next(attempts)
            crc = self.hold().crc
            state = likely if likely is not None and zlib.crc32(likely) == crc else self.read()
            if state is not None and zlib.crc32(state) == crc:
                return state

    def read(self) -> bytes | None:
        """The state, or None if the hold has ended."""
        count = -(-self.chosen.state_size // PIECE)
        found: dict[int, bytes] = {}
        attempts = self.attempts()
        while missing := [piece for piece in range(count) if piece not in found]:
            next(attempts)
            replies = self.channel.exchange([Request(Op.READ, p, b"", PIECE) for p in missing])
            for piece, reply in zip(missing, replies, strict=True):
                if reply is not None:
                    if reply.code != Code.DONE:
                        return None
                    found[piece], attempts = reply.data, self.attempts()
        state = b"".join(found[piece] for piece in range(count))
        if len(state) != self.chosen.state_size:
            raise Nonsense
        return state

    def save(self) -> None:
        """Return once the board has confirmed that what it knows is safe from a power cut."""
        if not self._flush().stored:
            warn("This board has no store, so it forgets at a reset; `pull` keeps what it knows.")

    def _flush(self) -> Status:
        started = self.line.now()
        status = self.status(after=[Request(Op.SAVE)])
        while status.flags & _SAVING:
            if status.flags & _SAVE_FAILED or self.line.now() - started > SAVE_PATIENCE:
                raise EvomatrixError(
                    "The board cannot save: its store is worn out, full, or taken by another model "
                    "in the sketch; keep it powered, and copy what it knows with `pull`."
                )
            self.pause(0.05)
            status = self.status()
        return status

    def begin_trial(self) -> bool:
        """Within a hold: save, and have whatever follows undone when the hold ends."""
        self._flush()
        return self.status(after=[Request(Op.TRIAL)]).on_trial

    def replace(self, state: bytes) -> bool:
        """Within a trial: write a state and keep it. False means that the board is as it was."""
        crc = zlib.crc32(state)
        writes = [Request(Op.WRITE, place, piece) for place, piece in enumerate(pieces(state))]
        status = self.status(after=[*writes, Request(Op.KEEP, 0, _WORD.pack(crc))])
        return status.crc == crc and not status.on_trial

    def pause(self, seconds: float) -> None:
        until = self.line.now() + seconds
        while self.line.now() < until:
            self.channel.listen()


#: A port's name, a line, a connected board, or None for the one board on USB.
Where: TypeAlias = str | Line | Device | None


@contextmanager
def connect(port: Where = None, *, patience: float = PATIENCE) -> Iterator[Device]:
    """Open a board, waiting out its bootloader. One connection can serve many operations."""
    if isinstance(port, Device):
        yield port
    else:
        with open_line(port) as line:
            yield Device(line, patience)
