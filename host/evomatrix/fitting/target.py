"""Decide whether labels are classes or a number to predict, and choose that number's scale."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from evomatrix.arithmetic.kind import Kind
from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.data.numeric_labels import numbers_in, read_numbers
from evomatrix.errors import EvomatrixError
from evomatrix.model.kinds import KINDS
from evomatrix.signals.target import Target

FEW = 12  # so many different numbers may be classes, such as 0.5 and 1.5
FEW_WHOLES = 64  # and so many whole ones, if each has a few rows
RARE = 0.1  # where more of the labels than this have one row each, they may be measurements


def target_for(kind: Kind, options: Mapping[str, object], data: Dataset | None) -> Target | None:
    """What `--set target` and the labels together ask for. None means classes."""
    choice = kind.choose(options).get("target", "class")
    if "target" not in kind.options and not kind.untaught and not kind.recalls:
        refuse_measurements(data, f"the kind {kind.name}")
    column = data.label_column if data is not None else None
    name = column if column and column.lower() != "label" else "value"
    if isinstance(choice, tuple):
        low, high = choice
        whole = isinstance(low, int) and isinstance(high, int)
        return Target.around(name, (low + high) / 2, (high - low) / 2, whole)
    if choice == "class" or (choice == "auto" and not _looks_numeric(data)):
        return None
    if data is None:
        raise EvomatrixError("Without data, give the number's range, as in --set target=0:100.")
    values = read_numbers(data.require_labels())
    mean, whole = float(values.mean()), bool((values % 1 == 0).all())
    if not (reach := float(np.abs(values - mean).max())):
        raise EvomatrixError(
            f"{name} is always {mean:g}; give data in which it varies, or --set target=LO:HI."
        )
    return Target.around(name, mean, reach, whole)


def _looks_numeric(data: Dataset | None) -> bool:
    """Whether the labels are mostly numbers, and too various to be classes."""
    values, counts = _numbers(data)
    if len(values) > 2 and (counts == 1).all() and not _are_serial(values):
        return True  # a table of calibration points
    few = FEW_WHOLES if (values % 1 == 0).all() and counts.sum() >= 3 * len(values) else FEW
    return len(values) > few


def refuse_measurements(data: Dataset | None, classifier: str) -> None:
    """What only classifies takes any labels but those that were plainly measured."""
    values, counts = _numbers(data)
    many, rare = len(values) > FEW_WHOLES, np.sum(counts == 1) > RARE * len(values)
    if (values % 1 == 0).all():
        measured = many and rare and not _are_serial(values)
    else:
        measured = many or (len(values) > FEW and rare)
    if measured:
        others = " or ".join(name for name, other in KINDS.items() if "target" in other.options)
        raise EvomatrixError(
            f"The labels are {len(values):,} different numbers from {values.min():g} to "
            f"{values.max():g}, and {classifier} gives only classes; to predict a number "
            f"use `fit` with --kind {others}, or if they are classes, put a letter before each."
        )


def _numbers(data: Dataset | None) -> tuple[Array, Array]:
    """The different labels' values and how many rows have each; none unless most are numbers."""
    if data is None or data.labels is None or data.labels_guessed:
        return np.zeros(0), np.zeros(0)
    rows = Counter(data.labels)
    values = numbers_in(np.array(list(rows), object))
    kept = np.isfinite(values) & (np.isfinite(values).mean() > 0.5)
    return values[kept], np.array(list(rows.values()))[kept]


def _are_serial(values: Array) -> bool:
    """Whether they count up by ones, as the numbers of classes do."""
    return bool((values % 1 == 0).all() and (np.diff(np.sort(values)) == 1).all())
