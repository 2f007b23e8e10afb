"""An AVR board in simavr, with the timing of its UART and its EEPROM."""

import ctypes
import random
import re
from collections.abc import Sequence
from pathlib import Path

from evomatrix.files import cannot_write
from evomatrix.targets.avr import AVR_TARGETS, simavr_shim
from evomatrix.targets.target import PAINT
from evomatrix.virtual.storage import open_storage

#: The chips whose serial port is a UART. The ATmega32U4 speaks USB, which is not simulated.
CHIPS = ("atmega328p", "atmega2560")
HERTZ = 16_000_000
BAUD = 115_200
START_UP_SECONDS = 0.065  # from a reset to the first instruction, with the low fuse at 0xFF
BOOTLOADER_SECONDS = 1.0  # how long optiboot listens after a reset

_POWER_ON, _EXTERNAL = 1, 2  # MCUSR's bits for the causes of a reset
_SLICE_CYCLES = HERTZ // 100  # too short to fill or empty the shim's lines
_LINE_BYTES = 4096

Segments = Sequence[tuple[int, bytes]]


class AvrBoard:
    """Time passes only inside `exchange`, so a run repeats exactly.

    Without a `bootloader`, the board is deaf for the bootloader's second after a reset. The EEPROM
    starts as `eeprom`, or as the file `storage`, which then follows every write.
    """

    def __init__(
        self,
        program: Segments,
        chip: str = "atmega328p",
        *,
        eeprom: bytes = b"",
        storage: Path | None = None,
        bootloader: Segments = (),
        seed: int = 0,
    ) -> None:
        self._target = target = AVR_TARGETS[chip]
        eeprom = eeprom.ljust(target.eeprom, b"\xff")
        self._storage, self._stored = storage, open_storage(storage, eeprom) if storage else eeprom
        self._shim = shim = simavr_shim("simavr_board.c")
        for function in (shim.board_open, shim.board_data, shim.board_eeprom, shim.board_sensor):
            function.restype = ctypes.c_void_p
        flash = target.flash_image([*program, *bootloader])
        start = min((address for address, _ in bootloader), default=0)
        self._handle = handle = ctypes.c_void_p(
            shim.board_open(chip.encode(), flash, len(flash), start, HERTZ, BAUD)
        )
        self._ram = _view(shim.board_data(handle) + target.ram.start, len(target.ram))
        self._eeprom = _view(shim.board_eeprom(handle), target.eeprom)
        self._eeprom[:] = self._stored
        self._pause = round((START_UP_SECONDS if bootloader else BOOTLOADER_SECONDS) * HERTZ)
        self._random = random.Random(seed)
        self._driven: dict[str, dict[int, bool]] = {}
        self._incoming = ctypes.create_string_buffer(_LINE_BYTES)
        self._cycle = self._due = self._deaf_until = 0
        self._unsent = bytearray()
        self.torn_bytes = 0  #: how many power cuts have hit a write to the EEPROM
        self.cut_power()

    @property
    def now(self) -> float:
        """Simulated seconds since the board was made."""
        return self._cycle / HERTZ

    @property
    def eeprom(self) -> bytes:
        return bytes(self._eeprom)

    @property
    def overruns(self) -> int:
        """Bytes lost because the UART's own three were not read in time."""
        return int(self._shim.board_overruns(self._handle))

    def free_ram(self) -> int:
        """Bytes that the stack has left untouched since the last reset."""
        return max(map(len, re.findall(PAINT + b"+", bytes(self._ram))), default=0)

    def exchange(self, sent: bytes, seconds: float) -> bytes:
        """Put bytes on the line, run for a while, and return what the board said."""
        end = self._due = self._due + round(seconds * HERTZ)
        if self._cycle < self._deaf_until:
            self._cycle = max(self._cycle, min(end, self._deaf_until))
        else:
            self._unsent += sent
        said = bytearray()
        while self._cycle < end:
            if self._unsent:
                piece = bytes(self._unsent[:_LINE_BYTES])
                del self._unsent[: self._shim.board_send(self._handle, piece, len(piece))]
            self._cycle += self._shim.board_run(self._handle, min(end - self._cycle, _SLICE_CYCLES))
            count = self._shim.board_receive(self._handle, self._incoming, _LINE_BYTES)
            said += ctypes.string_at(self._incoming, count)
        self._keep_eeprom()
        return bytes(said)

    def reset(self) -> None:
        """Pull the reset pin, as opening the port does."""
        self._boot(_EXTERNAL, self._pause)

    def cut_power(self) -> None:
        """Lose the RAM, leave garbage in the EEPROM byte being written, and start again."""
        self.torn_bytes += self._shim.board_tear(self._handle, self._random.randrange(256))
        self._boot(_POWER_ON, 0)

    def drive(self, port: str, bit: int, high: bool) -> None:
        """Hold a pin high or low. An Uno's pin 2 is port "D", bit 2."""
        pins = self._driven.setdefault(port, {})
        pins[bit] = high
        mask, levels = sum(1 << b for b in pins), sum(level << b for b, level in pins.items())
        self._shim.board_drive(self._handle, ord(port), mask, levels)

    def set_analog(self, channel: int, counts: int) -> None:
        self._shim.board_analog(self._handle, channel, counts)

    def attach_i2c(self, address: int) -> memoryview:
        """Connect a sensor, and return its registers."""
        return _view(self._shim.board_sensor(self._handle, address), 256)

    def close(self) -> None:
        if self._handle:
            self._eeprom, self._ram = memoryview(self.eeprom), memoryview(bytes(self._ram))
            self._shim.board_close(self._handle)
            self._handle = ctypes.c_void_p()

    def _boot(self, cause: int, pause: int) -> None:
        self._shim.board_reset(self._handle, cause)
        self._ram[:] = PAINT * len(self._ram)
        self._unsent.clear()
        self._deaf_until = self._cycle + pause
        self._keep_eeprom()

    def _keep_eeprom(self) -> None:
        if self._storage and self._stored != self.eeprom:
            # In place, because an fsync for each byte would stall the board.
            try:
                with self._storage.open("r+b") as stream:
                    stream.write(self.eeprom)
            except OSError as error:
                raise cannot_write(self._storage, error) from error
            self._stored = self.eeprom


def _view(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_uint8 * size).from_address(address)).cast("B")
