"""Associative reward-penalty: try an answer, and hear only whether it was right.

The twin of `network/reward.c`. With two classes it is Barto and Anandan's rule.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import random_byte
from evomatrix.arithmetic.kind import Param, Rule, Task
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import BAD_LABEL, NONE, OK, UNCERTAIN, Array, Result, View, twin
from evomatrix.network.layered import OPTIONS, Layered
from evomatrix.network.layers import CLOSED, conclude, forward, predict
from evomatrix.network.lessons import UNIT, add_class, correct, forget, is_open, open_class, tally
from evomatrix.network.softmax import softmax, surprise

WAS_RIGHT, WAS_WRONG = 0x1000, 0x2000  # flags beside a lesson's label


@twin
def consider(m: View, x: Array) -> tuple[Array, Array]:
    """Every class that has a name may be tried, even before it has been rewarded."""
    for label in range(m.classes):
        if m.identity[label]:
            open_class(m, x, label)
    return forward(m, x)


@twin
def pick(m: View, nets: Array, shares: Array) -> int:
    """Pick a class with the probability of its share. One must be open."""
    left, drawn = random_byte(m) * (UNIT // 256), 0
    softmax(m, nets, shares)
    for label in range(m.classes):
        if left >= 0 and shares[label]:
            drawn, left = label, left - shares[label]
    return drawn


@twin
def observe(m: View, x: Array) -> Result:
    """Explore: the answer is drawn, and is uncertain if it is not the likeliest."""
    nets = consider(m, x)[1]
    result = conclude(m, nets)
    if result[0] == NONE:
        return result
    drawn = pick(m, nets, np.empty(m.classes, np.int64))
    return result if drawn == result[0] else (drawn, UNCERTAIN, -nets[drawn])


@twin
def learn(m: View, x: Array, lesson: int) -> int:
    """A flag gives the verdict on an answer. A bare label is the critic of one drawn now."""
    verdict = lesson & (WAS_RIGHT | WAS_WRONG)
    label = lesson ^ verdict
    if not 0 <= label < m.classes or verdict == WAS_RIGHT | WAS_WRONG:
        return BAD_LABEL
    errors, others = np.empty(m.classes, np.int64), np.empty(m.classes, np.int64)
    open_class(m, x, label)
    signals, nets = consider(m, x)
    tried = label if verdict else pick(m, nets, errors)
    right = verdict != WAS_WRONG and tried == label
    tally(m, not right)
    if right:
        surprise(m, nets, tried, errors)
    else:  # toward the shares that the others would have without it
        softmax(m, nets, errors)
        nets[tried] = CLOSED
        softmax(m, nets, others)
        for i in range(m.classes):
            gap = others[i] - errors[i] if is_open(m, i) else 0
            errors[i] = (gap * m.penalty + 128) >> 8
    correct(m, signals, 0, errors)
    return OK


class Reward(Layered):
    name = "reward"
    summary = "tries an answer, and learns from hearing only whether it was right"
    paper = "Barto and Anandan, 1985"
    source = "network/reward.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    verdicts: ClassVar = {"right": WAS_RIGHT, "wrong": WAS_WRONG}
    usual_rates = 5.0, 5.0
    params: ClassVar = {
        **Layered.params,
        "penalty": Param(0, 256, "what a penalty teaches beside a reward, in 256ths"),
    }
    options: ClassVar = {
        "penalty": Option(1.0, "what a penalty teaches beside a reward", between=(0.0, 1.0)),
        **OPTIONS,
    }

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {**super().plan(task, size), "penalty": round(256 * task.options["penalty"])}
