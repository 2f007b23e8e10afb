"""Where the shipped files are, and how to read and write users' files safely."""

import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from evomatrix.errors import EvomatrixError

StrPath = str | os.PathLike[str]
MAX_BYTES = 1 << 26  #: of any file but data; the largest model takes about half
_BLOCK = 1 << 20

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package. A checkout has them at its top.
_SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
BOARDS = _SHIPPED / "boards"
TEMPLATES = _SHIPPED / "firmware_templates"


class TooLong(EvomatrixError):
    """A file has more bytes than its reader takes."""


@contextmanager
def _opened(path: StrPath) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as stream:
            yield stream
    except OSError as error:
        raise EvomatrixError(f"Cannot read {path} ({error.strerror}); check the path.") from error


def read_bytes(path: StrPath, limit: int = MAX_BYTES) -> bytes:
    """The content of a file that the user named."""
    with _opened(path) as stream:
        if os.fstat(stream.fileno()).st_size > limit:
            raise _too_long(path, limit)
        return read_stream(stream, path, limit)


def read_stream(stream: BinaryIO, name: StrPath, limit: int) -> bytes:
    """Read in blocks, because one read of `limit` bytes would first set aside room for them all."""
    content = io.BytesIO()
    while content.write(stream.read(_BLOCK)):
        if content.tell() > limit:
            raise _too_long(name, limit)
    return content.getvalue()


def _too_long(name: StrPath, limit: int) -> TooLong:
    return TooLong(f"{name} is larger than {limit >> 20:,} MiB; check that it is the right file.")


def refuse_to_replace(path: StrPath, start: bytes, what: str) -> None:
    """Keep a slip of `-o` from destroying a file of another sort, such as the user's data."""
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises on an overlong name)
        with _opened(path) as stream:
            if not start.lower().startswith(stream.read(len(start)).lower()):
                raise EvomatrixError(f"{path} exists and is not {what}; write to another file.")


def write_atomically(path: StrPath, content: bytes) -> None:
    """Replace a file so that a crash at any moment leaves the old content or the new."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise EvomatrixError(f"Cannot write {path}, which is not a file; name a file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: StrPath, error: OSError) -> EvomatrixError:
    # Windows denies access to a file that another program, such as a spreadsheet, has open.
    in_use = sys.platform == "win32" and isinstance(error, PermissionError)
    fix = "close whatever has it open, or choose" if in_use else "choose"
    return EvomatrixError(f"Cannot write {path} ({error.strerror}); {fix} another place.")
