"""Put firmware on a board without losing what it has learned, and check it."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from serial.tools.list_ports import comports

from evomatrix.codegen.export import export
from evomatrix.codegen.glue import memory_crc
from evomatrix.codegen.projects import platformio_ini
from evomatrix.codegen.record import Record, model_or_folder, open_project
from evomatrix.codegen.room import check_sizes, stack_bytes
from evomatrix.errors import EvomatrixError, warn
from evomatrix.files import StrPath, read_bytes
from evomatrix.link import backups, states
from evomatrix.link.device import Device, connect
from evomatrix.link.errors import InvalidState, NoAnswer, Nonsense, WrongFirmware
from evomatrix.link.ports import find_port, open_port, same_port
from evomatrix.link.verify import verify_board
from evomatrix.model.boards import Board, all_boards, find_board
from evomatrix.model.model import Model
from evomatrix.targets.compare import Report
from evomatrix.targets.platformio import PlatformioProject, Sizes

RETURN_PATIENCE = 10.0  #: seconds that a native USB port may be gone for after an upload
#: Where the Arduino IDE installs libraries, on Linux and elsewhere.
_SKETCHBOOKS = "~/Arduino/libraries\n~/Documents/Arduino/libraries"


@dataclass
class Flashed:
    board: str
    port: str
    flash: int  #: bytes of the whole firmware
    ram: int  #: bytes of its static variables
    backups: list[Path] = field(default_factory=list)  #: of what the board knew before
    kept: list[str] = field(default_factory=list)  #: the models that still have their lessons
    reports: dict[str, Report] = field(default_factory=dict)  #: each model against its emulator

    @property
    def exact(self) -> bool:
        return all(report.exact for report in self.reports.values())


def flash(
    what: Model | StrPath,
    *,
    board: StrPath | None = None,
    port: str | None = None,
    on_progress: Callable[[str], None] = lambda message: None,
) -> Flashed:
    """Build a model, or the folder of an exported project, upload it, and check the board.

    What the board has learned is backed up first. It also stays on the board, unless the model
    in the firmware has changed.
    """
    what = model_or_folder(what)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        if isinstance(what, Model):
            chosen = find_board(board) if board else board_on(find_port(port))
            export(what, scratch, format="platformio", board=chosen)
            record = open_project(scratch, "flash")
        else:
            record = open_project(what, "flash", board)
        project, models = _as_platformio(record, scratch), record.models()
        found = find_port(port)
        open_port(found).close()  # a port that is busy is refused now, not after the build

        if not record.board.store and not all(model.frozen for model in models.values()):
            warn(
                "This firmware has no store, so the board forgets its lessons at each reset; "
                "export with a --board that can save the model."
            )

        on_progress(f"Building for the {record.board.title}.")
        sizes = project.build()
        ram = sizes.ram + max(map(stack_bytes, models.values()))
        room = _room(record.board, sizes)
        check_sizes(room, "With its stack, the firmware", flash=sizes.flash, ram=ram)
        result = Flashed(record.board.name, found, sizes.flash, sizes.ram)

        learned: dict[str, Model] = {}
        backed_up: dict[str, Path] = {}
        try:
            with connect(found) as device:
                backed_up = states.back_up(models.values(), port=device)
                learned = _lessons(device, models)
        except (InvalidState, Nonsense):
            on_progress("The old sketch has spoilt the state in RAM; only what it saved can stay.")
        except NoAnswer:
            on_progress("No evomatrix firmware answers, so there is nothing to back up.")
        result.backups = list(backed_up.values())
        for path in result.backups:
            on_progress(f"Backed up what the board knew to {path}.")

        on_progress(f"Uploading to {found}.")
        project.upload(found)

    on_progress("Checking the board against the emulator.")
    with _reconnect(result, port) as device:
        _restore_and_check(device, models, learned, result)
    for name, model in models.items():
        if name in backed_up and name not in result.kept:
            backups.warn_of_forgetting(backed_up[name], model)
    return result


def _room(board: Board, sizes: Sizes) -> Board:
    """An ESP32's sketch may fill the partition that its project chose: NVS has its own."""
    if board.store and board.store.driver == "nvs" and sizes.most_flash:
        return replace(board, flash=sizes.most_flash)
    return board


