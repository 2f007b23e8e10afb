"""A multilayer perceptron that learns by backpropagation. The twin of `network/mlp.c`."""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import Rule, Sizes, Task
from evomatrix.arithmetic.options import TARGET, Option
from evomatrix.arithmetic.twin import BAD_LABEL, OK, Array, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.network.dense import times, within
from evomatrix.network.layered import MAX_DEPTH, MAX_WIDTH, OPTIONS, Layered
from evomatrix.network.layers import layer, predict
from evomatrix.network.lessons import MAX_ERROR, add_class, attempt, correct, forget, shortfall
from evomatrix.network.softmax import surprise

HIDDEN = Sizes(least=4, modest=12, most=128)


@twin
def blame(m: View, signals: Array, number: int, errors: Array) -> None:
    """Hand a layer's errors back through its weights, to the units below that can respond."""
    neuron, neurons, signal, count, weight = layer(m, number)
    for unit in range(count):
        total = 0
        if 0 < signals[signal + unit] < 127:
            for i in range(neurons):
                own = wide(m.weights[0, weight + i * count + unit])
                total += times(4 * errors[neuron + i], own)
        errors[neuron - count + unit] = within(total, MAX_ERROR)


@twin
def learn(m: View, x: Array, label: int) -> int:
    errors = np.empty(m.neurons, np.int64)
    if m.numeric:
        signals, errors[m.neurons - 1] = shortfall(m, x, label)
    elif 0 <= label < m.classes:
        signals, nets, _ = attempt(m, x, label)
        surprise(m, nets, label, errors[m.neurons - m.answers :])
    else:
        return BAD_LABEL
    for number in range(m.depth, -1, -1):
        if number:
            blame(m, signals, number, errors)
        correct(m, signals, number, errors)
    return OK


class Widths(Option):
    def parse(self, name: str, value: object) -> tuple[int, ...]:
        texts = value if isinstance(value, tuple | list) else str(value).split(",")
        widths = tuple(Option.parse(self, name, text) for text in texts)
        if len(widths) > MAX_DEPTH:
            raise EvomatrixError(f"A net has at most {MAX_DEPTH} hidden layers; give fewer.")
        return widths


class Mlp(Layered):
    name = "mlp"
    summary = "layers of rectifiers that learn by backpropagation; gives a class or a number"
    paper = "Rumelhart, Hinton and Williams, 1986"
    source = "network/mlp.c"
    rule = Rule(predict, learn, None, forget, add_class)
    usual_rates = 3.5, 1.0
    deepest = MAX_DEPTH
    options: ClassVar = {
        "hidden": Widths((), "units in each hidden layer, as 16 or 16,8", between=(1, MAX_WIDTH)),
        **OPTIONS,
        "target": TARGET,
    }

    def sizes(self, task: Task) -> Sizes:
        if task.options["hidden"]:
            return Sizes.only(1)
        return HIDDEN._replace(modest=min(max(HIDDEN.modest, task.classes), HIDDEN.most))

    def plan(self, task: Task, size: int) -> dict[str, int]:
        """In the same memory, twice the units classify better than finer weights do."""
        return self.planned(task, task.target is not None, task.options["hidden"] or [size])
