"""What a model remembers: its rows, or a written net's neurons. Else, the data's class means."""

import numpy as np

from evomatrix.fitting.frozen.examples import places_among_equals
from evomatrix.network.threshold import Threshold
from evomatrix.reporting.figures import label
from evomatrix.reporting.pictures import MAX_ROWS_SHOWN, lines, picture_shape, tiles
from evomatrix.reporting.section import NOTHING_LEARNED, Line, Picture, Section, Table, some
from evomatrix.reporting.study import Points, Study


def section(study: Study) -> Section | None:
    model, rows = study.model, study.rows
    if isinstance(model.kind, Threshold):
        return _neurons(study)
    if model.kind.recalls or model.noun == "units":
        return None  # patterns and units have sections of their own
    if model.kind.few_labels and rows is None:
        return None  # it may have learned much, though no class
    if rows is not None:
        return _rows(study, rows)
    if study.has_rows:
        return Section("Rows", ["There are no rows yet."], findings=[NOTHING_LEARNED])
    own = [_feature_rows(study)] if np.size(getattr(model.view, "cells", ())) else []
    result = Section("Rows" if own else "Class means", [*own])
    if study.centres is not None:
        result.blocks += [
            "These are the means of the data's classes.",
            *_drawn(study, study.centres),
        ]
    return result if result.blocks else None


def _rows(study: Study, rows: Points) -> Section:
    model = study.model
    about = "A row is what the model remembers of a class. The nearest one wins."
    result = Section("Rows", [about, *_drawn(study, rows)])
    result.headlines["rows in use"] = f"{len(rows.cells):,} of {len(model.view.count):,}"
    taught = set(rows.names)
    if empty := [name for name in model.labels if name is not None and name not in taught]:
        result.findings.append(f"No example of {some(empty)} has been taught yet.")
    treated: list[Line] = [
        [study.tag(n), text] for n in model.labels if n and (text := model.treatment(n))
    ]
    if treated:
        result.blocks.append(Table(["diagnosis", "treatment"], treated))
    return result


def _drawn(study: Study, rows: Points) -> list[str | Picture]:
    shown = _chosen(study, rows)
    names, values = shown.names.tolist(), study.in_units(shown.cells)
    if shape := study.shape or picture_shape(study, study.in_units(rows.cells)):
        drawn = tiles(values, names, shape)
    elif study.by_direction:
        drawn = lines(values, names, study.inputs, "weight", "Each average rule.")
    elif len(rows.cells) == 1:
        caption = "The one row, in the model's own steps."
        drawn = lines(shown.cells, names, study.inputs, "steps", caption, values)
    else:
        caption = (
            "Red is above the mean of all rows and blue is below, in the model's own steps. "
            "Inputs that are pale in every row do little to part the classes."
        )
        offsets = shown.cells - rows.cells.mean(axis=0)
        drawn = lines(offsets, names, study.inputs, "steps", caption, values)
    if len(names) < len(rows.cells):
        return [f"These are {len(names)} of the {len(rows.cells):,}.", drawn]
    return [drawn]


def _neurons(study: Study) -> Section:
    m, neurons = study.model.view, study.model.output_names
    names = [f"{label(name)[:14]}, h={h}" for name, h in zip(neurons, m.thresholds, strict=True)]
    caption = "A line is a neuron. It fires when its weighted signals add up to h or more."
    if len(names) > MAX_ROWS_SHOWN:
        caption += f" These are the first {MAX_ROWS_SHOWN} of {len(names):,}."
    weights = m.weights[:MAX_ROWS_SHOWN].astype(np.float64)
    drawn = lines(weights, names[:MAX_ROWS_SHOWN], study.inputs + neurons, "weight", caption)
    return Section("Neurons", [drawn])


def _feature_rows(study: Study) -> Picture:
    """Rows that lie in a space of the model's own making, and not in that of the inputs."""
    m = study.model.view
    names = np.array(study.model.labels, object)[m.label]
    shown = _chosen(study, Points(m.cells - m.cells.mean(axis=0), names, np.ones(len(names))))
    features = [f"f{place}" for place in range(m.cells.shape[1])]
    caption = f"{len(shown.cells)} of its {len(names):,} rows, over the features that it computes."
    return lines(shown.cells.round(), shown.names.tolist(), features, "steps", caption)


def _chosen(study: Study, rows: Points) -> Points:
    """Every class's heaviest row, then every class's second, and so on; grouped by class."""
    numbers = study.numbered(rows.names)
    order = np.lexsort((-rows.counts, numbers))
    ranks = places_among_equals(numbers[order])
    kept = order[np.sort(np.argsort(ranks, kind="stable")[:MAX_ROWS_SHOWN])]
    return Points(*(part[kept] for part in rows))
