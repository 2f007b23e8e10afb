"""Choose and start the virtual board for a model or a project."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evomatrix.codegen.export import export
from evomatrix.codegen.projects import sketch_in
from evomatrix.codegen.record import Record, model_or_folder, open_project
from evomatrix.codegen.room import can_save, check_room, check_sizes, stack_bytes
from evomatrix.errors import EvomatrixError, warn
from evomatrix.files import StrPath
from evomatrix.model.boards import Board, find_board
from evomatrix.model.model import Model
from evomatrix.targets.tools import BuildError, Image, first_complaint
from evomatrix.virtual.avr import CHIPS, AvrBoard
from evomatrix.virtual.bootloaders import bootloader
from evomatrix.virtual.host_board import HostBoard
from evomatrix.virtual.ports import PtyPort, VirtualBoard
from evomatrix.virtual.sketch import build_sketch, missing_tools

_SKETCHBOOK = Path("~/Arduino/libraries")


def sim(
    what: Model | StrPath,
    *,
    board: StrPath | None = None,
    storage: StrPath | None = None,
    speed: float = 1.0,
) -> PtyPort:
    """Start a virtual board for a model or a project's folder. Use it in a `with` block.

    Its `name` is a serial port. What it saves goes to the file `storage`, if that is given.
    Without `board`, a model runs on an Uno, or on a larger board if it needs one.
    """
    if sys.platform != "linux":
        raise EvomatrixError(
            "A virtual board needs Linux, for its ptys; use WSL or a virtual machine, "
            "or check the model with `verify`."
        )
    path = None if storage is None else Path(storage)
    what = model_or_folder(what)
    if isinstance(what, Model):
        chosen = find_board(board) if board else _smallest_board(what)
        return PtyPort(_for_model(what, chosen, path), speed)
    record = open_project(what, "sim", board)
    if obstacle := _obstacle(record.board):
        raise EvomatrixError(f"{obstacle}; give a model file to run it without your sketch.")
    return PtyPort(_in_simavr(build_project(record), record.board, path), speed)


def build_model(model: Model, board: StrPath | Board = "uno", example: str | None = None) -> Image:
    """The firmware that `flash` would make of a model, for an AVR board."""
    with TemporaryDirectory() as name:
        folder = Path(name, "sketch")
        export(model, folder, format="arduino", board=board, example=example)
        return build_project(open_project(folder, "sim"))


def build_project(record: Record) -> Image:
    """Build a project for its AVR board without PlatformIO, and refuse it if it is too large."""
    board, folder = record.board, record.folder.resolve()
    places = (folder / "lib", folder / ".pio/libdeps" / board.name, _SKETCHBOOK.expanduser())
    libraries = [path for path in places if path.is_dir()]
    with TemporaryDirectory() as name:
        sketch = sketch_in(folder)
        if record.format == "platformio":
            sketch = Path(shutil.copytree(folder / "src", Path(name, "src")), "src.ino")
            if (folder / "include").is_dir():
                shutil.copytree(folder / "include", sketch.parent, dirs_exist_ok=True)
            sketch.touch()
        try:
            image = build_sketch(sketch, board.target, libraries)
        except BuildError as error:
            raise EvomatrixError(
                f"The sketch does not build for the {board.title} ({first_complaint(str(error))})."
            ) from error
    ram = image.ram + max(map(stack_bytes, record.models().values()))
    check_sizes(board, "With its stack, the firmware", flash=image.flash, ram=ram)
    return image


def _smallest_board(model: Model) -> Board:
    for board in map(find_board, ("uno", "mega", "pico")):
        with suppress(EvomatrixError):
            check_room(model, board)
            if can_save(model, board):
                break
    if board.name != "uno":
        warn(f"An Uno is too small, so this is the {board.title}.")
    return board


def _for_model(model: Model, board: Board, storage: Path | None) -> VirtualBoard:
    obstacle = _obstacle(board)
    if obstacle is None:
        return _in_simavr(build_model(model, board), board, storage)
    check_room(model, board)
    warn(f"{obstacle}, so this is the firmware built for this PC.")
    return HostBoard(model, storage, store=board.store)


def _obstacle(board: Board) -> str | None:
    if board.target not in CHIPS:
        return f"There is no simulator of the whole {board.title}"
    fix = missing_tools()
    return fix and f"The AVR tools are not installed (`{fix}`)"


def _in_simavr(image: Image, board: Board, storage: Path | None) -> AvrBoard:
    chip = board.target
    return AvrBoard(image.segments, chip, storage=storage, bootloader=bootloader(chip))
