"""Commands that put a model on a board, real or virtual."""

import signal
import threading

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.firmware import as_plain
from evomatrix.cli.output import note, print_json

_what_argument = click.argument("what", metavar="(MODEL | PROJECT)")


@click.command()
@_what_argument
@options.board_option
@options.port_option
@options.json_option
def flash(what: str, board: str | None, port: str | None, as_json: bool) -> None:
    """Build and upload firmware, then check the board against the emulator."""
    done = evomatrix.flash(what, board=board, port=port, on_progress=note)
    if as_json:
        reports = {name: as_plain(report) for name, report in done.reports.items()}
        backups = list(map(str, done.backups))
        print_json(vars(done) | {"exact": done.exact, "backups": backups, "reports": reports})
    else:
        click.echo(f"Flashed {done.port}: {done.flash:,} B of flash, {done.ram:,} B of static RAM.")
        for name, report in done.reports.items():
            lessons = "kept what it had learned" if name in done.kept else "starts as exported"
            verdict = report.mismatch or f"bit-exact over {report.steps:,} steps; it {lessons}."
            click.echo(f"{name}: {verdict}")
    if not done.exact:
        raise SystemExit(1)


@click.command()
@_what_argument
@options.board_option
@click.option("--storage", metavar="FILE", help="Keep what the board saves here, between runs.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 100),
    default=1.0,
    help="Run at most this many times as fast as a real board.",
)
def sim(what: str, board: str | None, storage: str | None, speed: float) -> None:
    """Run a virtual board. The first line printed is its port."""
    port = evomatrix.sim(what, board=board, storage=storage, speed=speed)
    with port:
        unplugged = threading.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: unplugged.set())
        signal.signal(signal.SIGUSR1, lambda *_: port.cut_power())
        click.echo(port.name)
        note("Give this as --port, or set EVOMATRIX_PORT to it. Ctrl-C unplugs the board.")
        while port.running and not unplugged.wait(0.2):
            pass


COMMANDS = [flash, sim]
