"""Madaline Rule I. The twin of `network/madaline.c`.

A class is the OR of a group of adalines, and a wrong output is mended by disturbing as few of
them as possible: the one nearest to firing if none does, and all that fire if none should.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Rule, Sizes, Task
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import BAD_LABEL, OK, Array, View, twin
from evomatrix.network.dense import within
from evomatrix.network.layered import MAX_GROUP, OPTIONS, Layered
from evomatrix.network.layers import predict
from evomatrix.network.lessons import MAX_ERROR, UNIT, add_class, attempt, correct, forget

DEAD_ZONE = UNIT // 4  # an adaline this near its threshold counts as wrong
GROUP = Sizes(least=2, modest=2, most=8)


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    signals, nets, _ = attempt(m, x, label)
    errors = np.empty(m.answers, np.int64)
    nearest = label * m.group
    for i in range(m.answers):
        own = i // m.group == label
        errors[i] = within(-UNIT - nets[i], MAX_ERROR) if not own and nets[i] > -DEAD_ZONE else 0
        if own and nets[i] > nets[nearest]:
            nearest = i
    if nets[nearest] < DEAD_ZONE:
        errors[nearest] = within(UNIT - nets[nearest], MAX_ERROR)
    correct(m, signals, 0, errors)
    return OK


class Madaline(Layered):
    name = "madaline"
    summary = "several adalines a class, of which a lesson disturbs as few as it can"
    paper = "Widrow and Ridgway, 1962"
    source = "network/madaline.c"
    rule = Rule(predict, learn, None, forget, add_class)
    usual_rates = 3.0, 3.0
    largest_group = MAX_GROUP
    options: ClassVar = {
        "group": Option(None, "adalines for each class", between=(1, MAX_GROUP)),
        **OPTIONS,
    }

    def sizes(self, task: Task) -> Sizes:
        return Sizes.only(1) if task.options["group"] else GROUP

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return self.planned(task, fine=False, group=task.options["group"] or size)
