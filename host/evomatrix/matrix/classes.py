"""Rows that belong to classes. The twin of `matrix/classes.c`."""

import numpy as np

from evomatrix.arithmetic.identity import (
    FIRST_MINTED,
    UNTAUGHT,
    find_class,
    identities_are_sound,
    mint,
)
from evomatrix.arithmetic.kind import MAX_CLASSES, Kind, Param, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import BAD_LABEL, NONE, OK, Array, View, twin, wide
from evomatrix.matrix.rows import counts_are_sound

USUAL_CLASSES = 16
SPARE_CLASSES = 6

OPTIONS = {"classes": Option(None, "the most classes it can ever hold", between=(1, MAX_CLASSES))}
PARAMS = {"classes": Param(1, MAX_CLASSES, "classes that the matrix can hold")}


def fields(params: Params) -> list[Field]:
    return [
        Field("identity", "u2", ("classes",), "who a class is; 0 if free", only_to_learn=True),
        Field("label", "u1" if params["classes"] < 256 else "u2", ("rows",), "a row's class"),
    ]


def sizes(task: Task, modest: int, most: int) -> Sizes:
    """For a kind whose size is its classes: those that are named, and so many to spare."""
    if wanted := task.options["classes"]:
        return Sizes.only(wanted)
    needed = max(task.classes, 2)
    return Sizes(needed, min(needed + modest, MAX_CLASSES), min(needed + most, MAX_CLASSES))


def capacity(task: Task, rows: int) -> int:
    """How many classes a matrix of so many rows has labels for."""
    roomy = max(USUAL_CLASSES, task.classes + SPARE_CLASSES, rows // 4)
    return task.options["classes"] or min(roomy, rows, MAX_CLASSES)


@twin
def is_untaught(m: View, label: int) -> bool:
    return wide(m.identity[label]) >= UNTAUGHT


@twin
def forget(m: View, label: int) -> int:
    """Free a class's rows, and its label too unless its identity was chosen."""
    if not 0 <= label < m.classes:
        return BAD_LABEL
    for row in range(m.rows):
        if m.label[row] == label:
            m.count[row] = 0
    if m.identity[label] >= FIRST_MINTED:
        m.identity[label] = 0
    return OK


@twin
def adopt(m: View, x: Array, label: int) -> None:
    """Make a label a taught class. What it had found untaught need not be this, so it goes."""
    identity = wide(m.identity[label])
    if identity >= UNTAUGHT:
        forget(m, label)
    m.identity[label] = identity % UNTAUGHT if identity else mint(m, x)


@twin
def forget_untaught(m: View) -> int:
    """Forget the untaught class that has been seen least, and return its label or NONE."""
    least = NONE
    for row in range(m.rows):
        candidate = m.count[row] != 0 and is_untaught(m, wide(m.label[row]))
        if candidate and (least == NONE or m.count[row] < m.count[least]):
            least = row
    if least == NONE:
        return NONE
    label = wide(m.label[least])
    forget(m, label)
    return label


@twin
def add_class(m: View, identity: int) -> int:
    """The label for a chosen identity, or for 0 a free label. NONE if all are taught."""
    if not 0 <= identity < FIRST_MINTED:
        return NONE
    label = find_class(m, identity)
    if label == NONE:
        label = find_class(m, 0)
    if label == NONE:
        label = forget_untaught(m)
    if label != NONE:
        m.identity[label] = identity
    return label


def classes_are_sound(m: View) -> bool:
    """Whether each row has a label, and each row in use a class."""
    owned = m.label.max() < m.classes and m.identity[m.label[m.count > 0]].all()
    return bool(owned) and counts_are_sound(m) and identities_are_sound(m)


def rows_are_classes(m: View) -> bool:
    """For the kinds with one row a class: whether each row in use has its own number as label."""
    used = np.flatnonzero(m.count)
    return np.array_equal(m.label[used], used) and classes_are_sound(m)


class ClassKind(Kind):
    """A kind that has the `fields` above, and a `count` for each row."""

    def accepts(self, params: Params) -> bool:
        return params["classes"] <= params["rows"]

    def learned(self, m: View) -> Array:
        return np.unique(m.label[m.count > 0])
