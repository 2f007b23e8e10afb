"""Which classes collide: how near their rows are, and how far their examples overlap."""

import numpy as np
from scipy.cluster.vq import vq

from evomatrix.arithmetic.twin import Array
from evomatrix.reporting.section import Cell, Line, Section, Table, percent
from evomatrix.reporting.study import Points, Study

MAX_PAIRS = 8
COVERED = 0.95  # of a class's examples, by its ellipsoids
PRIOR = 3  # examples' worth of the class's usual spread that each ellipsoid starts from
COLLIDING = 0.2  # an overlap that is a finding, when the pair is also confused
CONFUSED = 0.05
MAX_FINDINGS = 3
PROBES = 41  # along the line between two rows


def section(study: Study) -> Section | None:
    rows = study.centres
    if not rows or len(set(rows.names)) < 2:
        return None
    result = Section("Collisions")
    count, owners = len(study.classes), study.numbered(rows.names)
    distances = _distances(study.comparable(rows.cells))
    gaps = np.full((count, count), np.inf)
    np.minimum.at(gaps, (owners[:, None], owners), distances)
    shared = overlaps(study, rows) if study.labelled else np.zeros_like(gaps)
    shared = np.minimum(shared, shared.T)
    confusion = study.confusion[:, :count]
    sizes, mixed = np.maximum(study.confusion.sum(axis=1), 1), confusion + confusion.T
    mistakes = mixed / (sizes[:, None] + sizes)
    pairs = np.nonzero(np.triu(np.isfinite(gaps), 1))
    order = np.lexsort((gaps[pairs], -shared[pairs], -mistakes[pairs]))[:MAX_PAIRS]

    table = []
    for a, b in np.transpose(pairs)[order]:
        apart = np.where((owners[:, None] == a) & (owners == b), distances, np.inf)
        ends = rows.cells[list(np.unravel_index(apart.argmin(), apart.shape))]
        statuses = study.probe(np.linspace(ends[0], ends[1], PROBES)).statuses
        unknown = np.mean(statuses == "unknown")
        line: Line = [study.tag(study.classes[a]), study.tag(study.classes[b])]
        if study.labelled:
            line += [f"{mixed[a, b]:,}", Cell(percent(shared[a, b]), bar=shared[a, b], bad=True)]
        line += [
            f"{1 - gaps[a, b] ** 2 / 2:.2f}" if study.by_direction else f"{gaps[a, b]:.0f}",
            f"{unknown:.0%} unknown" if unknown else "regions meet",
            study.inputs[np.abs(ends[0] - ends[1]).argmax()] if np.ptp(ends, axis=0).any() else "",
        ]
        table.append(line)
        pair = f"“{study.classes[a]}” and “{study.classes[b]}” collide"
        fix = "Add an input that parts them, or make them one class."
        if shared[a, b] > COLLIDING and mistakes[a, b] > CONFUSED:
            result.findings.append(f"{pair}, overlapping by {shared[a, b]:.0%}. {fix}")
        elif not study.labelled and (statuses == "uncertain").all():
            result.findings.append(f"{pair}: even their own rows are uncertain. {fix}")
    del result.findings[MAX_FINDINGS:]

    measure = "cosine" if study.by_direction else "gap"
    caption = f"The {measure} is between the two nearest rows, as the model sees them."
    if study.labelled:
        caption = (
            "Overlap is the share of each class's examples, at least, that lie inside the "
            "ellipsoids round the other's rows. Mistakes with little overlap call for more rows "
            f"or more lessons. {caption}"
        )
    measured = ["mistakes", "overlap"] if study.labelled else []
    header = ["closest classes", "", *measured, measure, "between them", "differ most in"]
    result.blocks.append(Table(header, table, caption))
    return result


def overlaps(study: Study, rows: Points) -> Array:
    """For two classes, the share of the first's examples inside an ellipsoid of the second.

    A row's ellipsoid has the mean and each column's spread of the examples nearest to it.
    """
    x, truth = study.comparable(study.cells[study.sample]), study.truth[study.sample]
    points, owners = study.comparable(rows.cells), study.numbered(rows.names)
    count, squares = len(study.classes), x**2
    sizes, shares = np.bincount(truth, minlength=count), np.zeros((count, count))
    least = 1e-4 if study.by_direction else 1  # a variance of about one step
    for number in np.intersect1d(truth, owners):
        own = x[truth == number]
        nearest = vq(own, points[owners == number])[0]
        groups = [own[nearest == row] for row in np.unique(nearest)]
        means = np.array([group.mean(axis=0) for group in groups])
        scatter = np.array([group.var(axis=0) * len(group) for group in groups])
        members = np.array([[len(group)] for group in groups])
        weights = 1 / (
            (scatter + PRIOR * scatter.sum(axis=0) / len(own)) / (members + PRIOR) + least
        )
        depths = (
            squares @ weights.T - 2 * x @ (weights * means).T + (weights * means**2).sum(axis=1)
        )
        depth = depths.min(axis=1)
        inside = depth <= np.quantile(depth[truth == number], COVERED) + 1e-6
        shares[:, number] = np.bincount(truth[inside], minlength=count) / np.maximum(sizes, 1)
    return shares


def _distances(points: Array) -> Array:
    """By one product of matrices, which for thousands of wide rows is far quicker than `cdist`."""
    squares = (points**2).sum(axis=1)
    return np.asarray(np.sqrt((squares[:, None] + squares - 2 * points @ points.T).clip(0)))
