"""What a memory makes of a cue: pictures before and after, and how much noise it repairs."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from evomatrix.arithmetic.twin import Array
from evomatrix.model.model import Predictions
from evomatrix.network.associative import AssociativeMemory
from evomatrix.network.feedback import patterns
from evomatrix.network.stochastic import ideals
from evomatrix.reporting.figures import ACCENT, MUTED, new_figure, picture
from evomatrix.reporting.pictures import (
    TILES_ACROSS,
    lines,
    picture_shape,
    tiles,
)
from evomatrix.reporting.section import NOTHING_LEARNED, Picture, Section, percent
from evomatrix.reporting.study import Study

NOISES = np.linspace(0, 0.4, 9)
SHOWN_NOISE = 0.1
CUES = 200
MAX_WORK = 2e8  # products of a unit and a pattern, at each level of noise
_MARKS = {"known": "", "uncertain": "~ ", "unknown": "? "}


def section(study: Study) -> Section | None:
    model, m = study.model, study.model.view
    if not model.kind.recalls:
        return None
    result, used = Section("Recall"), np.flatnonzero(m.count)
    result.headlines["patterns"] = f"{len(used):,} of {m.rows:,}"
    if not used.size:
        result.blocks.append("The memory is empty.")
        result.findings.append(NOTHING_LEARNED)
        return result
    if isinstance(model.kind, AssociativeMemory):
        stored = patterns(m)[used] > 0
    else:
        stored = _outputs(study.probe(255 * ideals(m)[used])) > 0
    rng = np.random.default_rng(0)
    if study.data is None:
        shown = np.resize(stored, (TILES_ACROSS, m.inputs))
        cues = 255 * (shown ^ (rng.random(shown.shape) < SHOWN_NOISE))
        source = f"the patterns with {SHOWN_NOISE:.0%} of their units flipped"
    else:
        cues, source = study.cells[np.resize(study.sample, TILES_ACROSS)], "rows of the data"
    shape = study.shape or picture_shape(study, stored * 1.0)
    names = [str(model.labels[label]) for label in used]
    if shape is None:
        result.blocks.append("If the inputs are pixels, --shape, such as 5x7, draws them so.")
    result.blocks += [
        _drawn(study, stored[: 3 * TILES_ACROSS] * 1.0, names, shape, "What the memory holds."),
        _before_and_after(study, cues, shape, source),
        _repairs(study, stored, np.array(names, object), rng),
    ]
    return result


def _outputs(said: Predictions) -> Array:
    return np.column_stack(list(said.outputs.values()))


def _drawn(
    study: Study, values: Array, names: list[str], shape: tuple[int, int] | None, caption: str
) -> Picture:
    names = names[: len(values)]
    if shape:
        return tiles(values, names, shape)._replace(caption=caption)
    return lines(values, names, study.inputs, "on", caption)


def _before_and_after(
    study: Study, cues: Array, shape: tuple[int, int] | None, source: str
) -> Picture:
    said = study.probe(cues)
    swing = study.model.params.get("swing", 1)
    after = _outputs(said) if swing == 1 else (_outputs(said) / swing + 1) / 2
    names = [f"cue {number + 1}" for number in range(len(cues))]
    names += [f"{_MARKS[s]}{name}" for name, s in zip(said.labels, said.statuses, strict=True)]
    values = np.vstack([cues / 255, after])
    order = np.arange(len(values))
    order = order if shape else order.reshape(2, -1).T.ravel()
    caption = (
        f"Before and after: {source}, each with what was recalled under it. "
        "A ? marks an answer that is unknown, and a ~ one that did not settle."
    )
    return _drawn(study, values[order], [names[place] for place in order], shape, caption)


def _repairs(study: Study, stored: Array, names: Array, rng: np.random.Generator) -> Picture:
    which = rng.permutation(np.arange(max(CUES, len(stored))) % len(stored))
    which = which[: int(np.clip(MAX_WORK / (10 * stored.size), 10, CUES))]
    exact, named = [], []
    for noise in NOISES:
        said = study.probe(255 * (stored[which] ^ (rng.random(stored[which].shape) < noise)))
        exact.append(((_outputs(said) > 0) == stored[which]).all(axis=1).mean())
        named.append((said.labels == names[which]).mean())
    figure = new_figure(3)
    axes = figure.add_subplot()
    axes.plot(NOISES, exact, "o-", color=ACCENT, markersize=3.5, label="repaired exactly", zorder=3)
    axes.plot(NOISES, named, "o--", color=MUTED, markersize=3, label="named rightly")
    axes.set(ylim=(0, 1.03), xlabel="units flipped in the cue", ylabel="cues")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid()
    axes.legend(loc="upper right")
    repaired = percent(float(np.interp(SHOWN_NOISE, NOISES, exact)))
    return picture(figure, f"With {SHOWN_NOISE:.0%} of the units flipped, {repaired} are repaired.")
