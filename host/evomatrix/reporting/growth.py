"""What has grown untaught: ART's templates, and the units and mesh of `gar` and `gcs`."""

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.matrix import mesh
from evomatrix.matrix.art1 import Art1, unpacked
from evomatrix.matrix.growing import Growing
from evomatrix.matrix.resonance import Resonance
from evomatrix.reporting import pictures, units
from evomatrix.reporting.section import NOTHING_LEARNED, Picture, Section
from evomatrix.reporting.study import Study


def section(study: Study) -> Section | None:
    kind, m = study.model.kind, study.model.view
    if not isinstance(kind, Growing):
        return None
    result = Section("Templates" if isinstance(kind, Resonance) else "Grown units")
    if not (used := np.flatnonzero(m.count)).size:
        result.blocks.append("There are no units yet.")
        result.findings.append(NOTHING_LEARNED)
        return result

    result.headlines["units in use"] = f"{len(used):,} of {m.rows:,}"
    if isinstance(kind, Resonance):
        result.headlines["vigilance"] = f"{kind.vigilance(m):.4g}"
    else:
        simplices = mesh.simplices(m) if hasattr(m, "mesh") else None
        result.blocks += units.scatter(study, m.count, simplices)
    if hasattr(m, "mesh"):
        result.headlines["pieces of mesh"] = str(mesh.pieces(m))
    busiest = np.sort(used[np.argsort(-m.count[used].astype(int))[: pictures.MAX_ROWS_SHOWN]])
    if len(busiest) < len(used):
        result.blocks.append(f"These are the busiest {len(busiest)} of the {len(used):,}.")
    draw = _templates if isinstance(kind, Art1) else units.points
    result.blocks.append(draw(study, busiest))
    return result


def _templates(study: Study, rows: Array) -> Picture:
    m = study.model.view
    cells = unpacked(m, m.ones[rows]).astype(np.float64)
    tile = line = "Dark inputs were 1 in every vector of the category."
    if m.complement:
        cells -= unpacked(m, m.zeros[rows])
        tile = "Dark inputs were always 1, white ones always 0, and the rest have been both."
        line = "Red inputs were always 1, blue ones always 0, and the rest have been both."
    return units.drawn(study, rows, cells, cells, (tile, line))
