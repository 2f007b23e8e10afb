"""The Boltzmann and Cauchy machines. The twin of `network/stochastic.c`.

Signals are 0 or 1: first one that is always on, then the inputs, a unit for each class, and the
hidden units. Weights are symmetric, so each unit keeps only those to the signals before it.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import RANDOM, draw, first_random, to_level
from evomatrix.arithmetic.kind import Cost, Labels, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    BAD_LABEL,
    FAR,
    KNOWN,
    NONE,
    OK,
    UNCERTAIN,
    UNKNOWN,
    Array,
    Result,
    View,
    twin,
    wide,
)
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import classes
from evomatrix.matrix.classes import add_class, adopt, forget
from evomatrix.matrix.rows import count_up
from evomatrix.network.dense import dot, nudge
from evomatrix.network.feedback import MIDDLE

MAX_SIGNALS = 250  # so that a net input, with the cue's hold, fits 16 bits
DREAM = 3  # sweeps that the net runs free in a lesson
QUENCH = 8  # the most sweeps without noise at the end of a recall
LATERAL_UP_TO = 20  # inputs, which by default are then joined to one another
ENOUGH = 100  # lessons for a class
SATURATED = 0.1  # of the weights, is too many

_QUANTILES = (np.arange(128, 256) + 0.5) / 256
#: The upper half of the logistic and of the Cauchy distribution, in 256ths.
NOISE = np.rint(
    256 * np.array([np.log(_QUANTILES / (1 - _QUANTILES)), np.tan(np.pi * (_QUANTILES - 0.5))])
).astype(np.int64)


@twin
def reach(m: View, unit: int) -> int:
    """How many of the signals before a unit are joined to it."""
    return unit if m.lateral or unit > m.inputs else 1


@twin
def start_of(m: View, unit: int) -> int:
    """Where a unit's weights begin."""
    if m.lateral:
        return unit * (unit - 1) // 2
    if unit <= m.inputs:
        return unit - 1
    return wide(unit * (unit - 1) - m.inputs * (m.inputs - 1)) // 2


@twin
def net_of(m: View, signals: Array, unit: int) -> int:
    net = dot(0, m.weights[start_of(m, unit) :], signals[: reach(m, unit)])
    for later in range((unit if m.lateral else max(unit, m.inputs)) + 1, m.signals):
        if signals[later] != 0:
            net += wide(m.weights[start_of(m, later) + unit])
    return net


@twin
def update(
    m: View, generator: Array, signals: Array, first: int, heat: int, x: Array, hold: int
) -> bool:
    """Update the units from the last down to `first`, and say whether none changed."""
    still = True
    for unit in range(m.signals - 1, first - 1, -1):
        label = unit - m.inputs - 1
        if 0 <= label < m.classes and m.count[label] == 0:
            continue
        net = net_of(m, signals, unit)
        if label < 0:
            net += hold if x[unit - 1] > MIDDLE else -hold
        if heat != 0:
            byte = draw(generator)
            noise = heat * NOISE[m.cauchy, byte & 127]
            net = 256 * net + (noise if byte >= 128 else -noise)
        if net != 0 and (net > 0) != (signals[unit] != 0):
            signals[unit] = net > 0
            still = False
    return still


@twin
def clamp(m: View, x: Array) -> Array:
    signals = np.zeros(m.signals, np.int8)
    signals[0] = 1
    for i in range(m.inputs):
        signals[1 + i] = x[i] > MIDDLE
    return signals


