"""Labels that look the same, or nearly so."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.errors import quoted, some

NEAR_MISS = "Labels count as written"  #: how the note of `near_misses` begins


def as_seen(label: str) -> str:
    """One spelling of what looks the same: macOS splits an é in two, and web pages bind spaces."""
    return unicodedata.normalize("NFC", label).replace("\xa0", " ")


def respelled(labels: Array, known: Iterable[str] = ()) -> Array:
    """Each label as it is seen, or as the `known` one that looks the same."""
    spellings = {as_seen(name): name for name in known}
    wanted = {label: spellings.get(as_seen(label), as_seen(label)) for label in set(labels)}
    if all(label == spelling for label, spelling in wanted.items()):
        return labels
    return np.array([wanted[label] for label in labels], object)


def near_misses(labels: Iterable[str]) -> list[str]:
    """A note if labels are such as Walk and walk, or 1 and 1.0. Lone letters may well differ."""
    first: dict[str, str] = {}
    pairs = []
    for label in dict.fromkeys(labels):
        loose = unicodedata.normalize("NFKC", label.casefold() if label[1:] else label)
        if (other := first.setdefault(re.sub(r"\.0*$", "", loose), label)) != label:
            pairs.append(f"{quoted(label)} is not {quoted(other)}")
    fix = "spell them alike if they are one class"
    return [f"{NEAR_MISS}, so {some(pairs, 3)}; {fix}."] if pairs else []
