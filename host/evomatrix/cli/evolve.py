"""The `evolve` command."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.making import save_made
from evomatrix.cli.options import Command, Reader
from evomatrix.cli.output import note, print_json, print_table, printable
from evomatrix.cli.recordings import cutting_options
from evomatrix.evolution.settings import CHOICES, GENERATIONS, Settings

if TYPE_CHECKING:
    from evomatrix.evolution.run import Progress
    from evomatrix.model.model import Model

LINE_SECONDS = 10  # between lines of progress, where there is no terminal for a bar
_SETTINGS = {
    "encoding": "What a genome is.",
    "weights": "Inherit them, or train each net afresh from several starts.",
    "starts": "For --weights trained.",
    "variation": "What a second parent is: a survivor, a random genome, or none.",
    "local_search": "Whether children inherit what training finds, or there is none.",
    "transfer": "Each node's transfer function.",
    "select": "Let an outer level choose inputs, or stretches of the training rows.",
    "population": "Nets in a generation.",
    "patience": "Generations to look for a cheaper net once the goal is met.",
    "seed": "The same seed gives the same model, on any number of workers.",
}


def _setting_options(command: Command) -> Command:
    for name, text in reversed(_SETTINGS.items()):
        kind = click.Choice(CHOICES[name], case_sensitive=False) if name in CHOICES else int
        flag, default = f"--{name.replace('_', '-')}", getattr(Settings, name)
        keyword = "genome" if name == "encoding" else name  # the reader has an `encoding` too
        option = click.option(
            flag, keyword, type=kind, default=default, show_default=True, help=text
        )
        command = option(command)
    return command


def _parse_duration(_: Any, __: Any, text: str | None) -> float | None:
    units = {"s": 1, "m": 60, "h": 3600}
    if text is None:
        return None
    try:
        return float(text[:-1]) * units[text[-1]] if text[-1:] in units else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time such as 90, 90s, 5m or 2h") from None


@click.command()
@options.data_argument
@options.output_option
@options.budget_options
@click.option("--goal", type=float, metavar="ACCURACY", help="Find the cheapest net this good.")
@click.option("--generations", type=int, help=f"{GENERATIONS}, unless there is a time limit.")
@click.option("--time-limit", metavar="TIME", callback=_parse_duration, help="As 90, 5m or 2h.")
@click.option("--checkpoint", metavar="FILE", help="Keep the search here, to go on with it later.")
@click.option("--front", metavar="DIR", help="Also write each net of the Pareto front here.")
@_setting_options
@cutting_options
@options.worker_options
@options.json_option
@partial(options.reading_options, charset="--text-encoding")
def evolve(
    data: tuple[str, ...],
    output: str,
    checkpoint: str | None,
    as_json: bool,
    read: Reader,
    **more: Any,
) -> None:
    """Search for the smallest net that classifies the data within the budgets.

    If it is stopped, the same command goes on from the last whole generation.
    """
    more["encoding"] = more.pop("genome")
    dataset, kept = read(data), Path(checkpoint or f"{output}.checkpoint")
    if kept.resolve() == Path(output).resolve():
        raise click.UsageError("--checkpoint and -o name the same file")
    try:
        with _showing() as progress:
            model = evomatrix.evolve(dataset, checkpoint=kept, progress=progress, **more)
    except KeyboardInterrupt:
        if kept.exists():
            note(f"The search is in {kept}, and the same command goes on with it.")
        raise
    save_made(model, output)
    if checkpoint is None:
        kept.unlink(missing_ok=True)
    _print(model, as_json, more["goal"])
    if not model.front.window and len({*model.predict(dataset.values).labels}) == 1:
        note(
            "The net gives every row the same class; raise the budgets, --generations or --goal, "
            "and check that the inputs bear on the labels."
        )


@contextmanager
def _showing() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal, and otherwise a line now and then."""
    from rich import progress as bars
    from rich.console import Console

    console, due = Console(stderr=True), time.monotonic()
    columns = bars.BarColumn(20), bars.TextColumn("{task.description}")
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(progress: "Progress") -> None:
            nonlocal due
            latest, left = progress.latest, timedelta(seconds=round(progress.seconds_left))
            found = f"{latest.best:.1%} in {latest.cycles:,} cycles"
            line = f"Generation {latest.number}: {found}; {left} left"
            bar.update(task, total=1, completed=progress.share, description=line)
            if not console.is_terminal and time.monotonic() >= due:
                note(line + ".")
                due = time.monotonic() + LINE_SECONDS

        yield show


def _print(model: "Model", as_json: bool, goal: float | None) -> None:
    from evomatrix.network.sparse import inputs_read

    lineage = model.lineage
    assert lineage is not None
    winner, last = lineage.winner, lineage.history[-1]
    inputs = [model.front.columns[i].name for i in inputs_read(model.view)]
    if goal and winner.score < goal:
        note(f"No net reached {goal:.1%}; raise the budgets or --generations, or lower --goal.")
    if as_json:
        search = {
            "generations": last.number,
            "evaluations": last.evaluations,
            "genes": lineage.genes,
        }
        front = [{"accuracy": point.score, **point._asdict()} for point in lineage.front]
        for point in front:
            del point["score"]
        chosen = next(point for point in front if point["chosen"])
        print_json(chosen | search | {"inputs": inputs, "windows": lineage.windows, "front": front})
        return
    print_table(
        ["accuracy", "fitness", "cycles", "flash B", "hidden", "links", ""],
        (
            [
                f"{p.score:.1%}",
                f"{p.fitness:.4f}",
                p.cycles,
                p.flash,
                p.hidden,
                p.links,
                "chosen" * p.chosen,
            ]
            for p in lineage.front
        ),
    )
    note(
        f"That is the Pareto front after {last.number:,} generations, with estimated costs. The "
        "search chose by these accuracies, so check the model on other rows with `eval`."
    )
    if len(inputs) < model.view.inputs:
        names = printable(", ".join(inputs))
        note(f"The net reads {len(inputs)} of the {model.view.inputs} inputs: {names}.")
    if lineage.windows:
        used = ", ".join(str(i + 1) for i, taken in enumerate(lineage.windows) if taken)
        note(f"It learned from these of the data's {len(lineage.windows)} stretches: {used}.")


COMMANDS = [evolve]
