"""What `fit` and `new` add for raw recordings: their options, and a progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from evomatrix.cli.options import Command, with_options
from evomatrix.cli.output import note

if TYPE_CHECKING:
    from evomatrix.fitting.listener import Listener

_OPTIONS = [
    click.option(
        "--form",
        type=click.Choice(["table", "windows", "captures", "spectra"]),
        help="What the data is: a row an example, a signal, a recording an example, or spectra.",
    ),
    click.option("--window", type=int, metavar="N", help="Samples in a window."),
    click.option("--hop", type=int, metavar="N", help="Samples between the starts of windows."),
    click.option(
        "--trigger", type=float, metavar="MOVE", help="Capture when a channel moves this far."
    ),
    click.option(
        "--features",
        metavar="NAME,...",
        callback=lambda _, __, text: text.replace(",", " ").split() if text else (),
        help="Choose only among these measures, such as spread,band.",
    ),
]


def cutting_options(command: Command) -> Command:
    """Give a command the keywords of `Cutting`."""
    return with_options(command, _OPTIONS)


@contextmanager
def listening(message: str) -> Iterator["Listener"]:
    """Show a bar on a terminal while a fit runs, and what it had to say once it has succeeded."""
    from rich.console import Console
    from rich.progress import Progress

    from evomatrix.fitting.listener import Listener

    console, said = Console(stderr=True), list[str]()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(message, total=None)
        yield Listener(lambda share: bar.update(task, total=1, completed=share), said.append)
    for sentence in said:
        note(sentence)
