"""Record labelled data from any sketch that prints numbers. It needs no evomatrix firmware."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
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
    parser, captured = LineParser(), Captured()
    first_at, parted, words = 0.0, True, ""
    with open_line(port, baud) as line, ExitStack() as files, suppress(KeyboardInterrupt):
        opened_at, sink = line.now(), None
        for text in _lines(line, captured):
            now = line.now()
            if sink is None and now - opened_at > wait:
                break
            if sink is not None and seconds is not None and now - first_at >= seconds:
                break
            values = None if text is None else parser.parse(text)
            captured.skipped.update(reason for _, reason in parser.skipped)
            parser.skipped.clear()
            if values is not None:
                if sink is None:
                    labelled = (label or parser.label) is not None
                    header = [
                        *(parser.columns or default_names(len(values))),
                        *["label"] * labelled,
                    ]
                    sink, first_at = _open(output, header, files), now
                cells = [repr(value).removesuffix(".0") for value in values]
                _write(sink, cells + [as_text(label or parser.label)] * labelled)
                captured.rows, captured.seconds, parted = captured.rows + 1, now - first_at, False
                on_rows(1)
                if captured.rows == rows:
                    break
            elif text and _WORDS.fullmatch(text.strip()):
                words = text.strip()
            elif sink is not None and text is not None and not text.strip() and not parted:
                _write(sink, [])  # the sketch's blank line ends a gesture
                parted = True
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


def _open(output: StrPath | TextIO, header: list[str], files: ExitStack) -> TextIO:
    header = [as_text(name) for name in header]
    if not isinstance(output, str | PathLike):
        _write(output, header)
        return output
    path = Path(output)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        sink = files.enter_context(path.open("a+", encoding="utf-8", errors="replace", newline=""))
        sink.seek(0)
        text = sink.read()
    except OSError as error:
        raise cannot_write(path, error) from error
    if not text:
        _write(sink, header)
    elif next(csv.reader(text.lstrip("\ufeff").splitlines()[:1]), []) != header:
        raise EvomatrixError(
            f"{path} has other columns than {', '.join(header)}; capture to another file."
        )
    else:
        sink.write("\n" if text.endswith("\n") else "\n\n")
    return sink


def _write(sink: TextIO, cells: list[str]) -> None:
    csv.writer(sink, lineterminator="\n").writerow(cells)
    sink.flush()
