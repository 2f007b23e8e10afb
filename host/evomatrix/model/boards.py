"""Boards, each described by one TOML file."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evomatrix.errors import EvomatrixError
from evomatrix.files import BOARDS, StrPath, read_bytes
from evomatrix.model.store import Store


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    target: str  #: the simulated chip that `verify` runs it on
    ram: int
    flash: int  #: bytes that a sketch can use
    state: int  #: the default size of a state: it can be saved, and leaves room for a sketch
    store: Store | None = None  #: where it keeps what it learns
    platformio: dict[str, str] = field(default_factory=dict)  #: its lines in platformio.ini
    usb: list[str] = field(default_factory=list)  #: vendor:product pairs that identify it
    buttons: list[int] = field(default_factory=lambda: [4, 5, 6])  #: free pins, for the examples


def _is_line(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and value != ""


def _is_size(value: object) -> bool:
    return type(value) is int and value > 0


def _is_settings(value: object) -> bool:
    return isinstance(value, dict) and all(
        re.fullmatch(r"[\w.]+", key) and _is_line(line) for key, line in value.items()
    )


def _is_usb_ids(value: object) -> bool:
    return isinstance(value, list) and all(
        re.fullmatch(r"[0-9a-fA-F]{4}:[0-9a-fA-F]{4}", str(pair)) for pair in value
    )


def _is_pins(value: object) -> bool:
    return isinstance(value, list) and {type(pin) for pin in value} == {int} and min(value) >= 0


_KEYS: dict[str, tuple[Callable[[object], bool], str]] = {
    "like": (_is_line, "the name of a shipped board"),
    "title": (_is_line, "a line of text"),
    "target": (_is_line, "a name from `evomatrix doctor`"),
    "ram": (_is_size, "a number of bytes"),
    "flash": (_is_size, "a number of bytes"),
    "state": (_is_size, "a number of bytes"),
    "store": (lambda value: isinstance(value, dict), "a table"),
    "platformio": (_is_settings, "a table of one-line strings"),
    "usb": (_is_usb_ids, 'a list such as ["2341:0043"]'),
    "buttons": (_is_pins, "a list of pin numbers"),
}
_REQUIRED = ("title", "target", "ram", "flash", "state")


def all_boards() -> list[Board]:
    return [_load(path) for path in _shipped().values()]


def find_board(name: StrPath) -> Board:
    """A shipped board by its name, or any board by the path of its file."""
    name = str(name)
    return _load(Path(name) if name.lower().endswith(".toml") else _shipped_path(name))


def make_board(name: str, table: dict[str, Any]) -> Board:
    """A board from the values of its file. Raises ValueError or TypeError if they are wrong."""
    _check_values(table | {"store": table.get("store") or {}})
    if missing := [key for key in _REQUIRED if key not in table]:
        raise ValueError(f"it lacks {', '.join(missing)}")
    if table["state"] > table["ram"]:
        raise ValueError("state must be less than ram")
    store = Store(**table["store"]) if table.get("store") else None
    values: dict[str, Any] = table | {"store": store}
    return Board(re.sub(r"[^A-Za-z0-9_-]", "_", name), **values)


def _shipped() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in BOARDS.glob("*.toml")))


def _shipped_path(name: str) -> Path:
    paths = _shipped()
    for known, path in paths.items():
        if known.replace("-", "") == re.sub("[-_ ]", "", name.lower()):
            return path
    raise EvomatrixError(
        f"There is no board {name!r}; use one of {', '.join(paths)}, or a .toml file."
    )


def _load(path: Path) -> Board:
    try:
        return make_board(path.stem, _read_table(path))
    except (ValueError, TypeError, RecursionError) as error:
        raise EvomatrixError(
            f"{path} does not describe a board ({error}); see docs/boards.md."
        ) from error


def _read_table(path: Path) -> dict[str, Any]:
    """A file's values, over those of the board that it is like."""
    table = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
    _check_values(table)
    if "like" not in table:
        return table
    base = _read_table(_shipped_path(table.pop("like")))
    base.pop("usb", None)
    for key in ("store", "platformio"):
        table[key] = base.get(key, {}) | table.get(key, {})
    return base | table


def _check_values(table: dict[str, Any]) -> None:
    for key, value in table.items():
        if key not in _KEYS:
            raise ValueError(f"{key!r} is none of {', '.join(_KEYS)}")
        is_right, wanted = _KEYS[key]
        if not is_right(value):
            raise ValueError(f"{key} must be {wanted}")
