"""What every part is given, and the measures that they share."""

import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

import evomatrix
from evomatrix.data.dataset import Dataset
from evomatrix.model.model import Model

ROOT = Path(__file__).resolve().parents[2]
Row: TypeAlias = dict[str, object]  #: of a table, by heading


class Split(NamedTuple):
    name: str
    train: Dataset
    test: Dataset


@dataclass(frozen=True)
class Bench:
    """The options of `tools/benchmark.py`. An empty choice means all."""

    data: Path | None
    tables: Sequence[str]
    only: Sequence[str]
    sizes: Sequence[str]
    cpu: bool

    @property
    def folder(self) -> Path:
        if self.data is None or not any(self.data.glob("tables/*/train.csv")):
            sys.exit("This part needs --data, a folder that holds tables/NAME/train.csv.")
        return self.data

    def splits(self, *wanted: str) -> Iterator[Split]:
        """The chosen tables or, if some of those are `wanted`, only they."""
        folder = self.folder / "tables"
        names = self.tables or sorted(path.parent.name for path in folder.glob("*/train.csv"))
        for name in [name for name in wanted if name in names] or names:
            train, test = (evomatrix.read(folder / name / f"{p}.csv") for p in ("train", "test"))
            yield Split(name, train, test)

    def chosen(self, titles: Iterable[str]) -> list[str]:
        return [t for t in titles if not self.only or any(text in t for text in self.only)]

    def seconds(self, job: Callable[[], object]) -> float:
        """How long a user waits for a job, unless processor time was asked for."""
        return cpu_seconds(job) if self.cpu else _timed(job, time.perf_counter)


def cpu_seconds(job: Callable[[], object], runs: int = 1) -> float:
    """The least of some runs. Programs that the job starts and waits for count too."""
    return min(_timed(job, _processor_time) for _ in range(runs))


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _timed(job: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    job()
    return clock() - start


def percent(hits: ArrayLike, digits: int = 1) -> float:
    return round(100 * float(np.mean(np.asarray(hits))), digits)


def accuracy(model: Model, test: Dataset, digits: int = 1) -> float:
    """In %, on the emulator."""
    return percent(model.predict(test.values).labels == test.labels, digits)


def numbered(data: Dataset, classes: Sequence[str | None]) -> np.ndarray:
    """Each row's label, as its place among the classes."""
    return np.array([classes.index(name) for name in data.require_labels()])


def from_tests(name: str) -> ModuleType:
    """One of the modules that support the tests."""
    sys.path.append(str(ROOT / "tests"))
    return import_module(name)
