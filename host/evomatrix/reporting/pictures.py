"""Vectors as pictures: tiles where the inputs are pixels, and otherwise a line for each."""

import re
from collections.abc import Sequence

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.reporting.figures import WIDTH, label, new_figure, picture
from evomatrix.reporting.section import Picture
from evomatrix.reporting.study import Study

MAX_ROWS_SHOWN = 72
MAX_NAMED_INPUTS = 50
MAX_WRITTEN_CELLS = 400
TILES_ACROSS = 12
LEAST_SIDE = 5  # of a picture that is recognised as one


def picture_shape(study: Study, values: Array) -> tuple[int, int] | None:
    """Numbered inputs are pixels if, at some width, each is much like the one below it."""
    count = len(study.inputs)
    if study.model.front.window or len({re.sub(r"[\d_]", "", name) for name in study.inputs}) > 1:
        return None

    def roughness(lag: int) -> float:
        return float(np.abs(values[:, lag:] - values[:, :-lag]).mean()) + 1e-12

    ratios = {
        width: roughness(width) / min(roughness(width - 2), roughness(width + 2))
        for width in range(LEAST_SIDE, count // LEAST_SIDE + 1)
        if count % width == 0 and 0.5 <= width**2 / count <= 2
    }
    width = min(ratios, key=ratios.__getitem__, default=0)
    return (width, count // width) if width and ratios[width] < 0.8 else None


def tiles(values: Array, names: list[str], shape: tuple[int, int]) -> Picture:
    width, height = shape
    across = TILES_ACROSS
    down = -(-len(values) // across)
    tall = float(np.clip(height / width, 0.25, 2))  # a tile is 1 wide, with room for its name
    pitch = 1.15, tall + 0.42
    figure = new_figure(WIDTH * down * pitch[1] / (across * pitch[0]) + 0.1)
    axes = figure.add_subplot()
    low, high = np.quantile(values, (0.02, 0.98))
    for place, (row, name) in enumerate(zip(values, names, strict=True)):
        x, y = place % across * pitch[0], place // across * pitch[1] + 0.3
        axes.imshow(
            row.reshape(height, width),
            "Blues",
            vmin=low,
            vmax=max(high, low + 1e-9),
            extent=(x, x + 1, y + tall, y),
            interpolation="none",
        )
        axes.text(x, y - 0.07, label(name)[:11])
    axes.set(xlim=(0, across * pitch[0]), ylim=(down * pitch[1], 0))
    axes.set_axis_off()
    return picture(figure, f"Each row as a picture, {width} by {height}. Darker is higher.")


def lines(
    shades: Array,
    names: Sequence[str],
    inputs: Sequence[str],
    unit: str,
    caption: str,
    values: Array | None = None,
) -> Picture:
    """A heat map with a line for each row. A small one has its values written in."""
    written = shades.size <= MAX_WRITTEN_CELLS and len(inputs) <= 16
    ticks = range(0, len(inputs), -(-len(inputs) // MAX_NAMED_INPUTS))
    texts = [label(inputs[tick]) for tick in ticks]
    upright = max(map(len, texts)) * len(texts) > 95
    below = 0.07 * max(map(len, texts)) if upright else 0
    thin = not written and len(shades) > 3 * len(set(names)) and len(shades) > 30
    figure = new_figure(
        max(len(shades), 4) * (0.21 if written else 0.08 if thin else 0.14) + 0.5 + below
    )
    axes = figure.add_subplot()
    most, signed = np.abs(shades).max() or 1, shades.min() < 0
    image = axes.imshow(
        shades,
        "RdBu_r" if signed else "Blues",
        vmin=-most if signed else 0,
        vmax=most,
        aspect="auto",
        interpolation="none",
    )
    figure.colorbar(image, label=unit, fraction=0.03, pad=0.02).outline.set_visible(False)
    starts = [row for row, name in enumerate(names) if row == 0 or name != names[row - 1]]
    axes.hlines(np.array(starts[1:]) - 0.5, -0.5, len(inputs) - 0.5, color="white", linewidth=2)
    middles = (np.array(starts) + np.array([*starts[1:], len(names)]) - 1) / 2
    axes.set_yticks(middles, [label(names[start]) for start in starts])
    axes.set_xticks(ticks, texts, rotation=90 if upright else 0)
    axes.tick_params(length=0, labelcolor="black")
    axes.spines[:].set_visible(False)
    if written:
        for (row, place), value in np.ndenumerate(shades if values is None else values):
            ink = "white" if abs(shades[row, place]) > 0.6 * most else "black"
            text = f"{value:.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}" if value else ""
            axes.text(place, row, text, color=ink, size=7.5, ha="center", va="center")
        caption += "" if values is None else " The numbers are in your units."
    return picture(figure, caption)
