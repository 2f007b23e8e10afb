"""Turn a file, or standard input, into numbered lines."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from charset_normalizer import from_bytes

from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath, TooLong, read_bytes, read_stream

STDIN = "-"
MAX_FILE_BYTES = 1 << 30
MAX_LINE_CHARS = 1 << 20
BLOCK_CHARS = 1 << 18
MAX_CELL_LINES = 20  # a quoted cell may hold this many line breaks
CONTINUED = "\0"  #: stands for a line that was joined to an earlier one

Numbered = tuple[Sequence[int], list[str]]  #: a block of lines, with their numbers

_OPEN_QUOTE = re.compile(r'(?:^|[,;\t|])"(?:[^"]|"")*+$')
#: What editors, spreadsheets and terminals write unasked. Any other needs --encoding.
#: A table is no prose, so the library gets one byte to score, and goes by which of them decode.
_encodings_of = partial(
    from_bytes,
    cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
    steps=1,
    chunk_size=1,
    threshold=1e9,
    preemptive_behaviour=False,
)
_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive; save or unpack it as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save it as CSV",
    b"\x1f\x8b\x08": "compressed; unpack it",
    b"\x89EVM": "a model, not data; check the order of the arguments",
    b"\x93NUMPY": "a NumPy array; load it in Python and pass the array",
}


def name_of(path: StrPath) -> str:
    return "standard input" if path == STDIN else str(path)


def open_text(path: StrPath, encoding: str | None = None) -> io.TextIOWrapper:
    """The text of a file, whatever its line ends."""
    content = _content(path)
    encoding = encoding or _encodings_of(content)[0].encoding
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")
    except LookupError:
        raise EvomatrixError(
            f"{encoding!r} is not an encoding; give --encoding one such as utf-8 or cp1251."
        ) from None


def without_marks(text: str) -> str:
    """A byte order mark recurs where files were joined. Serial ports add NULs, and DOS a ^Z."""
    return text.replace("\ufeff", "").replace("\0", "").replace("\x1a", "")


def numbered_lines(path: StrPath, encoding: str | None) -> Iterator[Numbered]:
    """Lines without their ends, a block at a time. A block never ends inside a quoted cell."""
    text, start = open_text(path, encoding), 1
    while block := text.read(BLOCK_CHARS):
        for _ in range(MAX_CELL_LINES):
            rest = text.readline(MAX_LINE_CHARS)
            if len(rest) == MAX_LINE_CHARS:
                raise line_too_long(name_of(path))
            block += rest
            if block.count('"') % 2 == 0:
                break
        lines = without_marks(block).removesuffix("\n").split("\n")
        yield range(start, start + len(lines)), _join_quoted(lines)
        start += len(lines)


def _join_quoted(lines: list[str]) -> list[str]:
    """Rejoin rows that have a line break in a quoted cell. Every line keeps its number."""
    for start in [i for i, line in enumerate(lines) if '"' in line and line.count('"') % 2]:
        if _OPEN_QUOTE.search(lines[start]):
            for end in range(start + 1, min(start + MAX_CELL_LINES, len(lines))):
                if lines[end].count('"') % 2:
                    lines[start] = "\n".join(lines[start : end + 1])
                    lines[start + 1 : end + 1] = [CONTINUED] * (end - start)
                    break
    return lines


def line_too_long(source: str) -> EvomatrixError:
    return EvomatrixError(
        f"{source} has a line of over {MAX_LINE_CHARS:,} characters; "
        "put each row on a line of its own."
    )


def _content(path: StrPath) -> bytes:
    try:
        if path == STDIN:
            content = read_stream(sys.stdin.buffer, name_of(path), MAX_FILE_BYTES)
        else:
            content = read_bytes(path, MAX_FILE_BYTES)
    except TooLong:
        raise EvomatrixError(
            f"{name_of(path)} is larger than {MAX_FILE_BYTES >> 20:,} MiB; "
            "split it into smaller files."
        ) from None
    for magic, what in _NOT_TEXT.items():
        if content.startswith(magic):
            raise EvomatrixError(f"{name_of(path)} is {what}.")
    return content
