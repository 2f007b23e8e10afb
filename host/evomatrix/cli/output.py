"""Print results to stdout and progress to stderr."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import click

from evomatrix.data.cells import as_text
from evomatrix.errors import counting

if TYPE_CHECKING:
    from evomatrix.model.model import Model, Predictions


def settle_encodings() -> None:
    """Pipes and files are UTF-8, though Windows would choose a code page that lacks most names.

    A terminal keeps its own encoding, and shows an escape for a character that it lacks.
    """
    for stream, encoding, errors in (
        (sys.stdin, "utf-8-sig", "replace"),
        (sys.stdout, "utf-8", "backslashreplace"),
        (sys.stderr, "utf-8", "backslashreplace"),
    ):
        if isinstance(stream, io.TextIOWrapper):
            kept = stream.encoding if stream.isatty() else encoding
            stream.reconfigure(encoding=kept, errors=errors)


def note(message: str) -> None:
    click.echo(message, err=True)


def working(message: str) -> AbstractContextManager[Any]:
    """Show a spinner on a terminal while something slow runs."""
    from rich.console import Console

    console = Console(stderr=True)
    return console.status(message, spinner="line" if console.options.ascii_only else "dots")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns that are never cut to the terminal's width. Numbers go right."""
    from rich.cells import cell_len

    table = [[_cell(value) for value in row] for row in (header, *rows)]
    columns = list(zip(*table, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    numeric = [all(re.fullmatch(r"[-\d,.%]*", cell) for cell in column[1:]) for column in columns]
    for row in table:
        cells = []
        for cell, width, right in zip(row, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if right else cell + padding)
        click.echo("  ".join(cells).rstrip())


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text, header))
    writer.writerows(rows)


def print_predictions(batches: "Iterable[Predictions]", as_json: bool) -> None:
    """Print CSV as each batch comes, or one list of JSON after the last."""
    writer, listed = csv.writer(sys.stdout, lineterminator="\n"), []
    for count, said in enumerate(batches):
        header = ["label", "status", "distance", *said.outputs]
        labels, *others = (
            c.tolist() for c in (said.labels, said.statuses, said.distances, *said.outputs.values())
        )
        if as_json:
            rows = zip(labels, *others, strict=True)
            listed += [dict(zip(header, row, strict=True)) for row in rows]
            continue
        if count == 0:
            print_csv(header, [])
        cells = {name: name if type(name) is float else as_text(name) for name in set(labels)}
        writer.writerows(zip(map(cells.get, labels), *others, strict=True))
        sys.stdout.flush()
    if as_json:
        print_json(listed)


def counted(model: "Model", learned: bool = False) -> str:
    """How many classes or units a model has, or how many of them it has `learned`."""
    if target := model.front.target:
        return f"estimate of the number {printable(target.name)}"
    count = sum(label is not None for label in model.labels)
    return counting(count - len(unlearned(model)) * learned, model.noun)


def unlearned(model: "Model") -> set[int]:
    """The labels that have a name, and nothing learned behind it."""
    learned = model.learned
    if learned is None:
        return set()
    return {label for label, who in enumerate(model.identities) if who and who not in learned}


def examples_of(model: "Model") -> str:
    """What a model answers once for, in the plural."""
    return "windows" if model.front.window else "rows"


def describe_window(window: dict[str, Any], rate: float | None) -> str:
    """How a model cuts its samples, from the facts that `inspect` gives."""
    length = window["length"]
    seconds = f" ({length / rate:.3g} s)" if rate else ""
    if window["rows"]:
        cut = f"Each row of the data is one window of {length:,} samples"
    elif window["least"] < length:
        kind = "Triggered captures" if window["triggered"] else "Captures"
        cut = f"{kind} of {window['least']:,} to {length:,} samples{seconds}"
    else:
        cut = f"Windows of {length:,} samples{seconds}, one every {window['hop']:,}"
    mixed = ", mixed into the learner's inputs" if window["mixed"] else ""
    return f"{cut}; {len(window['features'])} features{mixed}."


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    return printable(str(value))
