"""The model file. docs/formats.md gives its bytes."""

import json
import struct
import zlib
from dataclasses import asdict
from typing import Annotated, Any

import msgspec

import evomatrix.signals.window  # noqa: F401 (msgspec looks for the type of `FrontEnd.window` there)
from evomatrix.arithmetic.identity import UNTAUGHT
from evomatrix.arithmetic.kind import Kind, Scaling
from evomatrix.arithmetic.layout import Layout, Params
from evomatrix.errors import EvomatrixError
from evomatrix.files import MAX_BYTES, StrPath, read_bytes, refuse_to_replace, write_atomically
from evomatrix.model.kinds import find_kind
from evomatrix.model.lineage import Lineage
from evomatrix.model.model import Model
from evomatrix.model.names import check_name, check_treatment
from evomatrix.model.trials import Trial
from evomatrix.signals.columns import FrontEnd
from evomatrix.symbols.coding import PLAIN

MAGIC = b"\x89EVM"
VERSION = 1
MAX_HEADER = 1 << 24  #: bytes; the longest names and treatments that a model holds take half
_START = struct.Struct("<4sHI")  # the magic, the version and the header's length
_CRC = struct.Struct("<I")
_Identity = Annotated[int, msgspec.Meta(gt=0, lt=UNTAUGHT)]


class Header(msgspec.Struct):
    """The attributes of a `Model` that its file holds as JSON.

    msgspec checks their types. Give a new one a default, so that older files still open.
    """

    kind: str
    params: dict[str, int]
    frozen: bool
    front: FrontEnd
    names: dict[_Identity, str]
    treatments: dict[_Identity, str]
    output_names: list[str]
    label_column: str | None
    trials: list[Trial]
    lineage: Lineage | None = None


def save(model: Model, path: StrPath) -> None:
    """Write a model file. A crash leaves the old file or the new."""
    refuse_to_replace(path, MAGIC, "a model file")
    write_atomically(path, encode(model))


def load(path: StrPath) -> Model:
    """Read a model file, trusting nothing in it."""
    return decode(read_bytes(path), path)


def encode(model: Model) -> bytes:
    parts = {name: getattr(model, name) for name in Header.__struct_fields__}
    text = json.dumps(parts | {"kind": model.kind.name}, default=asdict, separators=(",", ":"))
    content = model.buffer[: model.layout.window_start].tobytes()
    body = _START.pack(MAGIC, VERSION, len(text)) + text.encode() + content
    if len(text) > MAX_HEADER or len(body) + _CRC.size > MAX_BYTES:
        raise EvomatrixError(
            "The model is too large for a file; make a smaller one, or shorten its columns' names."
        )
    return body + _CRC.pack(zlib.crc32(body))


def decode(content: bytes, path: StrPath) -> Model:
    """The model in a file's bytes. `path` is for messages."""
    if not content.startswith(MAGIC):
        raise EvomatrixError(f"{path} is not a model file; make one with `new` or `fit`.")
    try:
        body, (crc,) = content[: -_CRC.size], _CRC.unpack(content[-_CRC.size :])
        _require(crc == zlib.crc32(body), "its checksum is wrong")
        _, version, length = _START.unpack_from(body)
        if version != VERSION:
            raise EvomatrixError(
                f"{path} has format version {version} and this evomatrix reads {VERSION}; "
                "upgrade evomatrix."
            )
        _require(length <= MAX_HEADER, "its header is too long")
        rest = body[_START.size :]
        return _build(_header(rest[:length]), rest[length:])
    except _Damage as damage:
        raise _damaged(path, str(damage)) from damage
    except (ValueError, LookupError, ArithmeticError, struct.error) as error:
        raise _damaged(path, "its header makes no sense") from error


class _Damage(Exception):
    """A model file fails a check."""


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise _Damage(otherwise)


def _damaged(path: StrPath, cause: str) -> EvomatrixError:
    return EvomatrixError(f"{path} is damaged ({cause}); restore it from a copy or make it again.")


def _header(text: bytes) -> Header:
    try:
        header = msgspec.json.decode(text, type=Header)
        for name in header.names.values():
            check_name(name)
        for treatment in header.treatments.values():
            check_treatment(treatment)
    except (ValueError, RecursionError, EvomatrixError) as error:
        raise _Damage("its header makes no sense") from error
    return header


def _build(header: Header, content: bytes) -> Model:
    kind, params, front = find_kind(header.kind), header.params, header.front
    for name, param in kind.params.items():
        _require(param.low <= params[name] <= param.high, f"its {name} is out of range")
    _require(kind.accepts(params), "its parameters do not agree")
    _require(front.is_sound() and front.width == params["inputs"], "its scales are invalid")
    _require(_suits(front, kind, params), "its scales do not suit its kind")
    layout = Layout(kind.fields(params), params, False, front.storage)
    _require(len(content) == layout.window_start, "its state has the wrong size")
    parts: dict[str, Any] = msgspec.structs.asdict(header) | {"kind": kind}
    model = Model(**parts, content=content + bytes(layout.window.size))
    named = len(model.output_names) == len(model.outputs)
    _require(named and model.is_sound(), "its state is invalid")
    _require(_names_every_label(model), "it has too few or too many names")
    return model


def _names_every_label(model: Model) -> bool:
    """Where the state holds no identities, the names alone say what each label is."""
    units = len(model.kind.unit_names(model.params))
    labels = units or model.params.get("classes") or len(model.outputs)
    return hasattr(model.view, "identity") or len(model.names) == labels


def _suits(front: FrontEnd, kind: Kind, params: Params) -> bool:
    """Whether a front end gives the cells that a kind's rule takes."""
    coding = front.coding
    symbols = len(coding.alphabet) if coding and coding.scheme == PLAIN else None
    return (
        front.raw == (kind.scaling is Scaling.RAW)
        and front.top <= kind.largest_cell(params)
        and symbols == (params["symbols"] if kind.scaling is Scaling.SYMBOLS else None)
    )
