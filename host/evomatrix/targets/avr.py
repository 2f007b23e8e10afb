"""Run the C on an AVR in simavr, which counts exact cycles."""

import ctypes
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evomatrix.files import TEMPLATES
from evomatrix.targets.target import Chip, Session, Stopped, Target, TooLarge
from evomatrix.targets.tools import PC_CC, BuildError, Image, run_compiler

INSTALL = "sudo apt install gcc-avr avr-libc libsimavr-dev libelf-dev"
DATA_SPACE = 0x800000  # where avr-gcc's linker puts RAM
MAX_CYCLES = 200_000_000
_PREFIXES = (Path("/usr"), Path("/usr/local"), Path("/opt/homebrew"))


def simavr_prefix() -> Path | None:
    return next((p for p in _PREFIXES if (p / "include/simavr/sim_avr.h").exists()), None)


@cache
def simavr_shim(source: str) -> ctypes.CDLL:
    """Compile one of the C files in `harness/` against libsimavr, and load it."""
    prefix = simavr_prefix()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = Path(folder, "shim.so")
        simavr = ["-isystem", f"{prefix}/include/simavr", f"-L{prefix}/lib", "-lsimavr"]
        shim = TEMPLATES / "harness" / source
        run_compiler([*PC_CC, "-shared", "-fPIC", shim, *simavr, "-o", library])
        return ctypes.CDLL(str(library))


@dataclass(frozen=True)
class AvrTarget(Target):
    ram: range  #: addresses in data space
    flash: int
    eeprom: int
    optimise: str = "-Os"  #: with link-time optimisation, as the Arduino core builds

    def missing(self) -> str | None:
        return None if shutil.which("avr-gcc") and simavr_prefix() else INSTALL

    def build(self, sources: Sequence[Path], flags: Sequence[str], program: Path) -> None:
        machine = [f"-mmcu={self.name}", self.optimise, "-flto", "-Wl,--gc-sections"]
        try:
            run_compiler(["avr-gcc", *machine, *flags, *sources, "-o", program])
        except BuildError as error:
            if any(sign in str(error) for sign in ("region `", "too large")):
                raise TooLarge(self._has()) from error
            raise
        image = Image.read(program)
        if image.flash > self.flash or image.ram > len(self.ram):
            raise TooLarge(f"it needs {image.ram} B and {image.flash} B, and {self._has()}")

    @contextmanager
    def start(self, program: Path, state_size: int) -> Iterator[Session]:
        chip = _AvrChip(self, Image.read(program), state_size)
        try:
            yield chip
        finally:
            chip.shim.chip_close(chip.handle)

    def flash_image(self, segments: Sequence[tuple[int, bytes]]) -> bytes:
        flash = bytearray(b"\xff" * self.flash)
        for address, content in segments:
            if address < DATA_SPACE:
                flash[address : address + len(content)] = content
        return bytes(flash)

    def _has(self) -> str:
        return f"the chip has {len(self.ram)} B of RAM and {self.flash} B of flash"


AVR_TARGETS = {
    name: AvrTarget(name, "simavr", "cycles", ram, flash, eeprom)
    for name, ram, flash, eeprom in (
        ("atmega328p", range(0x100, 0x900), 32768, 1024),
        ("atmega2560", range(0x200, 0x2200), 262144, 4096),
        ("atmega32u4", range(0x100, 0xB00), 32768, 1024),
    )
}


class _AvrChip(Chip):
    def __init__(self, target: AvrTarget, image: Image, state_size: int) -> None:
        super().__init__(
            image, state_size, range(image.symbols["_end"], DATA_SPACE + target.ram.stop)
        )
        self.shim = shim = simavr_shim("simavr_steps.c")
        shim.chip_open.restype = shim.chip_data.restype = ctypes.c_void_p
        shim.chip_run.restype = ctypes.c_int64
        flash = target.flash_image(image.segments)
        self.handle = ctypes.c_void_p(shim.chip_open(target.name.encode(), flash, len(flash)))
        self.data = shim.chip_data(self.handle) - DATA_SPACE
        self.paint_stack()
        self._run()

    def read(self, address: int, size: int) -> bytes:
        return ctypes.string_at(self.data + address, size)

    def write(self, address: int, content: bytes) -> None:
        ctypes.memmove(self.data + address, content, len(content))

    def step(self, timed: bool) -> int:
        cycles = self._run()
        # The paint cannot show this: a large frame may step over all of it.
        if DATA_SPACE + self.shim.chip_lowest_stack(self.handle) < self.stack.start:
            raise TooLarge(f"it leaves {len(self.stack)} B of RAM, and its stack needs more")
        if cycles < 0:
            raise Stopped("it crashed or did not return")
        return cycles

    def _run(self) -> int:
        return int(self.shim.chip_run(self.handle, ctypes.c_uint64(MAX_CYCLES)))
