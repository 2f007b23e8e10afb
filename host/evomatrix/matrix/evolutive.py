"""The evolutive matrix in bounded memory. The twin of `matrix/evolutive.c`.

A lesson near a border pulls its own row and pushes the rival, as in LVQ. During a run of lessons
in one class the rivals cannot answer back, so pushing soon becomes rare, and the class's rows
become running means that take their fair share of the matrix.
"""

from typing import ClassVar

from evomatrix.arithmetic.fixed import fraction, random_byte
from evomatrix.arithmetic.identity import UNTAUGHT
from evomatrix.arithmetic.kind import Param, Rule, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    BAD_LABEL,
    FAR,
    KNOWN,
    NONE,
    OK,
    Array,
    Result,
    View,
    twin,
    wide,
)
from evomatrix.matrix import classes, loop, regions
from evomatrix.matrix.classes import (
    add_class,
    adopt,
    forget,
    forget_untaught,
    is_untaught,
)
from evomatrix.matrix.codebook import Codebook, predict, take_row
from evomatrix.matrix.loop import pull, push
from evomatrix.matrix.regions import (
    NOWHERE,
    calibrate,
    fit_region,
    found_row,
    is_novel,
    level_in,
    overshoot,
    verdict,
)
from evomatrix.matrix.rows import MAX_COUNT, count_up, free_row
from evomatrix.matrix.search import search, search_class

RUN = 8  # after this many repeats of one label, the class is being taught alone
YOUNG = 8  # a row counts every lesson until it has had this many
HEAD_START = 6  # added to a row's count, so that its first border lessons do not throw it far
GENTLE = 8  # the share of the rate that an uncontested lesson gets, in 256ths
SPLIT = 4  # a class that is taught alone takes a free row once its nearest has this count
CLEAR = 8  # a row drifts only toward vectors this many levels outside the next class
MAX_DRIFT = 64


@twin
def alone(m: View, label: int) -> bool:
    """Count a lesson, and say whether it continues a long run of one class."""
    m.run[0] = min(wide(m.run[0]) + 1, RUN) if m.last[0] == label else 0
    m.last[0] = label
    return wide(m.run[0]) == RUN


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    solo = alone(m, label)
    own, found, _ = search_class(m, x, label, NONE)
    row = free_row(m)
    if own == NONE:
        # Classes never outnumber rows, so in a full matrix some class has a row to spare.
        found_row(m, take_row(m, label, 0, 2) if row == NONE else row, x, label, wide(m.usual[0]))
        return OK

    level = level_in(m, own, x, found)
    outside = overshoot(m, own, level) > 0
    calibrate(m, level, outside)
    fit_region(m, own, x, level)
    # A lesson is contested by a rival within 3/8 more than its own distance or, alone, a nearer.
    limit = found + 1 if solo else found + found // 4 + found // 8 + 1
    rival, rival_distance, _ = search(m, x, limit, label)
    contested = rival != NONE
    settled = m.count[own] == MAX_COUNT
    if contested and solo and settled and m.count[rival] > 1:
        # Late in a run, a rival gives way only after as many contradictions as it has had lessons.
        m.count[rival] -= 1
        contested = False

    if row == NONE:
        if rival_distance <= found or (solo and m.count[own] <= YOUNG):
            row = take_row(m, label, 1, 2) if solo else take_row(m, label, 3, 0)
    elif not contested and not outside and not (solo and m.count[own] >= SPLIT):
        row = NONE
    if row != NONE:
        found_row(m, row, x, label, wide(m.spread[own]))
        return OK

    counts = contested or outside or m.count[own] < (MAX_COUNT if solo else YOUNG)
    if counts:
        count_up(m, own)
    rate = fraction(2, wide(m.count[own]) + (2 if solo else HEAD_START))
    if not counts:
        rate = (GENTLE * rate + random_byte(m)) >> 8
    if rate != 0:
        pull(m, m.cells[own], x, rate)
    if contested:
        push(m, m.cells[rival], x, fraction(2, wide(m.count[rival]) + HEAD_START))
    return OK


@twin
def found_class(m: View, x: Array) -> None:
    """Give x an untaught class, if there is room at little cost to the taught ones.

    Of a full matrix, untaught classes get a sixteenth, and leave each taught class two rows.
    """
    label = add_class(m, 0)
    if label == NONE:
        return
    row = free_row(m)
    if row == NONE:
        untaught = 0
        for other in range(m.classes):
            untaught += is_untaught(m, other)
        if 16 * untaught < m.rows:
            row = take_row(m, label, 0, 3)
    if row == NONE:
        forget_untaught(m)
        row = free_row(m)
    if row != NONE:
        found_row(m, row, x, label, wide(m.usual[0]))
        adopt(m, x, label)
        m.identity[label] |= UNTAUGHT


@twin
def observe(m: View, x: Array) -> Result:
    match = search(m, x, FAR, NONE)
    result, excess = verdict(m, x, match)
    if is_novel(m, result[0], excess):
        found_class(m, x)
        return result

    row, label = match.row, result[0]
    level = level_in(m, row, x, match.distance)
    other, other_distance, _ = search(m, x, FAR, label)
    excess = (
        NOWHERE if other == NONE else overshoot(m, other, level_in(m, other, x, other_distance))
    )
    other_taught = other != NONE and not is_untaught(m, wide(m.label[other]))
    if not is_untaught(m, label):
        # Drifting near a border would undo the lessons. A lone class does not drift at all:
        # it is a detector's "normal", and must not follow a creeping fault.
        if result[1] == KNOWN and other_taught and excess > CLEAR:
            pull(m, m.cells[row], x, m.drift_rate)
    elif excess <= 0 and (other_taught or m.count[other] > m.count[row]):
        # A class that a stray vector founded beside an older one goes before it eats into it.
        if other_taught or m.count[row] == 1:
            forget(m, label)
        else:
            m.count[row] -= 1
    else:
        # An untaught region never outgrows the usual one, or it would swallow its neighbours.
        fit_region(m, row, x, level)
        m.spread[row] = min(m.spread[row], m.usual[0])
        count_up(m, row)
        pull(m, m.cells[row], x, fraction(1, wide(m.count[row])))
    return result


class Evolutive(Codebook):
    name = "evolutive"
    summary = "rows are running means in bounded memory; learns for ever, taught or untaught"
    source = "matrix/evolutive.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    params: ClassVar = {
        **Codebook.params,
        "drift_rate": Param(0, MAX_DRIFT, "256ths that an untaught vector moves a taught row"),
    }
    options: ClassVar = {
        **Codebook.options,
        "drift": Option(
            1, "256ths that an untaught vector moves a taught row", between=(0, MAX_DRIFT)
        ),
    }

    def fields(self, params: Params) -> list[Field]:
        identity, label = classes.fields(params)
        return [
            identity,
            Field("last", label.type, (), "the label of the last lesson", only_to_learn=True),
            Field("run", "u1", (), "how often that label has repeated", only_to_learn=True),
            label,
            *regions.fields(params),
            *loop.FIELDS,
        ]

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {**super().plan(task, size), "drift_rate": task.options["drift"]}

    def is_sound(self, m: View) -> bool:
        return super().is_sound(m) and bool(m.run[0] <= RUN)
