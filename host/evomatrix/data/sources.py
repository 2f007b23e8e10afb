"""Find the files under the paths that a user gave, and what an index says of them."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from evomatrix.data import cells
from evomatrix.data.cells import key
from evomatrix.data.hand_written import read_table
from evomatrix.data.text import STDIN
from evomatrix.errors import EvomatrixError, quoted, some
from evomatrix.files import StrPath

MAX_FILES = 100_000
INDEX = "index.csv"
INDEX_LEVELS = 3  # an index may be this many folders above a file
SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".dat", ".data")

_Entry = tuple[str | None, float | None]  # a label and a rate
_FILE_COLUMNS = {"file", "filename", "path"}
_PAPERS = re.compile(r"(readme|licen[cs]e|notes|changelog|requirements)\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: StrPath
    given: bool  #: named by the user, not found in a folder
    label: str | None = None  #: from an index
    rate: float | None = None  #: from an index


def find_sources(paths: Sequence[StrPath], notes: list[str]) -> list[Source]:
    indexes = _Indexes()
    sources = []
    for path in paths:
        if path == STDIN:
            sources.append(Source(STDIN, given=True))
        elif path and os.path.isdir(path):  # noqa: PTH112 (Path's raises on an overlong name)
            sources += _in_folder(Path(path), indexes, notes)
        elif Path(path).name.lower() == INDEX and indexes.of(Path(path).parent.resolve()):
            # A shell's *.csv brings the index along with the files that it lists.
            sources += _in_folder(Path(path).parent, indexes, notes) if len(paths) == 1 else []
        else:
            sources.append(Source(Path(path), True, *indexes.entry(Path(path)) or ()))
    if not sources:
        raise EvomatrixError("No data was given; name a file or a folder.")
    return sources


def _in_folder(folder: Path, indexes: "_Indexes", notes: list[str]) -> list[Source]:
    files: list[Path] = []
    others: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse_folder, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        for name in names:
            if name.startswith((".", "~$")) or (name == INDEX and indexes.of(real)):
                continue
            is_data = name.lower().endswith(SUFFIXES) and not _PAPERS.fullmatch(name)
            (files if is_data or real / name in indexes.of(real) else others).append(
                Path(parent, name)
            )
        if len(files) + len(others) + len(seen) > MAX_FILES:
            raise EvomatrixError(f"{folder} holds over {MAX_FILES:,} files; name a smaller folder.")

    entries = {file: indexes.entry(file) for file in sorted(files, key=_natural)}
    if listed := indexes.of(folder.resolve()):
        if unlisted := [str(file) for file, entry in entries.items() if entry is None]:
            notes.append(f"Left out, because {INDEX} does not list them: {some(unlisted)}.")
        if absent := [file.name for file in filterfalse(os.path.exists, listed)]:
            notes.append(f"{folder / INDEX} lists files that are not there: {some(absent)}.")
        entries = {file: entry for file, entry in entries.items() if entry}
    if not entries:
        raise EvomatrixError(
            f"{folder} holds no data files; their names should end in {', '.join(SUFFIXES)}."
        )
    if others:
        notes.append(f"Left out, as not data files: {some(map(str, sorted(others)))}.")
    return [Source(file, False, *entry or ()) for file, entry in entries.items()]


def _refuse_folder(error: OSError) -> None:
    raise EvomatrixError(f"Cannot read {error.filename} ({error.strerror}); check the path.")


def _natural(path: Path) -> list[str]:
    """Sorts take2 before take10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


class _Indexes:
    """Each folder's index.csv: a row for each file, with its label and its rate."""

    def __init__(self) -> None:
        self._read: dict[Path, dict[Path, _Entry]] = {}

    def entry(self, file: Path) -> _Entry | None:
        file = file.parent.resolve() / file.name
        found = (self.of(folder).get(file) for folder in file.parents[:INDEX_LEVELS])
        return next(filter(None, found), None)

    def of(self, folder: Path) -> dict[Path, _Entry]:
        if folder not in self._read:
            self._read[folder] = _read_index(folder / INDEX)
        return self._read[folder]


def _read_index(index: Path) -> dict[Path, _Entry]:
    if not os.path.isfile(index) or index.stat().st_size == 0:  # noqa: PTH113
        return {}
    rows, entries = iter(read_table(index)), {}
    header = next((row for row in rows if _FILE_COLUMNS & set(map(key, row))), [])
    for row in rows:
        said = dict(zip(map(key, header), row, strict=False))
        if name := said.get("file") or said.get("filename") or said.get("path"):
            rate = _rate(index, name, said.get("ratehz") or said.get("rate"))
            file = Path(os.path.normpath(index.parent / name.replace("\\", "/")))
            entries[file] = said.get("label") or None, rate
    return entries


def _rate(index: Path, file: str, cell: str | None) -> float | None:
    if not cell:
        return None
    if not 0 < (rate := cells.number(cell.lower().removesuffix("hz"))) < math.inf:
        raise EvomatrixError(
            f"{index} gives {file} the rate {quoted(cell)}; write samples a second, as 100."
        )
    return rate
