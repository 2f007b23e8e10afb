"""What the untaught nets have found: principal components, and the cognitron's cells."""

import numpy as np

from evomatrix.network import pca
from evomatrix.network.cognitron import Cognitron
from evomatrix.reporting.figures import MUTED, PALETTE, label, new_figure, picture
from evomatrix.reporting.pictures import (
    MAX_ROWS_SHOWN,
    lines,
    picture_shape,
    tiles,
)
from evomatrix.reporting.section import (
    NOTHING_LEARNED,
    Cell,
    Line,
    Picture,
    Section,
    Table,
    percent,
)
from evomatrix.reporting.study import Study

MAX_DOTS = 1500
MAX_ANSWERS_SHOWN = 36


def section(study: Study) -> Section | None:
    if isinstance(study.model.kind, pca.Pca):
        return _components(study)
    return _cells(study) if isinstance(study.model.kind, Cognitron) else None


def _components(study: Study) -> Section:
    m, names, result = study.model.view, study.model.output_names, Section("Components")
    if m.seen[0] == 0:
        return Section(result.title, ["The components are random."], findings=[NOTHING_LEARNED])
    directions = m.weights / pca.UNIT
    if shape := study.shape or picture_shape(study, directions):
        caption = "Each component's weights. Dark is positive, and pale is negative."
        result.blocks.append(tiles(directions, names, shape)._replace(caption=caption))
    else:
        caption = "Each component's weight on each input."
        result.blocks.append(lines(directions.round(2), names, study.inputs, "weight", caption))
    variances = pca.variances(m)
    shares = variances / max(variances.sum() + m.usual[0] / 64, 1e-9)
    result.headlines["of the variance"] = percent(float(shares.sum()))
    table: list[Line] = [
        [name, Cell(percent(share), bar=share)] for name, share in zip(names, shares, strict=True)
    ]
    result.blocks.append(Table(["component", "share of the variance"], table))
    if study.data is not None and len(names) > 1:
        result.blocks.append(_scatter(study))
    return result


def _scatter(study: Study) -> Picture:
    assert study.data is not None
    chosen, labels = study.sample[:MAX_DOTS], study.data.labels
    first, second, *_ = (scores[chosen] for scores in study.said.outputs.values())
    figure = new_figure(5)
    axes = figure.add_subplot()
    if labels is None or not 1 < len(study.data.classes) <= len(PALETTE):
        axes.scatter(first, second, 9, MUTED)
    else:
        classes = study.data.classes
        dots = [
            axes.scatter(first[labels[chosen] == name], second[labels[chosen] == name], 9, colour)
            for name, colour in zip(classes, PALETTE, strict=False)
        ]
        figure.legend(dots, map(label, classes), loc="outside right upper")
    axes.set(xlabel="pc1", ylabel="pc2", aspect="equal")
    return picture(figure, "The data along the first two components, as the chip computes them.")


def _cells(study: Study) -> Section:
    m, result = study.model.view, Section("Cells")
    if not m.weights.any():
        return Section(result.title, ["No cell responds yet."], findings=[NOTHING_LEARNED])
    fields = np.zeros((m.units, m.inputs))
    for unit, field in enumerate(fields):
        field[unit * (m.inputs - m.area) // (m.units - 1) :][: m.area] = m.weights[unit]
    fields, names = fields[:MAX_ROWS_SHOWN], study.model.output_names[:MAX_ROWS_SHOWN]
    caption = "The first layer's weights: each cell sees one area of the inputs."
    result.blocks.append(lines(fields, names, study.inputs, "weight", caption))
    if study.data is not None:
        chosen, labels = np.sort(study.sample[:MAX_ANSWERS_SHOWN]), study.data.labels
        chosen = chosen if labels is None else chosen[np.argsort(labels[chosen], kind="stable")]
        rows = [f"row {row + 1}" if labels is None else str(labels[row]) for row in chosen]
        answers = np.column_stack(list(study.said.outputs.values()))[chosen] * 1.0
        caption = "The last layer's answers. A selective cell is dark for one kind of row alone."
        result.blocks.append(lines(answers, rows, study.model.output_names, "response", caption))
    return result
