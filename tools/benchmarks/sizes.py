"""Synthetic inputs: a tiny one, a usual one, and that ten times larger in each of three ways."""

import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from string import ascii_letters
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row
from evomatrix.arithmetic.twin import Array

SIZES = "tiny", "usual", "rows", "columns", "classes"


class Shape(NamedTuple):
    rows: int
    columns: int
    classes: int


class Form(NamedTuple):
    tiny: Shape
    usual: Shape

    def at(self, size: str) -> Shape:
        if size in Shape._fields:
            return self.usual._replace(**{size: 10 * getattr(self.usual, size)})
        return self.tiny if size == "tiny" else self.usual


TABLE = Form(Shape(30, 3, 2), Shape(5000, 16, 10))
RECORDING = Form(Shape(600, 1, 2), Shape(20_000, 3, 4))  # samples, channels and classes
STRINGS = Form(Shape(30, 4, 2), Shape(5000, 16, 4))  # strings, their length and their symbols


def table(shape: Shape) -> tuple[Array, Array]:
    """A cloud of ADC readings for each class. They overlap alike in any number of columns."""
    rng, labels = np.random.default_rng(0), np.arange(shape.rows) % shape.classes
    centres = rng.uniform(100, 900, (shape.classes, shape.columns))
    values = rng.normal(centres[labels], 80 * shape.columns**0.25)
    return values.clip(0, 1023).astype(int), np.char.add("c", labels.astype(str))


def recording(shape: Shape) -> tuple[Array, Array]:
    """A stretch for each class, in which each channel hums at a pitch of its own."""
    rng, moments = np.random.default_rng(0), np.arange(shape.rows)
    labels = moments * shape.classes // shape.rows
    pitches = rng.uniform(0.05, 1, (shape.classes, shape.columns))
    values = rng.normal(300 * np.sin(pitches[labels] * moments[:, None]), 60)
    return values.astype(int), np.char.add("c", labels.astype(str))


def strings(shape: Shape) -> list[str]:
    symbols = list(ascii_letters[: shape.classes])
    return [*map("".join, np.random.default_rng(0).choice(symbols, (shape.rows, shape.columns)))]


def write(name: str, values: Array, labels: Array) -> None:
    header = ",".join([f"x{place}" for place in range(values.shape[1])] + ["label"])
    np.savetxt(name, np.column_stack([values, labels]), "%s", ",", header=header, comments="")


@contextmanager
def workplace(size: str) -> Iterator[None]:
    """Work in a new folder that holds data of each form, and models of the table."""
    with TemporaryDirectory() as folder, chdir(folder):
        values, labels = table(TABLE.at(size))
        write("table.csv", values, labels)
        write("recording.csv", *recording(RECORDING.at(size)))
        Path("strings.txt").write_text("\n".join(strings(STRINGS.at(size))))
        for name, kind in {"m.evm": "evolutive", "expert.evm": "expert"}.items():
            model = evomatrix.new("table.csv", kind=kind, form="table")
            model.learn(values, labels)
            evomatrix.save(model, name)
        yield


def command_line(line: str) -> list[str]:
    return [sys.executable, "-m", "evomatrix", *line.split()]


def command(line: str, environment: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(
        command_line(line), env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode:
        raise RuntimeError(f"`{line}` failed: {done.stderr.decode()}")


def at_each_size(
    bench: Bench,
    jobs: Iterable[str],
    measure: Callable[[str, list[str]], Iterable[object]],
    rehearse: bool = True,
) -> list[Row]:
    """`measure` gives a figure for each job at one size. A rehearsal fills the caches."""
    if not (chosen := bench.chosen(jobs)):
        return []
    if rehearse:
        list(measure("tiny", chosen))
    rows: list[Row] = [{"job": f"`{job}`"} for job in chosen]
    for size in bench.sizes or SIZES:
        heading = f"{size} x 10" if size in Shape._fields else size
        for row, figure in zip(rows, measure(size, chosen), strict=True):
            row[heading] = figure
            print(heading, row["job"], figure, file=sys.stderr)
    return rows
