"""A search's state on disk: JSON, then the bytes of its arrays, then a CRC-32. It holds no code."""

import json
import struct
import zlib
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.errors import EvomatrixError
from evomatrix.evolution.jobs import Verdict
from evomatrix.evolution.life import Member
from evomatrix.evolution.net import LINK, NODE, Net
from evomatrix.evolution.search import State
from evomatrix.evolution.tribes import Tribe
from evomatrix.files import StrPath, read_bytes, refuse_to_replace, write_atomically
from evomatrix.fitting.budget import Costs
from evomatrix.model.lineage import Count, Figure, Generation

MAGIC = b"\x89EVC"
MAX_BYTES = 1 << 30  # the largest population of the largest nets takes about half
_WORD = struct.Struct("<I")
_RECORDS: dict[str, Any] = {
    record.__name__: record for record in (State, Tribe, Member, Net, Verdict, Costs, Generation)
}
_TYPES: list[np.dtype[Any]] = [NODE, LINK, *map(np.dtype, ("f8", "i8", "?"))]


class Checkpoint:
    """The file of one search, which `identity` tells from every other."""

    def __init__(self, path: StrPath, identity: str) -> None:
        refuse_to_replace(path, MAGIC, "a checkpoint")
        self.path, self.identity = path, identity

    def save(self, state: State) -> None:
        arrays, starts = bytearray(), dict[int, int]()

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                if starts.setdefault(id(value), len(arrays)) == len(arrays):
                    arrays.extend(value.tobytes())
                return {"array": [_TYPES.index(value.dtype), value.shape, starts[id(value)]]}
            if isinstance(value, tuple):
                return {type(value).__name__: [plain(field) for field in value]}
            return [plain(item) for item in value] if isinstance(value, list) else value

        text = json.dumps([self.identity, plain(state)], separators=(",", ":")).encode()
        body = MAGIC + _WORD.pack(len(text)) + text + arrays
        write_atomically(self.path, body + _WORD.pack(zlib.crc32(body)))

    def load(self) -> State | None:
        """None if the search has not begun."""
        content = read_bytes(self.path, MAX_BYTES) if Path(self.path).exists() else b""
        if not content:
            return None
        body, start = content[: -_WORD.size], len(MAGIC) + _WORD.size
        if len(body) < start or _WORD.pack(zlib.crc32(body)) != content[len(body) :]:
            raise self.damaged()
        end = start + _WORD.unpack_from(body, len(MAGIC))[0]
        if not body.startswith(f'["{self.identity}"'.encode(), start):
            raise EvomatrixError(
                f"The checkpoint {self.path} is of a search with other data, settings or budgets; "
                "repeat that command to go on with it, or delete the file to start this one."
            )

        def built(tagged: dict[str, Any]) -> Any:
            ((tag, fields),) = tagged.items()
            if tag != "array":
                return _record(_RECORDS[tag], fields)
            kind, shape, offset = fields
            values = np.frombuffer(body, _TYPES[kind], np.prod(shape), end + offset)
            return values.reshape(shape).copy()

        try:
            state: State = _typed(json.loads(body[start:end], object_hook=built)[1], State)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise self.damaged() from error
        return state

    def damaged(self) -> EvomatrixError:
        return EvomatrixError(f"The checkpoint {self.path} is damaged; delete it to start again.")


def _record(kind: Any, fields: list[Any]) -> Any:
    hints = kind.__annotations__.values()
    return kind(*(_typed(field, hint) for field, hint in zip(fields, hints, strict=True)))


def _typed(value: Any, hint: Any) -> Any:
    """A value that is what its annotation says. Numbers have the bounds of a model's lineage."""
    origin = get_origin(hint) or hint
    if origin is list and type(value) is list:
        return [_typed(item, *get_args(hint)) for item in value]
    if origin in (Union, UnionType):  # with None
        return None if value is None else _typed(value, get_args(hint)[0])
    if origin in (int, float, bool, Annotated):
        return msgspec.convert(value, {int: Count, float: Figure}.get(hint, hint))
    if hint is Any or type(value) is (np.ndarray if hint == Array else hint):
        return value
    raise TypeError(value)
