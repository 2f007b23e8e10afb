"""Raw recordings fitted for an Uno, with the C run in simavr."""

import csv
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row
from evomatrix.arithmetic.twin import UNKNOWN, Array, Verb
from evomatrix.data.dataset import Dataset, default_names
from evomatrix.data.windows import excerpts, samples_for, vectors_for
from evomatrix.fitting.windows.costs import AVR_CLOCK
from evomatrix.model.model import Model
from evomatrix.targets.compare import check
from evomatrix.targets.registry import find_target

FASTEST_FOLLOWED = 1000  # samples a second; a faster signal is taken in bursts
FED = 20_000  # test samples that the C is fed
Entry = dict[str, str]  # a line of an index.csv


class Job(NamedTuple):
    train: Dataset
    test: Dataset
    keywords: dict[str, Any]


def _split(folder: Path, side: Callable[[int, Entry], bool | None], **keywords: Any) -> Job:
    """`side` says of each file whether it is for training, for testing, or (None) neither."""
    with (folder / "index.csv").open() as index:
        entries = list(csv.DictReader(index))
    train, test = (
        evomatrix.read(*(folder / e["file"] for i, e in enumerate(entries) if side(i, e) is wanted))
        for wanted in (True, False)
    )
    return Job(train, test, keywords)


def cwru(folder: Path) -> Job:
    return _split(
        folder, lambda _, e: None if e["label"] == "normal" else int(e["load_hp"]) < 2, window=256
    )


def watch_exercises(folder: Path) -> Job:
    return _split(folder, lambda _, entry: int(entry["subject"]) <= 7, window=128)


def magic_wand(folder: Path) -> Job:
    return _split(folder, lambda place, _: place % 3 != 2)


def ceiling_fan(folder: Path) -> Job:
    """The first 100 windows of each normal class, against the rest and every imbalance."""
    data = evomatrix.read(*sorted(set(folder.glob("*.csv")) - {folder / "index.csv"}))
    train = np.zeros(len(data), bool)
    for name in ("off", "low", "med", "high"):
        train |= np.isin(data.recordings, np.unique(data.recordings[data.labels == name])[:100])
    return Job(data.take(train), data.take(~train), {})


def arm_gestures(folder: Path) -> Job:
    """People made up their own motions, so this is the first person's: three trials, then two."""
    return _split(folder, lambda _, e: int(e["trial"]) <= 3 if e["person"] == "1" else None)


def gamma_spectra(folder: Path) -> Job:
    """Semi-synthetic: short exposures drawn from each source's one long spectrum."""
    with (folder / "spectra.csv").open() as file:
        rows = list(csv.DictReader(file))
    counts = np.array([[float(row[f"ch{i}"]) for i in range(1024)] for row in rows])
    shares = counts / counts.sum(axis=1, keepdims=True)
    names = np.array([row["source"] for row in rows], object)
    rng = np.random.default_rng(0)

    def drawn(each: int) -> Dataset:
        totals = rng.uniform(1000, 4000, (each * len(rows), 1))
        values = rng.poisson(totals * np.tile(shares, (each, 1))).astype(np.float64)
        order = np.arange(len(values))
        return Dataset(values, default_names(1024), [""] * 1024, False, np.tile(names, each), order)

    return Job(drawn(40), drawn(20), {})


JOBS = {
    job.__name__: job
    for job in (cwru, watch_exercises, magic_wand, ceiling_fan, arm_gestures, gamma_spectra)
}


def _score(model: Model, truth: Array, results: Array) -> str:
    new = ~np.isin(truth, np.array(model.labels, object))
    if not new.any():
        return f"{np.mean(np.array(model.labels, object)[results[:, 0]] == truth):.1%}"
    alarms = results[:, 1] == UNKNOWN
    return f"{alarms[new].mean():.1%} caught, {alarms[~new].mean():.1%} false alarms"


def _measure(name: str, job: Job) -> Row:
    start = time.process_time()
    model = evomatrix.fit(job.train, board="uno", **job.keywords)
    seconds = time.process_time() - start
    if (window := model.front.window) is None:
        raise RuntimeError(f"{name} was taken as a table")
    vectors = vectors_for(model.front, job.test)
    samples = excerpts(samples_for(window, job.test), 2 * window.length, FED)
    steps = model.steps(Verb.PREDICT, vectors.values)
    report = check(model, steps, find_target("atmega328p"), timed=10**9, samples=samples)
    if not report.exact or report.results is None:
        raise RuntimeError(report.mismatch or report.too_large)

    feed, rate = report.timings["feed"], window.channels.rate
    a_window = feed.mean * window.length + report.timings["predict"].mean
    if not rate:
        load = f"{a_window / AVR_CLOCK * 1000:.0f} ms a spectrum"
    elif rate > FASTEST_FOLLOWED:
        busy = (feed.worst + report.timings["predict"].mean) / AVR_CLOCK
        load = f"{1 / (window.length / rate + busy):.1f} windows a second"
    else:
        load = f"{a_window / window.length * rate / AVR_CLOCK:.1%}"
    (chosen,) = (trial for trial in model.trials if trial.chosen)
    return {
        "data": name,
        "design": chosen.design,
        "validated": f"{chosen.accuracy:.1%}",
        "test": _score(model, vectors.require_labels(), report.results),
        "RAM B": report.ram,
        "flash B": report.flash,
        "cycles a sample": round(feed.mean),
        "slowest": feed.worst,
        "CPU": load,
        "fit s": round(seconds),
    }


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(JOBS):
        yield _measure(name, JOBS[name](bench.folder / "streams" / name))
