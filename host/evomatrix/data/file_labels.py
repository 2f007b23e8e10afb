"""The labels that the names of files and folders imply."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from evomatrix.data.dataset import SPLITS
from evomatrix.data.sources import Source
from evomatrix.errors import some

_OCCASIONS = {"person", "subject", "user", "participant", "session", "day", "trial", "load"}
_TAKES = {"sample", "rec", "recording", "capture", "trial", "take", "data", "log", "file"}


class Doubt(Exception):
    """The labels cannot be told. This matters only to a command that needs them."""


def labels_from_names(sources: Sequence[Source], way: str | None) -> tuple[list[str], str]:
    """Each file's label, and which of "file", "prefix" and "folder" gave it."""
    paths = [Path(source.path).absolute() for source in sources]
    ways = {
        "file": [_stem(path.name) for path in paths],
        "prefix": [_prefix(_stem(path.name)) or _stem(path.name) for path in paths],
        "folder": [Path(os.path.normpath(path)).parent.name for path in paths],
    }
    way = way or _likely_way(ways["file"], ways["folder"], all(s.given for s in sources))
    return ways[way], way


def _stem(name: str) -> str:
    """Edge Impulse writes label.id.csv. The point in speed_1.5.csv ends nothing."""
    stem = Path(name).stem
    return stem if re.fullmatch(r"[^.]*\d\.\d{1,3}[^\d.]*", stem) else stem.split(".")[0] or stem


def _prefix(name: str) -> str:
    """A name without the number of its take: punch_03 and "punch (2)" give punch."""
    return re.sub(r"[\d\s_()-]*\d\)?$", "", name)


def _likely_way(stems: list[str], folders: list[str], given: bool) -> str:
    prefixes = {_prefix(stem).lower() for stem in stems}
    homes = {folder for folder in folders if folder.lower() not in SPLITS}
    if len(homes) > 1:
        pairs = {(_prefix(s).lower(), f) for s, f in zip(stems, folders, strict=True)}
        if len(set(stems)) == len(stems) == len(homes) == len(prefixes) and given:
            return "file"
        if len(prefixes) == 1 or len(pairs) == len(prefixes):
            return "folder"
        # The same names recur in each folder. person1 is no class, but speed1 may be.
        if not {_prefix(home).lower() for home in homes} <= _OCCASIONS:
            raise Doubt(
                f"The labels may be the folders' names ({some(sorted(homes), 3)}) or the files' "
                f"({some(sorted(set(stems)), 3)}); say which with --label-from folder or file."
            )
    elif len(set(stems)) > 1 and len(prefixes) == 1 and homes:
        if prefixes <= _TAKES | {folders[0].lower()}:
            return "folder"
        if prefixes == {""}:
            raise Doubt(
                f"The files' names ({some(stems, 3)}) may be classes or takes of {folders[0]}; "
                "say which with --label-from file or folder."
            )
    takes = {stem for stem in stems if _prefix(stem) != stem}
    if len(prefixes) > 1 and len(takes) > len(set(map(_prefix, takes))):
        raise Doubt(
            f"Files such as {some(sorted(takes), 2)} may be classes of their own or takes of one; "
            "say which with --label-from file or prefix."
        )
    return "file"
