"""Commands that talk to a board over its serial port."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import evomatrix
from evomatrix.cli import options, stdin
from evomatrix.cli.making import save
from evomatrix.cli.options import Reader
from evomatrix.cli.output import counted, examples_of, note, print_predictions, working
from evomatrix.errors import counting

if TYPE_CHECKING:
    from evomatrix.link.vectors import Rows
    from evomatrix.model.model import Model

#: Reading options that need all of the data.
_WHOLE_DATA_OPTIONS = ("label", "label_from", "columns", "ignore", "axes", "decimal", "encoding")


@contextmanager
def exit_on_mismatch() -> Iterator[None]:
    from evomatrix.link.errors import Mismatch

    try:
        yield
    except Mismatch as mismatch:
        note(f"Mismatch: {mismatch} If evomatrix was upgraded since, flash the board again.")
        raise SystemExit(1) from mismatch


def names_keeper(model: "Model", path: str) -> Callable[[], None]:
    """Adds a model's new names to its file, which something else may have changed meanwhile."""

    def keep() -> None:
        stored = evomatrix.load(path)
        stored.names = model.names | stored.names
        evomatrix.save(stored, path)

    return keep


class _Counter:
    """Shows a running count of rows on a terminal."""

    def __init__(self, doing: str) -> None:
        self.rows, self._doing = 0, doing
        self.shown: Any = working(doing)

    def add(self, rows: int) -> None:
        self.rows += rows
        self.shown.update(f"{self._doing}: {self.rows:,} rows")


def _rows(data: tuple[str, ...], read: Callable[..., "Rows"]) -> "Rows":
    """Files as a dataset, and standard input as one too, unless it is still arriving."""
    if data not in ((), ("-",)):
        return read(data)
    if sys.stdin is None or (not data and stdin.is_typed()):
        raise click.UsageError("Give DATA, or - to type rows")
    given = click.get_current_context().params
    if any(given[option] for option in _WHOLE_DATA_OPTIONS):
        return read(["-"])
    return stdin.lines_if_it_goes_on() or read(["-"])


@click.command()
@options.model_argument
@options.optional_data_argument
@options.port_option
@options.name_option
@options.untaught_option
@options.reading_options
def teach(
    model_path: str,
    data: tuple[str, ...],
    port: str | None,
    name: str | None,
    untaught: bool,
    read: Reader,
) -> None:
    """Teach a board from files or stdin, and have it save."""
    model = evomatrix.load(model_path)
    rows = _rows(data, partial(read, labelled=not untaught, taker=model))
    label = click.get_current_context().params["label_as"] if isinstance(rows, Iterator) else None
    counter = _Counter("Teaching")
    try:
        with exit_on_mismatch(), counter.shown:
            known = evomatrix.teach(
                model,
                rows,
                label,
                port=port,
                name=name,
                untaught=untaught,
                on_names=names_keeper(model, model_path),
                on_rows=counter.add,
            )
    except KeyboardInterrupt:  # the usual end of a pipe that stays open
        note(f"The board had confirmed {counting(counter.rows, examples_of(model))}.")
        raise
    note(
        f"The board learned {counting(counter.rows, examples_of(model))} as the emulator did, and "
        f"saved its {counted(known, learned=True)}. {model_path} lacks these lessons until you "
        "`pull` them into it."
    )


@click.command()
@options.model_argument
@options.optional_data_argument
@options.port_option
@options.name_option
@options.json_option
@options.reading_options
def stream(
    model_path: str,
    data: tuple[str, ...],
    port: str | None,
    name: str | None,
    as_json: bool,
    read: Reader,
) -> None:
    """Have a board predict rows from files or stdin."""
    from evomatrix.link.vectors import stream_batches

    model = evomatrix.load(model_path)
    rows = _rows(data, partial(read, labelled=False, taker=model))
    with exit_on_mismatch():
        print_predictions(stream_batches(model, rows, port=port, name=name), as_json)


@click.command()
@options.model_argument
@options.other_output_option
@options.port_option
@options.name_option
def pull(model_path: str, output: str | None, port: str | None, name: str | None) -> None:
    """Copy what a board has learned into a model file, which is backed up first."""
    from evomatrix.link.backups import keep_file

    model, output = evomatrix.load(model_path), output or model_path
    with working("Reading the board"):
        pulled = evomatrix.pull(model, port=port, name=name)
    if backup := keep_file(output, pulled):
        note(f"What {output} knew before is in {backup}.")
    save(pulled, output)


@click.command()
@options.model_argument
@options.port_option
@options.name_option
@click.option("--state", metavar="FILE", help="Push this .state backup of MODEL instead.")
def push(model_path: str, port: str | None, name: str | None, state: str | None) -> None:
    """Replace what a board has learned, after backing it up."""
    model = evomatrix.load(model_path)
    with working("Writing to the board"):
        backup = evomatrix.push(model, port=port, name=name, state=state)
    note(f"The board has saved {state or model_path}. What it knew before is in {backup}.")


@click.command()
@click.option("-o", "--output", help="The CSV file to write or add to. The default is stdout.")
@click.option("--as", "--label", "label", metavar="CLASS", help="The class of what is recorded.")
@options.port_option
@click.option("--baud", default=115200, type=click.IntRange(min=1), show_default=True)
@click.option("--rows", type=click.IntRange(min=1), help="Stop after this many.")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Stop after this long.")
@click.option("--wait", default=8.0, show_default=True, help="Seconds to wait for the first row.")
def capture(output: str | None, label: str | None, **how: Any) -> None:
    """Record the numbers that any sketch prints, until Ctrl-C."""
    counter = _Counter("Recording; Ctrl-C stops")
    with counter.shown if output else nullcontext():
        captured = evomatrix.capture(output or sys.stdout, label, on_rows=counter.add, **how)
    rate = (
        f", about {(captured.rows - 1) / captured.seconds:.3g} a second" if captured.seconds else ""
    )
    note(f"Recorded {captured.rows:,} rows{rate}.")
    for reason, lines in captured.skipped.items():
        note(f"Skipped {lines:,} of the lines: {reason}.")


COMMANDS = [teach, stream, pull, push, capture]
