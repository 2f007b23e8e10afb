"""What the kinds that are layers of neurons have in common: their shape, sizes and warnings."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import RANDOM, first_random
from evomatrix.arithmetic.identity import UNTAUGHT, identities_are_sound
from evomatrix.arithmetic.kind import (
    INPUTS,
    MAX_CLASSES,
    Cost,
    Kind,
    Labels,
    Param,
    Scaling,
    Sizes,
    Task,
)
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, View
from evomatrix.errors import EvomatrixError
from evomatrix.network.layers import CLOSED, layer
from evomatrix.network.lessons import MAX_BIAS, MAX_LESSONS, UNIT

MAX_DEPTH = 3
MAX_WIDTH = 1024
MAX_GROUP = 32
MAX_SHIFT = 16
SHIFT = 6  # a weight of 64 is 1.0, in a net that has only ever learned on the board
UNNAMED_CLASSES = 4  # room for classes, when fewer than two have been named
SATURATED = 0.1  # with this share of its weights at their limits, a net is no longer learning
MAX_RATE = 50.0  # times the usual one, which for every kind then fits the parameter `rate`
HASTY = 4  # times the usual rate
LONG_STREAK = 40
ENOUGH_LESSONS = 300  # to judge by

OPTIONS = {
    "rate": Option(1.0, "the learning rate, as a multiple of the usual", between=(0.01, MAX_RATE)),
    "classes": Option(None, "the most classes it can ever hold", between=(1, MAX_CLASSES)),
    "bits": Option("auto", "in a weight; 8 learn by dithering", choices=("auto", "8", "16")),
}


def shape(inputs: int, hidden: Sequence[int], classes: int, group: int = 1) -> dict[str, int]:
    """The parameters that follow from the widths of the layers."""
    widths = [inputs, *hidden, classes * group]
    return {
        "inputs": inputs,
        "classes": classes,
        "group": group,
        "depth": len(hidden),
        **{f"hidden{n + 1}": [*hidden, 0, 0, 0][n] for n in range(MAX_DEPTH)},
        "answers": widths[-1],
        "neurons": sum(widths[1:]),
        "synapses": sum(below * above for below, above in pairwise(widths)),
    }


def units(numeric: bool) -> dict[str, int]:
    """The parameters of the neurons of a net that starts empty. Quantising chooses others."""
    shifts = {f"shift{n}": SHIFT for n in (1, 2, 3)}
    return {**shifts, "shift": 0 if numeric else SHIFT, "rectified": 1, "curve": 0}


def hidden_of(m: View) -> list[int]:
    return [m.hidden1, m.hidden2, m.hidden3][: m.depth]


def parts(m: View, number: int) -> tuple[Array, Array]:
    """Writable views of a layer's weights, by plane, neuron and signal, and of its biases."""
    neuron, neurons, _, count, weight = layer(m, number)
    weights = m.weights[:, weight : weight + neurons * count].reshape(m.planes, neurons, count)
    return weights, m.biases[neuron : neuron + neurons]


def scatter(m: View, seed: int) -> None:
    """Start a zeroed net: random weights in the hidden layers, and no class open."""
    m.random[0] = first_random(seed)
    rng = np.random.default_rng(m.random[0])
    for number in range(m.depth):
        weights, biases = parts(m, number)
        reach = min(128 / np.sqrt(weights.shape[2]), 96)
        weights[0] = np.rint(rng.uniform(-reach, reach, weights[0].shape))
        biases[:] = rng.integers(-UNIT, UNIT, len(biases))
    parts(m, m.depth)[1][:] = 0 if m.numeric else CLOSED


def _missed(m: View) -> float:
    """The share of recent lessons that were missed. The running mean began at 0."""
    return min(float(m.misses[0] / 65280 / (1 - (255 / 256) ** max(int(m.lessons[0]), 1))), 1)


