"""Principal components by Oja's and Sanger's rules. The twin of `network/pca.c`.

A component is a linear neuron whose weights, in 128ths, grow by y times what the components
leave of x. Its rate is 1 over its recent sum of y^2, so no rate has to suit the data's spread.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.kind import INPUTS, Cost, Kind, Labels, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import KNOWN, UNCERTAIN, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.errors import EvomatrixError
from evomatrix.network.dense import dot, nudge_finely, times, within

MAX_COMPONENTS = 64
USUAL_COMPONENTS = 8
UNIT = 128  # a weight of 1
WARM = 64  # vectors, before which every answer is uncertain
MAX_POWER = 2**31
MAX_ERROR = 2**25  # above 2,048 squares of a signal


@twin
def analyse(m: View, x: Array, rest: Array, scores: Array) -> None:
    """Centre x, and project it. The scores are in 16ths of a cell, and the rest in 8ths."""
    signals = np.empty(m.inputs, np.int8)
    for i in range(m.inputs):
        signals[i] = within(wide(x[i]) - 128 - wide(m.mean[i]), 127)
        rest[i] = 8 * signals[i]
    for k in range(m.components):
        scores[k] = within(dot(4, m.weights[k], signals) >> 3, 32767)
        m.outputs[k] = (scores[k] + 8) >> 4


@twin
def explain(m: View, k: int, score: int, rest: Array, left: Array) -> None:
    """Take a component's part out of the rest, and round what is left to whole cells."""
    for i in range(m.inputs):
        rest[i] = within(rest[i] - times(score, wide(m.weights[k, i])), 8 * 127)
        left[i] = (rest[i] + 4) >> 3


@twin
def predict(m: View, x: Array) -> Result:
    """The label is the strongest component, and the distance the square of what none explains."""
    rest, scores = np.empty(m.inputs, np.int64), np.empty(m.components, np.int64)
    left, best = np.empty(m.inputs, np.int8), 0
    analyse(m, x, rest, scores)
    for k in range(m.components):
        explain(m, k, scores[k], rest, left)
        if abs(scores[k]) > abs(scores[best]):
            best = k
    error = dot(0, left, left)
    usual = error <= wide(m.usual[0]) // 16 + m.inputs
    return best, UNCERTAIN if m.seen[0] < WARM else KNOWN if usual else UNKNOWN, error


@twin
def fade_at(seen: int) -> int:
    """Sums lose 1 / 2^fade a step, and so span the last eighth to quarter of the vectors."""
    fade = 1
    while 8 << fade <= seen:
        fade += 1
    return fade