@twin
def temperature(m: View, time: int) -> int:
    """heat / (1 + time) for a Cauchy machine, and heat / log2(2 + time) for a Boltzmann."""
    if not m.cools:
        return wide(m.heat)
    return wide(m.heat // (1 + time) if m.cauchy else 8 * m.heat // (to_level(8 * time + 16) - 8))


@twin
def predict(m: View, x: Array) -> Result:
    """Anneal while the cue holds the inputs loosely, then let go and settle without noise."""
    signals = clamp(m, x)
    for time in range(m.sweeps):
        update(m, m.noise, signals, wide(1), temperature(m, time), x, m.hold)
    settled, left = False, QUENCH * m.cools
    while left > 0 and not settled:
        settled, left = update(m, m.noise, signals, wide(1), wide(0), x, wide(0)), left - 1

    best, most, firing, distance = NONE, 0, 0, 0
    for label in range(m.classes):
        if m.count[label] != 0:
            net = net_of(m, signals, 1 + m.inputs + label)
            firing += signals[1 + m.inputs + label]
            if best == NONE or net > most:
                best, most = label, net
    for i in range(m.inputs):
        m.outputs[i] = signals[1 + i]
        distance += (x[i] > MIDDLE) != (signals[1 + i] != 0)
    if best == NONE:
        return NONE, UNKNOWN, FAR
    recalled = firing == 1 and 4 * distance <= m.inputs
    return best, UNCERTAIN if not settled else KNOWN if recalled else UNKNOWN, distance


@twin
def contrast(m: View, x: Array, label: int) -> None:
    """Strengthen what is on together with the data clamped, and weaken what is so running free."""
    awake = clamp(m, x)
    first = 1 + m.inputs
    if label != NONE:
        awake[first + label] = 1
        first += m.classes
    for _ in range(DREAM):
        update(m, m.random, awake, first, m.warmth, x, wide(0))
    dreamt, change = awake.copy(), awake.copy()
    for _ in range(DREAM):
        update(m, m.random, dreamt, wide(1), m.warmth, x, wide(0))
    for unit in range(1, m.signals):
        if awake[unit] != 0 or dreamt[unit] != 0:
            joined = reach(m, unit)
            for other in range(joined):
                change[other] = 64 * (awake[unit] * awake[other] - dreamt[unit] * dreamt[other])
            nudge(m.weights[start_of(m, unit) :], change[:joined], 64 * m.rate, draw(m.random))


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    if m.count[label] == 0:
        unit = 1 + m.inputs + label
        for other in range(m.signals):
            if other != unit:
                m.weights[start_of(m, max(unit, other)) + min(unit, other)] = 0
        m.label[label] = label
    count_up(m, label)
    contrast(m, x, label)
    return OK


@twin
def observe(m: View, x: Array) -> Result:
    result = predict(m, x)
    contrast(m, x, wide(NONE))
    return result


def joints(m: View) -> tuple[Array, Array]:
    """The two signals that each weight joins."""
    later, earlier = np.tril_indices(m.signals, -1)
    joined = (later > m.inputs) | (earlier == 0) | bool(m.lateral)
    return later[joined], earlier[joined]


def ideals(m: View) -> Array:
    """For each class, the inputs that its unit alone would turn on."""
    matrix = np.zeros((m.signals, m.signals), np.int64)
    matrix[joints(m)] = m.weights
    inputs = slice(1, 1 + m.inputs)
    return np.asarray(matrix[inputs.stop :][: m.classes, inputs] + matrix[inputs, 0] > 0)


def _links(inputs: int, signals: int, lateral: int) -> int:
    return (signals * (signals - 1) - (0 if lateral else inputs * (inputs - 1))) // 2


def _options(heat: int, hold: int, rate: int) -> dict[str, Option]:
    return {
        "hidden": Option(0, "hidden units", between=(0, MAX_SIGNALS - 3)),
        "lateral": Option(
            None, f"join the inputs; by default, up to {LATERAL_UP_TO}", choices=("yes", "no")
        ),
        "heat": Option(heat, "the first temperature of a recall", between=(0, 4000)),
        "cools": Option("yes", "no keeps the heat, and so draws a sample", choices=("yes", "no")),
        "sweeps": Option(12, "noisy updates of each unit in a recall", between=(1, 4000)),
        "hold": Option(hold, "how hard the cue pulls on each input meanwhile", between=(0, 1000)),
        "rate": Option(rate, "16ths that a lesson moves a weight", between=(1, 255)),
        "classes": Option(None, "the most classes it can ever hold", between=(1, MAX_SIGNALS - 2)),
    }


class Boltzmann(classes.ClassKind):
    name = "boltzmann"
    summary = "noisy units that learn how bits go together, and recall by slow annealing"
    paper = "Ackley, Hinton and Sejnowski, 1985"
    source = "network/stochastic.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    scaling = Scaling.LEVELS
    recalls = True
    warmth: ClassVar[int] = 16
    cauchy: ClassVar[bool] = False
    params: ClassVar = {
        "inputs": Param(1, MAX_SIGNALS, "values in a vector"),
        "rows": Param(1, MAX_SIGNALS, "units that stand for classes"),
        **classes.PARAMS,
        "signals": Param(3, MAX_SIGNALS, "all units, and one signal that is always on"),
        "links": Param(1, MAX_SIGNALS**2 // 2, "weights"),
        "lateral": Param(0, 1, "whether inputs are joined to one another"),
        "cauchy": Param(0, 1, "whether the noise is Cauchy's, and not logistic"),
        "warmth": Param(1, 255, "the temperature at which it learns"),
        "heat": Param(0, 4000, "the first temperature of a recall"),
        "cools": Param(0, 1, "whether that falls"),
        "sweeps": Param(1, 4000, "noisy updates of each unit in a recall"),
        "hold": Param(0, 1000, "how hard the cue pulls on each input meanwhile"),
        "rate": Param(1, 255, "16ths that a lesson moves a weight"),
    }
    options: ClassVar = _options(heat=32, hold=48, rate=12)

    def fields(self, params: Params) -> list[Field]:
        return [
            RANDOM,
            *classes.fields(params),
            Field("count", "u1", ("rows",), "lessons that a class has had, up to 127"),
            Field("weights", "i1", ("links",), "from each unit in turn to the signals before it"),
            Field("noise", "u4", (), "the generator that recall draws from", live=True),
            Field("outputs", "i1", ("inputs",), "the pattern that was recalled", live=True),
        ]

    def output_names(self, inputs: list[str]) -> list[str]:
        return inputs

    def sizes(self, task: Task) -> Sizes:
        needed = task.options["classes"] or max(task.classes, 2)
        room = MAX_SIGNALS - 1 - task.inputs - task.options["hidden"]
        if needed > room:
            raise EvomatrixError(
                f"A {self.name} machine has at most {MAX_SIGNALS - 1} inputs, classes and hidden "
                f"units in all, and this needs {MAX_SIGNALS - 1 - room + needed}; use fewer."
            )
        return Sizes(needed, needed, needed if task.options["classes"] else min(needed + 4, room))

    def plan(self, task: Task, size: int) -> dict[str, int]:
        options = task.options
        signals = 1 + task.inputs + size + options["hidden"]
        usual = "yes" if task.inputs <= LATERAL_UP_TO else "no"
        lateral = int((options["lateral"] or usual) == "yes")
        return {
            "inputs": task.inputs,
            "rows": size,
            "classes": size,
            "signals": signals,
            "links": _links(task.inputs, signals, lateral),
            "lateral": lateral,
            "cauchy": int(self.cauchy),
            "warmth": self.warmth,
            "cools": int(options["cools"] == "yes"),
            **{name: options[name] for name in ("heat", "sweeps", "hold", "rate")},
        }

    def start(self, m: View, task: Task) -> None:
        m.random[0], m.noise[0] = first_random(task.seed), first_random(~task.seed)

    def accepts(self, params: Params) -> bool:
        inputs, signals = params["inputs"], params["signals"]
        joined = params["links"] == _links(inputs, signals, params["lateral"])
        return joined and params["rows"] == params["classes"] < signals - inputs

    def is_sound(self, m: View) -> bool:
        return classes.rows_are_classes(m)

    def scratch(self, params: Params) -> int:
        return 3 * params["signals"]

    def cost(self, params: Params, frozen: bool) -> Cost:
        a_sweep = 39 * params["links"] + 250 * params["signals"]
        return Cost(flash=2300 if frozen else 3800, cycles=(params["sweeps"] + 3) * a_sweep)

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return {"share_of_units_changed": float(np.mean((cells > MIDDLE) != outputs))}

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        if young := np.count_nonzero((m.count > 0) & (m.count < ENOUGH)):
            return [
                f"A {self.name} machine needs about {ENOUGH} lessons for each class, mixed with "
                f"the others', and {young} of its classes had fewer; teach them again, or `fit`."
            ]
        share = np.mean(np.abs(m.weights.astype(np.int64)) >= 124)
        if share <= SATURATED:
            return []
        return [f"{share:.0%} of the weights are saturated; lower --set rate, or teach less."]


class Cauchy(Boltzmann):
    name = "cauchy"
    summary = "a Boltzmann machine whose noise has long tails, so that it may cool quickly"
    paper = "Szu and Hartley, 1987"
    warmth = 4
    cauchy = True
    options: ClassVar = _options(heat=16, hold=32, rate=6)
