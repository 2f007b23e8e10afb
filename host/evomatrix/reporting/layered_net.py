"""The wiring of a net of layers."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from evomatrix.arithmetic.twin import Array
from evomatrix.network.layered import Layered, hidden_of, parts
from evomatrix.reporting.figures import ACCENT, FAULT, INK, MUTED, label, new_figure, picture
from evomatrix.reporting.section import Section
from evomatrix.reporting.study import Study

MAX_LINES = 300  # between two layers
MAX_NAMED = 40  # a column with more neurons than this has no names beside it


def section(study: Study) -> Section | None:
    model, m = study.model, study.model.view
    if not isinstance(model.kind, Layered):
        return None
    widths = [m.inputs, *hidden_of(m), m.answers]
    heights = [1 - (np.arange(width) + 0.5) / width for width in widths]
    figure = new_figure(float(np.clip(0.17 * max(widths), 2.4, 6.5)))
    axes = figure.add_subplot()
    axes.set(xlim=(-0.04, len(widths) - 0.96), ylim=(0, 1))
    axes.set_axis_off()
    for number in range(len(widths) - 1):
        _draw_weights(axes, parts(m, number)[0][0], number, *heights[number : number + 2])

    names = [model.front.target.name] if model.front.target else model.labels
    answers = np.repeat(np.array([*names, *[None] * m.classes][: m.classes], object), m.group)
    colours = [INK if model.front.target else study.colour(name) for name in answers]
    for column, places in enumerate(heights):
        colour = colours if column == len(widths) - 1 else MUTED if column else INK
        size = float(np.clip(1500 / len(places), 2, 60))
        axes.scatter(np.full(len(places), column), places, size, colour, zorder=3)
    _name(axes, study.inputs, 0, heights[0], -1)
    middles = heights[-1].reshape(m.classes, m.group).mean(axis=1)
    _name(axes, [name or "(free)" for name in answers[:: m.group]], m.depth + 1, middles, 1)

    shape = "-".join(map(str, widths))
    text = f"A {shape} net, with {m.synapses:,} weights of {8 * m.planes} bits."
    caption = "Blue weights excite and red ones inhibit. The stronger, the darker."
    if any(below * above > MAX_LINES for below, above in pairwise(widths)):
        caption += f" Only the {MAX_LINES} strongest of a layer are drawn."
    return Section("Wiring", [text, picture(figure, caption)], {"net": shape})


def _draw_weights(axes: Axes, weights: Array, column: int, below: Array, above: Array) -> None:
    sizes = np.abs(weights.astype(np.float64))
    chosen = np.argsort(sizes, axis=None, kind="stable")[-MAX_LINES:]
    neurons, signals = np.unravel_index(chosen, sizes.shape)
    strengths = sizes[neurons, signals] / max(sizes.max(), 1)
    colours = to_rgba_array(np.where(weights[neurons, signals] > 0, ACCENT, FAULT).tolist())
    colours[:, 3] = 0.05 + 0.85 * strengths**1.5
    lines = [
        [(column, start), (column + 1, end)]
        for start, end in zip(below[signals], above[neurons], strict=True)
    ]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.3 + 1.5 * strengths))


def _name(axes: Axes, names: list[str], column: int, places: Array, side: int) -> None:
    for name, place in zip(names, places, strict=True) if len(names) <= MAX_NAMED else ():
        axes.annotate(
            label(name),
            (column, place),
            (9 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
        )