@twin
def grow(m: View, k: int, score: int, left: Array, fade: int) -> None:
    quarters, power = abs(score) >> 2, wide(m.power[k])
    power = min(power - (power >> fade) + quarters * quarters, MAX_POWER)
    m.power[k] = power
    step = min((quarters << 17) // ((power >> 8) + 1), 32767)
    nudge_finely(m.weights[k], m.fine[k], left, step if score > 0 else -step)


@twin
def observe(m: View, x: Array) -> Result:
    if m.seen[0] == 0:
        for i in range(m.inputs):
            m.mean[i] = wide(x[i]) - 128
    result = predict(m, x)
    seen = min(wide(m.seen[0]) + 1, 4 << m.memory)
    m.seen[0] = seen
    fade, usual = fade_at(seen), wide(m.usual[0])
    m.usual[0] = usual - (usual >> min(fade, 6)) + (result[2] << (6 - min(fade, 6)))

    rest, scores = np.empty(m.inputs, np.int64), np.empty(m.components, np.int64)
    left = np.empty(m.inputs, np.int8)
    analyse(m, x, rest, scores)
    for i in range(m.inputs):
        left[i] = rest[i] >> 3
    nudge_finely(m.mean, m.fine_mean, left, max(32767 // (seen // 2 + 1), 64))
    for k in range(m.components):
        explain(m, k, scores[k], rest, left)
        if m.sanger:
            grow(m, k, scores[k], left, fade)
    for k in range(0 if m.sanger else m.components):
        grow(m, k, scores[k], left, fade)
    return result


def variances(m: View) -> Array:
    """Of each component's recent outputs, in squared cells."""
    return np.asarray(m.power / (16 << fade_at(int(m.seen[0]))))


class Pca(Kind):
    name = "pca"
    summary = "learns the leading principal components, untaught; can be the --front of a matrix"
    paper = "Oja, 1982 and 1989; Sanger, 1989"
    source = "network/pca.c"
    rule = Rule(predict, observe=observe)
    scaling = Scaling.EVEN
    params: ClassVar = {
        "inputs": INPUTS,
        "components": Param(1, MAX_COMPONENTS, "linear neurons"),
        "sanger": Param(0, 1, "whether a component heeds only those before it"),
        "memory": Param(4, 13, "it follows about the last 2 to this power of vectors"),
    }
    options: ClassVar = {
        "components": Option(
            None, f"by default, up to {USUAL_COMPONENTS} that fit", between=(1, MAX_COMPONENTS)
        ),
        "rule": Option(
            "sanger", "sanger finds them in order; oja, only their span", choices=("sanger", "oja")
        ),
        "memory": Option(1024, "about how many of the last vectors it follows", between=(16, 8192)),
    }

    def fields(self, params: Params) -> list[Field]:
        matrix = ("components", "inputs")
        return [
            Field("usual", "u4", (), "64 times the mean square that is left unexplained"),
            Field("power", "u4", matrix[:1], "a fading sum of each y^2", only_to_learn=True),
            Field("seen", "u2", (), "vectors so far, until the rate stops falling"),
            Field("mean", "i1", ("inputs",), "of each cell, less 128"),
            Field("fine_mean", "i1", ("inputs",), "256ths to add to that", only_to_learn=True),
            Field("weights", "i1", matrix, "each component, in 128ths"),
            Field("fine", "i1", matrix, "256ths of those to add", only_to_learn=True),
            Field("outputs", "i2", matrix[:1], "how far along each, in cells", live=True),
        ]

    def unit_names(self, params: Params) -> list[str]:
        return [f"pc{k + 1}" for k in range(params["components"])]

    def sizes(self, task: Task) -> Sizes:
        wanted = task.options["components"]
        if wanted and wanted > task.inputs:
            raise EvomatrixError(
                f"{task.inputs} inputs have at most as many components; lower --set components."
            )
        most = wanted or min(max(task.inputs // 2, 2), task.inputs, USUAL_COMPONENTS)
        return Sizes(wanted or 1, wanted or min(most, 2), most)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        return {
            "inputs": task.inputs,
            "components": size,
            "sanger": int(task.options["rule"] == "sanger"),
            "memory": task.options["memory"].bit_length() - 1,
        }

    def start(self, m: View, task: Task) -> None:
        directions = np.random.default_rng(abs(task.seed)).normal(size=(m.inputs, m.components))
        m.weights[:] = np.rint(np.linalg.qr(directions)[0].T * (UNIT - 1))

    def accepts(self, params: Params) -> bool:
        return params["components"] <= params["inputs"]

    def is_sound(self, m: View) -> bool:
        return bool(m.power.max() <= MAX_POWER and m.usual[0] <= 64 * MAX_ERROR)

    def cost(self, params: Params, frozen: bool) -> Cost:
        cycles = params["components"] * (75 * params["inputs"] + 200) + 50 * params["inputs"]
        return Cost(flash=1500 if frozen else 2650, cycles=cycles + 300)

    def scratch(self, params: Params) -> int:
        return 3 * params["inputs"] + 2 * params["components"]

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        spread = np.square(cells - 128.0 - m.mean).sum(axis=1).mean()
        return {"variance_explained": float(1 - results[:, 2].mean() / max(spread, 1))}

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        directions = m.weights / UNIT
        if m.seen[0] == 0 or np.abs(directions @ directions.T - np.eye(m.components)).max() < 0.3:
            return []
        return [
            "The components are not yet of unit length and at right angles; give more vectors, "
            "or if the data varies in fewer directions, lower --set components."
        ]
