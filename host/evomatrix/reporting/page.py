"""Put the sections together into one HTML file that needs nothing else."""

from collections.abc import Callable
from pathlib import Path

import jinja2
from numpy.typing import ArrayLike

from evomatrix.data.read import Data, as_dataset
from evomatrix.data.windows import samples_for, vectors_for
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath, refuse_to_replace, write_atomically
from evomatrix.model.boards import find_board
from evomatrix.model.model import Model
from evomatrix.reporting import (
    collisions,
    components,
    confusion,
    costs,
    curve,
    density,
    estimates,
    evolution,
    growth,
    inputs,
    layered_net,
    maps,
    plane,
    recall,
    rows,
    sparse_net,
    strings,
    trials,
)
from evomatrix.reporting.figures import page_style
from evomatrix.reporting.section import Section
from evomatrix.reporting.study import Study
from evomatrix.symbols.kind import StringKind
from evomatrix.version import __version__

#: In the page's order. One that has nothing to say about a model returns None.
SECTIONS: tuple[Callable[[Study], Section | None], ...] = (
    growth.section,
    maps.section,
    recall.section,
    components.section,
    confusion.section,
    estimates.section,
    layered_net.section,
    sparse_net.section,
    lambda study: rows.section(study.behind),
    lambda study: plane.section(study.behind),
    lambda study: collisions.section(study.behind),
    lambda study: density.section(study.behind),
    curve.section,
    inputs.section,
    evolution.section,
    trials.section,
    costs.section,
)
#: A kind that compares strings has no vectors for the others to draw.
STRING_SECTIONS = (strings.selection_section, strings.map_section, costs.section)


def report(
    model: Model,
    path: StrPath,
    data: Data | None = None,
    labels: ArrayLike | None = None,
    *,
    board: str | None = None,
    shape: tuple[int, int] | None = None,
    title: str = "Model report",
) -> list[str]:
    """Write a page that shows why a model works or does not, and return its findings.

    `shape` is the width and height of inputs that are pixels. The model is not changed.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise EvomatrixError(f"The report is a web page; give {path} the ending .html.")
    width = len(model.front.columns)
    if shape and (min(shape) < 1 or shape[0] * shape[1] != width):
        raise EvomatrixError(
            f"The model has {width} inputs, which do not fill a picture of "
            f"{shape[0]}x{shape[1]}; correct --shape."
        )
    vectors = samples = None
    if data is not None:
        dataset, window = (
            as_dataset(data, labels, model).without_stray_labels(model),
            model.front.window,
        )
        vectors = vectors_for(model.front, dataset)
        samples = samples_for(window, dataset) if window else None
    study = Study(model, vectors, samples, find_board(board) if board else None, shape)
    with page_style():
        makers = STRING_SECTIONS if isinstance(model.kind, StringKind) else SECTIONS
        sections = [section for make in makers if (section := make(study))]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html.j2").render(
        title=title, study=study, model=model, sections=sections, version=__version__
    )
    refuse_to_replace(path, b"<!doctype html", "a web page")
    write_atomically(path, page.encode(errors="replace"))
    return model.remarks + [finding for section in sections for finding in section.findings]