class Layered(Kind):
    """Without more, one layer. Its size knob is the bytes in a weight."""

    scaling = Scaling.STANDARD
    passes = 10
    #: The first rate, for classes and for a number, times the energy of the signals.
    usual_rates: ClassVar[tuple[float, float]]
    deepest: ClassVar[int] = 0  #: the most hidden layers that the rule can train
    largest_group: ClassVar[int] = 1  #: and the most neurons for each class
    options: ClassVar = OPTIONS
    params: ClassVar = {
        "inputs": INPUTS,
        "classes": Param(1, MAX_CLASSES, "classes that the net can hold"),
        "group": Param(1, MAX_GROUP, "neurons for each class"),
        "depth": Param(0, MAX_DEPTH, "hidden layers"),
        **{f"hidden{n}": Param(0, MAX_WIDTH, f"units in hidden layer {n}") for n in (1, 2, 3)},
        "answers": Param(1, MAX_CLASSES * MAX_GROUP, "neurons in the last layer"),
        "neurons": Param(1, 2**16 - 1, "in all layers"),
        "synapses": Param(1, 2**23, "weights in all layers"),
        "fine": Param(0, 1, "whether a weight has a second byte"),
        "planes": Param(1, 2, "bytes in a weight"),
        **{f"shift{n}": Param(0, MAX_SHIFT, f"from a sum to layer {n}'s unit") for n in (1, 2, 3)},
        "shift": Param(0, MAX_SHIFT, "from a sum to an answer"),
        "rectified": Param(0, 1, "whether a hidden unit stops at 0, and not at -128"),
        "curve": Param(0, 1, "whether a hidden unit then takes the hyperbolic tangent"),
        "rate": Param(1, 2**22 - 1, "the first learning rate, in 16384ths"),
        "numeric": Param(0, 1, "whether the answer is a number, and not a class"),
        "middle": Param(-32767, 32767, "the number that an answer of 0 stands for"),
        "magnitude": Param(0, 15, "an answer of 4096 adds 2 to this power"),
    }

    def fields(self, params: Params) -> list[Field]:
        def record(name: str, doc: str) -> Field:
            return Field(name, "u2", (), doc, only_to_learn=True)

        return [
            RANDOM,
            Field("biases", "i4", ("neurons",), "layer by layer"),
            Field("identity", "u2", ("classes",), "who a class is; 0 if free", only_to_learn=True),
            record("lessons", "how many there have been, while the rate still falls"),
            record("misses", "the share of the last few hundred that it got wrong, in 65536ths"),
            record("latest", "the last lesson's label"),
            record("streak", "how many lessons in a row have had it"),
            Field("weights", "i1", ("planes", "synapses"), "neuron by neuron; then any 256ths"),
        ]

    def sizes(self, task: Task) -> Sizes:
        return Sizes(1, 2, 2) if task.options["bits"] == "auto" else Sizes.only(1)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return self.planned(task, fine=size == 2)

    def planned(
        self, task: Task, fine: bool, hidden: Sequence[int] = (), group: int = 1
    ) -> dict[str, int]:
        """The parameters of a shape. The user's `bits` overrule `fine`."""
        fine = {"8": False, "16": True}.get(task.options["bits"], fine)
        numeric = task.target is not None
        classes = task.options["classes"] or (task.classes if task.classes > 1 else UNNAMED_CLASSES)
        if classes < task.classes:
            raise EvomatrixError(f"The data has {task.classes} classes; raise --set classes.")
        middle, reach = task.target or (0, 1)
        return {
            **shape(task.inputs, hidden, 1 if numeric else classes, group),
            **units(numeric),
            "fine": int(fine),
            "planes": 1 + fine,
            "rate": round(16384 * self.usual_rates[numeric] * task.options["rate"]),
            "numeric": int(numeric),
            "middle": middle,
            "magnitude": min(reach.bit_length(), 15),
        }

    def start(self, m: View, task: Task) -> None:
        scatter(m, task.seed)

    def accepts(self, params: Params) -> bool:
        hidden = [params[f"hidden{n + 1}"] for n in range(params["depth"])]
        numeric = "target" in self.options and params["answers"] == 1
        return (
            shape(params["inputs"], hidden, params["classes"], params["group"]).items()
            <= params.items()
            and all(hidden)
            and params["depth"] <= self.deepest
            and params["group"] <= self.largest_group
            and params["planes"] == 1 + params["fine"]
            and not (params["curve"] and params["rectified"])
            and params["numeric"] <= numeric
        )

    def is_sound(self, m: View) -> bool:
        """Every bias is bounded, but for those of closed classes, which have no weights."""
        weights, biases = parts(m, m.depth)
        closed = (biases == CLOSED).reshape(m.classes, m.group).all(axis=1) & (not m.numeric)
        unbounded = np.abs(m.biases.astype(np.int64)) > MAX_BIAS
        return bool(
            unbounded.sum() == closed.sum() * m.group
            and not weights[:, closed.repeat(m.group)].any()
            and (m.numeric or m.identity[~closed].all())
            and m.identity.max() < UNTAUGHT
            and identities_are_sound(m)
            and m.lessons[0] <= MAX_LESSONS
        )

    def cost(self, params: Params, frozen: bool) -> Cost:
        layers, planes = params["depth"] + 1, params["planes"]
        flash = 650 + 220 * layers * planes + 170 * params["curve"]
        cycles = (13 * params["synapses"] + 70 * params["neurons"]) * planes
        cycles += 10 * params["inputs"] + 50 * params["answers"] + 400
        return Cost(flash if frozen else flash + 3200, cycles)

    def bulk(self, params: Params, classes: int) -> tuple[int, str]:
        return (
            (params["neurons"], "neurons") if params["numeric"] else (params["classes"], "classes")
        )

    def steps_to_settle(self, m: View) -> int:
        return MAX_LESSONS - int(m.lessons[0])

    def learned(self, m: View) -> Array | None:
        return None if m.numeric else np.flatnonzero(parts(m, m.depth)[1][:: m.group] != CLOSED)

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        said = []
        limited = np.isin(m.weights[0], (-128, -127, 126, 127)).mean()
        missed, taught = _missed(m), int(np.count_nonzero(m.identity))
        poor = 0.43 if m.numeric else 0.7 * (1 - 1 / max(taught, 2))  # most of what a guess misses
        haste = m.rate / 16384 / self.usual_rates[m.numeric]
        # Classes that part cleanly drive weights to their limits too, and that does no harm.
        if m.lessons[0] and limited > SATURATED and (haste > HASTY or missed > poor / 2):
            said.append(
                f"{limited:.0%} of the weights are at their limits, where they cannot learn; "
                "make the model again with a lower --set rate."
            )
        what = "did worse than the mean on" if m.numeric else "missed"
        record = f"The net {what} {missed:.0%} of its latest lessons"
        if haste > HASTY and m.lessons[0] >= ENOUGH_LESSONS // 10 and missed > poor / 4:
            said.append(f"{record}, at {haste:.0f} times the usual rate; lower --set rate.")
        elif m.lessons[0] >= ENOUGH_LESSONS and missed > poor:
            said.append(
                f"{record}, which is little better than a guess; try more lessons, a larger net, "
                "another --set rate or another --kind."
            )
        if m.lessons[0] and taught == 1:
            said.append(
                "The net has one class, which it gives for anything; teach it others, or use "
                "--kind evolutive to detect what is unlike that one."
            )
        if m.streak[0] >= LONG_STREAK and taught > 1:
            said.append(
                f"The last {m.streak[0]:,} lessons were all of one class, which makes a net forget "
                "the others; teach the classes mixed, use `fit`, or use --kind evolutive."
            )
        return said
