"""Record labelled data from any sketch that prints numbers. It needs no evomatrix firmware."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TextIO

from evomatrix.data.cells import as_text
from evomatrix.data.dataset import default_names
from evomatrix.data.live import LineParser
from evomatrix.data.text import MAX_LINE_CHARS
from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath, cannot_write
from evomatrix.link.errors import LinkLost
from evomatrix.link.line import Line, open_line
from evomatrix.link.ports import BAUD
from evomatrix.model.names import check_name

WAIT = 8.0  #: seconds for the first row; a board may have to boot, and a hand to start moving
_TICK = 0.05
_WORDS = re.compile(r"[ -~]{4,}")  # what a wrong baud rate hardly ever gives


@dataclass
class Captured:
    rows: int = 0
    received: int = 0  #: bytes
    seconds: float = 0.0  #: from the first row to the last
    skipped: Counter[str] = field(default_factory=Counter)  #: lines that were not data, by reason


def capture(
    output: StrPath | TextIO,
    label: str | None = None,
    *,
    port: str | Line | None = None,
    baud: int = BAUD,
    rows: int | None = None,
    seconds: float | None = None,
    wait: float = WAIT,
    on_rows: Callable[[int], None] = lambda rows: None,
) -> Captured:
    """Write what a board prints as CSV, until `rows`, `seconds` or Ctrl-C.

    Each row is written as it comes. A file that exists gains a recording at its end.
    """
    if label is not None:
        check_name(label)
    parser, captured, words = LineParser(), Captured(), ""
    with open_line(port, baud) as line, closing(_Csv(output)) as table, suppress(KeyboardInterrupt):
        started, patience = line.now(), wait
        for text in _lines(line, captured):
            if line.now() - started >= patience:
                break
            if text is None:
                continue
            values = parser.parse(text)
            captured.skipped.update(reason for _, reason in parser.skipped)
            parser.skipped.clear()
            if values is not None:
                if not captured.rows:
                    started, patience = line.now(), math.inf if seconds is None else seconds
                table.add(parser.columns, values, label or parser.label)
                captured.rows, captured.seconds = captured.rows + 1, line.now() - started
                on_rows(1)
                if captured.rows == rows:
                    break
            elif not text.strip():
                table.end_recording()
            elif _WORDS.fullmatch(text.strip()):
                words = text.strip()
    if captured.rows:
        return captured
    if words:
        raise EvomatrixError(
            f"The board prints lines such as {words[:40]!r}, but no rows of numbers; have its "
            "sketch print each sample, as for the Serial Plotter."
        )
    raise EvomatrixError(
        f"The board prints no rows of numbers at {baud} baud; check --baud against its sketch."
        if captured.received
        else f"The board printed no line in {wait:g} s; check its sketch, or raise --wait."
    )


def _lines(line: Line, captured: Captured) -> Iterator[str | None]:
    """Whole lines, and None after each look at the line."""
    unfinished = b""
    while True:
        try:
            received = line.read(_TICK)
        except LinkLost as error:
            raise LinkLost(f"{error} The {captured.rows:,} rows so far are kept.") from error
        captured.received += len(received)
        *whole, unfinished = (unfinished + received).split(b"\n")
        unfinished = unfinished[:MAX_LINE_CHARS]
        for text in whole:
            if len(text) < MAX_LINE_CHARS:
                yield text.decode(errors="replace")
            else:
                captured.skipped["too long"] += 1
        yield None


class _Csv:
    """The output, which is not touched until there is a row for it."""

    def __init__(self, output: StrPath | TextIO) -> None:
        self._output, self._files = output, ExitStack()
        self._sink: TextIO | None = None
        self._labelled = self._recording = False

    def add(self, columns: Sequence[str] | None, values: list[float], label: str | None) -> None:
        if self._sink is None:
            self._labelled = label is not None
            names = [*(columns or default_names(len(values))), *["label"] * self._labelled]
            self._begin([as_text(name) for name in names])
        cells = [repr(value).removesuffix(".0") for value in values]
        self._write(cells + [as_text(label)] * self._labelled)
        self._recording = True

    def end_recording(self) -> None:
        if self._recording:
            self._write([])
        self._recording = False

    def close(self) -> None:
        with suppress(OSError):  # every row was flushed, or has been reported
            self._files.close()

    def _begin(self, header: list[str]) -> None:
        if isinstance(self._output, str | PathLike):
            self._sink, text = self._open(Path(self._output))
        else:
            self._sink, text = self._output, ""
        if not text:
            self._write(header)
        elif next(csv.reader(text.lstrip("\ufeff").splitlines()[:1]), []) != header:
            raise EvomatrixError(
                f"{self._output} has other columns than {', '.join(header)}; "
                "capture to another file."
            )
        else:
            self._sink.write("\n" if text.endswith("\n") else "\n\n")

    def _open(self, path: Path) -> tuple[TextIO, str]:
        """A file to add to, and what it holds."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            sink = path.open("a+", encoding="utf-8", errors="replace", newline="")
            self._files.enter_context(sink).seek(0)
            return sink, sink.read()
        except OSError as error:
            raise cannot_write(path, error) from error

    def _write(self, cells: list[str]) -> None:
        assert self._sink
        try:
            csv.writer(self._sink, lineterminator="\n").writerow(cells)
            self._sink.flush()
        except OSError as error:
            if isinstance(self._output, str | PathLike):
                raise cannot_write(self._output, error) from error
            raise
