"""A 2-D view of the rows, their regions and the examples."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from scipy.linalg import eigh
from scipy.spatial import KDTree

from evomatrix.arithmetic.twin import Array
from evomatrix.reporting.figures import INK, label, new_figure, picture
from evomatrix.reporting.section import Legend, Section
from evomatrix.reporting.study import Points, Study

MAX_DOTS = 1500
MAX_NAMED = 40
MAX_PROBES = 60_000
MAX_WORK = 5e8  # cells that the emulator compares to paint the regions
ASPECT = 0.62  # of the picture: its height over its width
TINTS = {"known": 0.24, "uncertain": 0.1, "unknown": 0.0}


class Plane(NamedTuple):
    origin: Array
    axes: Array  #: two directions at right angles; the second is zero if there is one input

    def project(self, cells: Array) -> Array:
        return np.asarray((cells - self.origin) @ self.axes.T)


def section(study: Study) -> Section | None:
    if (rows := study.centres) is None:
        return None
    chosen = np.zeros(0, np.int64) if study.data is None else study.sample[:MAX_DOTS]
    examples = study.cells[chosen].astype(np.float64) if len(chosen) else rows.cells[:0]
    plane = best_plane(rows.cells, examples)
    marks, dots = plane.project(rows.cells), plane.project(examples)
    if len(study.inputs) == 1:
        dots[:, 1] = np.random.default_rng(0).uniform(-30, 30, len(dots))

    figure = new_figure(9.6 * ASPECT)
    axes = figure.add_subplot()
    _paint_regions(axes, study, plane, rows, bounds(marks, dots))
    rings = "rows" if study.rows else "class means"
    caption = f"Rings are {rings}. "
    if len(chosen):
        caption += _draw_examples(axes, study, dots, chosen)
    colours = [study.colour(name) for name in rows.names]
    size = 70 if len(marks) <= 100 else 16
    axes.scatter(marks[:, 0], marks[:, 1], size, colours, edgecolors=INK, linewidths=size / 55)
    _name_classes(axes, rows, marks)
    name_axes(axes, study, plane)
    caption += "Tints are the emulator's answers: pale where uncertain, and white where unknown."

    result = Section("Map", [picture(figure, caption)])
    if len(study.classes) <= MAX_NAMED:
        result.blocks.append(Legend([study.tag(name) for name in study.classes]))
    if len(study.inputs) > 2:
        cloud = examples if len(examples) > 1 else rows.cells
        whole = cloud.var(axis=0).sum()
        share = plane.project(cloud).var(axis=0).sum() / whole if whole else 1
        result.blocks.insert(
            0,
            f"The {len(study.inputs)} inputs are flattened onto the plane in which the {rings} "
            "differ most, and each region is cut through its own ring. The plane shows "
            f"{share:.0%} of the spread, so classes that overlap here may still lie apart.",
        )
    return result


def best_plane(rows: Array, examples: Array) -> Plane:
    origin, inputs = rows.mean(axis=0), rows.shape[1]
    if inputs <= 2:
        return Plane(np.zeros(inputs), np.eye(2, inputs))
    # One or two rows do not settle a plane. The examples then do, and failing them any inputs.
    spread = (examples - origin) / np.sqrt(100 * max(len(examples), 1))
    cloud = np.vstack([(rows - origin) / np.sqrt(len(rows)), spread, 1e-3 * np.eye(2, inputs)])
    _, directions = eigh(cloud.T @ cloud, subset_by_index=[inputs - 2, inputs - 1])
    return Plane(origin, directions.T[::-1])


def bounds(marks: Array, dots: Array) -> tuple[Array, Array]:
    """The corners of the picture, at one scale for both axes."""
    points = np.vstack([marks, np.quantile(dots, (0.002, 0.998), axis=0)]) if len(dots) else marks
    low, high = points.min(axis=0), points.max(axis=0)
    width = max(high[0] - low[0], (high[1] - low[1]) / ASPECT)
    half = (width * (0.6 if len(dots) else 0.8) or 128) * np.array([1, ASPECT])
    return (low + high) / 2 - half, (low + high) / 2 + half


def _paint_regions(
    axes: Axes, study: Study, plane: Plane, rows: Points, corners: tuple[Array, Array]
) -> None:
    """Ask the emulator at each pixel, lifted off the plane as far as the row beside it is."""
    low, high = corners
    probes = min(MAX_PROBES, MAX_WORK / rows.cells.size, 4e6 / len(study.inputs))
    across = max(int(np.sqrt(probes / ASPECT)), 24)
    down = int(across * ASPECT)
    steps = [(np.arange(count) + 0.5) / count for count in (across, down)]
    pixels = low + np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2) * (high - low)
    marks = plane.project(rows.cells)
    beside = KDTree(marks).query(pixels)[1]
    said = study.probe(rows.cells[beside] + (pixels - marks[beside]) @ plane.axes)

    colours = np.array([to_rgb(study.colour(name)) for name in [*study.classes, None]])
    tints = np.array([TINTS[status] for status in said.statuses])
    image = 1 - (1 - colours[study.numbered(said.labels)]) * tints[:, None]
    extent = low[0], high[0], low[1], high[1]
    axes.imshow(image.reshape(down, across, 3), extent=extent, origin="lower", interpolation="none")
    axes.set(xlim=extent[:2], ylim=extent[2:])


def _draw_examples(axes: Axes, study: Study, dots: Array, chosen: Array) -> str:
    said = study.said.labels[chosen]
    names = study.labelled.require_labels()[chosen] if study.labelled else said
    colours = np.array([study.colour(name) for name in names])
    wrong = ~study.right[chosen] if study.labelled else np.zeros(len(chosen), bool)
    (x, y), right = dots.T, ~wrong
    axes.scatter(x[right], y[right], 10, colours[right], linewidths=0, alpha=0.8, rasterized=True)
    axes.scatter(x[wrong], y[wrong], 26, colours[wrong], marker="x", rasterized=True)
    if study.labelled:
        return "Dots are examples in their true class's colour, and crosses are mistakes. "
    return "Dots are examples in the colour of their nearest class. "


def _name_classes(axes: Axes, rows: Points, marks: Array) -> None:
    """Write each class's name beside its heaviest row that has room for it."""
    pixel = np.ptp(axes.get_xlim()) / 690  # one point of text, in the plane's units
    taken: dict[str, tuple[Array, float]] = {}
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
    for row in np.argsort(-rows.counts, kind="stable"):
        name, place = rows.names[row], marks[row] / pixel
        half = 3.0 * len(label(name)) + 4
        if name in taken or len(taken) == MAX_NAMED:
            continue
        if all((np.abs(place - at) > (half + other, 14)).any() for at, other in taken.values()):
            taken[name] = place, half
            axes.annotate(
                label(name), marks[row], (0, 9), textcoords="offset points", ha="center", bbox=box
            )


def name_axes(axes: Axes, study: Study, plane: Plane) -> None:
    axes.spines[:].set_visible(True)
    columns = study.model.front.columns
    for place, axis in enumerate((axes.xaxis, axes.yaxis)):
        if place < len(columns) <= 2:
            column = columns[place]
            low, next_up = study.in_units(np.array([[0], [1]]))[:, place]
            step = next_up - low
            ends = np.array(axis.get_view_interval())
            values = np.array(MaxNLocator(8, prune="both").tick_values(*(low + ends * step)))
            axis.set_ticks((values - low) / step, [f"{value:.7g}" for value in values])
            axis.set_label_text(label(f"{column.name} {column.unit}"))
            continue
        axis.set_ticks([])
        weights = np.abs(plane.axes[place])
        main = [i for i in np.argsort(-weights)[:3] if weights[i] > weights.max() / 3]
        if main:
            axis.set_label_text("mostly " + ", ".join(label(columns[i].name) for i in main))
