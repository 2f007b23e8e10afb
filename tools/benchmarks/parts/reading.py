"""The reader on a million synthetic rows of six numbers, in each form that users bring."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import evomatrix
from benchmarks.bench import (
    Bench,
    Row,
    cpu_seconds,
)

ROWS, DISTINCT = 1_000_000, 10_000
NAMES = "abcdef"

#: A header, and how to write a row from its number and its cells.
FORMS: dict[str, tuple[str, Callable[[int, list[str]], str]]] = {
    "CSV with labels": ("a,b,c,d,e,f,label\n", lambda i, cells: f"{','.join(cells)},c{i % 7}"),
    "semicolons and decimal commas": (
        "a;b;c;d;e;f\n",
        lambda _, cells: ";".join(cells).replace(".", ","),
    ),
    "Serial Monitor log with 1% chatter": (
        "",
        lambda i, cells: "PRESSED\n" * (i % 100 == 99) + "17:02:35.143 -> " + ",".join(cells),
    ),
    "name:value lines": ("", lambda _, cells: ",".join(map("{}:{}".format, NAMES, cells))),
}


def run(bench: Bench) -> Iterator[Row]:
    values = np.random.default_rng(0).normal(size=(DISTINCT, len(NAMES)))
    rows = [[f"{value:.3f}" for value in row] for row in values]
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        for number, form in enumerate(bench.chosen(FORMS)):
            header, write = FORMS[form]
            lines = "".join(write(i, cells) + "\n" for i, cells in enumerate(rows))
            path.write_text(header + lines * (ROWS // DISTINCT), "utf-8")
            yield {
                "form": form,
                "file MB": path.stat().st_size >> 20,
                "CPU seconds": round(cpu_seconds(partial(_read, path)), 1),
                "peak MB": "" if number else _peak_megabytes(path),  # tracing is slow
            }


def _read(path: Path) -> None:
    if evomatrix.read(path).values.shape != (ROWS, len(NAMES)):
        raise RuntimeError("rows or columns were lost")


def _peak_megabytes(path: Path) -> int:
    tracemalloc.start()
    evomatrix.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak >> 20
