"""Commands that generate a model's C, and check it."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import note, print_json, print_table, working

if TYPE_CHECKING:
    from evomatrix.targets.compare import Report


@click.command()
@options.model_argument
@click.option("--name", help="The prefix of every C name: the project's own, or else model.")
@click.option(
    "--format",
    "format_",
    default="c",
    show_default=True,
    help="c, arduino, arduino-library, platformio, esp-idf or c-board.",
)
@options.board_option
@click.option("--example", help="The sketch to start from: analog, mpu6050 or button.")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write.")
def export(
    model_path: str,
    name: str | None,
    format_: str,
    board: str | None,
    example: str | None,
    output: str,
) -> None:
    """Write a model as C, or as a project for a board."""
    model = evomatrix.load(model_path)
    for path in evomatrix.export(
        model, output, name=name, format=format_, board=board, example=example
    ):
        click.echo(path)
    if format_ in ("arduino", "platformio"):
        note(f"Put your sensor code in the sketch's readSensors; `flash {output}` uploads it.")


@click.command()
@options.model_argument
@options.optional_data_argument
@options.board_option
@click.option("--port", help="Check the board on this port, and no simulated chip.")
@options.name_option
@click.option("--target", "targets", multiple=True, help="A name from `evomatrix doctor`.")
@options.json_option
@options.reading_options
def verify(
    model_path: str,
    data: tuple[str, ...],
    board: str | None,
    port: str | None,
    name: str | None,
    targets: tuple[str, ...],
    as_json: bool,
    read: Reader,
) -> None:
    """Run the C against the emulator on simulated chips, or on a board."""
    if port and (board or targets):
        raise click.UsageError("Give --port without --board and --target")
    model = evomatrix.load(model_path)
    dataset = read(data, taker=model) if data else None
    with working("Comparing" if port else "Compiling and comparing"):
        if port:
            reports = [evomatrix.verify_board(model, dataset, port=port, name=name)]
        else:
            reports = evomatrix.verify(model, dataset, board=board, targets=targets)
    if not port and not board and not targets:
        note_missing_targets()
    if as_json:
        print_json({"exact": not mismatched(reports), "targets": list(map(as_plain, reports))})
    else:
        print_reports(reports)
    if mismatched(reports):
        raise SystemExit(1)


def mismatched(reports: "list[Report]") -> bool:
    return any(report.mismatch for report in reports)


def note_missing_targets() -> None:
    from evomatrix.targets.registry import TARGETS
    from evomatrix.targets.tools import advice

    for target in TARGETS.values():
        if fix := target.missing():
            note(f"Not checked on {target.name}; to add it, {advice(fix)}.")


def as_plain(report: "Report") -> dict[str, Any]:
    facts = {"exact": report.exact, **asdict(report)}
    del facts["results"]
    return facts


def print_reports(reports: "list[Report]") -> None:
    verbs = list(dict.fromkeys(verb for report in reports for verb in report.timings))

    def row(report: "Report") -> list[Any]:
        result = "bit-exact" if report.exact else "MISMATCH" if report.mismatch else "too large"
        means = [round(report.timings[v].mean) if v in report.timings else None for v in verbs]
        sizes = [report.steps, report.flash, report.ram, report.stack]
        return [report.target, report.runs_in, result, *sizes, *means, report.unit or ""]

    header = ["target", "ran in", "result", "steps", "flash B", "RAM B", "(stack)", *verbs, ""]
    print_table(header, map(row, reports))
    for report in reports:
        if not report.exact:
            click.echo(f"{report.target}: {report.mismatch or report.too_large}")


COMMANDS = [export, verify]