def board_on(port: str) -> Board:
    """The board that a port's USB identity names. Most that do not say are Uno copies."""
    identities = {
        f"{info.vid:04x}:{info.pid:04x}"
        for info in comports()
        if info.vid is not None and same_port(info.device, port)
    }
    boards = [board for board in all_boards() if identities & {i.lower() for i in board.usb}]
    if len(boards) > 1:
        names = " or ".join(board.name for board in boards)
        raise EvomatrixError(f"The board on {port} could be {names}; say which with --board.")
    return boards[0] if boards else find_board("uno")


def _as_platformio(record: Record, scratch: Path) -> PlatformioProject:
    folder, board = record.folder, record.board
    if not board.platformio:
        raise EvomatrixError(
            f"The file of the {board.title} has no [platformio] table; add one, or upload with "
            "your own tools and then run `evomatrix verify --port`."
        )
    if record.format == "platformio":
        named = f"[env:{board.name}]".encode() in read_bytes(folder / "platformio.ini")
        return PlatformioProject(folder, board.name if named else None)
    shutil.copytree(folder, scratch / "src", ignore=shutil.ignore_patterns(".*", "build"))
    (scratch / "platformio.ini").write_text(platformio_ini(board), "utf-8")
    return PlatformioProject(scratch, board.name, {"PLATFORMIO_LIB_EXTRA_DIRS": _SKETCHBOOKS})


def _exported(device: Device, models: dict[str, Model]) -> dict[str, str]:
    """For each model that the board's firmware was exported from, the name that it has there."""
    others = [r for r in device.residents if r.name not in models]
    return {
        name: resident.name
        for name, model in models.items()
        for resident in [r for r in device.residents if r.name == name] or others
        if resident.fingerprint == model.fingerprint and resident.memory_crc == memory_crc(model)
    }


def _lessons(device: Device, models: dict[str, Model]) -> dict[str, Model]:
    """What the board has learned on top of the models, where it has learned anything."""
    pulled = {
        name: states.pull(models[name], port=device, name=there)
        for name, there in _exported(device, models).items()
        if not models[name].frozen
    }
    return {name: now for name, now in pulled.items() if now.memory != models[name].memory}


@contextmanager
def _reconnect(result: Flashed, named_port: str | None) -> Iterator[Device]:
    """A board with native USB vanishes while it restarts, and may return under another name."""
    deadline = time.monotonic() + RETURN_PATIENCE
    with ExitStack() as stack:
        device = None
        while device is None:
            try:
                result.port = find_port(named_port)
                device = stack.enter_context(connect(result.port))
            except NoAnswer as error:
                raise NoAnswer(
                    f"The upload worked, but the sketch does not answer on {result.port}; check "
                    "that setup() returns, and that loop() calls the model's poll function."
                ) from error
            except EvomatrixError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield device


def _restore_and_check(
    device: Device, models: dict[str, Model], learned: dict[str, Model], result: Flashed
) -> None:
    running = {n: models[n] for n, there in _exported(device, models).items() if there == n}
    if not running:
        raise WrongFirmware(
            "The upload ended, but the board does not run the project's model; check that the "
            "sketch calls its begin function, or export it again."
        )
    survived = _lessons(device, models)
    for name, model in running.items():
        # Some uploaders erase the store, and drift may not have been saved yet.
        if name in learned and learned[name].memory != survived.get(name, model).memory:
            states.push(learned[name], port=device, name=name)
        if name in learned or name in survived:
            result.kept.append(name)
        result.reports[name] = verify_board(model, port=device, name=name)
