"""Units that compete: a map's U-matrix, its hits and classes, and how it lies over the data."""

from math import ceil, prod, sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from scipy.cluster.vq import vq

from evomatrix.arithmetic.twin import Array, Verb, View
from evomatrix.matrix import grid
from evomatrix.matrix.fine import FineKind
from evomatrix.matrix.som import GridKind
from evomatrix.reporting import pictures, units
from evomatrix.reporting.figures import (
    INK,
    WIDTH,
    new_figure,
    picture,
)
from evomatrix.reporting.section import NOTHING_LEARNED, Picture, Section, percent
from evomatrix.reporting.study import Study

MAX_WRITTEN = 16  # units across a panel that still have room for their numbers
MANY_DEAD = 0.25
TWISTED = 0.2
BLANK = "#ffffff00"


def section(study: Study) -> Section | None:
    kind, m = study.model.kind, study.model.view
    if not isinstance(kind, FineKind):
        return None
    on_grid = isinstance(kind, GridKind)
    result, wins = Section("The grid" if on_grid else "Units"), m.hits if on_grid else m.count
    if not wins.any():
        result.blocks.append("There are no units yet.")
        result.findings.append(NOTHING_LEARNED)
        return result

    used = np.flatnonzero(wins)
    if on_grid:
        result.blocks.append(_panels(study, used))
    result.blocks += units.scatter(study, wins, _links(m) if on_grid else None)
    if kind.untaught:
        shown = used[:: -(-len(used) // pictures.MAX_ROWS_SHOWN)]
        if len(shown) < len(used):
            result.blocks.append(f"These are {len(shown)} of the {len(used):,} units.")
        result.blocks.append(units.points(study, shown))
    if study.data is not None:
        _add_figures(result, study)
    return result


def u_matrix(sides: grid.Sides, points: Array) -> Array:
    """Each unit's mean distance from the units beside it on the grid (Ultsch)."""
    links = grid.links(sides)
    lengths = np.linalg.norm(points[links[:, 0]] - points[links[:, 1]], axis=1)
    return np.asarray(np.bincount(links.ravel(), lengths.repeat(2)) / np.bincount(links.ravel()))


def _links(m: View) -> Array:
    """The grid's links between units that are on."""
    links = grid.links(grid.sides_of(m))
    return np.asarray(links[m.hits[links].all(axis=1)])


def _classes(study: Study, winners: Array | None) -> Array | None:
    """The class that each unit is linked to or, on an untaught map, the commonest that it wins."""
    m = study.model.view
    if not study.model.kind.untaught:
        names = np.array([*study.model.labels, None], object)
        return names[np.where(m.count > 0, m.label.astype(np.int64), -1)]
    if study.data is None or study.data.labels is None or winners is None:
        return None
    names, truth = np.unique(study.data.labels, return_inverse=True)
    votes = np.zeros((m.rows, len(names)), np.int64)
    np.add.at(votes, (winners, truth), 1)
    return np.where(votes.any(axis=1), names[votes.argmax(axis=1)], np.array(None))


def _flattened(sides: grid.Sides) -> Array:
    """The unit at each place of a flat picture, or -1 in the gaps between a grid's planes."""
    height, width = (1, *sides)[-2:]
    planes = prod(sides[:-2])
    across = ceil(sqrt(planes * height / width))
    down = ceil(planes / across)
    places = np.full((down * (height + 1) - 1, min(across, planes) * (width + 1) - 1), -1)
    for plane, block in enumerate(np.arange(prod(sides)).reshape(-1, height, width)):
        top, left = plane // across * (height + 1), plane % across * (width + 1)
        places[top : top + height, left : left + width] = block
    return places


def _panels(study: Study, used: Array) -> Picture:
    m, colours = study.model.view, units.palette(study)
    winners, hits, whose = None, np.maximum(m.hits, 1) - 1, "the recent vectors"
    if study.data is not None:
        winners = used[vq(study.cells.astype(float), m.cells[used].astype(float))[0]]
        hits, whose = np.bincount(winners, minlength=m.rows), "the data's vectors"
    classes = _classes(study, winners) if colours else None
    sides, count = grid.sides_of(m), 2 + (classes is not None)
    places = _flattened(sides)
    tall = places.shape[0] / places.shape[1]
    stacked = tall < 0.3
    height = count * (max(WIDTH * tall, 0.3) + 0.4) if stacked else WIDTH / count * tall + 0.4
    figure = new_figure(min(height, 8))
    panels = figure.subplots(*((count, 1) if stacked else (1, count)))
    written = places.shape[1] <= MAX_WRITTEN * (2.5 if stacked else 1)
    gaps = u_matrix(sides, m.cells.astype(np.float64))
    _shade(panels[0], places, gaps, "Greys", written)
    _shade(panels[1], places, hits, "Blues", written)
    caption = (
        "The U-matrix is each unit's mean distance from its neighbours, in the model's own steps: "
        f"dark ridges part the clusters. Hits are how many of {whose} each unit wins."
    )
    if classes is not None:
        tints = np.array([to_rgba(colours.get(name, BLANK)) for name in [*classes, ""]])
        panels[2].imshow(tints[places], interpolation="none")
        caption += " A white unit has no class."
    titles = ["U-matrix", "Hits", "Commonest class" if study.model.kind.untaught else "Class"]
    for axes, title in zip(panels, titles, strict=False):
        axes.set(title=title, xticks=[], yticks=[], aspect="auto" if stacked else "equal")
        axes.spines[:].set_visible(True)
    if len(sides) > 2:
        caption += f" The {'x'.join(map(str, sides))} grid is drawn one plane after another."
    return picture(figure, caption)


def _shade(axes: Axes, places: Array, values: Array, colours: str, written: bool) -> None:
    shown = np.where(places < 0, np.nan, values[places])
    low, high = values.min(), max(values.max(), values.min() + 1)
    axes.imshow(shown, colours, vmin=low, vmax=high, interpolation="none")
    if written:
        for (y, x), unit in np.ndenumerate(places):
            if unit >= 0:
                ink = "white" if values[unit] - low > 0.55 * (high - low) else INK
                axes.text(
                    x, y, f"{values[unit]:.0f}", color=ink, size=6.5, ha="center", va="center"
                )


def _add_figures(result: Section, study: Study) -> None:
    assert study.data is not None
    model = study.model.copy()
    trace = model.run(model.steps(Verb.PREDICT, study.data.values))
    if not (figures := model.kind.measures(model.view, study.cells, trace.results, trace.outputs)):
        return
    result.headlines["quantisation error"] = f"{figures['quantisation_error']:.3g} steps"
    dead, rows = figures["dead_units"], model.view.rows
    if dead > MANY_DEAD * rows and len(study.cells) > 10 * rows:
        result.findings.append(f"{dead} of the {rows} units win no vector of this data.")
    if (broken := figures.get("topographic_error")) is not None:
        result.headlines["topographic error"] = percent(broken)
        if broken > TWISTED:
            result.findings.append(
                f"For {percent(broken)} of the vectors the two nearest units are not neighbours. "
                "A larger --set last_radius=N makes a smoother map."
            )
