"""Kohonen's learning vector quantisation. The twin of `matrix/lvq.c`.

Classes share the rows evenly. A row starts at an example and is the mean of its next few, since
pushing rows that are mostly wrong drives them out of the data. Its rate then falls as it is moved.
"""

from typing import ClassVar

from evomatrix.arithmetic.fixed import fraction, random_byte
from evomatrix.arithmetic.kind import Param, Rule, Task
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import BAD_LABEL, NONE, OK, Array, View, twin, wide
from evomatrix.matrix.classes import add_class, adopt, forget
from evomatrix.matrix.codebook import Codebook, predict, take_row
from evomatrix.matrix.loop import move, pull
from evomatrix.matrix.regions import calibrate, fit_region, found_row, level_in, overshoot
from evomatrix.matrix.rows import count_up, free_row
from evomatrix.matrix.search import search_class
from evomatrix.matrix.winner import nearest

RULES = ("lvq1", "lvq2.1", "lvq3")
LVQ1, LVQ2, LVQ3 = range(3)
PLACED = 16  # a row is the mean of its first so many examples
HEAD_START = 4  # added to a count in the rate, 2 / count
EPSILON = 32  # in 256ths: how often LVQ3 moves two rows that are both right


@twin
def amend(m: View, row: int, x: Array, label: int) -> None:
    """Pull a row of the lesson's class, or push one of another."""
    count_up(m, row)
    move(m, m.cells[row], x, fraction(2, wide(m.count[row]) + HEAD_START), m.label[row] != label)


@twin
def compete(m: View, x: Array, label: int) -> None:
    """LVQ1 corrects the nearest row. The others correct two, if x is near a border between them."""
    winner, found = nearest(m, m.count, x, NONE)
    if m.variant == LVQ1:
        amend(m, winner, x, label)
        return
    second, further = nearest(m, m.count, x, winner)
    if second == NONE:
        return
    right = m.label[winner] == label
    if right != (m.label[second] == label):
        moves = further < 2 * found
    else:
        moves = right and m.variant == LVQ3 and random_byte(m) < EPSILON
    if moves:
        amend(m, winner, x, label)
        amend(m, second, x, label)


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    own, found, _ = search_class(m, x, label, NONE)
    if own != NONE:
        level = level_in(m, own, x, found)
        calibrate(m, level, overshoot(m, own, level) > 0)
        fit_region(m, own, x, level)
    row = free_row(m)
    if row == NONE:
        row = take_row(m, label, 1, 2)
    if row != NONE:
        found_row(m, row, x, label, wide(m.usual[0]))
    elif m.count[own] < PLACED:
        count_up(m, own)
        pull(m, m.cells[own], x, fraction(1, wide(m.count[own])))
    else:
        compete(m, x, label)
    return OK


class Lvq(Codebook):
    name = "lvq"
    summary = "rows of each class are pulled by its examples and pushed by others'"
    paper = "Kohonen, 1990"
    source = "matrix/lvq.c"
    rule = Rule(predict, learn, None, forget, add_class)
    passes = 5
    params: ClassVar = {
        **Codebook.params,
        "variant": Param(0, LVQ3, "0 for LVQ1, 1 for LVQ2.1, 2 for LVQ3"),
    }
    options: ClassVar = {
        **Codebook.options,
        "rule": Option("lvq3", "which of Kohonen's rules", choices=RULES),
    }

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {**super().plan(task, size), "variant": RULES.index(task.options["rule"])}
