"""A board's firmware built for this PC, for `ports` to put behind a port."""

import os
import struct
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evomatrix.codegen.glue import firmware_files
from evomatrix.codegen.source import Source
from evomatrix.files import TEMPLATES
from evomatrix.model.model import Model
from evomatrix.model.store import Store
from evomatrix.targets.target import Stopped
from evomatrix.targets.tools import PC_CC, WARNINGS, run_compiler
from evomatrix.virtual.storage import open_storage

TICKS_A_SECOND, MOST_TICKS = 11520, 4096  # as in host_board/board.c
_COUNT = struct.Struct("=I")


def _ample_flash(model: Model) -> Store:
    sector = 4096
    bank = (model.layout.size // sector + 2) * sector
    return Store("file", size=2 * bank, endurance=100_000, sector=sector)


class HostBoard:
    """Runs the link and the store at the pace of a 115200-baud line with 63-byte buffers.

    The model's own work takes no time. `storage` is the file that stands for the store's medium.
    `sketch` replaces the C that defines `setup` and `loop`. It may use several `models`, by name,
    of which the first is saved.
    """

    def __init__(
        self,
        models: Model | Mapping[str, Model],
        storage: Path | None = None,
        *,
        store: Store | None = None,
        sketch: str | None = None,
        compiler: Sequence[str] = PC_CC,
    ) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        self.storage = storage or folder / "store.bin"
        named = {"model": models} if isinstance(models, Model) else models
        medium = (store or _ample_flash(next(iter(named.values())))).on_host()
        open_storage(self.storage, b"\xff" * medium.size)
        sources = [
            Source(model, name, None if place else medium)
            for place, (name, model) in enumerate(named.items())
        ]
        files = {name: text for source in sources for name, text in firmware_files(source).items()}
        files["host-sketch.c"] = sketch or sources[0].render("host_board/sketch.c.j2")
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        self._program, board = folder / "board.exe", TEMPLATES / "host_board"
        flags = ["-std=c99", *WARNINGS, f"-iquote{board}", f"-iquote{folder}"]
        c_files = [*sorted(folder.glob("*.c")), board / "board.c"]
        run_compiler([*compiler, *flags, *c_files, "-o", self._program])
        self._line, self._owed = bytearray(), 0.0
        self._process = self._start()

    def exchange(self, sent: bytes, seconds: float) -> bytes:
        """Put bytes on the line, run for a while, and return what the board said."""
        self._line += sent
        self._owed += seconds * TICKS_A_SECOND
        said = b""
        while ticks := min(int(self._owed), MOST_TICKS):
            arriving = self._line[:ticks]
            del self._line[:ticks]
            self._owed -= ticks
            said += self._run(ticks, arriving)
        return said

    def reset(self) -> None:
        self._stop()
        self._line.clear()
        self._process = self._start()

    def cut_power(self) -> None:
        self.reset()

    def close(self) -> None:
        self._stop()
        self._folder.cleanup()

    def _run(self, ticks: int, arriving: bytearray) -> bytes:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(_COUNT.pack(ticks) + _COUNT.pack(len(arriving)) + arriving)
        requests.flush()
        count = replies.read(_COUNT.size)
        if not count:
            raise Stopped(f"The host board ended with status {self._process.wait()}.")
        return replies.read(*_COUNT.unpack(count))

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self._program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"EVOMATRIX_STORE": str(self.storage)},
            start_new_session=True,  # Ctrl-C is for the parent
        )

    def _stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
