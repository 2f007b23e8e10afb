"""A model's C for a board: with the serial link, the store, and the calls that drive them."""

import zlib
from copy import copy

from evomatrix.codegen.source import RUNTIME, Source
from evomatrix.model.model import Model


def linked_bytes(model: Model) -> slice:
    """The part of a model's buffer that the PC reads from a board and writes to it."""
    layout = model.layout
    return slice(layout.state_start, layout.memory.size + layout.live.size)


def memory_crc(model: Model) -> int:
    """Tells apart the models of one fingerprint that a board could have been flashed with."""
    return zlib.crc32(model.memory)


def firmware_files(source: Source) -> dict[str, str]:
    """The files by name. They need the functions of `evomatrix_port.h` and of the store."""
    model, glued = source.model, copy(source)
    glued.context = source.context | {
        "glued": True,
        "linked_bytes": len(model.buffer[linked_bytes(model)]),
        "memory_crc": memory_crc(model),
    }
    return glued.files("model/glue.c.j2") | {
        "evomatrix_port.h": (RUNTIME / "evomatrix_port.h").read_text("utf-8")
    }
