"""The texts that a user gives a class: its name, and what to do about it."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arguments import WrongArgument, checked
from evomatrix.arithmetic.twin import Array
from evomatrix.errors import EvomatrixError

MAX_NAME_BYTES = 200
MAX_TREATMENT_BYTES = 1000


def as_labels(labels: ArrayLike) -> Array:
    """NumPy would take an iterator or a set for one label."""
    given = np.asarray(labels, object)
    if given.ndim == 0 and np.iterable(labels) and not isinstance(labels, str | bytes):
        raise WrongArgument(f"`labels` cannot be a {type(labels).__name__}; give a list.")
    return given


@checked
def check_name(name: str) -> None:
    if not _is_text(name, MAX_NAME_BYTES):
        raise EvomatrixError(
            f"{name[:40]!r} cannot name a class; use 1 to {MAX_NAME_BYTES} bytes of text."
        )


@checked
def check_treatment(treatment: str) -> None:
    if not _is_text(treatment, MAX_TREATMENT_BYTES):
        raise EvomatrixError(
            f"{treatment[:40]!r} cannot be a treatment; "
            f"use 1 to {MAX_TREATMENT_BYTES} bytes of text."
        )


def _is_text(text: str, most_bytes: int) -> bool:
    """Bytes of a file's name or an argument that are not UTF-8 arrive as lone surrogates."""
    return not re.search("[\0\ud800-\udfff]", text) and 0 < len(text.encode()) <= most_bytes


def told_apart(names: Iterable[str]) -> list[str]:
    """The names in order. One that has been used already gets its number."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in distinct:
            name += f" ({number})"
        distinct[name] = None
    return list(distinct)
