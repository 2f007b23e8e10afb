"""What every kind in the registry takes on an ATmega328P, at its size for an Uno."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row, Split, from_tests
from evomatrix.arithmetic.twin import Verb
from evomatrix.codegen.source import Source
from evomatrix.data.dataset import Dataset
from evomatrix.data.read import as_dataset, coding_of
from evomatrix.errors import EvomatrixError
from evomatrix.model.kinds import KINDS
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.targets.compare import NAME, Report, check
from evomatrix.targets.registry import find_target
from evomatrix.targets.stress import ordinary_inputs

TABLE = "pendigits"  # unless it is not among those asked for
FITTED_ROWS, TIMED_ROWS = 3000, 200
FEW_CLASSES = 4  # for a kind of which an Uno cannot hold the whole table's
#: The C functions that find a winner. A rule's search is the first of these that it has.
SEARCHES = ("evm_search", "evm_nearest", "evm_categorise", "evm_best_rule")


class Subject(NamedTuple):
    source: str  #: what the model was made from
    model: Model
    steps: Steps  #: predictions, then any lessons


def run(bench: Bench) -> list[Row]:
    split = next(bench.splits(TABLE))
    rows = [_row(kind, _subject(kind, bench.folder, split)) for kind in KINDS]
    yardstick = next(row["search, a cell"] for row in rows if row["kind"] == "evolutive")
    for row in rows:
        if isinstance(own := row.get("search, a cell"), float) and isinstance(yardstick, float):
            row["times evolutive's"] = round(own / yardstick, 2)
    return rows


def _offers(kind: str, data: Path, split: Split) -> Iterator[tuple[str, Dataset, Dataset]]:
    """Data to fit and data to time, of each sort that a kind may want."""
    if coding_of(KINDS[kind]):
        frescoes = as_dataset(data / "frescoes.txt", None, KINDS[kind])
        yield "frescoes", frescoes, frescoes
    table, train, test = split

    def first(rows: int, part: Dataset, bits: bool, classes: int | None) -> Dataset:
        values = part.values > np.median(train.values, axis=0) if bits else part.values
        labels = part.require_labels()
        kept = np.flatnonzero(np.isin(labels, train.classes[:classes]))[:rows]
        return replace(part, values=values[kept] * 1.0, labels=labels[kept])

    for classes, some in ((None, ""), (FEW_CLASSES, f", {FEW_CLASSES} classes")):
        for bits, form in ((False, ""), (True, " as bits")):
            parts = first(FITTED_ROWS, train, bits, classes), first(TIMED_ROWS, test, bits, classes)
            yield table + form + some, *parts


def _subject(kind: str, data: Path, split: Split) -> Subject:
    """A model of the first data that the kind takes or, if `fit` cannot make one, of the tests."""
    for name, train, test in _offers(kind, data, split):
        try:
            model = evomatrix.fit(train, kind=kind, board="uno", form="table")
        except EvomatrixError:
            continue
        steps = [model.steps(Verb.PREDICT, test.values)]
        if Verb.LEARN in model.verbs:
            steps.append(model.lessons(test.values, test.require_labels()))
        elif Verb.OBSERVE in model.verbs:
            steps.append(model.steps(Verb.OBSERVE, test.values))
        return Subject(name, model, Steps.joined(steps))

    model = from_tests("specimens").first_specimen(kind)
    inputs = ordinary_inputs(model.front, np.arange(TIMED_ROWS), np.random.default_rng(0))
    steps = [Steps.of(verb, inputs) for verb in model.verbs if verb <= Verb.OBSERVE]
    return Subject("the tests' specimen", model, Steps.joined(steps))


def _row(kind: str, subject: Subject) -> Row:
    model, report = subject.model, _measure(subject.model, subject.steps)
    row: Row = {"kind": kind, "made from": subject.source, "inputs": len(model.front.columns)}
    row |= {"rows": model.params.get("rows", ""), "state B": len(model.state)}
    if report.too_large:
        return row | {"flash B": "does not fit"}
    predict = report.timings["predict"].mean
    learn = report.timings.get("learn") or report.timings.get("observe")
    row |= {
        "flash B": report.flash,
        "learn": round(learn.mean) if learn else "",
        "slowest": learn.worst if learn else "",
        "predict": round(predict),
    }
    if files := _searching_twice(model):
        questions = subject.steps[subject.steps.verbs == Verb.PREDICT]
        search = _measure(model, questions, files).timings["predict"].mean - predict
        m = model.view
        used = np.count_nonzero(m.count) if "count" in m._fields else m.rows
        row["rows in use"] = int(used)
        row["search, a cell"] = round(search / used / len(model.front.columns), 1)
    return row


def _measure(model: Model, steps: Steps, files: dict[str, str] | None = None) -> Report:
    chip = find_target("atmega328p")
    report = check(model, steps, chip, extremes=20, timed=TIMED_ROWS, files=files)
    if report.mismatch:
        raise RuntimeError(f"{model.kind.name}: {report.mismatch}")
    return report


def _searching_twice(model: Model) -> dict[str, str] | None:
    """C that repeats each winner search, so that the cycles it gains are the search's alone."""
    files = Source(model, NAME).files()
    for name in SEARCHES:
        twice = f"#define {name}(...) ({name}(__VA_ARGS__), {name}(__VA_ARGS__))\n"
        definition = rf"^static [^(\n]*\b{name}\(.*?\n}}\n"
        text, found = re.subn(definition, rf"\g<0>{twice}", files[f"{NAME}.c"], flags=re.M | re.S)
        if found:
            return files | {f"{NAME}.c": text}
    return None
