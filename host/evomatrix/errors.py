"""The error and the warning that mean "not a bug", and help in wording them."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterable
from pathlib import Path


def counting(count: int, nouns: str) -> str:
    """As in "1,200 rows", "1 class" or "1 unit on the grid", from the plural."""
    noun, space, rest = nouns.partition(" ")
    if count == 1:
        noun = noun.removesuffix("es" if noun.endswith("sses") else "s")
    return f"{count:,} {noun}{space}{rest}"


def quoted(text: str) -> str:
    """Users' text, short and on one line, for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def some(names: Iterable[str], most: int = 6) -> str:
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(name[:200] for name in listed[:most]) + rest


class EvomatrixError(Exception):
    """A fault in what the user supplied or plugged in.

    The message is one sentence that names the cause and, where there is one, the fix.
    """

    def __str__(self) -> str:
        """On one line, and with no control codes, whatever text from a file it quotes."""
        return re.sub("[\0-\x1f\x7f-\x9f]", lambda code: repr(code[0])[1:-1], super().__str__())


class EvomatrixWarning(UserWarning):
    """The job was done, in a way that the user should know about. Commands print it to stderr."""


def warn(message: str) -> None:
    """Issue an EvomatrixWarning from the user's own line, however deep in the package this is."""
    level, package = 2, Path(__file__).parent
    for frame, _ in traceback.walk_stack(sys._getframe(1)):
        if not Path(frame.f_code.co_filename).is_relative_to(package):
            break
        level += 1
    warnings.warn(message, EvomatrixWarning, stacklevel=level)
