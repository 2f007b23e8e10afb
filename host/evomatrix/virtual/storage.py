"""The file that keeps what a virtual board saves, between runs."""

from pathlib import Path

from evomatrix.errors import EvomatrixError
from evomatrix.files import read_bytes, write_atomically


def open_storage(path: Path, first: bytes) -> bytes:
    """What the file holds, which for a new one is `first`. One of another size is refused."""
    content = read_bytes(path) if path.exists() else b""
    if not content:
        write_atomically(path, content := first)
    if len(content) != len(first):
        raise EvomatrixError(
            f"{path} is not this board's storage, which has {len(first):,} bytes; "
            "name another file."
        )
    return content
