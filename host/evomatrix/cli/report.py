"""Write a model's report."""

import re
from pathlib import Path
from typing import Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import note, print_json, printable, working


def _parse_shape(_: Any, __: Any, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"(\d{1,6})[xX](\d{1,6})", text)):
        raise click.BadParameter(f"{text!r} is not WIDTHxHEIGHT, such as 5x7")
    return int(sides[1]), int(sides[2])


@click.command()
@options.model_argument
@options.optional_data_argument
@click.option("-o", "--output", metavar="PAGE", help="By default, MODEL with the ending .html.")
@options.board_option
@click.option("--shape", metavar="WxH", callback=_parse_shape, help="Of inputs that are pixels.")
@options.json_option
@options.reading_options
def report(
    model_path: str,
    data: tuple[str, ...],
    output: str | None,
    board: str | None,
    shape: tuple[int, int] | None,
    as_json: bool,
    read: Reader,
) -> None:
    """Write a web page that shows why a model works, or does not."""
    model = evomatrix.load(model_path)
    dataset = read(data, taker=model) if data else None
    page = output or str(Path(model_path).with_suffix(".html"))
    with working("Drawing and measuring"):
        findings = evomatrix.report(
            model, page, dataset, board=board, shape=shape, title=Path(model_path).name
        )
    if as_json:
        print_json({"page": page, "findings": findings})
    else:
        for finding in findings:
            click.echo(printable(finding))
        note(f"Wrote {page}.")


COMMANDS = [report]
