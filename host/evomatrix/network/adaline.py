"""Widrow and Hoff's least mean squares. The twin of `network/adaline.c`.

A neuron is moved toward a number, or toward 1 for its own class and -1 for the rest.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Rule
from evomatrix.arithmetic.options import TARGET
from evomatrix.arithmetic.twin import BAD_LABEL, OK, Array, View, twin
from evomatrix.network.dense import within
from evomatrix.network.layered import OPTIONS, Layered
from evomatrix.network.layers import predict
from evomatrix.network.lessons import (
    MAX_ERROR,
    UNIT,
    add_class,
    attempt,
    correct,
    forget,
    is_open,
    shortfall,
)


@twin
def learn(m: View, x: Array, label: int) -> int:
    errors = np.empty(m.classes, np.int64)
    if m.numeric:
        signals, errors[0] = shortfall(m, x, label)
    elif 0 <= label < m.classes:
        signals, nets, _ = attempt(m, x, label)
        for i in range(m.classes):
            gap = (UNIT if i == label else -UNIT) - nets[i]
            errors[i] = within(gap, MAX_ERROR) if is_open(m, i) else 0
    else:
        return BAD_LABEL
    correct(m, signals, 0, errors)
    return OK


class Adaline(Layered):
    name = "adaline"
    summary = "a linear neuron that nears least squares; gives a class or a number"
    paper = "Widrow and Hoff, 1960"
    source = "network/adaline.c"
    rule = Rule(predict, learn, None, forget, add_class)
    usual_rates = 0.5, 0.5
    options: ClassVar = {**OPTIONS, "target": TARGET}
