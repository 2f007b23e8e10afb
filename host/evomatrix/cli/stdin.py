"""Standard input: typed, piped or a file, and perhaps still arriving."""

import io
import itertools
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, AnyStr

import click

#: Input that ends within this many seconds is read as a file is, and otherwise by line.
WHOLE_INPUT_TIME = 0.5


def is_typed() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def is_a_file() -> bool:
    with suppress(io.UnsupportedOperation):
        if stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode):
            return False  # on Windows a pipe claims to be seekable
    return sys.stdin.seekable() and not is_typed()


def answer(prompt: str) -> str | None:
    """The next line, or None at the end. The prompt stays out of the results."""
    click.echo(prompt, nl=not is_typed(), err=True)
    return next(map(str.strip, _lines(sys.stdin)), None) if sys.stdin else None


def typed_lines() -> Iterator[list[str]]:
    """The lines that have come since the last look, without ever waiting for one."""
    if sys.stdin and is_a_file():
        yield list(_lines(sys.stdin))
    elif sys.stdin:
        yield from (list(map(_decoded, lines)) for lines in _arriving(patience=0))
    yield from itertools.repeat([])


def lines_if_it_goes_on() -> Iterator[str] | None:
    """Its lines as they come. If it ends at once this is None, and it is all still to be read."""
    if is_a_file():
        return None
    arriving = _arriving(WHOLE_INPUT_TIME / 10)
    start, deadline = [], time.monotonic() + WHOLE_INPUT_TIME
    for lines in arriving:
        start += lines
        if time.monotonic() > deadline:
            return map(_decoded, itertools.chain(start, itertools.chain.from_iterable(arriving)))
    sys.stdin = io.TextIOWrapper(io.BytesIO(b"".join(start)), "utf-8")
    return None


def _arriving(patience: float) -> Iterator[list[bytes]]:
    from evomatrix.link.live import as_they_come

    def lines() -> Iterator[bytes]:
        # Their thread may outlive the command, and so must not hold the lock of sys.stdin.
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:
            yield from _lines(stream)

    return as_they_come(lines(), patience)


def _lines(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    from evomatrix.data.text import MAX_LINE_CHARS, line_too_long

    while line := stream.readline(MAX_LINE_CHARS):
        if len(line) == MAX_LINE_CHARS:
            raise line_too_long("Standard input")
        yield line


def _decoded(line: bytes) -> str:
    return line.decode(sys.stdin.encoding, "replace")
