"""What `export` notes inside a project, for the next export and for `flash` and `sim`."""

import json
import os
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from evomatrix.codegen.projects import EXAMPLES
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath, read_bytes, write_atomically
from evomatrix.model.boards import Board, find_board, make_board
from evomatrix.model.file import load, save
from evomatrix.model.model import Model

VERSION = 1
_FOLDER = ".evomatrix"


class _Kept(msgspec.Struct):
    """A record as its file has it."""

    format: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+\Z")]
    board: dict[str, Any]
    example: Annotated[str, msgspec.Meta(pattern=rf"^({'|'.join(EXAMPLES)})\Z")]
    checksums: dict[str, int]


@dataclass
class Record:
    folder: Path  #: the project's
    format: str
    board: Board
    example: str
    checksums: dict[str, int] = field(default_factory=dict)  #: of each file as it was written

    @classmethod
    def read(cls, folder: Path) -> "Record | None":
        path = folder / _FOLDER / "project.json"
        if not path.exists():
            return None
        try:
            facts = msgspec.json.decode(read_bytes(path), type=dict)
            if facts["version"] > VERSION:
                raise EvomatrixError(f"{folder} is from a newer evomatrix; upgrade this one.")
            kept = msgspec.convert(facts, _Kept)
            board = make_board(kept.board.pop("name"), kept.board)
            return cls(folder, kept.format, board, kept.example, kept.checksums)
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise EvomatrixError(f"{path} is damaged; delete it, and export again.") from error

    def write(self, name: str, model: Model) -> None:
        save(model, self.folder / _FOLDER / f"{name}.evm")
        facts = {"version": VERSION, **asdict(self)}
        del facts["folder"]
        text = json.dumps(facts, indent=2) + "\n"
        write_atomically(self.folder / _FOLDER / "project.json", text.encode())

    def models(self) -> dict[str, Model]:
        """Each model as it was exported, by its C name. Deleting its .c file removes one."""
        paths = (self.folder / path for path in self.checksums)
        present = {path.name for path in filter(os.path.exists, paths)}  # False for any bad name
        copies = sorted((self.folder / _FOLDER).glob("*.evm"))
        return {path.stem: load(path) for path in copies if f"{path.stem}.c" in present}

    def is_edited(self, path: str) -> bool:
        """Whether a file is there, and is not what an export last wrote."""
        file = self.folder / path
        return file.exists() and checksum(read_bytes(file)) != self.checksums.get(path)


def checksum(content: bytes) -> int:
    return zlib.crc32(content.replace(b"\r\n", b"\n"))  # git may change the ends of lines


def model_or_folder(what: Model | StrPath) -> Model | Path:
    """What `flash` and `sim` take: a model, its file, or a project's folder."""
    if isinstance(what, Model):
        return what
    return Path(what) if Path(what).is_dir() else load(what)


def open_project(folder: Path, command: str, board: StrPath | None = None) -> Record:
    """The record of a project that can be built, for `board` if that is given."""
    record = Record.read(folder)
    if record is None or record.format not in ("arduino", "platformio"):
        raise EvomatrixError(
            f"{folder} is not a project that `{command}` can build; give a model file, or a "
            "folder from `evomatrix export` with --format arduino or platformio."
        )
    if board and find_board(board).name != record.board.name:
        raise EvomatrixError(
            f"{folder} was exported for the {record.board.title}; export into it again with "
            f"--board {board}, which keeps your edits."
        )
    if not record.models():
        raise EvomatrixError(f"{folder} has lost its model; export into it again.")
    return record
