"""Watch a board, and label what it sees."""

import json
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

import click

import evomatrix
from evomatrix.cli import options, stdin
from evomatrix.cli.link import exit_on_mismatch, names_keeper
from evomatrix.cli.output import note, printable
from evomatrix.errors import EvomatrixError

if TYPE_CHECKING:
    from evomatrix.link.monitor import Monitor, Sighting

QUIET_TIME = 5.0  #: seconds without a sighting before the user is told why that may be


@click.command()
@options.model_argument
@options.port_option
@options.name_option
@click.option(
    "--each",
    default=1,
    type=click.IntRange(min=1),
    show_default=True,
    help="How many vectors a typed name teaches: the last one, and those that follow.",
)
@click.option("--rows", type=click.IntRange(min=1), help="Stop after this many vectors.")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Stop after this long.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each vector.")
def monitor(
    model_path: str,
    port: str | None,
    name: str | None,
    each: int,
    rows: int | None,
    seconds: float | None,
    as_json: bool,
) -> None:
    """Show a board's vectors and verdicts. Type a name to teach one."""
    model = evomatrix.load(model_path)
    keep_names = names_keeper(model, model_path)
    with (
        exit_on_mismatch(),
        suppress(KeyboardInterrupt),
        evomatrix.monitor(
            model, port=port, name=name, on_text=_show_text, on_names=keep_names
        ) as board,
    ):
        teaching = "" if model.frozen else "Type a class's name and Enter to teach it. "
        note(f"Watching. {teaching}Ctrl-C stops.")
        labeller, typed = _Labeller(board, each), stdin.typed_lines()
        started, shown, warned = time.monotonic(), 0, False
        while shown != rows and (seconds is None or time.monotonic() - started < seconds):
            if sighting := board.look():
                click.echo(_as_json(sighting) if as_json else _as_line(sighting))
                shown += 1
            elif not shown and not warned and time.monotonic() - started > QUIET_TIME:
                note("Nothing yet: the board answers, but its sketch has not called predict.")
                warned = True
            labeller.step(sighting, next(typed))
        labeller.finish()


class _Labeller:
    """Pairs typed names with sightings. No sighting is taught twice."""

    def __init__(self, board: "Monitor", each: int) -> None:
        self._board, self._each = board, each
        self._names: deque[str] = deque()
        self._seen: list[Sighting] = []

    def step(self, sighting: "Sighting | None", typed: list[str]) -> None:
        if sighting and sighting.status != "taught":
            self._seen = [*self._seen, sighting] if self._names else [sighting]
        self._names += filter(None, map(str.strip, typed))
        if self._names and len(self._seen) >= self._each:
            self._teach()

    def finish(self) -> None:
        if self._names and self._seen:
            self._teach()
        for name in self._names:
            note(f"{name!r} was not taught, because the board showed no vector for it.")

    def _teach(self) -> None:
        from evomatrix.link.errors import LinkLost, Mismatch

        name, seen, self._seen = self._names.popleft(), self._seen, []
        try:
            self._board.teach(seen, name)
        except (LinkLost, Mismatch):
            raise
        except EvomatrixError as error:
            note(f"Not taught: {error}")
        else:
            note(f"Taught and saved {name!r}" + (f", {len(seen)} vectors." if seen[1:] else "."))


def _show_text(text: bytes) -> None:
    for line in text.decode(errors="replace").splitlines():
        note(f"board: {printable(line)}")


def _as_line(sighting: "Sighting") -> str:
    values = " ".join(f"{value:6.6g}" for value in sighting.values)
    if sighting.outputs:
        values += "  ->  " + " ".join(map(str, sighting.outputs.values()))
    label = printable(sighting.label or "-")
    return f"{label:12} {sighting.status:9} {sighting.distance:10}  {values}"


def _as_json(sighting: "Sighting") -> str:
    facts = {key: getattr(sighting, key) for key in ("label", "status", "distance")}
    outputs = {"outputs": sighting.outputs} if sighting.outputs else {}
    return json.dumps(facts | {"values": sighting.values.tolist()} | outputs)


COMMANDS = [monitor]
