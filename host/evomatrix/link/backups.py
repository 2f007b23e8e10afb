"""Copies of what a board had learned, kept before anything replaces it."""

import os
import struct
import time
import zlib
from contextlib import suppress
from pathlib import Path

import click

from evomatrix.errors import EvomatrixError, warn
from evomatrix.files import StrPath, read_bytes, write_atomically
from evomatrix.fitting.merging.pooling import POOLINGS
from evomatrix.link.device import Resident
from evomatrix.link.lockstep import with_state
from evomatrix.model.file import load, save
from evomatrix.model.model import Model

MAGIC, VERSION = b"\x89EVS", 1
_START = struct.Struct("<4sHII")  # the magic, the version, the fingerprint and the state's CRC


def backup_folder() -> Path:
    return Path(
        os.environ.get("EVOMATRIX_BACKUPS") or Path(click.get_app_dir("evomatrix"), "backups")
    )


def keep(resident: Resident, state: bytes, model: Model | None) -> Path:
    """Write a state as a model file if it is a valid one of `model`, and otherwise as it is."""
    restored = None
    if model is not None and model.fingerprint == resident.fingerprint:
        with suppress(EvomatrixError):
            restored = with_state(model, state)
    if restored is not None:
        return keep_model(restored, resident.name)
    start = _START.pack(MAGIC, VERSION, resident.fingerprint, zlib.crc32(state))
    write_atomically(path := _path(resident.name, state, "state"), start + state)
    return path


def keep_model(model: Model, name: str) -> Path:
    save(model, path := _path(name, model.state, "evm"))
    return path


def keep_file(path: StrPath, new: Model) -> Path | None:
    """Back up the model in a file that is about to be replaced, unless `new` is the same."""
    try:
        old = load(path)
    except EvomatrixError:
        return None
    if (old.state, old.names, old.treatments) == (new.state, new.names, new.treatments):
        return None
    return keep_model(old, Path(path).stem)


def warn_of_forgetting(backup: Path, new: Model) -> None:
    """Name the classes that a board had learned, and no longer knows now that it holds `new`."""
    if backup.suffix != ".evm":
        return
    old = load(backup)
    if lost := (old.learned or set()) - (new.learned or set()):
        names = ", ".join(sorted(repr(old.name_of(identity)) for identity in lost))
        both = f" To have both, `merge` the file with {backup} and `push` the result."
        warn(
            f"The board no longer knows {names}, which the model file has not learned."
            + (both if new.kind.name in POOLINGS else "")
        )


def _path(name: str, state: bytes, extension: str) -> Path:
    """Only an equal state can get the path of an earlier backup."""
    when = time.strftime("%Y%m%d-%H%M%S")
    return backup_folder() / f"{name}-{when}-{zlib.crc32(state):08x}.{extension}"


def restore(model: Model, path: StrPath) -> Model:
    """A copy of a model with the state from a `.state` backup."""
    content = read_bytes(path)
    state = content[_START.size :]
    if content[: _START.size] != _START.pack(MAGIC, VERSION, model.fingerprint, zlib.crc32(state)):
        raise EvomatrixError(
            f"{path} is not a whole .state backup of this model; give the model file that the "
            "board ran when it was made."
        )
    return with_state(model, state)
