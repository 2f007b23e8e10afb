"""Commands that ask a model something and leave it as it is."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import (
    describe_window,
    examples_of,
    note,
    print_json,
    print_predictions,
    print_table,
    printable,
    unlearned,
)
from evomatrix.errors import counting

if TYPE_CHECKING:
    from evomatrix.fitting.score import Evaluation
    from evomatrix.model.model import Model


@click.command()
@options.model_argument
@options.data_argument
@options.json_option
@options.reading_options
def predict(model_path: str, data: tuple[str, ...], as_json: bool, read: Reader) -> None:
    """Print each row's label, status and distance as CSV."""
    model = evomatrix.load(model_path)
    said = evomatrix.predict(model, read(data, labelled=False, taker=model))
    print_predictions([said], as_json)
    _note_if_empty(model, model_path)


@click.command("eval")
@options.model_argument
@options.data_argument
@options.json_option
@options.reading_options
def evaluate(model_path: str, data: tuple[str, ...], as_json: bool, read: Reader) -> None:
    """Print accuracy and confusion on labelled data, and the kind's own figures."""
    model = evomatrix.load(model_path)
    score = evomatrix.evaluate(model, read(data, taker=model))
    if as_json:
        print_json(asdict(score))
    else:
        _print_score(model, score)
    _note_if_empty(model, model_path)


def _note_if_empty(model: "Model", path: str) -> None:
    if model.learned == set() and not model.kind.few_labels:  # such a map may only lack labels
        note(f"{path} has learned nothing yet; `learn` some data, or `pull` a board's lessons.")


def _print_score(model: "Model", score: "Evaluation") -> None:
    statuses = ", ".join(f"{share:.1%} {status}" for status, share in score.statuses.items())
    opening = "Scored" if score.accuracy is None else f"Accuracy {score.accuracy:.1%}"
    click.echo(f"{opening} on {counting(score.rows, examples_of(model))} ({statuses}).")
    if score.caught is not None:
        others = "" if score.false_alarms is None else f", and {score.false_alarms:.1%} of the rest"
        click.echo(f"Called unknown: {score.caught:.1%} of the classes that it lacks{others}.")
        own = score.confusion[: sum(name is not None for name in model.labels)]
        if total := sum(map(sum, own)):
            right = sum(counts[label] for label, counts in enumerate(own))
            click.echo(f"On the classes that it has, the accuracy is {right / total:.1%}.")
    for name, value in score.measures.items():
        click.echo(f"{name.replace('_', ' ').capitalize()}: {value:.4g}")
    if score.confusion:
        click.echo()
        rows = ([name, *counts] for name, counts in zip(score.labels, score.confusion, strict=True))
        print_table(["true \\ predicted", *score.labels], rows)


@click.command()
@options.model_argument
@options.json_option
def inspect(model_path: str, as_json: bool) -> None:
    """Describe a model."""
    model = evomatrix.load(model_path)
    facts = evomatrix.inspect(model)
    if as_json:
        print_json(facts)
        return
    answers = ["labels", _listed(model)]
    if target := facts["target"]:
        answers = ["number", "{}, from {:.4g} to {:.4g}".format(target["name"], *target["range"])]
    print_table(
        ["kind", facts["kind"] + (", frozen" if facts["frozen"] else "")],
        [
            answers,
            ["state", f"{facts['state_bytes']:,} bytes, CRC {facts['state_crc']:08x}"],
            ["fingerprint", f"{facts['fingerprint']:08x}"],
            ["parameters", ", ".join(f"{name}={n}" for name, n in facts["params"].items())],
        ],
    )
    for remark in facts["remarks"]:
        click.echo(f"\n{remark}")
    if coding := model.front.coding:
        click.echo(f"\nIt takes {coding.description}.")
        if facts["holds"]:
            click.echo()
            print_table(["label", "stands for"], facts["holds"].items())
        return
    if widths := facts["projection"]:
        sizes = " and ".join(map(str, widths))
        click.echo(f"\nThe inputs first pass through a fixed front of {sizes} units.")
    window = facts["window"]
    if window:
        click.echo(f"\n{describe_window(window, facts['rate'])}")
        click.echo(textwrap.fill(printable(", ".join(window["features"])), 100))
    click.echo()
    print_table(
        ["channel" if window else "input", "unit", "values", "from", "to"],
        (
            [c["name"], c["unit"], "decimal" if c["decimal"] else "whole"]
            + [f"{end:.7g}" for end in c["range"]]
            for c in facts["columns"]
        ),
    )


def _listed(model: "Model") -> str:
    if model.noun == "units" and (free := unlearned(model)):
        used = [str(name) for label, name in enumerate(model.labels) if label not in free]
        return f"{', '.join(used) or 'none yet'} ({len(free):,} free)"
    return ", ".join(name or "(free)" for name in model.labels) or "none yet"


COMMANDS = [predict, evaluate, inspect]
