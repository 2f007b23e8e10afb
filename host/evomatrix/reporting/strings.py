"""Strings kept against the threshold, and the map of strings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.strings.selection import Selection
from evomatrix.matrix import grid
from evomatrix.reporting.figures import ACCENT, FAULT, INK, MUTED, new_figure, picture
from evomatrix.reporting.section import Line, Picture, Section, Table, commonest
from evomatrix.reporting.study import Study
from evomatrix.symbols.select import Select
from evomatrix.symbols.string_som import StringSom
from evomatrix.symbols.table import distance_table
from evomatrix.symbols.thresholds import describe

MAX_LISTED = 100
MAX_DRAWN = 2000  # strings, in their order
MAX_WRITTEN = 16  # a grid with a longer side has no room for text
MAX_SYMBOLS = 64  # of a string in a table


def selection_section(study: Study) -> Section | None:
    if not isinstance(study.model.kind, Select):
        return None
    result = Section("Strings kept", [f"The model keeps a string by {describe(study.model.view)}."])
    if study.data is None:
        result.blocks.append("Give the report some strings to see how many each threshold keeps.")
        return result
    selection, total = Selection(study.model, study.data), len(study.data)
    kept = selection.kept
    result.headlines[f"kept of {total:,} strings"] = f"{len(kept):,} ({len(kept) / total:.0%})"
    if total > 2 and len(kept) in (1, total):
        result.findings.append(
            f"The threshold keeps {'only the first' if len(kept) == 1 else 'every'} string. "
            "Choose another from the curve, or let select --share find one."
        )
    lines: list[Line] = [
        [f"{place + 1:,}", f"{distance:.4g}" if place else "", _shortened(string)]
        for place, distance, string in zip(
            kept[:MAX_LISTED], selection.distances[kept], selection.strings, strict=False
        )
    ]
    caption = f"The first {MAX_LISTED} of those kept." if len(kept) > MAX_LISTED else ""
    result.blocks += [_curve(selection), Table(["number", "distance", "string"], lines, caption)]
    return result


def _curve(selection: Selection) -> Picture:
    figure = new_figure(3.4)
    curve, run = figure.subplots(1, 2)
    curve.step(
        *zip(*selection.curve(), strict=True),
        where="post" if selection.unit.sign > 0 else "pre",
        color=ACCENT,
    )
    curve.scatter(selection.threshold, len(selection.kept), s=60, color=FAULT, zorder=3)
    curve.set(xlabel=f"threshold: {selection.unit.name}", ylabel="strings kept", ylim=(0, None))
    curve.yaxis.set_major_locator(MaxNLocator(integer=True))
    curve.grid()

    distances = selection.distances[:MAX_DRAWN]
    kept = np.isin(np.arange(len(distances)), selection.kept)
    size = 22 if len(distances) < 200 else 4
    run.scatter(np.arange(len(kept)) + 1, distances, s=size, c=np.where(kept, FAULT, MUTED))
    run.axhline(selection.threshold, color=FAULT, linewidth=1)
    run.set(xlabel="string", ylabel=selection.unit.name)
    run.xaxis.set_major_locator(MaxNLocator(integer=True))
    return picture(
        figure,
        "On the left, how many strings each threshold would keep; the dot is this model. On the "
        "right, the distance of each string, in red if it is kept. The first is always kept.",
    )


def map_section(study: Study) -> Section | None:
    m = study.model.view
    if not isinstance(study.model.kind, StringSom):
        return None
    strings = study.model.meanings
    result = Section(
        "String map",
        [f"Each node is a string. One over {m.reach[0]} away from all of them is unknown."],
    )
    lines: list[Line] = [[str(name)] for name in study.model.labels]
    header, hits = ["node"], None
    if study.data is not None:
        hits = np.bincount(study.answers, minlength=m.rows)
        result.headlines["nodes hit"] = f"{np.count_nonzero(hits):,} of {m.rows:,}"
        result.headlines["mean distance to a node"] = f"{study.said.distances.mean():.3g}"
        header.append("hits")
        for line, count in zip(lines, hits, strict=True):
            line.append(f"{count:,}")
    if study.data is not None and study.data.labels is not None:
        header.append("mostly")
        for node, line in enumerate(lines):
            line.append(commonest(study.data.labels[study.answers == node]))
    for line, string in zip(lines, strings, strict=True):
        line.append(_shortened(string))
    if m.rows > 1:
        result.blocks.append(_map(study, strings, hits))
    caption = f"The first {MAX_LISTED} nodes." if m.rows > MAX_LISTED else ""
    result.blocks.append(Table([*header, "string"], lines[:MAX_LISTED], caption))
    return result


def _map(study: Study, strings: list[str], hits: Array | None) -> Picture:
    m = study.model.view
    places = grid.places(grid.sides_of(m))
    beside = np.abs(places[:, None] - places).sum(axis=2) == 1
    gaps = distance_table(m.strings, m.strings, m.levenshtein).mean(axis=1, where=beside)
    shape = m.rows // m.line, m.line
    figure = new_figure(min(0.55 * shape[0] + 0.9, 9))
    axes = figure.subplots()
    image = axes.imshow(gaps.reshape(shape), cmap="Blues", aspect="auto", alpha=0.6)
    figure.colorbar(image, label="to neighbours")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if max(shape) <= MAX_WRITTEN:
        _write_nodes(axes, strings, hits, m.line)
    caption = "A darker node is further from its neighbours, so dark bands part clusters."
    return picture(figure, caption + ("" if hits is None else " The numbers are hits."))


def _write_nodes(axes: Axes, strings: list[str], hits: Array | None, line: int) -> None:
    room = 125 // line
    for node, string in enumerate(strings):
        text = _shortened(string, room) + ("" if hits is None else f"\n{hits[node]:,}")
        where = node % line, node // line
        axes.text(*where, text, ha="center", va="center", color=INK, size=7, family="monospace")


def _shortened(string: str, most: int = MAX_SYMBOLS) -> str:
    return string if len(string) <= most else string[: most - 1] + "…"
