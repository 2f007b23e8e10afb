"""The inputs: whether the data suits their scales, and which of them part the classes."""

import math

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.reporting.section import Cell, Line, Section, Table, percent, some
from evomatrix.reporting.study import Study

MAX_SHOWN = 12
OFTEN_CLAMPED = 0.05
USELESS = 0.02  # if no input explains more of its variance by class than this, it is a finding


def section(study: Study) -> Section:
    columns = study.model.front.columns
    lows, highs = np.array([column.range for column in columns]).T
    lines: list[Line] = [
        [
            column.name,
            f"{_rounded(low, high - low)} to {_rounded(high, high - low)} {column.unit}".strip(),
        ]
        for column, low, high in zip(columns, lows, highs, strict=True)
    ]
    result, header = Section("Inputs"), ["input", "scale"]
    if window := study.model.front.window:
        channels = some([column.name for column in window.channels.columns], 6)
        mixed = f"mixtures of {len(window.features)} " if window.mix else ""
        result.blocks.append(
            f"The inputs are {mixed}features of {channels}, over "
            f"{'captures of up to' if window.least < window.length else 'windows of'} "
            f"{window.length:,} samples. An example is one of those."
        )
    caption, rank = "Values outside an input's scale are clamped to it.", np.zeros(len(columns))
    if study.data is not None:
        outside = (study.data.values < lows) | (study.data.values > highs)
        # A class that the model lacks is free to lie outside.
        clamped = (outside[study.familiar] if study.familiar.any() else outside).mean(axis=0)
        header.append("clamped")
        for line, share in zip(lines, clamped, strict=True):
            line.append(percent(share))
        rank += np.where(clamped > OFTEN_CLAMPED, 1 + clamped, 0)
        if often := [study.inputs[i] for i in np.argsort(-rank, kind="stable") if rank[i]]:
            result.findings.append(
                f"Up to {percent(clamped.max())} of the values of {some(often)} are outside the "
                "scales. Check their units, or make the model again from data that includes these."
            )
    if study.labelled and len(study.labelled.classes) > 1:
        parting = explained(study.cells, study.truth)
        header.append("parts the classes")
        for line, share in zip(lines, parting, strict=True):
            line.append(Cell(f"{share:.0%}", bar=share))
        rank += parting
        caption += " The bar is the share of an input's variance that lies between the classes."
        if parting.max() < USELESS:
            result.findings.append(
                "No input by itself differs between the classes. If these are raw samples of a "
                "moving signal, fit with --window."
            )
    if len(lines) > MAX_SHOWN:
        caption += (
            f" These are {MAX_SHOWN} of {len(lines):,} inputs; the command inspect lists them all."
        )
    order = np.argsort(-rank, kind="stable")[:MAX_SHOWN]
    result.blocks.append(Table(header, [lines[i] for i in order], caption))
    return result


def _rounded(value: float, span: float) -> str:
    """A value to three digits of its scale's span, or to a whole number."""
    return f"{round(value, max(2 - math.floor(math.log10(span)), 0)) + 0.0:.10g}"


def explained(cells: Array, truth: Array) -> Array:
    """For each input, the variance between the classes' means over the whole variance."""
    mean, between = cells.mean(axis=0), np.zeros(cells.shape[1])
    for number in np.unique(truth):
        own = cells[truth == number]
        between += len(own) * (own.mean(axis=0) - mean) ** 2
    return np.asarray(between / len(cells) / np.maximum(cells.var(axis=0), 1e-9))
