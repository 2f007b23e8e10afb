"""A picture of a sparse net: its nodes by their depth, and its links by their weights."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from evomatrix.arithmetic.twin import Array, View
from evomatrix.network.firing import Firing
from evomatrix.network.sparse import MAX_WEIGHT, Sparse, inputs_read
from evomatrix.reporting.figures import ACCENT, FAULT, INK, label, new_figure, picture
from evomatrix.reporting.section import Section, some
from evomatrix.reporting.study import Study

MAX_NAMED = 48  # in one column
MARKERS = {Firing.RELU: "o", Firing.STEP: "s", Firing.SIGMOID: "D", Firing.TENT: "^"}


def section(study: Study) -> Section | None:
    model = study.model
    if not isinstance(model.kind, Sparse):
        return None
    m, targets = model.view, np.repeat(np.arange(model.view.nodes), _fan_in(model.view))
    read = np.array(inputs_read(m), int)
    places = _places(m, read, targets)
    tallest = np.unique(places[np.isfinite(places[:, 0]), 0], return_counts=True)[1].max()
    figure = new_figure(float(np.clip(0.2 * tallest + 1, 2.5, 9)))
    axes = figure.subplots()
    _draw_links(axes, m, places[m.source], places[m.inputs + targets], targets)
    for firing, marker in MARKERS.items():
        if len(nodes := places[m.inputs + np.flatnonzero(m.firing == firing)]):
            name = firing.name.lower()
            axes.scatter(
                nodes[:, 0], nodes[:, 1], s=30, c="white", edgecolors=INK, marker=marker, label=name
            )
    _draw_ends(axes, places[read], [study.inputs[i] for i in read], "right")
    _draw_ends(axes, places[m.inputs + m.hidden :], list(map(str, model.labels)), "left")
    axes.set_axis_off()
    if m.hidden:
        figure.legend(loc="outside lower center", ncols=len(MARKERS))

    caption = "Blue links excite and red ones inhibit; the stronger, the darker."
    caption += " Dashed ones are feedback from the call before." * m.feedback
    result = Section("The net", [picture(figure, caption)])
    result.headlines["links"] = f"{m.links:,}"
    if unread := [name for i, name in enumerate(study.inputs) if i not in read]:
        result.blocks.append(f"The net does not read {some(unread, 12)}.")
    return result


def _fan_in(m: View) -> Array:
    counts: Array = np.diff(m.ends.astype(np.int64), prepend=0)
    return counts


def _places(m: View, read: Array, targets: Array) -> Array:
    """Each signal's point, then each output's. A node stands near the middle of what it reads."""
    depths = np.zeros(m.inputs + m.nodes)
    for source, target in zip(m.source.tolist(), (m.inputs + targets).tolist(), strict=True):
        if source < target:
            depths[target] = max(depths[target], depths[source] + 1)
    depths[m.inputs :] = depths[m.inputs :].clip(1)
    depths[m.inputs + m.hidden :] = depths[: m.inputs + m.hidden].max() + 1
    depths[np.setdiff1d(np.arange(m.inputs), read)] = np.inf
    heights = np.full(len(depths), 0.5)
    for depth in np.unique(depths[np.isfinite(depths)]):
        column = np.flatnonzero(depths == depth)
        if m.inputs <= column[0] < m.inputs + m.hidden:
            pulls = np.bincount(targets, heights[m.source], m.nodes) / _fan_in(m).clip(1)
            column = column[np.argsort(-pulls[column - m.inputs], kind="stable")]
        heights[column] = 1 - (np.arange(len(column)) + 0.5) / len(column)
    return np.column_stack([depths, heights])


def _draw_links(axes: Axes, m: View, starts: Array, ends: Array, targets: Array) -> None:
    strengths = np.abs(m.weight) / MAX_WEIGHT
    colours = to_rgba_array([FAULT, ACCENT])[(m.weight > 0).astype(int)]
    colours[:, 3] = (0.12 + 0.8 * strengths) * min(1, (150 / max(m.links, 1)) ** 0.3)
    back = m.source >= m.inputs + targets
    for chosen, style in ((~back, "solid"), (back, "dashed")):
        paths = [
            _path(*pair, style == "dashed")
            for pair in zip(starts[chosen], ends[chosen], strict=True)
        ]
        widths = 0.4 + strengths[chosen]
        lines = LineCollection(paths, colors=colours[chosen], linewidths=widths, linestyles=style)
        axes.add_collection(lines).set_zorder(0)


def _path(start: Array, end: Array, bent: bool) -> Array:
    """Feedback swings out, so that it shows within one column and from a node to itself."""
    if not bent:
        return np.array([start, end])
    along = np.linspace(0, 1, 12)[:, None]
    swing = np.hstack([0.12 * np.sin(np.pi * along), 0.02 * np.sin(2 * np.pi * along)])
    path: Array = start + along * (end - start) + swing
    return path


def _draw_ends(axes: Axes, places: Array, names: list[str], side: str) -> None:
    axes.scatter(places[:, 0], places[:, 1], s=14, color=INK)
    offset = (-6 if side == "right" else 6, 0)
    for place, name in zip(places, names, strict=True) if len(names) <= MAX_NAMED else ():
        axes.annotate(label(name), place, offset, textcoords="offset points", ha=side, va="center")
