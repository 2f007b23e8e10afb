"""Keep the strings that matter."""

import math
from decimal import Decimal, InvalidOperation
from typing import Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import note, print_csv, print_json
from evomatrix.data.cells import as_text


def _parse_number(_: Any, __: Any, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (InvalidOperation, ValueError):
        raise click.BadParameter(f"{text!r} is not a number such as 12, 0.25 or 25%") from None


@click.command()
@options.data_argument
@click.option(
    "--method",
    metavar="[hamming|levenshtein|resemblance|barycentre]",
    default="levenshtein",
    show_default=True,
    help="How to measure the change.",
)
@click.option(
    "--threshold",
    metavar="T",
    callback=_parse_number,
    help="In the method's unit, such as 52%, 20, -2 or 0.04.",
)
@click.option(
    "--share",
    metavar="S",
    callback=_parse_number,
    help="Or find the threshold that keeps this much: 25%.",
)
@click.option(
    "--against",
    metavar="[kept|previous]",
    help="The last string kept, or the previous one, as resemblance and barycentre assume.",
)
@click.option("--curve", is_flag=True, help="Print how many each threshold would keep.")
@click.option("-o", "--output", help="Write a model that selects like this on a board.")
@options.board_option
@options.json_option
@options.reading_options
def select(
    data: tuple[str, ...], curve: bool, output: str | None, as_json: bool, read: Reader, **how: Any
) -> None:
    """Print the strings that differ enough from the last one kept."""
    from evomatrix.symbols.thresholds import describe

    dataset = read(data, labelled=False, taker="select")
    found = evomatrix.select(dataset, **how)
    if output:
        evomatrix.save(found.model, output)
    numbers = (found.kept + 1).tolist()
    distances = [None if math.isnan(d) else _plain(d) for d in found.distances.tolist()]
    points = [(_plain(threshold), kept) for threshold, kept in found.curve()] if curve else []
    if as_json:
        facts = {"method": how["method"], "threshold": _plain(found.threshold), "kept": numbers}
        facts |= {"strings": found.strings, "distances": distances}
        print_json(facts | ({"curve": points} if curve else {}))
    elif curve:
        print_csv(["threshold", "kept"], points)
    else:
        rows = zip(numbers, found.strings, strict=True)
        print_csv(
            ["number", "distance", "string"], ([n, distances[n - 1], as_text(s)] for n, s in rows)
        )
    note(
        f"Kept {len(numbers):,} of {len(dataset):,} ({len(numbers) / len(dataset):.0%}) by "
        f"{describe(found.model.view)}.{f' Wrote {output}.' if output else ''}"
    )


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else round(number, 6)


COMMANDS = [select]
